"""--scheduler against a real Dask cluster on loopback."""

import os
import signal
import socket
import time

import numpy as np
import pytest

from tests.made import blobs

distributed = pytest.importorskip("distributed", reason="needs the dask extra")


@pytest.fixture(scope="module")
def cluster():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield running


def test_a_sweep_on_a_cluster_gives_the_local_bytes(project, cluster):
    project.use_blobs(sweep={"model.kind": ["templates", "mqdf"]}).run("run", "--out", "local")
    project.run("run", "--scheduler", cluster.scheduler_address)
    assert project.results() == project.results("local")


def test_folds_give_the_local_bytes_even_when_a_worker_is_killed(project, cluster):
    vectors, labels = blobs(each=400)
    np.savetxt("t.csv", np.column_stack([vectors, labels == 0]), "%g", ",")
    project.configure(datasets=["t.csv"], methods=["adaboost", "sbal", "blend"], cv={"folds": 10})
    project.run("sbal", "--out", "local")
    process = project.start("sbal", "c.yaml", "--scheduler", cluster.scheduler_address)
    while process.poll() is None and not list(project.out.glob(".samplesift/sbal/steps-*/*.npz")):
        time.sleep(0.01)
    assert process.poll() is None, process.communicate()[1]
    os.kill(cluster.workers[0].pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    assert (process.communicate()[1], process.returncode)[1] == 0
    assert project.results() == project.results("local")


def test_a_scheduler_that_is_not_there_is_named(project, monkeypatch):
    monkeypatch.setattr("samplesift.experiment.engine.workers._CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert "cannot connect" in project.use_blobs().refusal("train", "--scheduler", address)
