"""The settings of `reject`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from samplesift.settings import AnyCase, Fraction, OneOrMore, Section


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
    held_out: float = Field(0.25, ge=0.01, le=0.5)
    """The share of training writers, or of samples, that each fold holds out."""
    groups: Annotated[Literal["new", "same"], AnyCase] = "new"
    """Whether the bound is for `new` writers or groups, which takes about 20 of them or more, or
    only for further samples from the `same` ones."""
    published: dict[Annotated[Literal["c1", "c2", "c3"], AnyCase], list[Fraction]] = Field(
        default={}
    )
    """Errors to show beside ours: for each confidence, one for each of `rates`."""

    @model_validator(mode="after")
    def _match_the_rates(self) -> Self:
        if any(len(errors) != len(self.rates) for errors in self.published.values()):
            raise ValueError(
                "`published` needs one figure for each of `rates`. Change or empty it."
            )
        return self
