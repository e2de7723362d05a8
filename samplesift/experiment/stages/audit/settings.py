"""The settings of `audit`."""

from pydantic import Field

from samplesift.recipes.kinds import AnyLearner
from samplesift.settings import Section


class AuditSettings(Section):
    """The search for wrong labels, outliers and copies."""

    judge: AnyLearner | None = None
    """The one learner that judges the labels, written as `model` is. By default, several that suit
    the data judge together."""
    folds: int = Field(5, ge=2, le=20)
    """Each sample is judged by models trained on the other folds."""
