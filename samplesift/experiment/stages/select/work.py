"""The work of `select`: each method's curve, its kept samples and its model."""

from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_128_hexdigest

from samplesift.data.source import WHOLE_FILE
from samplesift.experiment.engine.job import Arrays, Job
from samplesift.experiment.report.figures import figure
from samplesift.experiment.report.output import Summary, write_csv
from samplesift.experiment.stages.audit.stage import suspects_of
from samplesift.experiment.stages.extract.feature_files import Extraction
from samplesift.experiment.stages.train import fitting
from samplesift.models.classifier import Classifier
from samplesift.progress import log, track
from samplesift.recipes.predictor import Predictor
from samplesift.selection.confidence import confidence
from samplesift.selection.steps import Curve, Plan, select
from samplesift.selection.subsets import Verdict

Point = dict[str, Any]

_COLUMNS = ["step", "samples_per_class", "train_accuracy", "test_accuracy", "chosen", "samples"]


class _Trials:
    """Each subset is tried once: methods share step 0, and a rerun resumes from the checkpoints."""

    def __init__(self, job: Job, data: Extraction) -> None:
        self._job, self._data = job, data

    def __call__(self, kept: np.ndarray) -> Verdict:
        result = self._result(kept)
        return Verdict(result["confidence"], result["correct"])

    def test_accuracy(self, kept: np.ndarray) -> float | None:
        return float(self._result(kept)["test_accuracy"]) if self._data.test else None

    def recogniser(self, kept: np.ndarray) -> Classifier:
        if kept.all():
            return fitting.trained(self._job, self._data).classifier
        config, training = self._job.config, self._data.train.data
        return Classifier.fit(config.learner_for(training), training.take(kept), config.seed)

    def _result(self, kept: np.ndarray) -> Arrays:
        name = xxh3_128_hexdigest(kept.tobytes())
        if saved := self._job.checkpoints.load(name):
            return saved
        recogniser, train = self.recogniser(kept), self._data.train.data
        test = self._data.test and self._data.test.data
        ranking = recogniser.rank(train, in_training=True)
        result = {
            "confidence": confidence(ranking, self._job.config.select.confidence),
            "correct": ranking.predicted == train.labels,
            "test_accuracy": np.array(recogniser.rank(test).accuracy(test.labels) if test else 0.0),
        }
        self._job.checkpoints.save(name, result)
        return result


def run_selection(job: Job) -> Summary:
    data, settings = Extraction.load(job.upstream["extract"]), job.config.select
    trials, pool = _Trials(job, data), np.ones(len(data.train.data.labels), bool)
    if settings.drop_bad:
        pool = suspects_of(data, job.config).spare(data.train.data.labels)
    plan = Plan(**settings.model_dump(include=set(Plan._fields)), seed=job.config.seed)

    points: dict[str, list[Point]] = {}
    methods = sorted(set(settings.methods))  # so the control comes last, and can match the others
    for method in track(methods, "Selecting", len(methods)):
        log.info(f"select: method {method}")
        steps = plan.steps
        if method == "random" and points and plan.keep is None:
            steps = max(map(len, points.values())) - 1
        curve = select(trials, data.train.data, pool, plan._replace(method=method, steps=steps))
        points[method] = _points(curve, trials, len(data.classes))
        _save_choice(job.folder / method, curve.kept, trials, data)

    rows = ([name, *(point[key] for key in _COLUMNS)] for name in points for point in points[name])
    write_csv(job.folder / "curve.csv", ["method", *_COLUMNS], rows)
    _plot(job.folder / "curve.png", points, data.synthetic)
    return {
        "synthetic": data.synthetic,
        "dropped_as_bad": int((~pool).sum()),
        "all": _figures(points[methods[0]][0]),
        "methods": {name: _choice(points[name], points.get("random", [])) for name in points},
        "published": settings.published,
    }


def _points(curve: Curve, trials: _Trials, classes: int) -> list[Point]:
    return [
        {
            "step": n,
            "samples": int(step.kept.sum()),
            "samples_per_class": float(step.kept.sum() / classes),
            "train_accuracy": step.accuracy,
            "test_accuracy": trials.test_accuracy(step.kept),
            "chosen": int(n == curve.chosen),
        }
        for n, step in enumerate(curve.steps)
    ]


def _figures(point: Point) -> Point:
    return {key: value for key, value in point.items() if key != "chosen"}


def _choice(curve: list[Point], control: list[Point]) -> Point:
    """The chosen step, beside the control's step of the nearest size."""
    chosen = next(point for point in curve if point["chosen"])
    if not control or control is curve:
        return _figures(chosen)
    nearest = min(control, key=lambda point: abs(point["samples"] - chosen["samples"]))
    return _figures(chosen) | {"control": _figures(nearest)}


def _save_choice(folder: Path, kept: np.ndarray, trials: _Trials, data: Extraction) -> None:
    folder.mkdir()
    rows, catalogue = data.train.data.rows[kept], data.train.catalogue
    records = [
        None if record == WHOLE_FILE else record for record in catalogue.record[rows].tolist()
    ]
    columns = catalogue.sources(rows), catalogue.labels[rows].tolist(), records
    write_csv(folder / "kept.csv", ["source", "label", "record"], zip(*columns, strict=True))
    np.save(folder / "kept.npy", np.isin(np.arange(len(catalogue)), rows))
    fitting.store(folder, Predictor.of(data.inputs, data.train.data, trials.recogniser(kept)))


def _plot(path: Path, points: dict[str, list[Point]], synthetic: bool) -> None:
    """The paper's figure 1: a panel for each method, with the control behind it."""
    panels = [name for name in points if name != "random"] or ["random"]
    with figure(path, 1.5 + 3.2 * len(panels), 4) as drawn:
        row = drawn.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
        for axes, name in zip(row, panels, strict=True):
            for split, colour in (("train", "C0"), ("test", "C1")):
                _draw_curve(axes, points[name], split, split, color=colour, marker="o", ms=3)
                if name != "random" and "random" in points:
                    label = f"{split}, random"
                    _draw_curve(axes, points["random"], split, label, color=colour, ls=":")
            chosen = next(point for point in points[name] if point["chosen"])
            axes.axvline(chosen["samples_per_class"], color="0.3", lw=1, ls="--", label="chosen")
            axes.set(title=f"Method {name}", xlabel="training samples per class")
        row[0].set_ylabel("accuracy (%)" + ", synthetic data" * synthetic)
        drawn.legend(
            *row[0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=3 if len(panels) == 1 else 5,
        )


def _draw_curve(axes: Any, curve: list[Point], split: str, label: str, **look: Any) -> None:
    if curve[0][f"{split}_accuracy"] is not None:
        accuracies = [100 * point[f"{split}_accuracy"] for point in curve]
        axes.plot([point["samples_per_class"] for point in curve], accuracies, label=label, **look)
