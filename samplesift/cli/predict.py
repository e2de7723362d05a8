import sys
from pathlib import Path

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
    "--set",
    "changes",
    multiple=True,
    metavar="KEY=VALUE",
    help="How to read the inputs: ink, unreadable, ignore, header, encoding, decimal or sheet.",
)
@jobs_option
@quiet_option
@json_option
def command(
    model: Path,
    inputs: tuple[Path, ...],
    alternatives: int,
    changes: tuple[str, ...],
    jobs: int | None,
    quiet: bool,
    as_json: bool,
) -> None:
    """Recognise new samples, and print CSV.

    An INPUT is an image, a folder, a table or any other source. A sample of no known class is
    rejected as `unknown`; a model that `reject` wrote also rejects those that it is `unsure` of.

    \b
    Examples:
      samplesift predict runs/scans/reject/model.npz new-scans/ > labels.csv
      samplesift predict model.npz new-scans/ --set unreadable=skip --json
    """
    with console(jobs, quiet):
        from samplesift.experiment.predict import predict
        from samplesift.experiment.report.output import stream_csv, stream_json

        result = predict(model, [*map(str, inputs)], alternatives, changes)
        (stream_json if as_json else stream_csv)(sys.stdout, *result)
