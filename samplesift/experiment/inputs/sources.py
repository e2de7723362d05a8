"""From a source's settings to its samples: finding the files, and choosing their reader."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from samplesift.data import arrays, images
from samplesift.data.decode import is_image
from samplesift.data.files import File, list_files
from samplesift.data.source import Part, Source
from samplesift.data.tables.columns import TableLayout
from samplesift.errors import InputError
from samplesift.experiment.config.schema import Config, source_name
from samplesift.experiment.config.sources import SourceSettings
from samplesift.hcl.formats import casia, hcl
from samplesift.progress import log

_PER_WRITER = {".hcl": hcl.open_hcl, ".gnt": casia.open_gnt, ".mpf": casia.open_mpf}
_NOTES = (".csv", ".json", ".md", ".txt", ".yaml", ".yml")  # expected beside samples
_NAMES_AN_IMAGE = re.compile(rb"\.(png|jpe?g|bmp|tiff?|gif|webp|p[bgp]m)\b", re.IGNORECASE)
_KEYS_OF_ONE_KIND = {"pattern": "images", "labels": "array", "label": "table", "writer": "table"}


class Found(NamedTuple):
    """A source's files, before any sample is read."""

    kind: str
    """A suffix of `_PER_WRITER`, "images", "array" or "table"."""
    files: list[File]
    side_file: File | None = None
    """The labels of an array, or the list that names the images."""
    labels: list[str] | None = None
    writers: list[str] | None = None
    passed_over: Sequence[File] = ()

    def on_disk(self, source: str) -> tuple[tuple[str, str], ...]:
        """Each file or archive as (name within the source, path)."""
        files, prefix = [*self.files, *filter(None, [self.side_file])], source_name(source)
        archives = dict.fromkeys(file.path for file in files if file.member is not None)
        loose = (
            (file.name.removeprefix(prefix), file.path) for file in files if file.member is None
        )
        return (*loose, *((Path(path).name, path) for path in archives))


def find_files(settings: SourceSettings, config: Config) -> Found:
    path, name = config.locate(settings.path), source_name(settings.path)
    files = config.files_at(settings.path)
    if config.out.is_relative_to(path.resolve()):  # a run folder is passed over when listing
        within = f"{path / config.out.relative_to(path.resolve())}{os.sep}"
        if any(file.path.startswith(within) for file in files):
            raise InputError(f"{name}: results cannot go among the samples. Choose another --out.")
    if path.is_dir() or path.suffix.lower() == ".zip" or _kind(files[0]):
        return _sort_out(files, name)
    if arrays.is_array(files[0]):
        if settings.labels is None:
            return Found("array", files, arrays.labels_beside(files[0]))
        listed = config.files_at(settings.labels)
        if len(listed) != 1:
            raise InputError(f"{settings.labels}: `labels` must name one file.")
        return Found("array", files, listed[0])
    if path.suffix.lower() == ".xlsx" or _NAMES_AN_IMAGE.search(files[0].read(4096)):
        from samplesift.experiment.inputs.tables import read_image_list

        if listing := read_image_list(files[0], settings):
            return Found("images", listing.files, files[0], listing.labels, listing.writers)
    return Found("table", files)


def _kind(file: File) -> str | None:
    suffix = file.suffix
    return suffix if suffix in _PER_WRITER else "images" if is_image(suffix) else None


def _sort_out(files: list[File], name: str) -> Found:
    if not any(map(_kind, files)):  # CASIA comes as a folder of archives
        archives = [file for file in files if file.suffix == ".zip" and file.member is None]
        files = [member for zip_ in archives for member in list_files(Path(zip_.path), zip_.name)]
    by_kind: dict[str | None, list[File]] = {}
    for file in files:
        by_kind.setdefault(_kind(file), []).append(file)
    kinds = [kind for kind in _PER_WRITER if kind in by_kind] or ["images"]
    if len(kinds) > 1:
        raise InputError(f"{name}: holds {' and '.join(kinds)} files. Keep each kind apart.")
    if kinds[0] not in by_kind:
        raise InputError(
            f"{name}: holds no images, and no .hcl, .gnt or .mpf files. "
            "For IDX, .npy, .npz or a table, give the file itself as `path`."
        )
    samples = by_kind.pop(kinds[0])
    if kinds[0] == ".hcl":  # HCL2000's writers run from xx001 to xx700, and on from hh001
        samples.sort(key=lambda file: file.stem.lower().startswith("hh"))
    others = [file for rest in by_kind.values() for file in rest if file.suffix not in _NOTES]
    return Found(kinds[0], samples, passed_over=others)


def open_source(
    found: Found,
    settings: SourceSettings,
    labelled: bool = True,
    layout: TableLayout | None = None,
) -> Source:
    """`layout` is the training table's, which another table is matched to by name."""
    name = source_name(settings.path)
    for key, kind in _KEYS_OF_ONE_KIND.items():
        applies = kind == ("table" if found.kind == "images" and found.side_file else found.kind)
        if getattr(settings, key) is not None and not applies:
            raise InputError(f"{name}: `{key}` does not apply to this kind of source. Remove it.")
    if others := found.passed_over:
        log.warning(f"{name}: passed over {len(others):,} other file(s), such as {others[0].name}.")
    if found.kind in _PER_WRITER:
        return Source.of([_PER_WRITER[found.kind](file) for file in found.files])
    if found.kind == "array":
        part = arrays.open_array(found.files[0], found.side_file, settings.ink, labelled)
    elif found.kind == "table":
        from samplesift.experiment.inputs.tables import open_table

        part = open_table(found.files[0], settings, labelled, layout)
    else:
        part = _open_images(found, settings, labelled)
    return Source.of([part])


def _open_images(found: Found, settings: SourceSettings, labelled: bool) -> Part:
    name = source_name(settings.path)
    files, labels, writers = found.files, found.labels, found.writers
    if not labelled:
        labels = [""] * len(files)
    elif settings.pattern:
        files, labels, writers = images.label_by_pattern(files, settings.pattern, name)
    elif found.side_file and labels is None:
        raise InputError(f"{name}: lists images without labels. Add a column `label`.")
    labels = labels or images.label_by_folder(files, name)
    return images.open_images(files, labels, writers, settings.ink, settings.unreadable == "skip")


def reopen(settings: SourceSettings, config: Config, files: np.ndarray) -> Source:
    """A source cut down to the named files, which is quick however large the whole is."""
    found, wanted = find_files(settings, config), set(files.tolist())
    few = [file for file in found.files if file.name in wanted]
    return open_source(found._replace(files=few, writers=None, passed_over=()), settings, False)
