"""From the folds' figures to means, tests and ranks, as JSON values."""

from typing import Any

import numpy as np

from samplesift.experiment.config.schema import Config
from samplesift.experiment.stages.sbal.fitting import CrossValidated
from samplesift.experiment.stages.sbal.problems import Problem
from samplesift.experiment.stages.sbal.summary import COUNTS, METRICS
from samplesift.imbalance.metrics import Answers, measure
from samplesift.imbalance.statistics import ALPHA, against_best, mean_of_folds, mean_ranks

Results = dict[str, dict[str, Any]]
"""Figures by method."""


def within(
    config: Config, problem: Problem, tested: dict[str, CrossValidated]
) -> tuple[dict[str, Any], Results]:
    """One data set's facts and verdict, and its methods' figures."""
    folds = problem.folds.overlapping
    results = {
        name: _means(own.figures, folds) | _at_the_cut(problem, own.confusion)
        for name, own in tested.items()
    }
    for metric, published in problem.settings.published.items():
        for name in published.keys() & results.keys():
            results[name].setdefault("published", {})[metric] = published[name]
    values = {name: own.figures[config.metric] for name, own in tested.items()}
    best, leads = against_best(values, folds)
    for other, lead in leads.items():
        results[other]["p"] = lead.p
    if "sbal" in results:
        results["sbal"]["lead_over"] = {
            control: mean_of_folds(values["sbal"] - values[control], folds)._asdict()
            for control in ("split-boost", "random-subset", "easy-ensemble")
            if control in values
        }
    not_beaten = [name for name, lead in leads.items() if lead.p >= ALPHA]
    verdict = {"best": best, "not_beaten": not_beaten, "giveaways": problem.giveaways()}
    if folds is None:
        verdict["periods"] = values[best].tolist()
    return problem.facts() | verdict | {"constant_brier": _constant_brier(problem)}, results


def _constant_brier(problem: Problem) -> float:
    """The Brier score of always answering with the training rows' shares of the classes."""
    data, scores = problem.data, []
    for train, test in problem.folds.splits():
        shares = np.log(data.take(train).class_sizes + 1e-9)
        answers = Answers(np.tile(shares, (test.sum(), 1)), np.zeros(len(shares)))
        scores.append(measure(data.labels[test], answers)["brier"])
    return float(np.mean(scores))


def _at_the_cut(problem: Problem, confusion: np.ndarray) -> dict[str, Any]:
    """What follows from the calls of all folds together."""
    rows = zip(problem.classes, confusion.diagonal(), confusion.sum(axis=1), strict=True)
    found: dict[str, Any] = {"recalls": {name: float(h / size) for name, h, size in rows if size}}
    if problem.positive is None:
        return found
    (passed, false_alarms), (missed, hits) = confusion.tolist()
    found |= {
        "precision": hits / (hits + false_alarms) if hits else 0.0,
        "recall": hits / (hits + missed),
        **dict(zip(COUNTS, (hits, false_alarms, missed, passed), strict=True)),
    }
    if costs := problem.settings.costs:
        total = costs.missed * missed + costs.false_alarm * false_alarms
        found["cost"] = float(total / confusion.sum())
    return found


def _means(figures: dict[str, np.ndarray], folds: int | None) -> dict[str, Any]:
    means = {}
    for name, values in figures.items():
        means[name] = float(values.mean())
        if name in METRICS:
            means[f"{name}_sd"] = float(values.std(ddof=1))
            means[f"{name}_margin"] = mean_of_folds(values, folds).margin
    return means


def across(datasets: list[Results], metric: str) -> dict[str, Any] | None:
    """Ranks of the methods that ran on every data set, if there are two or more of each."""
    shared = [name for name in datasets[0] if all(name in results for results in datasets)]
    if len(datasets) < 2 or len(shared) < 2:
        return None

    def column(name: str, key: str) -> list[float]:
        return [results[name][key] for results in datasets]

    ranking = mean_ranks({name: column(name, metric) for name in shared})
    methods = {
        name: {"rank": mean_rank} | {key: float(np.mean(column(name, key))) for key in METRICS}
        for name, mean_rank in ranking.ranks.items()
    }
    for name, p in ranking.p_values.items():
        methods[name]["p"] = p
    return {
        "methods": methods,
        "friedman_p": ranking.friedman_p,
        "differ": ranking.friedman_p < ALPHA,
        "critical_difference": ranking.critical_difference,
    }
