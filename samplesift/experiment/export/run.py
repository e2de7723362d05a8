"""From a run folder to the samples that it used, and from those to a new folder."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import yaml

from samplesift.data.files import RUN_MARK
from samplesift.data.source import Source
from samplesift.errors import InputError, suggest
from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.fingerprints import input_digest
from samplesift.experiment.engine.finished import Finished, read_run
from samplesift.experiment.export.arrays import write_arrays
from samplesift.experiment.export.choice import Choice
from samplesift.experiment.export.images import write_images
from samplesift.experiment.export.tables import write_table
from samplesift.experiment.inputs.list_reader import read_list
from samplesift.experiment.inputs.sources import find_files
from samplesift.experiment.inputs.splits import Opened, clean, open_whole, sources_of
from samplesift.experiment.report.output import restore_cell


class Exported(NamedTuple):
    """How many samples were written, of how many in the input."""

    samples: int
    relabelled: int
    of: int


def export(
    run: Path,
    folder: Path,
    subset: str | None = None,
    fixes: Sequence[Path] = (),
    root: Path | None = None,
) -> Exported:
    """Write a run's training samples into a new folder.

    Parameters
    ----------
    run
        The run folder.
    folder
        Where to write. It must be new or empty, and gets its files only once all are written.
    subset
        The method of `select` whose samples to write. By default, all that `exclude` and `fixes`
        leave, with the test side of a path that holds its own split.
    fixes
        Further fixes, to apply after the run's own.
    root
        Where the run's input paths start from, if it has moved.
    """
    stages = read_run(run)
    if "extract" not in stages:
        raise InputError(f"{run}: has no `extract` stage of its own. Run a config with `data`.")
    config = _config_of(run, stages["extract"], root, fixes)
    _check_place(folder, config)
    weights = _selected(run, stages, subset) if subset else None
    opened = open_whole(config)
    choices = list(_choices(opened, config, weights))
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".export-", dir=folder.resolve().parent) as scratch:
        (draft := Path(scratch, "samples")).mkdir()
        _write(choices, draft)
        _check_place(folder, config)
        folder.mkdir(exist_ok=True)
        for path in draft.iterdir():
            path.rename(folder / path.name)
    return Exported(
        sum(len(choice.relabelled) for choice in choices),
        sum(int(choice.relabelled.sum()) for choice in choices),
        sum(len(opened[name].source.catalogue) for name in _exported(opened, config, weights)),
    )


def _config_of(run: Path, extract: Finished, root: Path | None, fixes: Sequence[Path]) -> Config:
    """The run's `data`, from the first likely folder in which its inputs are unchanged."""
    data = extract.manifest.settings["data"]
    added = [str(path.absolute()) for path in fixes]
    data["train"]["fixes"] = data["train"].get("fixes", []) + added
    faults = []
    for place in [root] if root else _likely_roots(run):
        # `query` lets samples be unlabelled, as they may have been in the run.
        config = Config.model_validate({"data": data, "root": place, "out": run, "query": {}})
        try:
            for name, given in sources_of(config).items():
                digest = input_digest(find_files(given, config).on_disk(given.path))
                if digest != extract.manifest.inputs.get(f"{name}: {given.path}"):
                    raise InputError(f"{given.path}: has changed since the run. Run it again.")
            return config
        except InputError as fault:
            faults.append(fault)
    raise InputError(f"{faults[0]} If the input has moved, name the config's folder with --root.")


def _likely_roots(run: Path) -> Iterator[Path]:
    with suppress(OSError):
        yield Path(os.fsdecode((run / RUN_MARK / "root").read_bytes()))
    with suppress(OSError, yaml.YAMLError, KeyError, TypeError):
        yield run / yaml.safe_load((run / "config.yaml").read_bytes())["root"]
    yield from (Path.cwd(), *run.resolve().parents[:2])


def _check_place(folder: Path, config: Config) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: is in use, and nothing is overwritten. Name a new folder.")
    for given in sources_of(config).values():
        if folder.resolve().is_relative_to(config.locate(given.path).resolve()):
            raise InputError(f"{folder}: is inside the input, {given.path}. Name another folder.")


def _selected(run: Path, stages: dict[str, Finished], method: str) -> dict[str, float]:
    """The weight of each sample that a method kept; NaN where it gave none."""
    if "select" not in stages or stages["select"].stale:
        raise InputError(f"{run}: has no selection from its present samples. Run `select` first.")
    folder = stages["select"].folder
    methods = sorted(path.parent.name for path in folder.glob("*/kept.csv"))
    if method not in methods:
        raise InputError(f"{folder}: has no method '{method}'. {suggest(method, methods)}")
    if f"{method}/kept.csv" in stages["select"].manifest.damaged_files(folder):
        raise InputError(f"{folder / method / 'kept.csv'}: has been edited. Run `select` again.")
    rows = read_list(folder / method / "kept.csv", ["source", "weight"])
    return {restore_cell(row["source"]): float(row.get("weight") or "nan") for _, row in rows}


def _exported(opened: dict[str, Opened], config: Config, weights: object) -> list[str]:
    with_test = config.data and config.data.test is None and weights is None
    return [name for name in opened if name != "test" or with_test]


def _choices(
    opened: dict[str, Opened], config: Config, weights: dict[str, float] | None
) -> Iterator[Choice]:
    assert config.data is not None
    names, cleaned = config.data.names, clean(opened, config)
    old_names = {new: old for old, new in reversed(names.items())}
    for name in _exported(opened, config, weights):
        (settings, found, whole), source = opened[name], cleaned[name]
        if name == "unlabelled":
            source = source.take(source.catalogue.labels != "")
        source, chosen_weights = _weighted(source, weights)
        before = whole.catalogue.labels[np.searchsorted(whole.positions, source.positions)]
        pairs = zip(before.tolist(), source.catalogue.labels.tolist(), strict=True)
        labels = [
            old if names.get(old, old) == new else old_names.get(new, new) for old, new in pairs
        ]
        if labels:
            catalogue = replace(source.catalogue, labels=np.array(labels))
            source = replace(source, catalogue=catalogue)
            yield Choice(settings, found, source, catalogue.labels != before, chosen_weights)


def _weighted(source: Source, weights: dict[str, float] | None) -> tuple[Source, np.ndarray | None]:
    if weights is None:
        return source, None
    rows = source.catalogue.rows_of(list(weights))
    order = np.argsort(rows)[np.count_nonzero(rows < 0) :]
    chosen = np.array(list(weights.values()))[order]
    return source.take(rows[order]), None if np.isnan(chosen).any() else chosen


def _write(choices: list[Choice], folder: Path) -> None:
    if pictures := [
        choice for choice in choices if choice.found.kind in ("images", ".hcl", ".gnt")
    ]:
        write_images(pictures, folder)
    by_file: dict[str, list[Choice]] = {}
    for choice in choices:
        if choice.found.kind in ("table", "array", ".mpf"):
            by_file.setdefault(choice.settings.path, []).append(choice)
    for path, sides in by_file.items():
        name = Path(path.replace("\\", "/")).name
        if any(other.stem.casefold() == Path(name).stem.casefold() for other in folder.iterdir()):
            name = f"more-{name}"
        if sides[0].found.kind == "table":
            write_table(sides[0], folder / name)
        else:
            write_arrays(sides, folder / name)
