"""Recognising new samples with a stored model."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from samplesift.data.dataset import Dataset
from samplesift.data.source import Block, Source
from samplesift.data.tables.columns import TableLayout
from samplesift.errors import InputError
from samplesift.experiment.config.loading import reading_settings
from samplesift.experiment.config.schema import Config
from samplesift.experiment.config.sources import SourceSettings
from samplesift.experiment.inputs.sources import Found, find_files, open_source
from samplesift.experiment.stages.extract.features import features_of
from samplesift.kernels import threads
from samplesift.models.ranking import Ranking
from samplesift.progress import log, track
from samplesift.recipes.model_file import Model
from samplesift.selection.confidence import confidence


class Predictions(NamedTuple):
    columns: list[str]
    rows: Iterator[tuple[Any, ...]]


def predict(
    model_path: Path, inputs: Sequence[str], alternatives: int = 2, changes: Sequence[str] = ()
) -> Predictions:
    """Everything is recognised before any row is given, so a fault leaves no partial output."""
    model = Model.load(model_path)
    top = min(1 + alternatives, len(model.labels))
    reading = {"ink": model.reading.ink} | reading_settings(changes)
    settings = [SourceSettings(path=path, **reading) for path in inputs]
    sources = list(_open(settings, model.reading.columns))
    results = [_recognise(source, settings[0], model, max(top, 2)) for source in sources]
    columns = ["source", "label", "confidence", "probability", "decision"]
    rows = (
        row
        for source, blocks in zip(sources, results, strict=True)
        for span, ranking, blank in blocks
        for row in _rows(source.catalogue.sources(span), ranking, blank, model, top)
    )
    return Predictions(columns + [f"candidate_{place}" for place in range(2, top + 1)], rows)


def _open(inputs: list[SourceSettings], columns: list[str] | None) -> Iterator[Source]:
    """Neighbouring inputs of images, such as those of `*.png`, are read as one source."""
    layout = TableLayout.of_numbers(columns) if columns else None
    here = Config()  # paths start from the working folder
    found = [(find_files(settings, here), settings) for settings in inputs]
    for are_images, group in groupby(found, lambda pair: pair[0].kind == "images"):
        members = list(group)
        if are_images:
            files = [file for each, _ in members for file in each.files]
            others = [file for each, _ in members for file in each.passed_over]
            members = [(Found("images", files, passed_over=others), members[0][1])]
        yield from (open_source(each, settings, False, layout) for each, settings in members)


def _recognise(
    source: Source, settings: SourceSettings, model: Model, top: int
) -> list[tuple[slice, Ranking, np.ndarray]]:
    def work(block: Block) -> tuple[slice, Ranking, np.ndarray]:
        features, blank = features_of(block.load(), block.rows, source, settings, model.extractor)
        if (width := features.fine.shape[1]) != model.features:
            raise InputError(
                f"{next(source.catalogue.sources(block.rows))}: has {width} features; the model "
                f"takes {model.features}. To pass over a column, add --set ignore=COLUMN."
            )
        with np.errstate(all="ignore"):
            ranking = model.recogniser.rank(Dataset.of(features, np.zeros(len(blank), int)), top)
        if not np.isfinite(ranking.distances).all():
            raise InputError(
                f"{next(source.catalogue.sources(block.rows))}: its distances overflow. The model "
                "is damaged, or was trained on features of quite another scale. Train it again."
            )
        return block.rows, ranking, blank

    blocks = source.blocks()
    results = list(track(threads.imap(work, blocks), "Recognising", len(blocks)))
    if skipped := sum(blank.sum() for _, _, blank in results):
        log.warning(
            f"{skipped:,} image(s) are blank or unreadable; their decision is 'unreadable'."
        )
    return results


def _rows(
    names: Iterator[str], ranking: Ranking, blank: np.ndarray, model: Model, top: int
) -> Iterator[tuple[Any, ...]]:
    sure = confidence(ranking)
    probabilities = decisions = [None] * len(sure)
    if calibration := model.calibration:
        probabilities = calibration.probability(sure).round(6).tolist()
        decisions = np.where(calibration.accepts(sure), "accept", "reject").tolist()
    labels = model.labels[ranking.classes[:, :top]].tolist()
    shown = sure.astype(float).round(6).tolist()
    for i, name in enumerate(names):
        if blank[i]:
            yield name, None, None, None, "unreadable", *[None] * (top - 1)
        else:
            yield name, labels[i][0], shown[i], probabilities[i], decisions[i], *labels[i][1:]
