import sys
from pathlib import Path
from typing import Literal

import click

from samplesift.cli.console import console, jobs_option, json_option, quiet_option


@click.command("predict")
@click.argument("model", type=Path)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=Path)
@click.option(
    "--alternatives",
    type=click.IntRange(0, 100),
    default=2,
    show_default=True,
    metavar="N",
    help="How many further candidates to list.",
)
@click.option(
    "--ink",
    type=click.Choice(["auto", "dark", "light"]),
    default="auto",
    help="The ink's shade, if it should not be decided for each image.",
)
@click.option("--label", metavar="COLUMN", help="A table's column of labels, to be passed over.")
@click.option(
    "--skip-unreadable", is_flag=True, help="Mark blank and unreadable images instead of stopping."
)
@jobs_option
@quiet_option
@json_option
def command(
    model: Path,
    inputs: tuple[Path, ...],
    alternatives: int,
    ink: Literal["auto", "dark", "light"],
    label: str | None,
    skip_unreadable: bool,
    jobs: int | None,
    quiet: bool,
    as_json: bool,
) -> None:
    """Recognise new samples, and print CSV.

    An INPUT is an image, a folder, a zip or any other source. The columns `probability` and
    `decision` are filled by a model that `reject` wrote.

    \b
    Example:
      samplesift predict runs/scans/reject/model.npz new-scans/ > labels.csv
    """
    with console(jobs, quiet):
        from samplesift.experiment.output import stream_csv, stream_json
        from samplesift.experiment.predict import predict

        result = predict(model, [*map(str, inputs)], alternatives, ink, skip_unreadable, label)
        (stream_json if as_json else stream_csv)(sys.stdout, *result)
