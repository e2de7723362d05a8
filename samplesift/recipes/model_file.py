"""`model.npz`: everything that `predict` needs, as plain arrays."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, FiniteFloat

from samplesift.data.arrays import read_npz
from samplesift.data.samples import Ink
from samplesift.errors import InputError, check_format, reading
from samplesift.hcl.extractor import Extractor
from samplesift.models.classifier import Classifier
from samplesift.recipes.kinds import learner_class

FORMAT = 1

_REMEDY = "Give the model.npz that `train`, `select` or `reject` wrote, or train again."


class Reading(BaseModel):
    """How the training samples were read, and so how new ones are by default."""

    ink: Ink
    columns: list[str] | None


class Calibration(BaseModel):
    """What `reject` learnt about c3 from held-out samples."""

    target_error: FiniteFloat
    threshold: FiniteFloat | None
    """Accept from here up. None means that no threshold could be shown to meet the target."""
    slope: FiniteFloat
    intercept: FiniteFloat

    def accepts(self, confidence: np.ndarray) -> np.ndarray:
        return confidence >= (np.inf if self.threshold is None else self.threshold)

    def probability(self, confidence: np.ndarray) -> np.ndarray:
        return (1 + np.tanh((self.slope * confidence.astype(float) + self.intercept) / 2)) / 2


@dataclass(frozen=True)
class Model:
    extractor: Extractor
    reading: Reading
    features: int
    labels: np.ndarray
    recogniser: Classifier
    calibration: Calibration | None = None

    def save(self, path: Path) -> None:
        about = {
            "format": FORMAT,
            "kind": self.recogniser.kind,
            "extractor": asdict(self.extractor),
            "reading": self.reading.model_dump(),
            "calibration": self.calibration and self.calibration.model_dump(),
        }
        arrays = {
            "about": np.array(json.dumps(about)),
            "classes": self.labels[self.recogniser.classes],
        }
        np.savez(path, allow_pickle=False, **arrays, **self.recogniser.model.to_arrays("model."))

    @classmethod
    def load(cls, path: Path) -> "Model":
        """Every shape and index is checked here, before any kernel relies on it."""
        arrays = read_npz(path, path, _REMEDY)
        if not {"about", "classes"} <= set(arrays):
            raise InputError(f"{path}: not a model of samplesift. {_REMEDY}")
        with reading(path, _REMEDY):
            about, labels = json.loads(str(arrays["about"])), arrays["classes"]
            check_format(path, about["format"], FORMAT)
            if labels.dtype.kind != "U" or labels.ndim != 1 or len(labels) < 2:
                raise ValueError("its classes are damaged")
            extractor = Extractor(**about["extractor"])
            sizes = {"classes": len(labels)} | extractor.sizes
            matcher = learner_class(about["kind"]).stored_as.from_arrays(arrays, sizes, "model.")
            if sizes.get("projected") == 0 and (extractor.kind, sizes["coarse"]) != (
                "directional",
                100,
            ):
                raise ValueError("its coarse stage does not fit its features")
            calibration = about["calibration"] and Calibration(**about["calibration"])
            recogniser = Classifier(about["kind"], matcher, np.arange(len(labels)))
            return cls(
                extractor,
                Reading(**about["reading"]),
                sizes["features"],
                labels,
                recogniser,
                calibration or None,
            )
