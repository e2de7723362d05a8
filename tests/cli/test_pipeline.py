"""The commands on small synthetic projects."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from samplesift.cli import main
from tests.made import blobs, rows_of

EVERY_STAGE = {"select": {"unit": 2, "steps": 2}, "reject": {}, "audit": {}}
KINDS = ["templates", "refined", "mqdf", "nearest-neighbor"]


def test_a_run_writes_the_fixed_files_and_columns(project):
    project.use_scans(**EVERY_STAGE).run()
    assert np.load(project.out / "extract/train/coarse.npy").shape == (36, 100)
    assert np.load(project.out / "extract/test/fine.npy").shape == (12, 452)
    assert project.summary("train")["test_accuracy"] > 0.9
    for name, columns in {
        "select/curve.csv": "method,step,samples_per_class,train_accuracy,test_accuracy,chosen",
        "reject/table.csv": "reject_rate,c1,c2,c3",
        "audit/suspects.csv": "source,label,suggested,score",
    }.items():
        assert (project.out / name).read_text(encoding="utf-8").startswith(columns)
    assert all(
        (project.folder / row["source"]).is_file() for row in project.table("select/b/kept.csv")
    )
    assert {"extract/contact-sheet.png", "select/curve.png", "report.html"} <= set(
        project.results()
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("data", ["use_scans", "use_blobs"])
def test_every_kind_runs_every_stage_with_the_same_bytes_on_any_number_of_jobs(project, kind, data):
    stages = EVERY_STAGE | {"audit": {"judge": kind}}
    getattr(project, data)(**stages, recipe="best", model={"kind": kind})
    project.run("run", "--jobs", 1)
    project.run("run", "--jobs", 2, "--out", "again")
    assert project.results() == project.results("again")
    assert project.summary("train")["test_accuracy"] > 0.7  # chance is 0.25 or less


@pytest.mark.parametrize("kind", KINDS)
def test_predict_agrees_with_train_from_the_model_file_alone(project, kind):
    project.use_blobs(model={"kind": kind}).run("train")
    (project.out / "train/model.npz").rename("model.npz")
    rows = rows_of(project.call("predict", "model.npz", "test.npz").stdout)
    right = [row["label"] == str(label) for row, label in zip(rows, blobs()[1], strict=True)]
    assert np.mean(right) == project.summary("train")["test_accuracy"] < 1


def test_predict_takes_files_and_folders_and_prints_names(project):
    project.use_scans().run("train", "--set", "data.names={啊: ah}")
    output = project.call("predict", "out/train/model.npz", "scans/啊/w1.png", "scans/阿", "--json")
    assert [row["label"] for row in json.loads(output.stdout)] == ["ah"] + ["阿"] * 12


def test_predict_applies_the_stored_threshold(project):
    project.use_blobs(reject={"target_error": 0.15}).run("reject")
    rows = rows_of(project.call("predict", "out/reject/model.npz", "test.npz").stdout)
    test = project.summary("reject")["threshold"]["test"]
    assert np.mean([row["decision"] == "reject" for row in rows]) == pytest.approx(
        test["reject_rate"]
    )
    assert test["target_held"] and abs(test["mean_probability"] - test["accuracy"]) < 0.05


def test_an_unreachable_target_is_said_and_rejects_everything(project):
    assert "No threshold" in project.use_blobs(reject={"target_error": 1e-4}).run("reject").stdout
    rows = rows_of(project.call("predict", "out/reject/model.npz", "test.npz").stdout)
    assert {row["decision"] for row in rows} == {"reject"}


def test_the_audit_finds_a_misfiled_scan_and_its_list_excludes_it(project):
    project.use_scans()
    (project.folder / "scans/啊/w2.png").replace(project.folder / "scans/埃/w0.png")
    every = ("--set", "data.train.writers=0-9")
    project.run("audit", *every)
    assert list(project.table("audit/suspects.csv")[0].values())[:3] == [
        "scans/埃/w0.png",
        "埃",
        "啊",
    ]
    assert "Copy it out" in project.refusal(
        "audit", "--set", "data.train.exclude=out/audit/suspects.csv"
    )
    suspects = project.summary("audit")["suspects"]
    (project.out / "audit/suspects.csv").rename("bad.csv")
    project.run("extract", *every, "--set", "data.train.exclude=bad.csv")
    assert project.summary("extract")["train"]["samples"] == 36 - suspects


@pytest.mark.parametrize(
    ("keys", "records"),
    [
        ({"samples": "1-2"}, range(5, 15)),
        ({"percent": "90-100"}, range(270, 300)),
        ({"first": 7}, range(7)),
    ],
)
def test_a_source_is_narrowed_by_position(project, keys, records):
    project.use_blobs().configure(data={"train": {"path": "train.npz", **keys}}).run("extract")
    assert np.load(project.out / "extract/train/origins.npz")["record"].tolist() == list(records)


def test_synthetic_hcl_files_run_and_are_called_synthetic(project):
    project.call("synth", "corpus", "--writers", 8, "--classes", 40)
    data = {
        "train": {"path": "corpus", "samples": "0-5"},
        "test": {"path": "corpus", "writers": "7-8"},
    }
    assert "synthetic" in project.configure(data=data).run("train").stdout
    assert project.summary("extract")["test"]["samples"] == 80


def test_a_test_class_that_training_lacks_counts_as_errors(project):
    project.use_scans()
    (project.folder / "scans/新").mkdir()
    Image.fromarray(np.eye(30, dtype=np.uint8) * 255).save("scans/新/w10.png")
    assert "missing from training" in project.run("train").stdout
    assert project.summary("train")["test_accuracy"] == 12 / 13


def test_a_bare_table_runs_and_its_saved_config_repeats_the_run(project):
    vectors, labels = blobs()
    np.savetxt("t.csv", np.column_stack([vectors, labels == 0]), "%g", ",")
    project.call("sbal", "t.csv", "--set", "methods=[sbal, adaboost]", "--set", "cv.folds=3")
    assert "sbal: up to date" in project.call("sbal", "runs/t/config.yaml").stderr


def test_json_is_all_that_a_quiet_run_prints(project):
    result = project.use_blobs().run("train", "--json", "--quiet")
    assert json.loads(result.stdout)["train"] == project.summary("train") and not result.stderr


@pytest.mark.parametrize("command", main.commands)
def test_every_help_has_an_example(project, command):
    assert f"samplesift {command}" in project.call(command, "--help").stdout.partition("Example")[2]


def test_help_imports_nothing_heavy():
    code = "import sys, samplesift.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "numpy", "pydantic", "sklearn"} & set(loaded)


def test_tables_are_matched_to_the_training_table_by_column_name(project):
    train, test = (pd.DataFrame(blobs(seed=seed)[0]).add_prefix("f") for seed in (0, 1))
    train.assign(hand=np.arange(300) % 7, label=blobs()[1]).to_csv("train.csv", index=False)
    test.iloc[:, ::-1].assign(note="x", label=blobs()[1]).to_csv("test.csv", index=False)
    data = {"train": {"path": "train.csv", "writer": "hand"}, "test": "test.csv"}
    project.configure(data=data).run("train")
    rows = rows_of(project.call("predict", "out/train/model.npz", "test.csv").stdout)
    right = np.array([row["label"] for row in rows], int) == blobs()[1]
    assert right.mean() == project.summary("train")["test_accuracy"] > 0.8
    test.iloc[:, 1:].to_csv("less.csv", index=False)
    assert (
        "column 'f0'" in project.call("predict", "out/train/model.npz", "less.csv", code=2).stderr
    )


def test_predict_reads_ink_as_training_did(project):
    project.use_scans().run("train", "--set", "data.train.ink=light")
    told, untold, otherwise = (
        project.call("predict", "out/train/model.npz", "scans/啊", *options).stdout
        for options in (["--set", "ink=light"], [], ["--set", "ink=dark"])
    )
    assert told == untold != otherwise


def test_each_method_is_shown_beside_a_control_of_its_size(project):
    assert "random, for b" in project.use_blobs(select={"keep": 0.5}).run("select").stdout
    assert project.summary("select")["methods"]["b"]["control"]["samples"] == 150


def test_a_writer_without_a_number_does_not_renumber_the_others(project):
    project.use_scans()
    (project.folder / "scans/啊/w12.png").rename("scans/啊/wanon.png")
    project.run("extract")
    origins = np.load("out/extract/train/origins.npz")
    assert set(origins["writers"][origins["writer"]]) == set("123456789")


def test_a_list_may_name_one_image_under_two_labels(project):
    images = sorted((project.use_scans().folder / "scans").rglob("*.png"))
    lines = [f"{path},{path.parent.name}" for path in images] + [f"{images[0]},阿"]
    (project.folder / "list.csv").write_text("\n".join(lines), encoding="utf-8")
    project.configure(data={"train": "list.csv"}).run("audit")
    assert project.table("audit/suspects.csv")[0]["suggested"] == images[0].parent.name
