"""`extract`: samples in, feature files and a contact sheet out."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from samplesift.errors import InputError
from samplesift.experiment.config.schema import Config
from samplesift.experiment.config.sources import SourceSettings
from samplesift.experiment.engine.fingerprints import Input
from samplesift.experiment.engine.job import Job
from samplesift.experiment.inputs.narrowing import narrow
from samplesift.experiment.inputs.sources import find_files, open_source
from samplesift.experiment.report.output import Summary, Table
from samplesift.hcl.formats.hcl import is_synthetic

_SHOWN = 36


def _splits(config: Config) -> dict[str, SourceSettings]:
    return {name: given for name in ("train", "test") if (given := getattr(config.data, name))}


def _distortions(config: Config) -> int | None:
    used = (config.features.kind, config.model.kind) == ("gradient", "mqdf")
    return config.features.distortions if used else 0


def settings(config: Config) -> dict[str, Any]:
    chosen = config.model_dump(mode="json", include={"data", "features"})
    chosen["features"]["distortions"] = _distortions(config)
    return chosen if _distortions(config) == 0 else chosen | {"seed": config.seed}


def inputs(config: Config) -> Mapping[str, Input]:
    read: dict[str, Input] = {}
    for name, source in _splits(config).items():
        read[f"{name}: {source.path}"] = find_files(source, config).on_disk(source.path)
        read |= {path: config.locate(path) for path in source.exclude}
    return read


def run(job: Job) -> Summary:
    from samplesift.experiment.report.contact_sheets import Shelf, draw_sheet
    from samplesift.experiment.stages.extract import features as extraction
    from samplesift.experiment.stages.extract.feature_files import UNKNOWN, Extraction
    from samplesift.experiment.stages.extract.leaks import refuse_shared_samples

    config, splits = job.config, _splits(job.config)
    assert config.data is not None
    found = {name: find_files(given, config) for name, given in splits.items()}
    sources, layout = {}, None
    for name, given in splits.items():
        sources[name] = narrow(open_source(found[name], given, layout=layout), given, config)
        layout = sources["train"].layout
    extractor = extraction.choose_extractor(sources["train"], config)
    copies = extraction.count_copies(_distortions(config), len(sources["train"].catalogue))
    summary: Summary = {
        "features": asdict(extractor),
        "reading": {"ink": splits["train"].ink, "columns": layout and layout.names},
        "distortions": copies if extractor.kind == "gradient" else 0,
        "synthetic": any(is_synthetic(files.files[0]) for files in found.values()),
    }
    for name, source in sources.items():
        training = name == "train"
        named = extraction.rename(source, config.data.names, must_match=training)
        summary[name] = extraction.extract_split(
            named, splits[name], extractor, copies * training, config.seed, job.folder / name
        )
    _check_counts(summary, splits)

    data = Extraction.load(job.folder, summary)
    if data.test:
        files = {file.name: file for each in found.values() for file in each.files}
        allowed = config.data.allow_copies
        summary["test"]["copies"] = refuse_shared_samples(data.train, data.test, files, allowed)
        unknown = data.test.catalogue.labels[data.test.labels == UNKNOWN]
        summary["test"]["unknown_classes"] = np.unique(unknown).tolist()
    shelves = []
    for split in filter(None, (data.train, data.test)):
        rows = np.random.default_rng(0).choice(
            len(split.labels), min(_SHOWN, len(split.labels)), False
        )
        rows = rows[np.argsort(split.labels[rows], kind="stable")]
        shelves.append(
            Shelf(
                f"Some {split.name} samples, normalised",
                split,
                rows,
                split.catalogue.labels[rows].tolist(),
            )
        )
    draw_sheet(job.folder / "contact-sheet.png", shelves, data, config, normalised=True)
    return summary


def _check_counts(summary: Summary, splits: dict[str, SourceSettings]) -> None:
    if summary["train"]["classes"] < 2:
        raise InputError(
            f"{splits['train'].path}: all training samples have one label, but there must be at "
            "least two classes. Check the folders, `pattern` or `label`."
        )
    widths = [summary[name]["features"] for name in splits]
    if widths[0] != widths[-1]:
        raise InputError(
            f"{splits['test'].path}: {widths[1]} features a sample, but {splits['train'].path} "
            f"has {widths[0]}. Make both in the same way."
        )


def describe(summary: Summary) -> list[str | Table]:
    columns = ["samples", "classes", "writers", "features", "skipped"]
    rows = [
        [
            name,
            *("-" if summary[name][key] is None else f"{summary[name][key]:,}" for key in columns),
        ]
        for name in ("train", "test")
        if name in summary
    ]
    features = summary["features"]
    title = f"{features['kind'].capitalize()} features, normalisation: {features['normalisation']}"
    lines: list[str | Table] = [Table(title, ["split", *columns], rows)]
    if summary["synthetic"]:
        lines.append("These samples are synthetic.")
    if summary["distortions"]:
        lines.append(f"Each training sample has {summary['distortions']} distorted copies.")
    if unknown := summary.get("test", {}).get("unknown_classes"):
        lines.append(
            f"{len(unknown):,} test class(es) are missing from training and will count as errors: "
            + ", ".join(unknown[:10])
        )
    return lines


def headline(summary: Summary) -> dict[str, float | None]:
    return {"train.samples": summary["train"]["samples"]}
