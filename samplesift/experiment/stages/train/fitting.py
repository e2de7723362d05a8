"""What the stages after `extract` share: the trained model, and storing one."""

from pathlib import Path

from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.job import Job
from samplesift.experiment.stages.extract.feature_files import Extraction
from samplesift.models.classifier import Classifier
from samplesift.recipes.model_file import NOT_STORED, can_be_stored, read_model, write_model
from samplesift.recipes.predictor import Predictor

MODEL = "model.npz"


def fit(data: Extraction, config: Config) -> Predictor:
    """The config's model, fitted on all the training samples and not yet calibrated."""
    training = data.train.data
    classifier = Classifier.fit(config.learner_for(training), training, config.seed)
    return Predictor.of(data.inputs, training, classifier)


def trained(job: Job, data: Extraction) -> Predictor:
    """The model of `train`: as it was stored or, for the user's own estimator, fitted again."""
    path = job.upstream["train"] / MODEL
    return read_model(path) if path.exists() else fit(data, job.config)


def store(folder: Path, predictor: Predictor) -> list[str]:
    """Write `model.npz`. Returns a notice if the model is of a kind that cannot be stored."""
    if not can_be_stored(predictor.classifier):
        return [NOT_STORED]
    write_model(predictor, folder / MODEL)
    return []
