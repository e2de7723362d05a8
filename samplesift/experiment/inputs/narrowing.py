"""The keys that narrow a source: `writers`, `samples`, `percent` and `first`; and `names`."""

import re
from dataclasses import replace

import numpy as np

from samplesift.data.source import Catalogue, Source, encode
from samplesift.data.splits import position_in_class
from samplesift.errors import InputError, suggest
from samplesift.experiment.config.sources import SourceSettings, parse_range
from samplesift.progress import log


def narrow(source: Source, settings: SourceSettings) -> Source:
    name, whole = settings.path, source.catalogue
    if settings.writers:
        source = source.take(_by_writer(whole, settings.writers, name)[whole.writer])
    if bounds := parse_range(settings.samples or ""):
        positions, sizes = _positions(source.catalogue)
        if sizes.max() <= bounds[1]:
            log.warning(f"{name}: `samples` runs to {bounds[1]}; the last is {sizes.max() - 1}.")
        source = source.take((bounds[0] <= positions) & (positions <= bounds[1]))
    if (bounds := parse_range(settings.percent or "")) and len(source.catalogue):
        positions, sizes = _positions(source.catalogue)
        source = source.take(
            (bounds[0] * sizes <= 100 * positions) & (100 * positions < bounds[1] * sizes)
        )
    if settings.first:
        source = source.take(np.arange(min(settings.first, len(source.catalogue))))
    return source


def rename(source: Source, names: dict[str, str], must_match: bool) -> Source:
    if not names:
        return source
    classes, codes = encode(source.catalogue.labels)
    if must_match and (unknown := sorted(set(names) - set(classes.tolist()))):
        advice = suggest(unknown[0], classes.tolist())
        log.warning(f"`names` has '{unknown[0]}', which is no training label. {advice}")
    renamed = np.array([names.get(label, label) for label in classes.tolist()], str)
    return replace(source, catalogue=replace(source.catalogue, labels=renamed[codes]))


def _positions(catalogue: Catalogue) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's position in its class, and that class's size."""
    codes = encode(catalogue.labels)[1]
    return position_in_class(codes), np.bincount(codes)[codes]


def _by_writer(catalogue: Catalogue, wanted: list[str], name: str) -> np.ndarray:
    writers = catalogue.writers.tolist()
    if not writers:
        raise InputError(
            f"{name}: its writers are unknown, so `writers` cannot choose among them. "
            "Put {writer} in `pattern`, or split by `samples` or `percent`."
        )
    numbers, chosen = _numbers(writers), np.zeros(len(writers), bool)
    for item in wanted:
        if bounds := parse_range(item):
            hits = (bounds[0] <= numbers) & (numbers <= bounds[1])
            advice = (
                f"Its writers are numbered from {numbers[numbers >= 0].min()} to {numbers.max()}."
            )
            if hits.any() and bounds[1] > numbers.max():
                log.warning(f"{name}: `writers` runs to {bounds[1]}; the last is {numbers.max()}.")
        else:
            hits, advice = catalogue.writers == item, suggest(item, writers)
        if not hits.any():
            raise InputError(f"{name}: has no writer {item}. {advice}")
        chosen |= hits
    return chosen


def _numbers(writers: list[str]) -> np.ndarray:
    """The number in each writer's name or, where those do not tell them apart, 1, 2, 3, ..."""
    found = [int(digits[-1]) if (digits := re.findall(r"\d{1,18}", w)) else -1 for w in writers]
    numbered = [number for number in found if number >= 0]
    distinct = 0 < len(numbered) == len(set(numbered))
    return np.array(found) if distinct else np.arange(1, len(writers) + 1)
