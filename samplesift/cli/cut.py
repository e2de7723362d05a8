from pathlib import Path

import click

from samplesift.cli.console import console, jobs_option, quiet_option


@click.command("cut")
@click.argument("sheets", metavar="SHEET...", nargs=-1, required=True)
@click.option(
    "--out", "folder", type=Path, required=True, metavar="DIR", help="No file in it is replaced."
)
@click.option(
    "--labels",
    type=Path,
    metavar="FILE",
    help="A CSV grid of labels without a header, tiled over each sheet.",
)
@jobs_option
@quiet_option
def command(
    sheets: tuple[str, ...], folder: Path, labels: Path | None, jobs: int | None, quiet: bool
) -> None:
    """Cut scanned or photographed ruled sheets into one image a cell.

    Cells are written as DIR/LABEL/SHEET_rNN_cNN.png, and each sheet counts as one writer.
    DIR/_sheets gets a picture of each grid that was found, and a list of its empty cells.

    \b
    Examples:
      samplesift cut scans/*.png --out cells --labels labels.csv    then: samplesift train cells
      samplesift cut new.jpg --out new    then: samplesift predict MODEL new
    """
    with console(jobs, quiet):
        from samplesift.experiment.cutting import NOTES, cut_sheets

        for sheet in cut_sheets(sheets, folder, labels):
            click.echo(
                f"{sheet.name}: {sheet.rows} rows x {sheet.columns} columns, "
                f"{sheet.written:,} cells written, {sheet.empty:,} empty"
            )
        click.echo(f"Check the grids and the empty cells in {folder / NOTES}")
