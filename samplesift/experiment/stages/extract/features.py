"""The work of `extract`: from the config's sources to feature files."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from samplesift.data.images import REMEDY
from samplesift.data.samples import Features, Samples
from samplesift.data.source import Block, Source, encode
from samplesift.errors import InputError, suggest
from samplesift.experiment.config.schema import Config
from samplesift.experiment.config.sources import SourceSettings
from samplesift.experiment.report.output import write_csv
from samplesift.experiment.stages.extract.feature_files import GrowingArrays, save_catalogue
from samplesift.hcl.extractor import NORMALISATIONS, Extractor
from samplesift.kernels import threads
from samplesift.progress import log, track

_MOST_COPIES = 4
_COPIES_IN_ALL = 250_000  # beyond this, real samples do the copies' work


def choose_extractor(source: Source, config: Config) -> Extractor:
    if isinstance(source.take(np.arange(1)).blocks()[0].load(), Features):
        return Extractor("ready", "none")
    kind = config.features.kind
    normalisation = config.features.normalisation or NORMALISATIONS[kind][0]
    return Extractor(kind, normalisation, config.features.grid)


def count_copies(wanted: int | None, samples: int) -> int:
    return min(_MOST_COPIES, _COPIES_IN_ALL // samples) if wanted is None else wanted


def rename(source: Source, names: dict[str, str], must_match: bool) -> Source:
    if not names:
        return source
    classes, codes = encode(source.catalogue.labels)
    if must_match and (unknown := sorted(set(names) - set(classes.tolist()))):
        advice = suggest(unknown[0], classes.tolist())
        log.warning(f"`names` has '{unknown[0]}', which is no training label. {advice}")
    renamed = np.array([names.get(label, label) for label in classes.tolist()])
    return replace(source, catalogue=replace(source.catalogue, labels=renamed[codes]))


def features_of(
    samples: Samples, rows: slice, source: Source, settings: SourceSettings, extractor: Extractor
) -> tuple[Features, np.ndarray]:
    """The features of a source's loaded `rows`, and which of its images are blank."""
    if isinstance(samples, Features) != (extractor.kind == "ready"):
        kinds = ("images", "ready features")[:: 1 if extractor.kind == "ready" else -1]
        raise InputError(
            f"{next(source.catalogue.sources(rows))}: holds {kinds[0]}, but the training "
            f"samples are {kinds[1]}. Give samples of the same kind."
        )
    features = extractor(samples)
    if isinstance(samples, Features):
        return features, np.zeros(len(features.fine), bool)
    blank = features.fine.view(np.uint32).max(axis=1) == 0
    if blank.any() and settings.unreadable == "refuse":
        name = next(source.catalogue.sources(np.flatnonzero(blank) + rows.start))
        raise InputError(f"{name}: is blank. {REMEDY}")
    return features, blank


def extract_split(
    source: Source,
    settings: SourceSettings,
    extractor: Extractor,
    copies: int,
    seed: int,
    folder: Path,
) -> dict[str, Any]:
    """Write one split's files, and return its counts."""

    def work(block: Block) -> tuple[dict[str, np.ndarray], np.ndarray]:
        samples = block.load()
        features, blank = features_of(samples, block.rows, source, settings, extractor)
        arrays = {name: part for name, part in features._asdict().items() if part is not None}
        if copies and not isinstance(samples, Features):
            arrays["distorted"] = extractor.distorted(samples, copies, [seed, block.rows.start])
        return {
            name: part[~blank] for name, part in arrays.items()
        } if blank.any() else arrays, blank

    folder.mkdir()
    blocks, blanks, layouts = source.blocks(), [], set()
    with GrowingArrays(folder) as files:
        done = track(threads.imap(work, blocks), f"Extracting {folder.name}", len(blocks))
        for block, (arrays, blank) in zip(blocks, done, strict=True):
            layouts.add((arrays["fine"].shape[1], arrays["fine"].dtype))
            if len(layouts) > 1:
                raise InputError(
                    f"{next(source.catalogue.sources(block.rows))}: its features differ in number "
                    "or type from those of the files before it. Keep each kind apart."
                )
            for name, rows in arrays.items():
                files.append(name, rows)
            blanks.append(blank)

    catalogue, skipped = source.catalogue, np.concatenate(blanks)
    if skipped.all():
        raise InputError(f"{settings.path}: every image is blank or unreadable. Check the source.")
    if skipped.any():
        write_csv(folder / "skipped.csv", ["source"], zip(catalogue.sources(skipped), strict=False))
        log.warning(f"{settings.path}: skipped {skipped.sum():,} blank or unreadable image(s).")
        catalogue = catalogue.take(~skipped)
    save_catalogue(folder, catalogue)
    writers = np.count_nonzero(np.bincount(catalogue.writer)) if len(catalogue.writers) else 0
    return {
        "samples": len(catalogue),
        "classes": len(encode(catalogue.labels)[0]),
        "writers": int(writers) or None,
        "skipped": int(skipped.sum()),
        "features": layouts.pop()[0],
    }
