"""The settings of a comparison of methods on imbalanced tables."""

from collections import Counter
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from samplesift.data.tables.options import TableOptions
from samplesift.errors import suggest
from samplesift.settings import AnyCase, Fraction, OneOrMore, Section

MethodName = Literal[
    "adaboost",
    "smote-svm",
    "smoteboost",
    "easy-ensemble",
    "sbal",
    "split-boost",
    "random-subset",
    "self-paced",
    "rusboost",
    "balanced-forest",
    "gradient-boosting",
    "blend",
]
METHODS: tuple[MethodName, ...] = get_args(MethodName)

Method = Annotated[MethodName, AnyCase]
Metric = Annotated[Literal["auc", "f_measure", "g_mean", "average_precision"], AnyCase]


class DatasetSettings(TableOptions):
    """One labelled table. A bare path stands for `{path: ...}`."""

    path: str = Field(min_length=1)
    """The table: CSV, TSV, UCI `.data`, KEEL, ARFF, LIBSVM, xlsx or Parquet."""
    name: str = Field("", max_length=200)
    """What the results call it. By default, the file's name without its extension."""
    positive: str | None = None
    """The class to detect; all others are negative. By default, the rarest class."""
    group_copies: bool = False
    """Keep rows with identical features in one fold, so that no test row was seen in training."""
    score: str | None = None
    """A table of new rows, which the best method scores after fitting on all labelled rows."""
    published: dict[Metric, dict[Method, Fraction]] = Field(default={})
    """Figures to show beside ours, as in `{auc: {sbal: 0.8236}}`."""

    @model_validator(mode="before")
    @classmethod
    def _name_after_file(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = {"path": given}
        if isinstance(given, dict) and isinstance(given.get("path"), str) and not given.get("name"):
            # The Windows flavour understands both kinds of slash.
            return given | {"name": PureWindowsPath(given["path"]).stem}
        return given

    @model_validator(mode="after")
    def _group_one_way(self) -> Self:
        if self.group and self.group_copies:
            raise ValueError("`group` and `group_copies` both decide the folds. Give only one.")
        return self


class CrossValidation(Section):
    """Stratified cross-validation, with the same folds for every method."""

    folds: int = Field(10, ge=2, le=100)
    """The number of folds. Each class needs at least this many rows."""
    repeats: int = Field(1, ge=1, le=100)
    """How many times to cut the folds afresh. More repeats give steadier means."""


class SBALSettings(Section):
    """The settings of `sbal`, which its control, `random-subset`, follows."""

    parts: int = Field(5, ge=3, le=100)
    """The paper's m: the number of equal parts into which the training rows are cut."""
    committee: int = Field(2, ge=2, le=99)
    """How many of the parts each train a member of the committee."""
    rounds: int = Field(10, ge=1, le=1000)
    """Rounds of AdaBoost on each balanced subset, in `split-boost` too."""

    @model_validator(mode="after")
    def _leave_a_part_to_judge(self) -> Self:
        if self.committee >= self.parts:
            raise ValueError(
                f"a committee of {self.committee} leaves none of the {self.parts} parts to judge. "
                "Lower `committee` or raise `parts`."
            )
        return self


class TableSettings(Section):
    """The top-level keys that the `sbal` stage reads."""

    datasets: OneOrMore[DatasetSettings] = Field(default=[])
    """The labelled tables to compare the methods on."""
    methods: OneOrMore[Method] = Field(default=list(METHODS), min_length=1)
    """The methods to compare. By default, all of them."""
    metric: Metric = "auc"
    """What ranks the methods. `blend` sets its threshold for G-mean under `auc` and `g_mean`,
    and for F-measure under `average_precision` and `f_measure`."""
    cv: CrossValidation = Field(default_factory=CrossValidation)
    """The folds."""
    sbal: SBALSettings = Field(default_factory=SBALSettings)
    """SBAL's committee and boosting."""
    score: str | None = None
    """Short for the `score` key of the only data set."""

    @field_validator("methods", mode="before")
    @classmethod
    def _know_each_method(cls, given: Any) -> Any:
        for name in given if isinstance(given, list) else [given]:
            if isinstance(name, str) and name.lower() not in METHODS:
                raise ValueError(f"unknown method '{name}'. {suggest(name, METHODS)}")
        return given

    @field_validator("methods")
    @classmethod
    def _run_each_method_once(cls, methods: list[MethodName]) -> list[MethodName]:
        return list(dict.fromkeys(methods))

    @model_validator(mode="after")
    def _tell_datasets_apart(self) -> Self:
        for name, count in Counter(dataset.name for dataset in self.datasets).items():
            if count > 1:
                raise ValueError(f"{count} data sets are called '{name}'. Give each a `name`.")
        if self.score and (len(self.datasets) != 1 or self.datasets[0].score):
            raise ValueError(
                "a top-level `score` needs exactly one data set, with no `score` of its own. "
                "Put the key in the entry of the data set that it belongs to."
            )
        return self
