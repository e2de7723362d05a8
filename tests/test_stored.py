"""Files that a release has written still open, whole."""

import shutil
from pathlib import Path

import pytest

from samplesift.experiment.stages.extract.feature_files import Extraction
from samplesift.recipes.model_file import read_model
from tests.made import LABELS, rows_of

FIRST, SECOND = (Path(__file__).with_name("stored") / version for version in "12")


@pytest.mark.parametrize("kind", ["templates", "refined", "mqdf", "nearest-neighbor"])
def test_a_stored_model_predicts_as_it_did(project, kind):
    shutil.copytree(FIRST / "new", "new")
    now = rows_of(project.call("predict", FIRST / f"{kind}.npz", "new").stdout)
    then = rows_of((FIRST / f"{kind}.csv").read_text(encoding="utf-8"))
    for new, old in zip(now, then, strict=True):
        for column in ("confidence", "probability"):
            assert float(new.pop(column)) == pytest.approx(float(old.pop(column)), abs=0.005)
        assert new.items() >= old.items()


@pytest.mark.parametrize(
    ("name", "new"),
    [("scans", FIRST / "new"), ("vectors", SECOND / "new.npz"), ("table", SECOND / "new.csv")],
)
def test_a_stored_model_of_any_kind_of_data_predicts_as_it_did(project, name, new):
    (shutil.copytree if new.is_dir() else shutil.copy)(new, new.name)
    now = rows_of(project.call("predict", SECOND / f"{name}.npz", new.name).stdout)
    then = rows_of((SECOND / f"{name}.csv").read_text(encoding="utf-8"))
    for row, old in zip(now, then, strict=True):
        assert (row["label"], row["decision"]) == (old["label"], old["decision"])
        assert float(row["probability"]) == pytest.approx(float(old["probability"]), abs=0.005)


def test_a_stored_table_opens_with_its_labels_and_origins():
    data = Extraction.load(SECOND / "run" / "extract")
    assert sorted(data.classes) == ["no", "yes"] and len(data.train.data.labels) == 300
    assert next(data.train.catalogue.sources()) == "table.csv#0"


def test_stored_features_open_with_their_labels_and_origins():
    data = Extraction.load(FIRST / "run" / "extract")
    recogniser = read_model(FIRST / "run" / "train" / "model.npz").classifier
    assert sorted(data.classes) == sorted(LABELS) and data.train.data.features.fine.shape == (
        12,
        32,
    )
    assert next(data.test.catalogue.sources()) == "scans/啊/w12.png"
    assert recogniser.rank(data.train.data).accuracy(data.train.data.labels) == 1


def test_a_stored_run_verifies_against_stored_figures_and_gives_a_report(project):
    shutil.copytree(FIRST / "run", "run")
    project.call("verify", FIRST / "expected.yaml", "run")
    project.call("report", "run")
    assert "test accuracy" in Path("run/report.html").read_text(encoding="utf-8")
