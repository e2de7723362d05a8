from pathlib import Path

import click

from samplesift.cli.console import console, quiet_option


@click.command("fetch")
@click.argument("name")
@click.argument("folder", metavar="DIR", type=Path)
@quiet_option
def command(name: str, folder: Path, quiet: bool) -> None:
    """Download public data, and check its checksums.

    NAME is uci or mnist; the files go to DIR/NAME. For chinese-mnist, it says where to get it.

    \b
    Example:
      samplesift fetch uci data
    """
    with console(quiet=quiet):
        from samplesift.experiment.fetch import fetch

        for path in fetch(name, folder):
            click.echo(path)
