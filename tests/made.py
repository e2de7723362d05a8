"""Synthetic samples, files and projects for tests."""

import csv
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from click.testing import CliRunner
from PIL import Image

from samplesift.cli import main
from samplesift.hcl.synth import draw_writer

LABELS = "啊阿埃挨"  # the first classes of GB2312


@cache
def glyphs(writers, classes):
    """(writers, classes, 64, 64) booleans."""
    packed = np.stack([draw_writer(writer, range(classes), 0) for writer in range(writers)])
    return np.unpackbits(packed, axis=-1).astype(bool)


def scan(glyph):
    """Black on white, with a margin that differs from side to side."""
    return np.pad(np.where(glyph, 0, 255), [(5, 9), (12, 7)], constant_values=255).astype(np.uint8)


def blobs(classes=5, each=60, features=12, noise=1.0, seed=0):
    """Gaussian classes, taking turns row by row."""
    rng = np.random.default_rng(seed)
    labels = np.arange(classes * each) % classes
    centres = np.random.default_rng(1).normal(size=(classes, features))
    return (centres[labels] + rng.normal(0, noise, (len(labels), features))).astype("f4"), labels


def customers(rows=600, seed=0):
    """A mixed, imbalanced table with an identifier and gaps."""
    rng = np.random.default_rng(seed)
    plan, bill = rng.choice(["basic", "family", "pro"], rows), rng.normal(70, 20, rows).round(2)
    months = np.where(rng.random(rows) < 0.05, np.nan, rng.integers(1, 60, rows))
    risk = (bill - 70) / 10 + 2 * (plan == "basic") + rng.normal(0, 0.7, rows)
    ids = [f"C{seed}-{row}" for row in range(rows)]
    churn = np.where(risk > 3, "yes", "no")
    return pd.DataFrame({"id": ids, "plan": plan, "bill": bill, "months": months, "churn": churn})


def write_scans(folder, writers=12):
    for writer, row in enumerate(glyphs(writers, len(LABELS)), 1):
        for label, glyph in zip(LABELS, row, strict=True):
            (folder / label).mkdir(parents=True, exist_ok=True)
            Image.fromarray(scan(glyph)).save(folder / label / f"w{writer}.png")
    return folder


def few_candidates(kind, count):
    """A model whose coarse stage, if it has one, is at work even on a few classes."""
    return {"kind": kind} if kind == "nearest-neighbor" else {"kind": kind, "candidates": count}


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


@dataclass
class Project:
    """A folder with `c.yaml`, whose results go to `out`."""

    folder: Path

    @property
    def out(self):
        return self.folder / "out"

    def configure(self, **config):
        text = yaml.safe_dump({"out": "out", **config}, allow_unicode=True)
        (self.folder / "c.yaml").write_text(text, encoding="utf-8")
        return self

    def use_blobs(self, **config):
        for name, seed in (("train", 0), ("test", 1)):
            vectors, labels = blobs(seed=seed)
            np.savez(self.folder / f"{name}.npz", X=vectors, y=labels)
        return self.configure(data={"train": "train.npz", "test": "test.npz"}, **config)

    def use_scans(self, **config):
        write_scans(self.folder / "scans")
        source = {"path": "scans", "pattern": "{label}/w{writer}.png"}
        data = {"train": source | {"writers": "1-9"}, "test": source | {"writers": "10-12"}}
        return self.configure(data=data, **config)

    def call(self, *args, code=0):
        result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def run(self, command="run", *args, code=0):
        return self.call(command, self.folder / "c.yaml", *args, code=code)

    def refusal(self, command="extract", *args):
        return self.run(command, *args, code=2).stderr

    def start(self, *args, env=None, **options):
        """The command in a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-m", "samplesift", *map(str, args)]
        environment = os.environ | (env or {})
        return subprocess.Popen(command, cwd=self.folder, env=environment, **pipes, **options)

    def summary(self, stage):
        return json.loads((self.out / stage / "summary.json").read_bytes())

    def table(self, name):
        return rows_of((self.out / name).read_text(encoding="utf-8"))

    def results(self, out="out"):
        """Every result file's bytes."""
        root = self.folder / out
        files = (p for p in root.rglob("*") if p.is_file() and "/.samplesift" not in p.as_posix())
        return {
            p.relative_to(root).as_posix(): p.read_bytes()
            for p in files
            if p.name != "manifest.json"
        }
