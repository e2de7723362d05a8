"""A whole config."""

import os
from pathlib import Path
from typing import Any

from pydantic import Field, PrivateAttr

from samplesift.data.files import File, list_files
from samplesift.experiment.config.recognition import (
    AuditSettings,
    RejectSettings,
    SelectSettings,
)
from samplesift.experiment.config.sources import DataSettings, FeatureSettings
from samplesift.experiment.stages.sbal.settings import TableSettings
from samplesift.recipes.kinds import AnyLearner, make_learner
from samplesift.settings import OneOrMore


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
    features: FeatureSettings = Field(default_factory=FeatureSettings)
    """The features."""
    model: AnyLearner = Field(default_factory=lambda: make_learner("templates"))
    """The recogniser."""
    select: SelectSettings = Field(default_factory=SelectSettings)
    """`run` selects samples if this key is there, even empty."""
    reject: RejectSettings = Field(default_factory=RejectSettings)
    """`run` studies rejection if this key is there, even empty."""
    audit: AuditSettings = Field(default_factory=AuditSettings)
    """`run` audits the labels if this key is there, even empty."""
    sweep: dict[str, OneOrMore[Any]] = Field(default={})
    """Values to try for any keys, as in `{model.kind: [templates, mqdf], seed: [0, 1]}`. Every
    combination is run."""

    _listings: dict[str, list[File]] = PrivateAttr(default_factory=dict)

    def files_at(self, path: str) -> list[File]:
        """An input's files, listed once: a run reads the very files that it has digested."""
        if path not in self._listings:
            self._listings[path] = list_files(self.locate(path), source_name(path))
        return self._listings[path]

    def locate(self, path: str) -> Path:
        """Where an input path leads."""
        return self.root / expand_home(source_name(path))

    @property
    def stages(self) -> list[str]:
        """The stages that this config describes."""
        optional = [name for name in ("select", "reject", "audit") if name in self.model_fields_set]
        return (["extract", "train", *optional] if self.data else []) + ["sbal"] * bool(
            self.datasets
        )
