"""A config's training and test samples: opened, narrowed, and with its lists applied."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from samplesift.data.files import RUN_MARK, split_named
from samplesift.data.source import Source
from samplesift.errors import InputError
from samplesift.experiment.config.schema import Config
from samplesift.experiment.config.sources import SourceSettings
from samplesift.experiment.engine.fingerprints import Input
from samplesift.experiment.inputs.narrowing import narrow, rename
from samplesift.experiment.inputs.sources import Found, find_files, holds_split, open_source

_DATA_FILE = re.compile(r"\.(csv|tsv|data?|arff|(lib)?svm|xlsx|parquet|npz)(\.gz)?$|idx3", re.I)


class Opened(NamedTuple):
    """One of a config's sources, as its files have it."""

    settings: SourceSettings
    found: Found
    source: Source


def sources_of(config: Config) -> dict[str, SourceSettings]:
    """The settings of `train` and, where there are any, of `unlabelled` and `test`.

    A path that holds its own split gives both `train` and `test`, unless the config divides it.
    """
    assert config.data is not None
    train, test, unlabelled = config.data.train, config.data.test, config.data.unlabelled
    own_test = _part_of(train, "test", config)
    own_train = _part_of(train, "train", config)
    if test is None and own_test and own_train:
        test = own_test.model_copy(update={"first": None, "fixes": []})
    elif test:
        test = _part_of(test, "test", config) or test
    sources = {"train": own_train or train}
    for name, given in [("unlabelled", unlabelled), ("test", test)]:
        if given and train.shape and find_files(given, config).kind in ("array", "table"):
            pixels = {"shape": train.shape, "transposed": train.transposed}
            sources[name] = given if given.shape else given.model_copy(update=pixels)
        elif given:
            sources[name] = given
    return sources


def _part_of(settings: SourceSettings, split: str, config: Config) -> SourceSettings | None:
    """The settings of one side of a path's own split; None if it has none to be used."""
    if settings.split or settings.writers or settings.samples or settings.percent:
        return None
    files = config.files_at(settings.path, settings.encoding)
    if holds_split(files):
        return settings.model_copy(update={"split": split})
    if len(files) > 20 or not config.locate(settings.path).is_dir():
        return None
    sides: dict[str | None, list[str]] = {}
    for name in (PurePosixPath(file.name) for file in files if _DATA_FILE.search(file.name)):
        if name.parent == PurePosixPath(files[0].name).parent:
            words = map(split_named, re.split(r"[-_. ]", name.name))
            sides.setdefault(next(filter(None, words), None), []).append(str(name))
    if len(sides.get("train", [])) == len(sides.get("test", [])) == 1:  # train.csv and test.csv
        return settings.model_copy(update={"path": sides[split][0]})
    return None


def files_read(config: Config) -> dict[str, Input]:
    """Every file on which the samples depend."""
    read: dict[str, Input] = {}
    for name, source in sources_of(config).items():
        read[f"{name}: {source.path}"] = find_files(source, config).on_disk(source.path)
        read |= {path: config.locate(path) for path in (*source.exclude, *source.fixes)}
    return read


def remember_root(config: Config) -> None:
    """Note where input paths start from, for `export`. Results hold no machine's paths."""
    (config.out / RUN_MARK / "root").write_bytes(os.fsencode(config.root))


def open_whole(config: Config, wanted: Sequence[str] | None = None) -> dict[str, Opened]:
    """Each source before any narrowing. Tables are matched to the training table.

    Where only the samples named in `wanted` matter, files that hold none of them may be left out.
    """
    needed = {file for name in wanted or [] for file in (name, name.rpartition("#")[0])}
    sources = sources_of(config)
    # Samples may lack labels altogether where labels are about to be asked for, or have been.
    lenient = "query" in config.model_fields_set or any(given.fixes for given in sources.values())
    opened: dict[str, Opened] = {}
    layout = None
    for name, given in sources.items():
        found = find_files(given, config)
        if wanted is not None and found.kind != "table":
            if not (few := [file for file in found.files if file.name in needed]):
                continue
            source = open_source(found._replace(files=few, writers=None), given, labelled=False)
        elif name == "unlabelled":
            source = open_source(found, given, False, layout, joins=sources["train"])
        else:
            source = open_source(found, given, True, layout, lenient=lenient and name == "train")
        opened[name], layout = Opened(given, found, source), source.layout or layout
    return opened


def clean(opened: dict[str, Opened], config: Config) -> dict[str, Source]:
    """Each source narrowed, under its new `names`, and with `exclude` and `fixes` applied."""
    assert config.data is not None
    sources = {
        name: rename(narrow(source, given), config.data.names, must_match=name == "train")
        for name, (given, _, source) in opened.items()
    }
    if any(each.settings.exclude or each.settings.fixes for each in opened.values()):
        from samplesift.experiment.inputs.lists import apply_lists  # imports pandas

        sources = apply_lists(sources, opened, config)
    for name, source in sources.items():
        if not len(source.catalogue):
            given, _, whole = opened[name]
            raise InputError(
                f"{given.path}: none of its {len(whole.catalogue):,} samples is left. "
                "Widen the selection."
            )
    return sources


def open_splits(config: Config, opened: dict[str, Opened] | None = None) -> dict[str, Source]:
    """`train`, with any unlabelled samples at its end, and `test` if there is one."""
    sources = clean(opened or open_whole(config), config)
    if unlabelled := sources.pop("unlabelled", None):
        sources["train"] = sources["train"].followed_by(unlabelled)
    return sources
