"""The settings of `audit`."""

from typing import Annotated, Literal

from pydantic import Field

from samplesift.settings import AnyCase, Section


class AuditSettings(Section):
    """The search for wrong labels."""

    judge: Annotated[Literal["templates", "refined", "mqdf", "nearest-neighbor"], AnyCase] = "mqdf"
    """The kind of recogniser that judges the labels; its other settings are `model`'s."""
    folds: int = Field(5, ge=2, le=20)
    """Each sample is judged by a recogniser trained on the other folds."""
