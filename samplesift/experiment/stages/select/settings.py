"""The settings of `select`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from samplesift.settings import AnyCase, Fraction, OneOrMore, Section


def _count_or_share(amount: float) -> float:
    if amount >= 1 and amount != int(amount):
        raise ValueError(f"{amount} is neither a whole number of samples nor a share below 1.")
    return amount


Amount = Annotated[float, Field(gt=0, le=1e9), AfterValidator(_count_or_share)]


class SelectSettings(Section):
    """Sample selection."""

    methods: OneOrMore[Annotated[Literal["a", "b", "c", "random"], AnyCase]] = Field(
        default=["a", "b", "c", "random"], min_length=1
    )
    """The paper's three methods, and the random control."""
    confidence: Annotated[Literal["c1", "c2", "c3"], AnyCase] = "c3"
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
