"""The settings of the recogniser, and of the stages that use its confidence."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from samplesift.settings import AnyCase, Fraction, OneOrMore, Section


def _count_or_share(amount: float) -> float:
    if amount >= 1 and amount != int(amount):
        raise ValueError(f"{amount} is neither a whole number of samples nor a share below 1.")
    return amount


Kind = Annotated[Literal["templates", "refined", "mqdf", "nearest-neighbor"], AnyCase]
Measure = Annotated[Literal["c1", "c2", "c3"], AnyCase]
Amount = Annotated[float, Field(gt=0, le=1e9), AfterValidator(_count_or_share)]


class SelectSettings(Section):
    """Sample selection."""

    methods: OneOrMore[Annotated[Literal["a", "b", "c", "random"], AnyCase]] = Field(
        default=["a", "b", "c", "random"], min_length=1
    )
    """The paper's three methods, and the random control."""
    confidence: Measure = "c3"
    """What ranks the samples."""
    unit: Amount = 20
    """What each class loses at each step: a number of samples, or a share below 1."""
    steps: int | None = Field(None, ge=1, le=1000)
    """Take exactly this many steps, to carry the curve past the stopping point. The stopping rule
    still chooses among them. By default, each curve ends where the rule stops."""
    stop: Annotated[Literal["training", "held-out"], AnyCase] = "training"
    """The accuracy that the stopping rule watches: the paper's, or that of held-out writers."""
    keep: Amount | None = None
    """In place of the stopping rule, end at this many samples in all, or at this share below 1."""
    rerank: bool = False
    """Rank the remaining samples afresh at each step, where the paper ranks once."""
    drop_bad: bool = False
    """First leave out the samples that `audit`'s judge confidently puts in another class."""
    published: dict[Literal["all", "a", "b", "c"], Fraction] = Field(default={})
    """Training accuracies to show beside ours, for `all` samples or for a method."""


class RejectSettings(Section):
    """Rejection."""

    rates: OneOrMore[Annotated[float, Field(ge=0, lt=1)]] = Field(
        default=[0.0363, 0.099, 0.183, 0.256], min_length=1
    )
    """The reject rates of `table.csv`, as fractions. The defaults are the paper's."""
    target_error: float = Field(0.01, gt=0, lt=1)
    """The error among accepted samples that the stored threshold must stay under."""
    risk: float = Field(0.05, gt=0, le=0.5)
    """The allowed chance that the threshold's true error exceeds the target."""
    held_out: float = Field(0.25, gt=0, le=0.5)
    """The share of training writers, or of samples, that sets the threshold."""
    published: dict[Measure, list[Fraction]] = Field(default={})
    """Errors to show beside ours: for each confidence, one for each of `rates`."""

    @model_validator(mode="after")
    def _match_the_rates(self) -> Self:
        if any(len(errors) != len(self.rates) for errors in self.published.values()):
            raise ValueError(
                "`published` needs one figure for each of `rates`. Change or empty it."
            )
        return self


class AuditSettings(Section):
    """The search for wrong labels."""

    judge: Kind = "mqdf"
    """The kind of recogniser that judges the labels; its other settings are `model`'s."""
    folds: int = Field(5, ge=2, le=20)
    """Each sample is judged by a recogniser trained on the other folds."""
