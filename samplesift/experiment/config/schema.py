"""A whole config."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PrivateAttr, model_validator

from samplesift.data.dataset import Dataset
from samplesift.data.files import File, list_files
from samplesift.experiment.config.sources import DataSettings, FeatureSettings
from samplesift.experiment.stages.audit.settings import AuditSettings
from samplesift.experiment.stages.query.settings import QuerySettings
from samplesift.experiment.stages.reject.settings import RejectSettings
from samplesift.experiment.stages.sbal.settings import TableSettings
from samplesift.experiment.stages.select.settings import SelectSettings
from samplesift.models.learner import Learner
from samplesift.recipes.kinds import AnyLearner, make_learner
from samplesift.settings import AnyCase, OneOrMore

OPTIONAL_STAGES = ("select", "reject", "audit", "query")
"""`run` does each of these whose key is in the config, even empty."""


def expand_home(path: str | Path) -> Path:
    """`~/data` starts from the home folder; a file that is really called `~1.png` stays itself."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on those)


def source_name(path: str) -> str:
    """An input path as results name it: with forward slashes, whichever were typed."""
    return Path(path.replace("\\", "/")).as_posix()


class Config(TableSettings):
    """The top level of a config file."""

    out: Path = Path("runs")
    """The run folder. By default `runs/NAME` beside the config file `NAME.yaml`."""
    root: Path = Path()
    """The folder that input paths start from. By default, the config file's."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Seeds everything random."""
    data: DataSettings | None = None
    """The samples."""
    recipe: Annotated[Literal["paper", "best"], AnyCase] = "paper"
    """The defaults of `features` and `model` for images and vectors: the 2007 `paper`'s, or the
    `best`, which a bare data path gets: gradient features and `mqdf`, or `logistic` for vectors
    on which held-out samples show it to be clearly better."""
    features: FeatureSettings = Field(default_factory=FeatureSettings)
    """The features of images."""
    model: AnyLearner | None = None
    """The model: a [kind](#model) with its settings, or your own `estimator`. By default a table
    gets `boosted-trees`, and other data what `recipe` says."""
    select: SelectSettings = Field(default_factory=SelectSettings)
    """`run` selects samples if this key is there, even empty."""
    reject: RejectSettings = Field(default_factory=RejectSettings)
    """`run` studies rejection if this key is there, even empty."""
    audit: AuditSettings = Field(default_factory=AuditSettings)
    """`run` audits the labels if this key is there, even empty."""
    query: QuerySettings = Field(default_factory=QuerySettings)
    """`run` asks for the next labels if this key is there, even empty."""
    sweep: dict[str, OneOrMore[Any]] = Field(default={})
    """Values to try for any keys, as in `{model.kind: [templates, mqdf], seed: [0, 1]}`. Every
    combination is run."""

    _best: Learner | None = PrivateAttr(None)
    _listings: dict[str, list[File]] = PrivateAttr(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _apply_the_recipe(cls, given: Any) -> Any:
        """`recipe: best` decides the kind of features before their other settings are checked."""
        features = given.get("features") if isinstance(given, dict) else None
        if isinstance(features, dict) and str(given.get("recipe")).lower() == "best":
            return given | {"features": {"kind": "gradient"} | features}
        return given

    @property
    def keeps_canvases(self) -> bool:
        """Whether the model looks at the glyphs themselves, beside their features."""
        return self.model is not None and self.model.takes_canvases

    @property
    def image_features(self) -> FeatureSettings:
        """`features`, or the recipe's. A network goes with gradient features under any recipe."""
        wants_gradients = self.recipe == "best" or self.keeps_canvases
        if wants_gradients and "features" not in self.model_fields_set:
            return FeatureSettings(kind="gradient")
        return self.features

    def learner_for(self, data: Dataset) -> Learner:
        """`model`, or the default for this config's training samples."""
        if self.model is not None:
            return self.model
        if self.recipe == "paper" and data.kind != "table":
            return make_learner("templates")
        if self._best is None:
            from samplesift.recipes.trial import best_learner  # slow to import

            self._best = best_learner(data, self.seed)
        return self._best

    def files_at(self, path: str, encoding: str | None = None) -> list[File]:
        """An input's files, listed once: a run reads the very files that it has digested."""
        if path not in self._listings:
            self._listings[path] = list_files(self.locate(path), source_name(path), encoding)
        return self._listings[path]

    def locate(self, path: str) -> Path:
        """Where an input path leads."""
        return self.root / expand_home(source_name(path))

    @property
    def stages(self) -> list[str]:
        """The stages that this config describes."""
        stages = []
        if self.data:
            wanted = [name for name in OPTIONAL_STAGES if name in self.model_fields_set]
            # Queries start before there are labels to train on.
            stages = ["extract", *wanted] if wanted == ["query"] else ["extract", "train", *wanted]
        return [*stages, "sbal"] if self.datasets else stages
