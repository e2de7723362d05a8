"""`select`: smaller training sets by the paper's methods, beside a random control."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.job import Job
from samplesift.experiment.report.output import Summary, Table, percent


def settings(config: Config) -> dict[str, Any]:
    sections = {"select", "seed", "audit"} if config.select.drop_bad else {"select", "seed"}
    return config.model_dump(mode="json", include=sections)


def inputs(config: Config) -> Mapping[str, Path]:
    return {}


def run(job: Job) -> Summary:
    from samplesift.experiment.stages.select.work import run_selection

    return run_selection(job)


def describe(summary: Summary) -> list[str | Table]:
    published = summary["published"]
    results = {"all but the bad" if summary["dropped_as_bad"] else "all": summary["all"]}
    for name, result in summary["methods"].items():
        results[name] = result
        if result["step"] and "control" in result:
            results[f"random, for {name}"] = result["control"]
    if len(summary["methods"]) > 1:
        results.pop("random", None)  # where it stops by itself says nothing about the others
    rows = [
        [
            name,
            str(result["step"]),
            f"{result['samples']:,}",
            percent(result["train_accuracy"]),
            percent(result["test_accuracy"]),
            *[percent(published.get(name))] * bool(published),
        ]
        for name, result in results.items()
    ]
    columns = ["method", "step", "samples", "training accuracy", "test accuracy"]
    title = "Chosen subsets" + " (synthetic data)" * summary["synthetic"]
    lines: list[str | Table] = [
        Table(title, columns + ["published (training)"] * bool(published), rows)
    ]
    if summary["dropped_as_bad"]:
        lines.append(f"{summary['dropped_as_bad']:,} confidently wrong samples were left out.")
    return lines


def headline(summary: Summary) -> dict[str, float | None]:
    return {
        f"methods.{name}.{key}": result[key]
        for name, result in summary["methods"].items()
        for key in ("samples", "train_accuracy", "test_accuracy")
    }
