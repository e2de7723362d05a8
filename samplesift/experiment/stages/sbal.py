"""Compare methods for imbalanced tables under cross-validation."""

from pathlib import Path
from typing import Any

from samplesift.experiment.comparison.wording import describe
from samplesift.experiment.job import Job
from samplesift.experiment.output import Summary
from samplesift.experiment.schema.config import Config
from samplesift.experiment.schema.tables import TableSettings

__all__ = ["describe", "headline", "inputs", "run", "settings"]


def settings(config: Config) -> dict[str, Any]:
    return config.model_dump(mode="json", include={"seed", *TableSettings.model_fields})


def inputs(config: Config) -> dict[str, Path]:
    names = [name for dataset in config.datasets for name in (dataset.path, dataset.score)]
    return {name: config.locate(name) for name in [*names, config.score] if name}


def run(job: Job) -> Summary:
    from samplesift.experiment.comparison.compare import compare

    return compare(job)


def headline(summary: Summary) -> dict[str, float | None]:
    metric = summary["metric"]
    return {
        f"results.{dataset}.{method}.{metric}": figures[metric]
        for dataset, results in summary["results"].items()
        for method, figures in results.items()
    }
