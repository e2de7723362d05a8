from pathlib import Path

import click

from samplesift.cli.console import console

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("export")
@click.argument("run_dir", type=_FOLDER)
@click.argument("folder", metavar="DIR", type=Path)
@click.option("--subset", metavar="METHOD", help="Only the samples that this method selected.")
@click.option(
    "--fixes",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A fixes.csv to apply after the run's own.",
)
@click.option("--root", type=_FOLDER, help="Where the run's input paths start from, if it moved.")
def command(
    run_dir: Path, folder: Path, subset: str | None, fixes: tuple[Path, ...], root: Path | None
) -> None:
    """Write the cleaned or selected samples, in the input's own form.

    The input is never touched, and DIR must be new or empty.

    \b
    Examples:
      samplesift export runs/scans cleaned --fixes fixes.csv
      samplesift export runs/scans small --subset sift
    """
    with console():
        from samplesift.experiment.export.run import export

        done = export(run_dir, folder, subset, fixes, root)
        click.echo(
            f"Wrote {done.samples:,} of {done.of:,} samples to {folder}, "
            f"{done.relabelled:,} of them with a new label."
        )
