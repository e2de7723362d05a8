"""A run folder as `verify` and `report` read it."""

from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from samplesift.data.files import RUN_MARK
from samplesift.errors import InputError
from samplesift.experiment.engine.manifest import MANIFEST, Manifest, read_summary
from samplesift.experiment.engine.stages import NEEDS
from samplesift.experiment.report.output import Summary

_FOLDERS = {"stages": (*NEEDS, "sbal.partial"), "sweep": ("sweep", "sweep.partial")}


class Finished(NamedTuple):
    folder: Path
    manifest: Manifest
    stale: bool
    """Whether a prerequisite has been redone differently since."""

    @property
    def summary(self) -> Summary:
        return read_summary(self.folder)


def mark_latest(run: Path, sweep: bool) -> None:
    """A folder may have held both a sweep and a plain run. Only the later one counts."""
    (run / RUN_MARK / "latest").write_text("sweep" if sweep else "stages")


def read_run(run: Path) -> dict[str, Finished]:
    """Each finished stage by its folder's name, with those of a sweep's variants last."""
    mark = run / RUN_MARK / "latest"
    names = _FOLDERS.get(mark.read_text() if mark.exists() else "", chain(*_FOLDERS.values()))
    found = {name: Manifest.read(run / name) for name in names if (run / name / MANIFEST).exists()}
    if not found:
        raise InputError(f"{run}: holds no finished stage. Give the `out` folder of a run.")
    keys = {name: manifest.key for name, manifest in found.items()}
    stages = {
        name: Finished(run / name, manifest, not manifest.upstream.items() <= keys.items())
        for name, manifest in found.items()
    }
    for variant in found["sweep"].settings.get("variants", []) if "sweep" in found else []:
        for name in variant["folders"].values():
            stages[name] = Finished(run / name, Manifest.read(run / name), False)
    return stages


def flatten(tree: Any, prefix: str = "") -> dict[str, Any]:
    """Nested mappings and lists as one mapping with dotted keys, such as `errors.c3.0`."""
    if not isinstance(tree, dict | list):
        return {prefix: tree}
    flat: dict[str, Any] = {}
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        flat |= flatten(value, f"{prefix}.{key}" if prefix else str(key))
    return flat
