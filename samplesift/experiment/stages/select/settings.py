"""The settings of `select`."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from samplesift.settings import AnyCase, Fraction, OneOrMore, Section


def _count_or_share(amount: float) -> float:
    if amount >= 1 and amount != int(amount):
        raise ValueError(f"{amount} is neither a whole number of samples nor a share below 1.")
    return amount


Amount = Annotated[float, Field(gt=0, le=1e9), AfterValidator(_count_or_share)]


class SelectSettings(Section):
    """Sample selection."""

    methods: OneOrMore[Annotated[Literal["sift", "a", "b", "c", "random"], AnyCase]] = Field(
        default=["sift", "a", "b", "c", "random"], min_length=1
    )
    """Our `sift`, the paper's three methods, and their random control. A bare data path gets `sift`
    alone."""
    keep: Amount | None = None
    """End at this many samples in all, or at this share below 1."""
    within: float | None = Field(None, ge=0, lt=1)
    """For `sift`, in place of `keep`: find the smallest subset whose held-out score is this close
    to that of all the samples. With neither, it is 0.005, which is half a point."""
    weighted: bool = False
    """For `sift`: sample unevenly, and give weights that keep a model's probabilities right."""
    confidence: Annotated[Literal["c1", "c2", "c3"], AnyCase] = "c3"
    """What ranks the samples. This key and the next four are for the paper's methods."""
    unit: Amount = 20
    """What each class loses at each step: a number of samples, or a share below 1."""
    steps: int | None = Field(None, ge=1, le=1000)
    """Take exactly this many steps, to carry the curve past the stopping point. The stopping rule
    still chooses among them. By default, each curve ends where the rule stops."""
    stop: Annotated[Literal["training", "held-out"], AnyCase] = "training"
    """The accuracy that the stopping rule watches: the paper's, or that of held-out writers."""
    rerank: bool = False
    """Rank the remaining samples afresh at each step, where the paper ranks once."""
    drop_bad: bool = False
    """First leave out the samples that `audit`'s judge confidently puts in another class."""
    published: dict[Literal["all", "a", "b", "c"], Fraction] = Field(default={})
    """Training accuracies to show beside ours, for `all` samples or for a method."""

    @model_validator(mode="after")
    def _check_the_aim(self) -> Self:
        if self.keep is not None and self.within is not None:
            raise ValueError("`keep` and `within` both set the size. Remove one.")
        if (self.weighted or self.within is not None) and "sift" not in self.methods:
            raise ValueError("`within` and `weighted` are for `sift`. Add it to `methods`.")
        return self
