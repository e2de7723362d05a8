"""The work of `reject`: the 1998 paper's table and curves, and the calibrated model."""

from pathlib import Path

import numpy as np

from samplesift.errors import InputError
from samplesift.experiment.engine.job import Job
from samplesift.experiment.report.figures import figure
from samplesift.experiment.report.output import Summary, write_csv
from samplesift.experiment.stages.extract.feature_files import Extraction
from samplesift.experiment.stages.train import recognition
from samplesift.models.ranking import Ranking
from samplesift.recipes.model_file import Calibration, Model
from samplesift.selection.confidence import MEASURES, confidence
from samplesift.selection.rejection import choose_threshold, error_at, error_curve, fit_probability

_MOST_POINTS = 20_000


def run_rejection(job: Job) -> Summary:
    data, settings = Extraction.load(job.upstream["extract"]), job.config.reject
    threshold, ranking, labels = _calibrate(job, data)
    if data.test:
        recogniser = Model.load(job.upstream["train"] / "model.npz").recogniser
        ranking, labels = recogniser.rank(data.dataset(data.test)), data.test.labels
    wrong = ranking.predicted != labels
    curves = {measure: error_curve(confidence(ranking, measure), wrong) for measure in MEASURES}
    errors = {
        name: [error_at(curve, rate) for rate in settings.rates] for name, curve in curves.items()
    }

    columns = ["reject_rate", *MEASURES]
    write_csv(job.folder / "table.csv", columns, zip(settings.rates, *errors.values(), strict=True))
    rejected = np.arange(0, len(wrong), -(-len(wrong) // _MOST_POINTS))
    points = np.column_stack(
        [rejected / len(wrong), *(curve[rejected] for curve in curves.values())]
    )
    write_csv(job.folder / "curves.csv", columns, points.tolist())
    _plot(job.folder / "curves.png", points, data.synthetic)
    return {
        "synthetic": data.synthetic,
        "measured_on": "test" if data.test else "held-out training",
        "rates": settings.rates,
        "errors": errors,
        "area": {name: float(curve.mean()) for name, curve in curves.items()},
        "published": settings.published,
        "threshold": threshold,
    }


def _calibrate(job: Job, data: Extraction) -> tuple[Summary, Ranking, np.ndarray]:
    """Save the very recogniser whose threshold was bounded: retraining would void the bound.

    Also returns that recogniser's ranking of the held-out samples, and their labels.
    """
    settings = job.config.reject
    held = data.dataset(data.train).hold_out(settings.held_out, job.config.seed)
    if not held.any():
        raise InputError("No class has samples to spare for `reject.held_out`. Add samples.")
    recogniser = recognition.fit(data, job.config, ~held)
    ranking, labels = (
        recogniser.rank(data.dataset(data.train).take(held)),
        data.train.labels[held],
    )
    sure, wrong = confidence(ranking), ranking.predicted != labels
    writers = None if data.writers is None else data.writers[held]
    found = choose_threshold(sure, wrong, writers, settings.target_error, settings.risk)
    slope, intercept = fit_probability(sure, wrong)
    calibration = Calibration(
        target_error=settings.target_error,
        threshold=found.confidence if found.bound <= settings.target_error else None,
        slope=slope,
        intercept=intercept,
    )
    recognition.save_model(job.folder, recogniser, data, calibration)
    summary = {
        "target_error": settings.target_error,
        "confidence": calibration.threshold,
        "held_out": {"samples": len(labels), **found._asdict()},
        "test": data.test
        and _check(calibration, recogniser.rank(data.dataset(data.test)), data.test.labels),
    }
    return summary, ranking, labels


def _check(calibration: Calibration, ranking: Ranking, labels: np.ndarray) -> Summary:
    sure, wrong = confidence(ranking), ranking.predicted != labels
    accepted = calibration.accepts(sure)
    error = float(wrong[accepted].mean()) if accepted.any() else None
    return {
        "reject_rate": float(1 - accepted.mean()),
        "error": error,
        "target_held": error is None or error <= calibration.target_error,
        "accuracy": float(1 - wrong.mean()),
        "mean_probability": float(calibration.probability(sure).mean()),
    }


def _plot(path: Path, points: np.ndarray, synthetic: bool) -> None:
    shown = 100 * points[points[:, 0] <= 0.5]
    with figure(path, 6.4, 4) as drawn:
        axes = drawn.subplots()
        axes.plot(shown[:, 0], shown[:, 1:], label=["c1 = −d1", "c2 = d2 − d1", "c3 = 1 − d1/d2"])
        ylabel = "error among accepted samples (%)" + ", synthetic data" * synthetic
        axes.set(xlabel="rejected (%)", ylabel=ylabel, xlim=(0, 50), ylim=(0, None))
        axes.legend()
