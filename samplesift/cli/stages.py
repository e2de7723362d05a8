"""The commands that run a config or a data path: one for each stage, and `run` for them all."""

from pathlib import Path

import click

from samplesift.cli.console import console, jobs_option, json_option, quiet_option
from samplesift.cli.results import show

_HELP = {
    "extract": ("Read the samples, and turn images into features.", "extract scans/"),
    "train": (
        "Train a model, and show how good it is and where it errs.",
        "train table.csv --set label=churn",
    ),
    "select": ("Choose a smaller training set.", "select embeddings.npz --set select.keep=0.2"),
    "reject": (
        "Set a threshold that keeps the error under a target.",
        "reject scans/ --set reject.target_error=0.005",
    ),
    "audit": ("Find wrong labels, outliers and copies.", "audit scans/"),
    "query": ("Say which samples to label next.", "query table.csv --set query.count=100"),
    "sbal": ("Compare methods on an imbalanced table.", "sbal table.csv --set label=outcome"),
    "run": ("Run every stage, and write a report.", "run scans.yaml --out runs/first"),
}
_DATA = "DATA is a folder of images, an array, a table, or a YAML config."


def _stage_command(name: str) -> click.Command:
    purpose, example = _HELP[name]

    @click.command(name, help=f"{purpose}\n\n{_DATA}\n\n\b\nExample:\n  samplesift {example}")
    @click.argument("path", metavar="DATA", type=Path)
    @click.option("--out", type=Path, metavar="DIR", help="The run folder, in place of `out`.")
    @click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Change a setting.")
    @jobs_option
    @click.option("--force", is_flag=True, help="Redo the stage even if it is up to date.")
    @click.option(
        "--scheduler", metavar="ADDRESS", help="Send folds and variants to this Dask cluster."
    )
    @quiet_option
    @json_option
    def command(
        path: Path,
        out: Path | None,
        changes: tuple[str, ...],
        jobs: int | None,
        force: bool,
        scheduler: str | None,
        quiet: bool,
        as_json: bool,
    ) -> None:
        with console(jobs, quiet):
            from samplesift.experiment.engine.runner import run_file
            from samplesift.experiment.engine.workers import cluster

            with cluster(scheduler):
                run = run_file(path, None if name == "run" else name, changes, out, force)
            show(run, as_json, quiet)

    return command


COMMANDS = [_stage_command(name) for name in _HELP]
