"""Damaged copies of sound files give a result or a clean error. FUZZ_ROUNDS runs it for longer."""

import os
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from samplesift.errors import InputError
from samplesift.experiment.config.loading import load_config
from samplesift.experiment.predict import predict
from samplesift.hcl.extractor import Extractor
from tests.data.test_readers import CLEAN, ELL, encoded, gnt_bytes, idx_bytes, mpf_bytes, read

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 120))
CONFIGS = Path(__file__).parents[2] / "configs"


def mutants(content, rounds=ROUNDS, head=200):
    rng = np.random.default_rng(0)
    for _ in range(rounds):
        damaged = bytearray(content)
        for _ in range(rng.integers(1, 4)):
            at = rng.integers(min(len(damaged), head) + 1)
            patch = [
                rng.bytes(1),
                b"\xff" * 4,
                bytes(4),
                rng.choice(list(b"[]{}:,&*-9 \n")).tobytes()[:1],
            ]
            patch = patch[rng.integers(4)]
            damaged[at : at + rng.choice([len(patch)] * 6 + [0, 7, len(damaged)])] = patch
        yield bytes(damaged)


def count_refusals(path, contents, use):
    refused = 0
    for content in contents:
        path.write_bytes(content)
        refused += 1
        with suppress(InputError):
            use()
            refused -= 1
    return refused


def zipped(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("w.gnt", gnt_bytes())
    return path.read_bytes()


def saved(path):
    np.save(path, np.ones((2, 3)))
    return path.read_bytes()


SOUND = {
    "w.gnt": lambda path: gnt_bytes(),
    "w.mpf": lambda path: mpf_bytes(),
    "w.hcl": lambda path: b"samplesift synthetic classes=3 seed=0".ljust(1_923_072, b"\1"),
    "x.idx": lambda path: idx_bytes(np.stack([ELL, ELL])),
    "x.npy": saved,
    "x.zip": zipped,
    "a_1.png": lambda path: encoded(CLEAN),
}


@pytest.mark.parametrize("name", SOUND)
def test_damaged_samples(tmp_path, name):
    path = tmp_path / name
    (tmp_path / "y.txt").write_text("a\nb\n")
    settings = {
        ".idx": {"labels": "y.txt"},
        ".npy": {"labels": "y.txt"},
        ".png": {"pattern": "{label}_1.png"},
    }

    def use():
        for samples in read(path, **settings.get(path.suffix, {}))[1]:
            Extractor("directional", "line-density")(samples)

    sound = SOUND[name](path)
    assert count_refusals(path, [sound], use) == 0
    assert count_refusals(path, mutants(sound, ROUNDS // (4 if name == "w.hcl" else 1)), use) > 0


@pytest.mark.parametrize("name", ["chinese-mnist.yaml", "mnist.yaml", "mnist-reject.yaml"])
def test_damaged_configs(tmp_path, name):
    path, lines = tmp_path / name, (CONFIGS / name).read_bytes().splitlines(keepends=True)
    sound = b"".join(line for line in lines if not line.lstrip().startswith(b"#"))
    assert count_refusals(path, mutants(sound, head=len(sound)), lambda: load_config(path)) > 0


@pytest.mark.parametrize("kind", ["templates", "mqdf", "nearest-neighbor"])
def test_damaged_models(project, kind):
    """The members are damaged and zipped again, so that the checksums let them through."""
    own = {} if kind == "nearest-neighbor" else {"candidates": 3}
    project.use_blobs(model={"kind": kind, **own}).run("train")
    with zipfile.ZipFile("out/train/model.npz") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def models():
        for victim, content in members.items():
            for damaged in mutants(content, ROUNDS // 6, head=400):
                with zipfile.ZipFile("next.npz", "w") as archive:
                    for name, member in (members | {victim: damaged}).items():
                        archive.writestr(name, member)
                yield Path("next.npz").read_bytes()

    path = Path("model.npz")
    assert count_refusals(path, models(), lambda: list(predict(path, ["test.npz"]).rows)) > 0
