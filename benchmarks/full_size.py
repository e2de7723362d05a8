"""Whole commands at the paper's size, on synthetic handwriting. It needs 3 GB of disk.

Run as `python -m benchmarks.full_size`.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import peers
from benchmarks.harness import CONFIGS, THREADS, Cost, best_time, command, process, show
from samplesift.hcl.synth import draw_writer


def run(
    folder: Path, stage: str, writers: int, *changes: str, jobs: int = THREADS, **env: str
) -> Cost:
    """One stage on three quarters of the writers against the rest."""
    cut = writers * 3 // 4
    split = [f"data.train.writers=1-{cut}", f"data.test.writers={cut + 1}-{writers}"]
    sets = [
        f"--set={change}"
        for change in (
            f"root={folder}",
            *split,
            "select.methods=[a,b,c]",
            "select.unit=0.0666",
            *changes,
        )
    ]
    config = CONFIGS / "paper-scale.yaml"
    return command(
        stage, config, "--out", folder / "run", "--force", "-q", "-j", jobs, *sets, **env
    )


def beside_peers(folder: Path) -> None:
    """The peers are timed in memory on 60,000 samples, and scaled: they pay for no files."""
    ours = {s: min(run(folder, s, 160).seconds for _ in range(3)) for s in ("extract", "train")}
    images = np.unpackbits([draw_writer(w, range(3755), 0) for w in range(16)], axis=-1) * np.uint8(
        255
    )
    index = peers.flat_index(
        np.load(folder / "run/train/model.npz")["model.coarse.templates"], True
    )
    queries = np.load(folder / "run/extract/test/coarse.npy")[:60_080].astype(np.float32)
    theirs = {
        "extract": ("HOG", 10 * best_time(peers.hog, images.reshape(-1, 64, 64))),
        "train": ("faiss, L1", 10 * best_time(index.search, queries, 30)),
    }
    rows = [
        [
            f"`{stage}`, 600,800 samples",
            f"{ours[stage]:.2f}",
            peer,
            f"{seconds:.1f}",
            f"{seconds / ours[stage]:.1f}x",
        ]
        for stage, (peer, seconds) in theirs.items()
    ]
    usage = min(command("--help").seconds for _ in range(30))
    bare = min(process(sys.executable, "-c", "import click").seconds for _ in range(30))
    rows.append(
        [
            "`--help`",
            f"{usage:.3f}",
            "`import click`",
            f"{bare:.3f}",
            f"{usage / bare:.2f} times as long",
        ]
    )
    show("Seconds as whole processes", ["command", "ours", "peer", "theirs", "ratio"], rows)


def protocol(folder: Path) -> None:
    rows = []
    for stage in ("extract", "train", "select", "reject", "audit"):
        run(folder, stage, 8)  # compiles
    for stage in ("extract", "train", "select", "reject", "audit"):
        rows.append([f"`{stage}`", str(run(folder, stage, 100))])
    for row in rows:
        stage = row[0].strip("`")
        one, two = (run(folder, stage, 400, jobs=jobs) for jobs in (1, 2))
        row += [str(two), f"{one.seconds / two.seconds:.2f}x"]
    show(
        "The whole protocol",
        ["command", "375,500 samples", "1,502,000 samples", "2 threads against 1"],
        rows,
    )


def recognisers(folder: Path) -> None:
    rows = []
    for features, kind in (
        ("directional", "templates"),
        ("directional", "refined"),
        ("gradient", "mqdf"),
    ):
        changes = f"features.kind={features}", f"model.kind={kind}"
        run(folder, "train", 8, *changes)
        costs = [str(run(folder, stage, 400, *changes)) for stage in ("extract", "train")]
        accuracy = json.loads((folder / "run/train/summary.json").read_bytes())["test_accuracy"]
        rows.append([f"{features}, {kind}", *costs, f"{accuracy:.2%}"])
    show(
        "1,502,000 samples", ["recogniser", "`extract`", "`train`", "synthetic test accuracy"], rows
    )


def main(folder: Path) -> None:
    print(f"`synth`, 400 writers: {command('synth', folder / 'synthetic', '--writers', 400)}\n")
    cold = run(folder, "select", 4, "select.steps=1", NUMBA_CACHE_DIR=str(folder / "cache"))
    print(f"A first run through `select`, compiling as it goes: {cold}\n")
    beside_peers(folder)
    protocol(folder)
    recognisers(folder)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
