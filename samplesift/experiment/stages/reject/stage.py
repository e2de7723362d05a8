"""`reject`: error against reject rate, and a model with a threshold that can be trusted."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.job import Job
from samplesift.experiment.report.output import Summary, Table, percent


def settings(config: Config) -> dict[str, Any]:
    return config.model_dump(mode="json", include={"reject", "seed"})


def inputs(config: Config) -> Mapping[str, Path]:
    return {}


def run(job: Job) -> Summary:
    from samplesift.experiment.stages.reject.work import run_rejection

    return run_rejection(job)


def describe(summary: Summary) -> list[str | Table]:
    errors, published = summary["errors"], summary["published"]
    columns = [*errors.values(), *published.values()]
    rows = [[*map(percent, row)] for row in zip(summary["rates"], *columns, strict=True)]
    rows.append(["area", *map(percent, summary["area"].values()), *["-"] * len(published)])
    title = f"Error among accepted {summary['measured_on']} samples"
    names = ["rejected", *errors, *(f"published {measure}" for measure in published)]
    table = Table(title + " (synthetic data)" * summary["synthetic"], names, rows)
    return [table, *_describe_threshold(summary["threshold"])]


def _describe_threshold(found: Summary) -> list[str]:
    target, held = percent(found["target_error"]), found["held_out"]
    basis = f"{held['samples']:,} held-out training samples"
    if found["confidence"] is None:
        return [
            f"No threshold can be shown to keep the error under {target}: on {basis}, the lowest "
            f"bound is {percent(held['bound'])}. The stored model rejects everything. Raise "
            "`reject.target_error`, add samples, or use a stronger recogniser."
        ]
    lines = [
        f"Threshold for an error under {target}: accept from c3 = {found['confidence']:.4f}. On "
        f"{basis} it rejects {percent(held['reject_rate'])} and errs on {percent(held['error'])} "
        f"of the rest (bound {percent(held['bound'])})."
    ]
    if not found["confidence"]:
        lines.append("So the model never rejects. For a stricter one, lower `reject.target_error`.")
    if test := found["test"]:
        verdict = "held" if test["target_held"] else "was MISSED"
        lines.append(
            f"On the test set it rejects {percent(test['reject_rate'])} and errs on "
            f"{percent(test['error'])}: the target {verdict}."
        )
    return lines


def headline(summary: Summary) -> dict[str, float | None]:
    return {f"area.{measure}": area for measure, area in summary["area"].items()}
