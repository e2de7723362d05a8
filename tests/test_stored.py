"""Files that a release has written still open, whole."""

import shutil
from pathlib import Path

import pytest

from samplesift.experiment.stages.extract.feature_files import Extraction
from samplesift.recipes.model_file import read_model
from tests.made import LABELS, rows_of

STORED = Path(__file__).with_name("stored") / "1"


@pytest.mark.parametrize("kind", ["templates", "refined", "mqdf", "nearest-neighbor"])
def test_a_stored_model_predicts_as_it_did(project, kind):
    shutil.copytree(STORED / "new", "new")
    now = rows_of(project.call("predict", STORED / f"{kind}.npz", "new").stdout)
    then = rows_of((STORED / f"{kind}.csv").read_text(encoding="utf-8"))
    for new, old in zip(now, then, strict=True):
        for column in ("confidence", "probability"):
            assert float(new.pop(column)) == pytest.approx(float(old.pop(column)), abs=0.005)
        assert new.items() >= old.items()


def test_stored_features_open_with_their_labels_and_origins():
    data = Extraction.load(STORED / "run" / "extract")
    recogniser = read_model(STORED / "run" / "train" / "model.npz").classifier
    assert sorted(data.classes) == sorted(LABELS) and data.train.data.features.fine.shape == (
        12,
        32,
    )
    assert next(data.test.catalogue.sources()) == "scans/啊/w12.png"
    assert recogniser.rank(data.train.data).accuracy(data.train.data.labels) == 1


def test_a_stored_run_verifies_against_stored_figures_and_gives_a_report(project):
    shutil.copytree(STORED / "run", "run")
    project.call("verify", STORED / "expected.yaml", "run")
    project.call("report", "run")
    assert "test accuracy" in Path("run/report.html").read_text(encoding="utf-8")
