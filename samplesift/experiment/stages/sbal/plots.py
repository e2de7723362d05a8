"""A picture of each data set's results, and the critical-difference diagram."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.font_manager import findfont, get_font
from sklearn.metrics import precision_recall_curve, roc_curve

from samplesift.experiment.report.figures import figure
from samplesift.experiment.stages.sbal.findings import Results
from samplesift.experiment.stages.sbal.folds import Outcome
from samplesift.experiment.stages.sbal.problems import Problem
from samplesift.experiment.stages.sbal.settings import METHODS
from samplesift.experiment.stages.sbal.summary import METRICS

_PALETTE = [*(colormaps["tab10"](n) for n in range(10)), "gold", "black"]
_COLOURS: dict[str, Any] = dict(zip(METHODS, _PALETTE, strict=True))
_GRID = np.linspace(0, 1, 501)


def draw_dataset(
    folder: Path, problem: Problem, outcomes: dict[str, Outcome], results: Results, metric: str
) -> None:
    """Means with their intervals, which double as the legend; ROC; precision against recall."""
    order = sorted(results, key=lambda name: results[name][metric])
    with figure(folder / f"{problem.stem}-curves.png", 13, 4.4) as drawn:
        drawn.suptitle(_title(problem))
        means, roc, precision = drawn.subplots(1, 3)
        _draw_means(means, {name: results[name] for name in order}, metric)
        for name in order:
            recalls, precisions = _mean_curves(problem, outcomes[name].scores)
            roc.plot([0, *_GRID], [0, *recalls], color=_COLOURS[name], linewidth=1.1)
            precision.plot(_GRID[1:], precisions[1:], color=_COLOURS[name], linewidth=1.1)
        roc.plot([0, 1], [0, 1], ":", color="grey")
        roc.set(title="ROC, mean over folds", xlabel="false positive rate", ylabel="recall")
        precision.axhline(problem.data.is_positive.mean(), linestyle=":", color="grey")
        precision.set(title="Precision, mean over folds", xlabel="recall", ylabel="precision")
        precision.set_ylim(-0.05, 1.05)


def _title(problem: Problem) -> str:
    """The data set's number, and its name where the font can draw it."""
    font = get_font(findfont("DejaVu Sans"))
    drawable = all(font.get_char_index(ord(character)) for character in problem.name)
    return f"Data set {problem.number}" + (f": {problem.name[:80]}" if drawable else "")


def _draw_means(axes: Axes, results: Results, metric: str) -> None:
    for row, (name, figures) in enumerate(results.items()):
        mean, margin = figures[metric], figures[f"{metric}_margin"]
        reach = [[min(margin, mean)], [min(margin, 1 - mean)]]
        axes.errorbar(mean, row, xerr=reach, fmt="o", color=_COLOURS[name])
        if (published := figures.get("published", {}).get(metric)) is not None:
            axes.plot(published, row + 0.3, "x", color=_COLOURS[name])
            axes.set_xlabel("× published")
    axes.set_yticks(range(len(results)), list(results))
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.locator_params(axis="x", nbins=5)
    axes.set(title=f"Mean {METRICS[metric]}, 95 % interval", ylim=(-0.7, len(results) - 0.3))


def _mean_curves(problem: Problem, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Recall by false positive rate and precision by recall, over the first repeat's folds.

    Curves are averaged, not scores pooled: each fold's model has a scale of its own.
    """
    recalls, precisions, folds = [], [], problem.folds[0]
    for fold in range(folds.max() + 1):
        y, score = problem.data.is_positive[folds == fold], scores[0, folds == fold]
        recalls.append(np.interp(_GRID, *roc_curve(y, score)[:2]))
        precision, recall, _ = precision_recall_curve(y, score)
        precisions.append(precision[::-1][np.searchsorted(recall[::-1], _GRID)])
    return np.mean(recalls, axis=0), np.mean(precisions, axis=0)


def draw_ranks(folder: Path, across: dict[str, Any], metric: str) -> None:
    """Demšar's diagram: methods on an axis of mean rank, joined where they cannot be told apart."""
    ranks = {name: figures["rank"] for name, figures in across["methods"].items()}
    count, critical = len(ranks), across["critical_difference"]
    bars = _cliques(list(ranks.values()), critical)
    first_label, half = 0.5 * len(bars) + 1, (count + 1) // 2
    with figure(folder / "critical-difference.png", 9, 1.2 + 0.3 * (first_label + half)) as drawn:
        axes = drawn.subplots()
        for place, (name, rank) in enumerate(ranks.items()):
            left = place < half
            edge, depth = (1 if left else count), first_label + min(place, count - 1 - place)
            axes.plot([rank, rank, edge], [0, depth, depth], color=_COLOURS[name], clip_on=False)
            label = f"  {name} ({rank:.2f})  "
            axes.text(edge, depth, label, ha="right" if left else "left", va="center")
        for row, bar in enumerate(bars, 1):
            axes.plot(bar, [0.5 * row] * 2, color="dimgrey", linewidth=4, clip_on=False)
        axes.set(
            xlim=(1, count), ylim=(first_label + half, 0), xticks=range(1, count + 1), yticks=[]
        )
        axes.xaxis.tick_top()
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        axes.grid(visible=False)
        drawn.suptitle(
            f"Mean rank by {METRICS[metric]}. "
            f"Bars join methods within the critical difference, {critical:.2f}"
        )


def _cliques(ranks: list[float], critical: float) -> list[tuple[float, float]]:
    """The longest stretches of ascending ranks that lie within the critical difference."""
    start_of: dict[float, float] = {}
    for first, start in enumerate(ranks):
        if near := [rank for rank in ranks[first + 1 :] if rank - start <= critical]:
            start_of.setdefault(near[-1], start)
    return [(start, end) for end, start in start_of.items()]
