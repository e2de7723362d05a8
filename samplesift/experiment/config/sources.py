"""The settings that say where samples come from and how they become features."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from samplesift.data.tables.options import TableOptions
from samplesift.settings import AnyCase, OneOrMore, Section

_RANGE = re.compile(r"\s*(\d{1,18})\s*(?:[-–]\s*(\d{1,18})\s*)?")


def parse_range(text: str) -> tuple[int, int] | None:
    """`600-899` or `7` as its first and last number."""
    match = _RANGE.fullmatch(text)
    return (int(match[1]), int(match[2] or match[1])) if match else None


def _check_range(text: str) -> str:
    bounds = parse_range(text)
    if bounds is None or bounds[0] > bounds[1]:
        raise ValueError(f"'{text}' is no range. Write the first and last number, as in 600-899.")
    return text


Range = Annotated[str, AfterValidator(_check_range)]
_AtCommas = BeforeValidator(
    lambda given: [item.strip() for item in given.split(",")] if isinstance(given, str) else given
)


_AtTimes = BeforeValidator(
    lambda given: re.split(r"\s*[x×,]\s*", given.strip()) if isinstance(given, str) else given
)


class ReadingSettings(TableOptions):
    """How to read samples, for training or for `predict`."""

    writer: str | None = None
    """A table's column of writers: another name for `group`."""
    shape: Annotated[list[Annotated[int, Field(ge=1)]], _AtTimes] | None = Field(
        None, min_length=2, max_length=3
    )
    """Read each row of numbers as an image of this height and width, as in `[28, 28]`. Colour is
    `[32, 32, 3]`, or `[3, 32, 32]` where each channel is stored whole."""
    transposed: bool | None = None
    """Whether an array's images are stored column by column. By default, only EMNIST's are."""
    ink: Annotated[Literal["auto", "dark", "light"], AnyCase] = "auto"
    """The ink's shade. `auto` decides for each image."""
    unreadable: Annotated[Literal["refuse", "skip"], AnyCase] = "refuse"
    """What a blank or unreadable image does. Skipped ones are listed in `skipped.csv`."""


class SourceSettings(ReadingSettings):
    """One set of labelled samples. A bare path stands for `{path: ...}`."""

    path: str = Field(min_length=1)
    """A folder, zip archive or file, in any [format](inputs.md#sources)."""
    pattern: str | None = Field(None, max_length=200)
    """How image paths end, as in `input_{writer}_{}_{label}.jpg`; `{}` is any text, and
    `{number}` any digits. By default each image's folder names its class."""
    labels: str | None = None
    """The labels of an array or a table, if they are apart: an array, or one label a line."""
    split: Annotated[Literal["train", "test", "all"], AnyCase] | None = None
    """The side to take of a path that holds its own split. By default, the source's own side."""
    writers: Annotated[OneOrMore[str], _AtCommas] | None = None
    """Keep only these writers: numbers, ranges such as `1-75`, or names."""
    samples: Range | None = None
    """Keep only these zero-based positions within each class, such as `600-899`."""
    percent: Range | None = None
    """Keep only this stretch of each class: `0-80` and `80-100` split one source in two."""
    first: int | None = Field(None, ge=1)
    """Keep only the first so many samples, after the keys above."""
    exclude: OneOrMore[str] = Field(default=[])
    """CSV files whose `source` column lists samples to leave out, as `audit` writes one."""
    fixes: OneOrMore[str] = Field(default=[])
    """CSV files of `source,action,label` that keep, drop or relabel samples, as the review page
    saves them; or `query`'s `next.csv` with labels filled in. A later file wins."""

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given

    @field_validator("pattern")
    @classmethod
    def _check_fields(cls, pattern: str) -> str:
        named = re.findall(r"\{(\w+)\}", pattern)
        known = "label" in named and {*named} <= {"label", "writer", "number"}
        if not known or named.count("writer") > 1 or len(re.findall(r"[{*]", pattern)) > 8:
            raise ValueError(
                "a pattern has {label}, at most one {writer}, and {number} or {} for other text: "
                "up to eight fields in all."
            )
        return pattern


class DataSettings(Section):
    """The samples of `extract`, and of the stages after it. A bare path stands for `train`."""

    train: SourceSettings
    """The training samples."""
    test: SourceSettings | None = None
    """Samples that only ever measure a result."""
    unlabelled: SourceSettings | None = None
    """Samples without labels, for `query`. They join the training samples, whose `fixes` label
    them."""
    names: dict[str, str] = Field(default={})
    """New names for labels, as in `{1: 零, 2: 一}`. Results and models use the new ones."""
    allow_copies: bool = False
    """Accept a test set in which more than 1 % of the samples have a training sample's features."""
    group_copies: bool = True
    """Keep copies and near copies of a sample on one side of every split."""
    drop_copies: bool = False
    """Leave the test samples that copy a training sample out of the test set."""

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_path(cls, given: Any) -> Any:
        return {"train": given} if isinstance(given, str) else given


class FeatureSettings(Section):
    """How images become numbers. Ready features pass through unchanged."""

    kind: Annotated[Literal["directional", "gradient"], AnyCase] = "directional"
    """The paper's 100 + 452 directional elements, or 8-direction gradient features."""
    normalisation: (
        Annotated[Literal["line-density", "linear", "pseudo-2d", "moment"], AnyCase] | None
    ) = None
    """`line-density` (the default) or `linear` for directional features; `pseudo-2d` (the
    default) or `moment` for gradient features."""
    grid: int = Field(8, ge=1, le=32)
    """Gradient features have `grid` x `grid` x 8 numbers."""
    distortions: int | None = Field(None, ge=0, le=32)
    """Distorted copies of each training image, which `mqdf` trains on with gradient features. By
    default up to 4, and fewer for large sets."""

    @model_validator(mode="after")
    def _suit_the_kind(self) -> Self:
        for_gradients = self.normalisation in ("pseudo-2d", "moment")
        if self.normalisation and for_gradients != (self.kind == "gradient"):
            raise ValueError(
                f"normalisation '{self.normalisation}' does not go with {self.kind} features. "
                "Change `kind`, or leave `normalisation` out."
            )
        if self.kind == "directional" and (self.grid != 8 or self.distortions):
            raise ValueError("`grid` and `distortions` need `kind: gradient`.")
        return self
