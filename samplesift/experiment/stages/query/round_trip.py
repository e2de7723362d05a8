"""The files in which labels come back: keeping them safe, and naming the next one."""

import os
import shlex
from itertools import count
from pathlib import Path

import yaml

from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.manifest import MANIFEST, Manifest
from samplesift.experiment.report.output import atomic
from samplesift.progress import log

NEXT = "next.csv"


def rescue_typed_labels(config: Config) -> None:
    """Copy an edited `next.csv` to safety, since this run will replace it."""
    folder, shelter = config.out / "query", config.out / "labels"
    if not ((folder / NEXT).is_file() and (folder / MANIFEST).exists()):
        return
    if NEXT not in Manifest.read(folder).damaged_files(folder):
        return
    typed = (folder / NEXT).read_bytes()
    if any(path.read_bytes() == typed for path in _fixes(config)):
        return
    names = (shelter / f"round-{number}.csv" for number in count(1))
    copy = next(path for path in names if not path.exists() or path.read_bytes() == typed)
    shelter.mkdir(exist_ok=True)
    with atomic(copy) as file:
        file.write(typed)
    argument = fixes_argument([_shown(path) for path in (*_fixes(config), copy)])
    log.warning(
        f"{folder / NEXT}: was edited, and is now kept as {copy}. "
        f"To use its labels, run the command with --set {argument}"
    )


def next_fixes(config: Config) -> list[str]:
    """The source's `fixes`, and after them a name for this round's answers."""
    earlier = [_shown(path) for path in _fixes(config)]
    names = (f"labels-{number}.csv" for number in count(len(earlier) + 1))
    return [*earlier, next(name for name in names if not Path(name).exists())]


def fixes_argument(files: list[str]) -> str:
    """What follows `--set` to make these files the source's `fixes`, as a shell must get it."""
    value = yaml.safe_dump(files, default_flow_style=True, allow_unicode=True, width=10**6)
    return shlex.quote(f"data.train.fixes={value.strip()}")


def _fixes(config: Config) -> list[Path]:
    assert config.data is not None
    return [config.locate(path) for path in config.data.train.fixes]


def _shown(path: Path) -> str:
    """As it is typed in the working folder, from which `--set` takes paths."""
    return Path(os.path.relpath(path)).as_posix() if path.anchor == Path.cwd().anchor else str(path)
