"""The comparison's tables on disk. docs/imbalance.md describes each."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from samplesift.experiment.report.output import Summary, write_csv, write_text
from samplesift.experiment.stages.sbal.fitting import CrossValidated
from samplesift.experiment.stages.sbal.folds import NEVER
from samplesift.experiment.stages.sbal.problems import Problem
from samplesift.experiment.stages.sbal.summary import COUNTS, METRICS, one_table
from samplesift.imbalance.metrics import Answers
from samplesift.imbalance.statistics import against_best
from samplesift.kernels.threads import blocks

_SIZES = ["trees", "kept_share"]
_BY_FOLD = ["brier", "balanced_accuracy", "cut"]


def write_summary(folder: Path, summary: Summary) -> None:
    """The means, as CSV, Markdown and LaTeX."""
    variation = [f"{metric}_{kind}" for metric in METRICS for kind in ("sd", "margin")]
    keys = [*METRICS, *variation, "p", *_SIZES]
    at_the_cut = [*_BY_FOLD, "precision", "recall", *COUNTS, "cost"]
    write_csv(
        folder / "summary.csv",
        ["dataset", "method", *keys, *(f"published_{metric}" for metric in METRICS), *at_the_cut],
        (
            [
                name,
                method,
                *map(figures.get, keys),
                *map(figures.get("published", {}).get, METRICS),
                *map(figures.get, at_the_cut),
            ]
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


def write_folds(
    folder: Path, finished: list[tuple[Problem, dict[str, dict[str, np.ndarray]]]]
) -> None:
    """Each method's figures fold by fold, and the paired tests on them."""
    keys = [*METRICS, *_SIZES, *_BY_FOLD]
    write_csv(
        folder / "folds.csv",
        ["dataset", "method", "repeat", "fold", *keys],
        (
            [problem.name, method, *divmod(split, problem.folds.count)]
            + [figures[key][split] if key in figures else None for key in keys]
            for problem, methods in finished
            for method, figures in methods.items()
            for split in range(len(figures["auc"]))
        ),
    )
    comparisons = []
    for problem, methods in finished:
        for metric in METRICS:
            values = {method: figures[metric] for method, figures in methods.items()}
            best, leads = against_best(values, problem.folds.overlapping)
            comparisons += [[problem.name, metric, best, name, *leads[name]] for name in leads]
    header = ["dataset", "metric", "best", "method", "lead", "margin", "p"]
    write_csv(folder / "comparisons.csv", header, comparisons)


def write_out_of_fold(folder: Path, problem: Problem, tested: dict[str, CrossValidated]) -> None:
    """Each tested row's score or call by each method, and its probability."""
    data, table, folds, two = (
        problem.data,
        problem.table,
        problem.folds,
        problem.positive is not None,
    )
    assert table.labels is not None
    known = {"line": table.lines[data.rows], "label": table.labels[data.rows]}
    known |= {"positive": data.labels} if two else {}

    def rows(column: Callable[[Answers, np.ndarray], np.ndarray]) -> Iterator[Iterable[Any]]:
        for repeat, fold in enumerate(folds.numbers):
            shown = np.flatnonzero(fold != NEVER)
            in_file_order = np.argsort(np.argsort(fold[shown], kind="stable"))
            columns = [values[shown] for values in known.values()]
            columns += [np.full(len(shown), repeat), fold[shown]]
            for own in tested.values():
                answers = enumerate(own.answers[repeat * folds.count :][: folds.count])
                parts = [column(found, data.labels[fold == n]) for n, found in answers]
                columns.append(np.concatenate(parts)[in_file_order])
            for block in blocks(len(shown), 10_000):
                yield from zip(*(values[block].tolist() for values in columns), strict=True)

    def score(answers: Answers, _: np.ndarray) -> np.ndarray:
        return answers.scores if two else data.classes[answers.called]

    def probability(answers: Answers, labels: np.ndarray) -> np.ndarray:
        return answers.probabilities[np.arange(len(labels)), 1 if two else labels].round(6)

    header = [*known, "repeat", "fold", *tested]
    write_csv(folder / f"{problem.stem}-out-of-fold.csv", header, rows(score))
    write_csv(folder / f"{problem.stem}-probabilities.csv", header, rows(probability))


def write_scored(folder: Path, problem: Problem, answers: Answers) -> None:
    """The best method's answers for the new rows."""
    new, called = problem.new_rows, answers.called
    assert new is not None
    columns = {"line": new.lines} | ({} if new.ids is None else {"id": new.ids})
    predicted = np.array(problem.classes)[called]
    if problem.positive is None:
        chances = answers.probabilities[np.arange(len(called)), called]
        columns |= {"predicted": predicted, "probability": chances}
    else:
        columns |= {"score": answers.scores, "predicted": predicted}
        columns["positive_probability"] = answers.probabilities[:, 1]
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    write_csv(folder / f"{problem.stem}-scored.csv", list(columns), rows)
