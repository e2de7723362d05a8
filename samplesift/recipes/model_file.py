"""`model.npz`: everything that `predict` needs, as plain arrays. docs/formats.md has the layout."""

import json
from pathlib import Path
from typing import IO, Any

import numpy as np

from samplesift.data.arrays import read_npz
from samplesift.data.drift import ColumnProfile
from samplesift.data.encoding import TableEncoder
from samplesift.data.stored_arrays import Arrays
from samplesift.data.tables.columns import TableLayout
from samplesift.errors import InputError, check_format, reading
from samplesift.hcl.directional import COARSE
from samplesift.hcl.extractor import Extractor
from samplesift.models.classifier import Classifier
from samplesift.models.templates import Templates
from samplesift.recipes.inputs import READY, InputDescription
from samplesift.recipes.kinds import learner_class
from samplesift.recipes.predictor import Predictor
from samplesift.selection.calibration import Calibration

FORMAT = 2

NOT_STORED = (
    "No model is stored: only samplesift's own kinds can be saved as plain arrays, and nothing is "
    "ever pickled."
)
_REMEDY = "Give the model.npz that samplesift wrote, or train again."


def can_be_stored(classifier: Classifier) -> bool:
    """False for the user's own estimator."""
    return isinstance(classifier.model, Arrays)


def write_model(predictor: Predictor, file: Path | IO[bytes]) -> None:
    """Store a predictor whose classifier `can_be_stored`."""
    classifier, calibration = predictor.classifier, predictor.calibration
    about = {
        "format": FORMAT,
        "kind": classifier.kind,
        "inputs": predictor.inputs.model_dump(mode="json"),
        "positive": predictor.positive if len(predictor.classes) == 2 else None,
        "typed_labels": predictor.typed_labels,
        "calibration": calibration and calibration.model_dump(),
    }
    arrays = {
        "about": np.array(json.dumps(about)),
        "classes": predictor.classes[classifier.classes],
    }
    for prefix, record in {
        "model.": classifier.model,
        "encoder.": classifier.encoder,
        "gauge.": predictor.gauge and predictor.gauge.model,
        "profile.": predictor.profile,
    }.items():
        if isinstance(record, Arrays):
            arrays |= record.to_arrays(prefix)
    np.savez(file, allow_pickle=False, **arrays)


def read_model(path: Path) -> Predictor:
    """Open a model file. Every shape and index is checked here, before any kernel relies on it."""
    arrays = read_npz(path, path, _REMEDY)
    if not {"about", "classes"} <= set(arrays):
        raise InputError(f"{path}: not a model of samplesift. {_REMEDY}")
    with reading(path, _REMEDY):
        about = json.loads(str(arrays["about"]))
        check_format(path, about["format"], FORMAT)
        if about["format"] == 1:
            width = next(arrays[key] for key in _VERSION_1_WIDTHS if key in arrays).shape[-1]
            about["inputs"] = inputs_of_version_1(about["extractor"], about["reading"], width)
        try:
            return _assemble(about, arrays)
        except InputError as error:
            raise ValueError(str(error)) from None


_VERSION_1_WIDTHS = ("model.means", "model.prototypes", "model.projection.centre")


def inputs_of_version_1(
    extractor: dict[str, Any], read_as: dict[str, Any], width: int
) -> InputDescription:
    """Version 1 of the model and feature formats knew only images and vectors."""
    return InputDescription(
        kind="vectors" if Extractor(**extractor) == READY else "images",
        width=width,
        extractor=Extractor(**extractor),
        ink=read_as["ink"],
        layout=TableLayout.of_numbers(read_as["columns"]) if read_as["columns"] else None,
    )


def _assemble(about: dict[str, Any], arrays: dict[str, np.ndarray]) -> Predictor:
    inputs, classes = InputDescription.model_validate(about["inputs"]), arrays["classes"]
    if classes.dtype.kind not in "Ubiuf" or classes.ndim != 1 or len(classes) < 2:
        raise ValueError("its classes are damaged")
    if (positive := about.get("positive")) not in ((None, 0, 1) if len(classes) == 2 else (None,)):
        raise ValueError("its positive class is damaged")
    codes, sizes = np.arange(len(classes), dtype=np.int32), {"classes": len(classes)}
    encoder = profile = gauge = None
    if inputs.kind == "table" or "encoder.centre" in arrays:
        encoder = TableEncoder.from_arrays(arrays, {"columns": inputs.width}, "encoder.")
        profile = ColumnProfile.from_arrays(arrays, {"columns": inputs.width}, "profile.")
    sizes["features"] = len(encoder.centre) if encoder else inputs.width

    def load(record: type[Arrays] | None, prefix: str) -> Any:
        assert record is not None
        found = record.from_arrays(arrays, own := dict(sizes), prefix)
        has_coarse = inputs.extractor.kind == "directional" or inputs.starts_with_coarse
        if own.get("projected") == 0 and not (has_coarse and own["coarse"] == COARSE):
            raise ValueError("its coarse stage does not fit its features")
        return found

    if "gauge.means" in arrays:
        gauge = Classifier("templates", load(Templates, "gauge."), codes)
    learner = learner_class(about["kind"])
    if encoder and encoder.standardises != learner.needs_one_scale:
        raise ValueError("its encoder does not suit its kind")
    if learner.takes_canvases != inputs.extractor.keeps_canvases:
        raise ValueError("its extractor does not suit its kind")
    classifier = Classifier(about["kind"], load(learner.stored_as, "model."), codes, encoder)
    calibration = Calibration(**about["calibration"]) if about["calibration"] else None
    typed = bool(about.get("typed_labels"))
    return Predictor(inputs, classes, classifier, positive, calibration, gauge, profile, typed)
