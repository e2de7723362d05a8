"""Selection step by step, and its stopping rule (Ren 2007, section 4)."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.data.splits import shuffled_position
from samplesift.errors import InputError
from samplesift.selection.subsets import Method, Standing, Verdict, apportion

Stop = Literal["training", "held-out"]
Trial = Callable[[np.ndarray], Verdict]
"""Trains a classifier on the marked samples, and lets it recognise all of them."""

_HELD_OUT = 0.25
_RERANKINGS = 10


class Plan(NamedTuple):
    method: Method = "b"
    unit: float = 20
    """Samples that a class loses at each step, or its share if below 1."""
    steps: int | None = None
    stop: Stop = "training"
    keep: float | None = None
    """Samples to end with, or their share if below 1."""
    rerank: bool = False
    seed: int = 0


class Step(NamedTuple):
    kept: np.ndarray
    accuracy: float


class Curve(NamedTuple):
    steps: list[Step]
    chosen: int

    @property
    def kept(self) -> np.ndarray:
        return self.steps[self.chosen].kept


def select(trial: Trial, data: Dataset, pool: np.ndarray, plan: Plan) -> Curve:
    """Choose among the samples marked in `pool`. Step 0 is the whole pool."""
    labels = data.labels
    sizes = np.bincount(labels[pool])
    units = sizes * plan.unit if plan.unit < 1 else np.full(len(sizes), plan.unit)
    steps = _steps(trial, labels, pool, pool, units, plan)
    if plan.keep is not None:
        final = _kept_sizes(sizes, plan.keep, len(labels))
        taken = list(steps)
        # Boundary samples alone make a poor model, so a class's last half is thinned at random.
        if (kept := taken[-1].kept.copy()).sum() > final.sum():
            kept[taken[-1].kept] = shuffled_position(labels[kept], plan.seed) < final[labels[kept]]
            taken.append(Step(kept, float(trial(kept).correct[pool].mean())))
        return Curve(taken, len(taken) - 1)
    if plan.stop == "training":
        return _follow(steps, plan.steps)

    held = pool.copy()
    held[pool] = data.take(pool).hold_out(_HELD_OUT, plan.seed)
    if not held.any():
        raise InputError("No class has samples to spare for `stop: held-out`. Use `training`.")
    # A pilot on the other writers, shrinking at the same pace, finds the step to stop at.
    rest = pool & ~held
    pace = np.bincount(labels[rest]) / np.maximum(sizes, 1)
    pilot = _follow(_steps(trial, labels, rest, held, units * pace, plan), plan.steps)
    taken = [step for _, step in zip(pilot.steps, steps, strict=False)]
    return Curve(taken, min(pilot.chosen, len(taken) - 1))


def _follow(steps: Iterator[Step], length: int | None) -> Curve:
    """Stop at the first step that does not improve on the one before, which is then chosen."""
    taken, chosen = [next(steps)], 0
    for n, step in enumerate(steps, 1):
        taken.append(step)
        if chosen == n - 1 and step.accuracy > taken[chosen].accuracy:
            chosen = n
        if n == length or (length is None and chosen < n):
            break
    return Curve(taken, chosen)


def _steps(
    trial: Trial,
    labels: np.ndarray,
    pool: np.ndarray,
    watched: np.ndarray,
    units: np.ndarray,
    plan: Plan,
) -> Iterator[Step]:
    """Ever smaller subsets of `pool`, each with its classifier's accuracy on `watched`."""

    def standing_among(rows: np.ndarray, verdict: Verdict) -> Standing:
        return Standing(labels[rows], Verdict(*(part[rows] for part in verdict)), plan.seed)

    kept, verdict = pool, trial(pool)
    yield Step(kept, float(verdict.correct[watched].mean()))
    among, standing = pool, standing_among(pool, verdict)
    for totals in _schedule(standing, units, plan, len(labels)):
        if plan.rerank and plan.method != "random":
            among, standing = kept, standing_among(kept, verdict)
        kept = among.copy()
        kept[among] = standing.keep(plan.method, totals)
        verdict = trial(kept)
        yield Step(kept, float(verdict.correct[watched].mean()))


def _schedule(first: Standing, units: np.ndarray, plan: Plan, samples: int) -> Iterator[np.ndarray]:
    """Each class's size at steps 1, 2, ..., until none can shrink further."""
    if plan.keep is not None:
        final = np.maximum(_kept_sizes(first.sizes, plan.keep, samples), first.sizes // 2)
        length = plan.steps or (_RERANKINGS if plan.rerank else 1)
        for n in range(1, length + 1):
            yield final + (first.sizes - final) * (length - n) // length
        return
    smallest = first.totals_after(plan.method, first.sizes)
    pace = units / min(units.max(), 1)  # the largest class loses at least one sample a step
    for n in count(1):
        yield (totals := first.totals_after(plan.method, np.round(n * pace).astype(int)))
        if (totals == smallest).all():
            return


def _kept_sizes(sizes: np.ndarray, keep: float, samples: int) -> np.ndarray:
    target = round(keep * samples if keep < 1 else keep)
    if not np.count_nonzero(sizes) <= target <= samples:
        raise InputError(
            f"`keep` asks for {target:,} samples, but there are {samples:,} in "
            f"{np.count_nonzero(sizes):,} classes, which need one each. Change `keep`."
        )
    return apportion(sizes, min(target, sizes.sum()))
