"""The stages of a run: one module each, imported only when it is needed."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, Protocol, cast

from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.fingerprints import Input
from samplesift.experiment.engine.job import Job
from samplesift.experiment.report.output import Summary, Table

NEEDS: dict[str, tuple[str, ...]] = {
    "extract": (),
    "train": ("extract",),
    "select": ("extract", "train"),
    "reject": ("extract", "train"),
    "audit": ("extract",),
    "sbal": (),
}
"""Each stage's prerequisites, all in running order."""


class Stage(Protocol):
    """The functions of a stage's module. All but `run` must be quick to import and call."""

    def settings(self, config: Config) -> dict[str, Any]:
        """The settings that its results depend on, as JSON values."""

    def inputs(self, config: Config) -> Mapping[str, Input]:
        """The files, or sets of files, that it reads, by their names in the config."""

    def run(self, job: Job) -> Summary:
        """Write the results into `job.folder`, and return the content of `summary.json`.

        A list of messages under the key "failures" marks the results as partial.
        """

    def describe(self, summary: Summary) -> list[str | Table]:
        """The summary for people: the terminal and the report both show it."""

    def headline(self, summary: Summary) -> dict[str, float | None]:
        """The few figures by which a sweep compares its variants, by their dotted paths."""


def stage(name: str) -> Stage:
    return cast(Stage, import_module(f"samplesift.experiment.stages.{name}.stage"))
