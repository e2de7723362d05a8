"""The learner behind queries, where the user names none."""

from samplesift.data.dataset import Dataset
from samplesift.models.learner import Learner
from samplesift.recipes.kinds import make_learner


def learner_of_few_labels(data: Dataset) -> Learner:
    """The kind that learns best from a few labels of each class."""
    return make_learner({"kind": "logistic", "cut": "probability"})
