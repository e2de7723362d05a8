"""What the stages after `extract` share: training on the extracted features, and saving a model."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from samplesift.experiment.config.schema import Config
from samplesift.experiment.stages.extract.feature_files import Extraction
from samplesift.models.classifier import Classifier
from samplesift.recipes.kinds import make_learner
from samplesift.recipes.model_file import Calibration, Model
from samplesift.selection.audit import Suspects, find_suspects


def fit(data: Extraction, config: Config, kept: np.ndarray | None = None) -> Classifier:
    training = data.dataset(data.train)
    return Classifier.fit(
        config.model, training if kept is None else training.take(kept), config.seed
    )


def test_accuracy(recogniser: Classifier, data: Extraction) -> float | None:
    return (
        recogniser.rank(data.dataset(data.test)).accuracy(data.test.labels) if data.test else None
    )


def suspects(data: Extraction, config: Config) -> Suspects:
    small = {"dimensions": 96, "axes": 32, "minor_variance": 0.8, "discriminative": False}
    judge = make_learner(
        {"kind": config.audit.judge} | (small if config.audit.judge == "mqdf" else {})
    )
    training = replace(data.dataset(data.train), distorted=None)
    return find_suspects(judge, training, config.audit.folds, config.seed)


def save_model(
    folder: Path, recogniser: Classifier, data: Extraction, calibration: Calibration | None = None
) -> None:
    features = data.train.features.fine.shape[1]
    Model(data.extractor, data.reading, features, data.classes, recogniser, calibration).save(
        folder / "model.npz"
    )
