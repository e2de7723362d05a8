"""Stale results, other people's files, crashes, full disks and rival runs."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import samplesift
from samplesift.experiment.engine import fingerprints
from samplesift.experiment.stages.extract import features
from samplesift.models.classifier import Classifier
from tests.made import blobs

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs POSIX signals and limits")


def redone(result):
    return [line.split(":")[0] for line in result.stderr.splitlines() if line.endswith("running")]


def test_only_what_has_changed_is_redone(project, monkeypatch):
    project.use_blobs(audit={}).run()
    assert redone(project.run()) == []
    assert redone(project.run("train", "--force")) == ["train"]
    assert redone(project.run("run", "--set", "model.kind=refined")) == ["train"]

    before = Path("test.npz").stat()
    np.savez("test.npz", X=blobs(seed=2)[0], y=blobs()[1])
    os.utime("test.npz", ns=(before.st_atime_ns, before.st_mtime_ns))  # same size, same time
    assert redone(project.run()) == ["extract", "train", "audit"]

    for library, stages in {"matplotlib": [], "scikit-learn": ["train", "audit"]}.items():
        monkeypatch.setitem(fingerprints.versions(), library, "upgraded")
        assert redone(project.run()) == stages
    for module, stages in {
        "cli/demo.py": [],
        "experiment/stages/audit/stage.py": ["audit"],
        "data/arrays.py": ["extract", "train", "audit"],
    }.items():
        assert module in fingerprints.source_digests()
        monkeypatch.setitem(fingerprints.source_digests(), module, "edited")
        assert redone(project.run()) == stages


def test_a_result_belongs_to_the_bytes_that_were_read(project, monkeypatch):
    project.use_blobs()
    original, extract = Path("train.npz").read_bytes(), features.extract_split

    def overwritten_and_restored(*args):
        Path("train.npz").write_bytes(b"other bytes")
        Path("train.npz").write_bytes(original)
        return extract(*args)

    with monkeypatch.context() as patch:
        patch.setattr(features, "extract_split", overwritten_and_restored)
        assert "train.npz: was written to while" in project.refusal("train")
    assert redone(project.run("train")) == ["extract", "train"]


def test_partial_results_go_once_the_broken_table_is_restored(project):
    for seed, name in enumerate("ab"):
        vectors, labels = blobs(seed=seed)
        np.savetxt(f"{name}.csv", np.column_stack([vectors, labels == 0]), "%g", ",")
    project.configure(datasets=["a.csv", "b.csv"], methods="adaboost", cv={"folds": 2}).run("sbal")
    Path("b.csv").rename("whole.csv")
    Path("b.csv").write_text("broken")
    project.run("sbal", code=2)
    assert Path("out/sbal.partial").exists()
    Path("whole.csv").replace("b.csv")
    project.run("sbal")
    assert not Path("out/sbal.partial").exists() and project.call("verify", "out", "out")


def test_moving_an_image_to_another_class_is_a_change(project):
    project.use_scans().run("extract")
    Path("scans/啊/w1.png").replace("scans/阿/w01.png")
    assert redone(project.run("extract")) == ["extract"]


def test_a_damaged_feature_file_is_made_again_before_use(project):
    project.use_blobs().run("train")
    before = project.results()
    os.truncate("out/extract/train/fine.npy", 500)
    assert "changed since it was written" in project.run("train", "--force").stderr
    assert project.results() == before


def test_a_list_that_was_edited_in_place_outlives_a_rerun(project):
    project.use_blobs().run("train")
    Path("out/train/errors.csv").write_text("my notes")
    assert "you had edited this" in project.run("train").stderr
    assert [path.read_text() for path in Path("out/edited").iterdir()] == ["my notes"]


def test_force_keeps_a_file_that_the_tool_did_not_write(project):
    project.use_blobs().run("extract")
    Path("out/extract/train/notes.txt").write_text("mine")
    project.run("extract", "--force")
    assert Path("out/extract/train/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["train/model.npz", "train/manifest.json", "train", "report.html"])
def test_someone_elses_file_in_the_way_is_refused(project, name):
    path = project.use_blobs().out / name
    path.parent.mkdir(parents=True)
    path.write_text("{}")
    assert "samplesift" in project.refusal("run", "--force")
    assert path.read_text() == "{}"


class Crash(BaseException):
    pass


def test_a_crash_at_any_change_to_the_disk_loses_nothing(project, monkeypatch):
    project.use_blobs().run("train")
    Path("out/train/notes.txt").write_text("mine")
    expected, crashes = project.results(), 0
    while True:
        budget = iter(range(crashes))

        def guarded(real, budget=budget):
            def call(*args, **options):
                if next(budget, None) is None:
                    raise Crash
                return real(*args, **options)

            return call

        with monkeypatch.context() as patch:
            for name in ("rename", "unlink", "rmdir"):
                patch.setattr(os, name, guarded(getattr(os, name)))
            try:
                project.run("train", "--force")
                break
            except Crash:
                crashes += 1
        assert redone(project.run("train")) == []
        assert project.results() == expected
    assert crashes > 5


def test_an_interrupted_selection_carries_on_from_its_last_step(project, monkeypatch):
    project.use_blobs(select={"methods": "b", "unit": 5, "steps": 6}).run(
        "select", "--out", "whole"
    )
    fits, real = [], Classifier.fit

    def fit(learner, training, seed=0):
        fits.append(training)
        if len(fits) == 4:
            raise Crash
        return real(learner, training, seed)

    project.run("train")
    monkeypatch.setattr(Classifier, "fit", fit)
    with pytest.raises(Crash):
        project.run("select")
    assert not Path("out/select").exists()
    os.truncate(next(project.out.glob(".samplesift/select/steps-*/*.npz")), 0)
    project.run("select")
    assert len(fits) <= 6 + 2 + 1  # the steps, two lost ones and the chosen model
    assert project.results() == project.results("whole")


@posix
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_run_stopped_by_a_signal_ends_with_the_same_bytes(project, stop):
    project.use_blobs(select={"unit": 1, "steps": 40}).run("run", "--out", "whole")
    process = project.start(
        "run", "c.yaml", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    while process.poll() is None and not list(project.out.glob(".samplesift/select/steps-*/*.npz")):
        time.sleep(0.005)
    process.send_signal(getattr(signal, stop))
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (130 if stop == "SIGINT" else -signal.SIGKILL)
    assert redone(project.run()) == ["select"]
    assert project.results() == project.results("whole")


@posix
def test_a_full_disk_leaves_finished_results_intact(project):
    import resource

    project.use_blobs().run("train")
    before = project.results()
    full = project.start(
        "extract",
        "c.yaml",
        "--force",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096,) * 2),
    )
    message = full.communicate()[1]
    assert (full.returncode, "Traceback" in message, "free space" in message) == (2, False, True)
    assert project.results() == before


def test_rival_runs_on_a_cold_cache_do_not_corrupt_each_other(project):
    project.use_blobs().run("train", "--out", "alone")
    cold = {"NUMBA_CACHE_DIR": str(project.folder / "cache")}
    rivals = [
        project.start("train", "c.yaml", "--out", out, env=cold) for out in ("out", "out", "other")
    ]
    messages = "".join(rival.communicate()[1] for rival in rivals)
    assert [rival.returncode for rival in rivals] == [0, 0, 0] and "Compiling" in messages
    assert "Compiling" not in project.start("run", "c.yaml", "--force", env=cold).communicate()[1]
    assert project.results("alone").items() <= project.results().items()
    assert project.results("alone") == project.results("other")


@posix
def test_it_runs_with_nowhere_to_cache_and_no_home(project):
    """Files stand where the caches would go, which stops even root from making them."""
    install = project.folder / "install" / "samplesift"
    shutil.copytree(
        Path(samplesift.__file__).parent, install, ignore=shutil.ignore_patterns("__pycache__")
    )
    for package in install.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"], "/dev/null/none")
    env = nowhere | {"PYTHONPATH": str(install.parent), "NUMBA_CACHE_DIR": ""}
    process = project.use_blobs().start("reject", "c.yaml", env=env)
    assert "Compiling" in process.communicate()[1] and process.returncode == 0


def test_a_corrupt_kernel_cache_is_only_a_miss(tmp_path):
    code = "from samplesift.hcl.bitmaps import _new_length; print(_new_length(9, 9))"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for _ in range(2):
        assert subprocess.check_output([sys.executable, "-c", code], env=env).strip() == b"64"
        for path in tmp_path.rglob("*.nbc"):
            os.truncate(path, 10)


def test_renaming_a_sources_only_class_is_a_change(project):
    project.use_scans().configure(data={"train": "scans", "test": "one"})
    Path("one/啊").mkdir(parents=True)
    Path("scans/啊/w1.png").rename("one/啊/w1.png")
    project.run("train")
    Path("one/啊").rename("one/阿")
    project.run("train")
    assert project.summary("train")["test_accuracy"] == 0


def test_inputs_and_results_are_kept_apart(project):
    project.use_scans().run("extract")
    own = "data.train={path: out/extract/train/fine.npy, labels: out/extract/train/labels.npy}"
    assert "Copy it out" in project.refusal("extract", "--set", own)
    assert "among the samples" in project.refusal("extract", "--out", "scans/啊")
    project.run("extract", "--out", "scans/results")
    assert redone(project.run("extract", "--out", "scans/results")) == []


def test_the_work_folder_may_be_deleted_between_runs(project):
    project.use_blobs().run()
    shutil.rmtree("out/.samplesift")
    assert redone(project.run("run", "--set", "model.kind=refined")) == ["train"]
