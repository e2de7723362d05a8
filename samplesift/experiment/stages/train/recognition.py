"""What the stages after `extract` share: training on the extracted features, and saving a model."""

from pathlib import Path

import numpy as np

from samplesift.experiment.config.schema import Config
from samplesift.experiment.stages.extract.feature_files import Extraction
from samplesift.models.recogniser import Recogniser, trainer
from samplesift.models.training import Recipe
from samplesift.recipes.model_file import Calibration, Model
from samplesift.selection.audit import Suspects, find_suspects


def recipe_of(config: Config) -> Recipe:
    return Recipe(**config.model.model_dump(), seed=config.seed)


def fit(data: Extraction, config: Config, kept: np.ndarray | None = None) -> Recogniser:
    training = data.training_set
    return Recogniser.fit(training if kept is None else training.take(kept), recipe_of(config))


def test_accuracy(recogniser: Recogniser, data: Extraction) -> float | None:
    return recogniser.rank(data.test.features).accuracy(data.test.labels) if data.test else None


def suspects(data: Extraction, config: Config) -> Suspects:
    judge = recipe_of(config)._replace(kind=config.audit.judge).for_judging()
    train = trainer(data.training_set, judge)
    return find_suspects(train, data.train.labels, config.audit.folds, config.seed)


def save_model(
    folder: Path, recogniser: Recogniser, data: Extraction, calibration: Calibration | None = None
) -> None:
    features = data.train.features.fine.shape[1]
    Model(data.extractor, data.reading, features, data.classes, recogniser, calibration).save(
        folder / "model.npz"
    )
