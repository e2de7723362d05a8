"""The learner behind queries, where the user names none."""

from samplesift.models.learner import Learner
from samplesift.recipes.kinds import make_learner


def learner_of_few_labels() -> Learner:
    """Logistic regression: it is quick, and learns from one label a class on any kind of data."""
    return make_learner({"kind": "logistic", "cut": "probability"})
