from pathlib import Path

import click

from samplesift.cli.console import console, fail


@click.command("init")
@click.argument("name", type=click.Choice(["scans", "table", "embeddings"], case_sensitive=False))
def command(name: str) -> None:
    """Write a commented starter config, NAME.yaml.

    \b
      scans       from a folder of character images to a recogniser
      table       from an imbalanced table to a comparison of methods
      embeddings  from ready features to a smaller, cleaner training set

    \b
    Example:
      samplesift init scans
    """
    with console():
        path = Path(f"{name}.yaml")
        if path.exists():
            fail(f"{path}: already exists. Move it, or run this in another folder.")
        path.write_bytes((Path(__file__).with_name("starters") / path).read_bytes())
        click.echo(f"Wrote {path}. Set its `path`, then: samplesift run {path}")
