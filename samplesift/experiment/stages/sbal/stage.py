"""Compare methods for imbalanced tables under cross-validation."""

from pathlib import Path
from typing import Any

from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.job import Job
from samplesift.experiment.report.output import Summary
from samplesift.experiment.stages.sbal.settings import TableSettings
from samplesift.experiment.stages.sbal.summary import answers, describe

__all__ = ["answers", "describe", "headline", "inputs", "run", "settings"]


def settings(config: Config) -> dict[str, Any]:
    return config.model_dump(mode="json", include={"seed", *TableSettings.model_fields})


def inputs(config: Config) -> dict[str, Path]:
    names = [name for dataset in config.datasets for name in (dataset.path, dataset.score)]
    return {name: config.locate(name) for name in [*names, config.score] if name}


def run(job: Job) -> Summary:
    from samplesift.experiment.stages.sbal.work import compare

    return compare(job)


def headline(summary: Summary) -> dict[str, float | None]:
    metric = summary["metric"]
    return {
        f"results.{dataset}.{method}.{metric}": figures[metric]
        for dataset, results in summary["results"].items()
        for method, figures in results.items()
    }
