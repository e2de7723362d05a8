"""`audit`: the training samples whose labels are most likely wrong."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.job import Job
from samplesift.experiment.report.output import Summary, Table, percent, write_csv

_COLUMNS = ["source", "label", "suggested", "score"]
_PICTURED = 96
_QUOTED = 10


def settings(config: Config) -> dict[str, Any]:
    return config.model_dump(mode="json", include={"audit", "seed"})


def inputs(config: Config) -> Mapping[str, Path]:
    return {}


def suspects_of(data: Any, config: Config) -> Any:
    from dataclasses import replace

    from samplesift.recipes.kinds import make_learner
    from samplesift.selection.audit import find_suspects

    small = {"dimensions": 96, "axes": 32, "minor_variance": 0.8, "discriminative": False}
    kind = config.audit.judge
    judge = make_learner({"kind": kind} | (small if kind == "mqdf" else {}))
    training = replace(data.train.data, distorted=None)
    return find_suspects(judge, training, config.audit.folds, config.seed)


def run(job: Job) -> Summary:
    from samplesift.experiment.report.contact_sheets import Strip, draw_sheet
    from samplesift.experiment.stages.extract.feature_files import Extraction

    data = Extraction.load(job.upstream["extract"])
    suspects, train = suspects_of(data, job.config), data.train
    cells = (
        data.classes[train.data.labels[suspects.rows]],
        data.classes[suspects.suggested],
        suspects.scores,
    )
    rows = list(zip(train.sources(suspects.rows), *(c.tolist() for c in cells), strict=True))
    write_csv(job.folder / "suspects.csv", _COLUMNS, rows)
    captions = [f"{label}→{suggested}" for _, label, suggested, _ in rows[:_PICTURED]]
    strip = Strip(
        "Suspects, worst first (label→suggested)", data.train, suspects.rows[:_PICTURED], captions
    )
    draw_sheet(job.folder / "suspects.png", [strip], data, job.config)
    return {
        "synthetic": data.synthetic,
        "samples": len(train.data),
        "suspects": len(rows),
        "alone_in_class": int((np.bincount(train.data.labels) == 1).sum()),
        "worst": [dict(zip(_COLUMNS, row, strict=True)) for row in rows[:_QUOTED]],
    }


def describe(summary: Summary) -> list[str | Table]:
    share = percent(summary["suspects"] / summary["samples"])
    lines: list[str | Table] = [
        f"{summary['suspects']:,} of {summary['samples']:,}{' synthetic' * summary['synthetic']} "
        f"training samples ({share}) look more like another class. Low scores are mostly hard "
        "samples with right labels."
    ]
    if alone := summary["alone_in_class"]:
        lines.append(f"{alone:,} sample(s) are alone in their class, and cannot be judged.")
    if worst := [[*map(row.get, _COLUMNS[:3]), f"{row['score']:.3f}"] for row in summary["worst"]]:
        lines.append(Table("Worst suspects", _COLUMNS, worst))
    return lines


def headline(summary: Summary) -> dict[str, float | None]:
    return {"suspects": summary["suspects"]}
