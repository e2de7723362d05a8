"""Comparing a run with another run, or with a file of expected figures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import Field, model_validator

from samplesift.errors import InputError, check_format
from samplesift.experiment.config.loading import validate
from samplesift.experiment.config.yaml_text import Document
from samplesift.experiment.engine.finished import Finished, flatten, read_run
from samplesift.experiment.engine.stages import stage
from samplesift.experiment.report.output import atomic
from samplesift.settings import Section

FORMAT = 1

_MOST_FIGURES = 20  # listed for one stage


class Figure(Section):
    value: float
    tolerance: float | None = Field(None, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_number(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"value": given}


class Expected(Section):
    format: int = FORMAT
    tolerance: float = Field(0.005, ge=0)
    figures: dict[str, Figure] = Field(min_length=1)
    made_with: dict[str, dict[str, str | None]] = Field(default={})

    @classmethod
    def read(cls, path: Path) -> "Expected":
        document = Document.read(path)
        version = str(document.tree.get("format", 1)) if isinstance(document.tree, dict) else "1"
        check_format(path, int(version) if version.isdecimal() else None, FORMAT)
        return validate(cls, document.tree, document)


class Comparison(NamedTuple):
    checked: int
    differences: list[str]
    changes: list[str]
    """The settings, inputs and versions that differ: the likely causes."""


def verify(expected: Path, actual: Path) -> Comparison:
    run = read_run(actual)
    if expected.is_dir():
        reference = read_run(expected)
        checked = sum(len(finished.manifest.files) for finished in reference.values())
        differences = [*_faults(reference), *_compare_runs(reference, run)]
        before = _provenance(reference)
    else:
        wanted = Expected.read(expected)
        checked, differences = len(wanted.figures), list(_compare_figures(wanted, _figures(run)))
        before = wanted.made_with
    after = _provenance(run)
    changes = [
        f"{part} {key}: {old.get(key, 'absent')} -> {after[part].get(key, 'absent')}"
        for part, old in before.items()
        if part in after
        for key in old | after[part]
        if old.get(key) != after[part].get(key)
    ]
    return Comparison(checked, [*_faults(run), *differences], changes)


def record(path: Path, actual: Path) -> int:
    """Write a run's figures as the expected ones. An existing file keeps its choice of figures
    and its tolerances. Returns the number of figures."""
    run = read_run(actual)
    if faults := list(_faults(run)):
        raise InputError(f"{faults[0]}. Run the config again first.")
    found = _figures(run)
    headlines = {name: 0 for name, value in _headlines(run).items() if value is not None}
    earlier = (
        Expected.read(path) if path.exists() else Expected.model_validate({"figures": headlines})
    )
    figures: dict[str, Any] = {}
    for name, figure in earlier.figures.items():
        if not isinstance(found.get(name), int | float):
            raise InputError(f"{path}: the run has no figure '{name}'. Remove it from the file.")
        value, tolerance = round(found[name], 6), figure.tolerance
        figures[name] = value if tolerance is None else {"value": value, "tolerance": tolerance}
    head = {"format": FORMAT, "tolerance": earlier.tolerance, "figures": figures}
    look: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": 100}
    text = yaml.safe_dump(head, **look)
    text += yaml.safe_dump({"made_with": _provenance(run)}, default_flow_style=None, **look)
    with atomic(path) as file:
        file.write(text.encode())
    return len(figures)


def _faults(run: dict[str, Finished]) -> Iterator[str]:
    for folder, manifest, stale in run.values():
        if stale:
            yield f"{folder}: out of date, as a stage that it needs has changed since"
        if not manifest.complete:
            yield f"{folder}: only part of the work succeeded"
        for name in manifest.damaged_files(folder):
            yield f"{folder / name}: changed or removed since it was written"


def _compare_runs(reference: dict[str, Finished], run: dict[str, Finished]) -> Iterator[str]:
    for name in reference | run:
        if name not in run or name not in reference:
            yield f"{name}: only in the {'actual' if name in run else 'expected'} run"
            continue
        old, new = reference[name].manifest.files, run[name].manifest.files
        if files := [file for file in old | new if old.get(file) != new.get(file)]:
            yield f"{name}: these files differ: {', '.join(files)}"
            old, new = flatten(reference[name].summary, name), flatten(run[name].summary, name)
            moved = [key for key in old if key in new and old[key] != new[key]]
            yield from (f"{key}: {old[key]} -> {new[key]}" for key in moved[:_MOST_FIGURES])


def _compare_figures(wanted: Expected, found: dict[str, Any]) -> Iterator[str]:
    for name, figure in wanted.figures.items():
        tolerance = wanted.tolerance if figure.tolerance is None else figure.tolerance
        value = found.get(name)
        if not isinstance(value, int | float):
            yield f"{name}: expected {figure.value:g}, but the run has no such figure"
        elif abs(value - figure.value) > tolerance + 1e-6:  # recorded figures have 6 decimals
            yield f"{name}: expected {figure.value:g} ± {tolerance:g}, found {value:g}"


def _figures(run: dict[str, Finished]) -> dict[str, Any]:
    return flatten({name: finished.summary for name, finished in run.items()})


def _headlines(run: dict[str, Finished]) -> dict[str, Any]:
    own = {name: finished for name, finished in run.items() if "/" not in name}
    return flatten({n: stage(f.manifest.stage).headline(f.summary) for n, f in own.items()})


def _provenance(run: dict[str, Finished]) -> dict[str, dict[str, str | None]]:
    parts: dict[str, dict[str, Any]] = {"setting": {}, "input": {}, "version": {}}
    for name, (_, manifest, _) in run.items():
        if name in ("sweep", "sweep.partial"):
            parts["setting"] |= flatten(
                [v["settings"] for v in manifest.settings["variants"]], name
            )
        elif "/" not in name:
            parts["setting"] |= flatten(manifest.settings)
        parts["input"] |= manifest.inputs
        parts["version"] |= manifest.versions
    return {
        part: {key: str(v) for key, v in values.items() if v is not None and "published" not in key}
        for part, values in parts.items()
    }
