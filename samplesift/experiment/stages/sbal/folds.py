"""Fitting and testing every method on every fold."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from samplesift.data.dataset import Dataset
from samplesift.data.samples import Features
from samplesift.errors import InputError
from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.job import Arrays, Job
from samplesift.experiment.stages.sbal.problems import Problem
from samplesift.imbalance.metrics import measure
from samplesift.imbalance.old_encoding import Encoder
from samplesift.progress import track
from samplesift.recipes.kinds import make_learner

_POOLS = ThreadpoolController()  # after the imports, which load the libraries that it controls


class Outcome(NamedTuple):
    """One method's cross-validation on one data set."""

    scores: np.ndarray
    """Each row's out-of-fold score, for each repeat."""
    figures: dict[str, np.ndarray]
    """Each metric, and where they apply `trees` and `kept_share`, for each repeat's every fold."""


class Trial(NamedTuple):
    """All that a worker needs to fit methods, since it may share no disk with us."""

    features: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray | None
    options: dict[str, Any]
    seed: tuple[int, ...]

    @classmethod
    def of(cls, problem: Problem, config: Config, *stream: int) -> "Trial":
        metric = "f_measure" if config.metric in ("f_measure", "average_precision") else "g_mean"
        options = {name: {"cut": "half", "calibrate": False} for name in config.methods}
        options |= {
            n: options.get(n, {}) | config.sbal.model_dump() for n in ("sbal", "random-subset")
        }
        options["blend"] = {"cut": metric}
        data = problem.data
        return cls(data.features, data.is_positive, problem.groups, options, (config.seed, *stream))

    def run(
        self, names: Sequence[str], train: np.ndarray, test: pd.DataFrame | None = None
    ) -> dict[str, Arrays | str]:
        """Fit on the rows marked in `train`; score `test`, by default the other rows.

        A method that fails leaves the cause in place of its arrays.
        """
        # Threaded sums round differently, and OpenMP's limit holds only in the thread that sets it.
        _POOLS.limit(limits=1)
        try:
            encoder = Encoder(self.features[train])
            x = encoder(self.features[train])
            unseen = encoder(self.features[~train] if test is None else test)
        except Exception as error:
            return dict.fromkeys(names, _cause(error))
        groups = None if self.groups is None else self.groups[train]
        data = Dataset.of(x, self.y[train].astype(int), np.array([False, True]), groups=groups)
        seed = sum(word << 32 * place for place, word in enumerate(self.seed))
        results: dict[str, Arrays | str] = {}
        for name in names:
            try:  # each method starts from the same seed, whichever others run
                model = make_learner({"kind": name, **self.options[name]}).fit(data, seed)
                scores = 1 / (
                    1 + np.exp((model.log_odds(Features(unseen)) + model.emphasis) @ [1, -1])
                )
                figures = measure(self.y[~train], scores) if test is None else {}
                results[name] = {"scores": scores} | {
                    key: np.array(value) for key, value in (figures | _sizes(model, len(x))).items()
                }
            except Exception as error:
                results[name] = _cause(error)
        return results


def _cause(error: Exception) -> str:
    first_line = str(error).partition("\n")[0]
    return first_line if isinstance(error, InputError) else f"{type(error).__name__}: {first_line}"


def _sizes(model: Any, rows: int) -> dict[str, float]:
    forest = getattr(model.members.items[0], "items", [None])[0]
    kept = {"kept_share": len(forest.kept) / rows} if hasattr(forest, "kept") else {}
    return ({"trees": len(forest.roots)} if hasattr(forest, "roots") else {}) | kept


def cross_validate(job: Job, problem: Problem) -> tuple[dict[str, Outcome], dict[str, str]]:
    """The outcome of each method that got through every fold, and why each other one did not."""
    config = job.config
    splits = list(product(range(config.cv.repeats), range(config.cv.folds)))

    def checkpoint(split: tuple[int, int], name: str) -> str:
        return f"{problem.number} {split} {name}"

    done = {key: job.checkpoints.load(checkpoint(*key)) for key in product(splits, config.methods)}
    tasks = {}
    for split in splits:
        if names := [name for name in config.methods if done[split, name] is None]:
            train = problem.folds[split[0]] != split[1]
            tasks[split] = partial(Trial.of(problem, config, 1, *split).run, names, train)

    causes: dict[str, str] = {}
    finished = track(job.run_tasks(list(tasks.values())), problem.name, len(tasks)) if tasks else []
    for split, results in zip(tasks, finished, strict=True):
        for name, result in results.items():
            if isinstance(result, str):
                causes.setdefault(name, result)
            else:
                job.checkpoints.save(checkpoint(split, name), result)
                done[split, name] = result
    outcomes: dict[str, Outcome] = {
        name: _gather(problem, {split: done[split, name] or {} for split in splits})
        for name in config.methods
        if name not in causes
    }
    return outcomes, causes


def _gather(problem: Problem, results: dict[tuple[int, int], Arrays]) -> Outcome:
    scores = np.empty(problem.folds.shape)
    for (repeat, fold), result in results.items():
        scores[repeat, problem.folds[repeat] == fold] = result["scores"]
    names = [name for name in results[0, 0] if name != "scores"]
    return Outcome(
        scores, {name: np.array([result[name] for result in results.values()]) for name in names}
    )
