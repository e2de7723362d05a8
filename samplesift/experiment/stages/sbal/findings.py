"""From the folds' figures to means, tests and ranks, as JSON values."""

from typing import Any

import numpy as np

from samplesift.experiment.config.schema import Config
from samplesift.experiment.stages.sbal.folds import Outcome
from samplesift.experiment.stages.sbal.problems import Problem
from samplesift.experiment.stages.sbal.summary import METRICS
from samplesift.imbalance.statistics import ALPHA, against_best, estimate, rank

Results = dict[str, dict[str, Any]]
"""Figures by method."""


def within(
    config: Config, problem: Problem, outcomes: dict[str, Outcome]
) -> tuple[dict[str, Any], Results]:
    """One data set's facts and verdict, and its methods' figures."""
    results = {name: _means(outcome, config.cv.folds) for name, outcome in outcomes.items()}
    for metric, published in problem.settings.published.items():
        for name in published.keys() & results.keys():
            results[name].setdefault("published", {})[metric] = published[name]
    values = by_method(outcomes, config.metric)
    best, leads = against_best(values, config.cv.folds)
    for other, lead in leads.items():
        results[other]["p"] = lead.p
    if "sbal" in results:
        results["sbal"]["lead_over"] = {
            control: estimate(values["sbal"] - values[control], config.cv.folds)._asdict()
            for control in ("split-boost", "random-subset")
            if control in values
        }
    not_beaten = [name for name, lead in leads.items() if lead.p >= ALPHA]
    return problem.facts() | {"best": best, "not_beaten": not_beaten}, results


def by_method(outcomes: dict[str, Outcome], metric: str) -> dict[str, np.ndarray]:
    return {name: outcome.figures[metric] for name, outcome in outcomes.items()}


def _means(outcome: Outcome, folds: int) -> dict[str, Any]:
    means = {}
    for name, values in outcome.figures.items():
        means[name] = float(values.mean())
        if name in METRICS:
            means[f"{name}_sd"] = float(values.std(ddof=1))
            means[f"{name}_margin"] = estimate(values, folds).margin
    return means


def across(datasets: list[Results], metric: str) -> dict[str, Any] | None:
    """Ranks of the methods that ran on every data set, if there are two or more of each."""
    shared = [name for name in datasets[0] if all(name in results for results in datasets)]
    if len(datasets) < 2 or len(shared) < 2:
        return None

    def column(name: str, key: str) -> list[float]:
        return [results[name][key] for results in datasets]

    ranking = rank({name: column(name, metric) for name in shared})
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
