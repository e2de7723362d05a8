"""The settings of `query`."""

from typing import Annotated, Literal

from pydantic import Field

from samplesift.settings import AnyCase, OneOrMore, Section

COUNT = 100

_Method = Annotated[Literal["sift", "committee", "margin", "random"], AnyCase]


class QuerySettings(Section):
    """The choice of samples to label next."""

    count: int | None = Field(None, ge=1, le=100_000)
    """How many samples a round asks for. By default 100, or fewer in a replay of a small set."""
    method: _Method = "sift"
    """`sift` covers the samples that are in doubt, `committee` takes those on which several models
    disagree, `margin` those of the lowest c3, and `random` any."""
    replay: bool | None = None
    """Replay the loop on the labelled samples with their labels hidden, and plot each method's
    score. By default this is done where the data comes with every label."""
    methods: OneOrMore[_Method] = Field(["sift", "committee", "margin", "random"], min_length=1)
    """The methods that a replay compares. `random` is always among them."""
    rounds: int = Field(10, ge=1, le=1000)
    """The rounds of a replay."""
    repeats: int = Field(3, ge=1, le=100)
    """How many times a replay runs each method, each with a seed of its own."""
