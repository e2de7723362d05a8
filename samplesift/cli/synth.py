from pathlib import Path

import click

from samplesift.cli.console import console, jobs_option, quiet_option


@click.command("synth")
@click.argument("folder", metavar="DIR", type=Path)
@click.option("--writers", type=int, required=True, metavar="N", help="One .hcl file each.")
@click.option(
    "--classes",
    type=int,
    default=3755,
    show_default=True,
    metavar="N",
    help="Draw only the first N characters.",
)
@click.option(
    "--seed", type=int, default=0, show_default=True, metavar="N", help="Seeds the writers."
)
@jobs_option
@quiet_option
def command(
    folder: Path, writers: int, classes: int, seed: int, jobs: int | None, quiet: bool
) -> None:
    """Write synthetic Chinese handwriting as .hcl files.

    \b
    Example:
      samplesift synth data/synthetic --writers 20 --classes 100
    """
    with console(jobs, quiet):
        from samplesift.experiment.corpus import write_corpus

        write_corpus(folder, writers, classes, seed)
        click.echo(f"{folder}: {writers * classes:,} synthetic samples by {writers:,} writers")
