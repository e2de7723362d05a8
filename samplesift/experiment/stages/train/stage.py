"""`train`: a recogniser on all the training samples, and how well it does."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from samplesift.experiment.config.schema import Config
from samplesift.experiment.engine.job import Job
from samplesift.experiment.report.output import Summary, Table, percent


def settings(config: Config) -> dict[str, Any]:
    random = config.model.is_random
    return config.model_dump(mode="json", include={"model", "seed"} if random else {"model"})


def inputs(config: Config) -> Mapping[str, Path]:
    return {}


def run(job: Job) -> Summary:
    from samplesift.experiment.report.contact_sheets import draw_sheet
    from samplesift.experiment.stages.extract.feature_files import Extraction
    from samplesift.experiment.stages.train import diagnosis, recognition

    data = Extraction.load(job.upstream["extract"])
    recogniser = recognition.fit(data, job.config)
    recognition.save_model(job.folder, recogniser, data)
    on_train = recogniser.rank(data.dataset(data.train), in_training=True)
    split = data.test or data.train
    ranking = recogniser.rank(data.dataset(split)) if data.test else on_train
    pairs = diagnosis.confused_pairs(split, ranking)
    shelves = diagnosis.typical_shelves(data, on_train) + diagnosis.pair_shelves(
        data, split, ranking, pairs
    )
    draw_sheet(job.folder / "gallery.png", shelves, data, job.config)
    return {
        "model": recogniser.kind,
        "synthetic": data.synthetic,
        "train_accuracy": on_train.accuracy(data.train.labels),
        "test_accuracy": ranking.accuracy(split.labels) if data.test else None,
        "coarse_recall": diagnosis.coarse_recall(
            recogniser, data.dataset(split), ranking, job.config
        ),
        "unknown_test_samples": int((split.labels < 0).sum()),
        "confused": [
            {
                "label": str(data.classes[own]),
                "recognised_as": str(data.classes[other]),
                "count": count,
            }
            for own, other, count in pairs
        ],
    }


def describe(summary: Summary) -> list[str | Table]:
    split = "training" if summary["test_accuracy"] is None else "test"
    figures = [
        ["training accuracy", percent(summary["train_accuracy"])],
        ["test accuracy", percent(summary["test_accuracy"])],
        [f"true class survives the coarse stage ({split})", percent(summary["coarse_recall"])],
    ]
    title = f"Recogniser: {summary['model']}" + " (synthetic data)" * summary["synthetic"]
    lines: list[str | Table] = [Table(title, ["measure", "value"], figures)]
    if unknown := summary["unknown_test_samples"]:
        lines.append(f"{unknown:,} test sample(s) of classes that training lacks count as errors.")
    if confused := [[*map(str, pair.values())] for pair in summary["confused"][:5]]:
        lines.append(
            Table(f"Most confused ({split})", ["label", "recognised as", "samples"], confused)
        )
    return lines


def headline(summary: Summary) -> dict[str, float | None]:
    return {key: summary[key] for key in ("train_accuracy", "test_accuracy")}
