"""The comparison's tables on disk. docs/imbalance.md describes each."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from samplesift.experiment.report.output import Summary, write_csv, write_text
from samplesift.experiment.stages.sbal.findings import by_method
from samplesift.experiment.stages.sbal.folds import Outcome
from samplesift.experiment.stages.sbal.problems import Problem
from samplesift.experiment.stages.sbal.summary import METRICS, one_table
from samplesift.imbalance.statistics import against_best
from samplesift.imbalance.tables import Rows
from samplesift.kernels.threads import blocks

_SIZES = ["trees", "kept_share"]


def write_summary(folder: Path, summary: Summary) -> None:
    spreads = [f"{metric}_{spread}" for metric in METRICS for spread in ("sd", "margin")]
    keys = [*METRICS, *spreads, "p", *_SIZES]
    write_csv(
        folder / "summary.csv",
        ["dataset", "method", *keys, *(f"published_{metric}" for metric in METRICS)],
        (
            [name, method, *map(figures.get, keys), *map(figures.get("published", {}).get, METRICS)]
            for name, results in summary["results"].items()
            for method, figures in results.items()
        ),
    )
    table = one_table(summary)
    write_text(folder / "summary.md", f"{table.as_markdown()}\n{table.title}.\n")
    write_text(folder / "summary.tex", table.as_latex(names=2))
    if across := summary.get("across"):
        keys = ["rank", *METRICS, "p"]
        rows = ([name, *map(figures.get, keys)] for name, figures in across["methods"].items())
        write_csv(folder / "ranks.csv", ["method", *keys], rows)


def write_folds(folder: Path, outcomes: dict[str, dict[str, Outcome]], folds: int) -> None:
    """Each fold's figures, and the paired tests on them."""
    keys = [*METRICS, *_SIZES]
    write_csv(
        folder / "folds.csv",
        ["dataset", "method", "repeat", "fold", *keys],
        (
            [name, method, *divmod(split, folds)]
            + [figures[key][split] if key in figures else None for key in keys]
            for name, methods in outcomes.items()
            for method, (_, figures) in methods.items()
            for split in range(len(figures["auc"]))
        ),
    )
    write_csv(
        folder / "comparisons.csv",
        ["dataset", "metric", "best", "method", "lead", "margin", "p"],
        (
            [name, metric, best, method, *lead]
            for name, methods in outcomes.items()
            for metric in METRICS
            for best, leads in [against_best(by_method(methods, metric), folds)]
            for method, lead in leads.items()
        ),
    )


def write_out_of_fold(folder: Path, problem: Problem, outcomes: dict[str, Outcome]) -> None:
    data = problem.data

    def rows() -> Iterator[Iterable[Any]]:
        for repeat, fold in enumerate(problem.folds):
            columns = [data.lines, data.labels, data.is_positive.astype(int)]
            columns += [np.full(len(fold), repeat), fold]
            columns += [outcome.scores[repeat] for outcome in outcomes.values()]
            for block in blocks(len(fold), 10_000):
                yield from zip(*(column[block].tolist() for column in columns), strict=True)

    header = ["line", "label", "positive", "repeat", "fold", *outcomes]
    write_csv(folder / f"{problem.stem}-out-of-fold.csv", header, rows())


def write_scored(folder: Path, problem: Problem, new: Rows, scores: np.ndarray) -> None:
    data = problem.data
    others = np.unique(data.labels[~data.is_positive])
    negative = others[0] if len(others) == 1 else f"not {data.positive}"
    columns = {"line": new.lines} | ({} if new.ids is None else {"id": new.ids})
    columns |= {"score": scores, "predicted": np.where(scores >= 0.5, data.positive, negative)}
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    write_csv(folder / f"{problem.stem}-scored.csv", list(columns), rows)
