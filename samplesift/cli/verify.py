import sys
from pathlib import Path

import click

from samplesift.cli.console import console, json_option


@click.command("verify")
@click.argument("expected", type=Path)
@click.argument("actual", type=Path)
@click.option("--record", is_flag=True, help="Write ACTUAL's figures into the file EXPECTED.")
@json_option
def command(expected: Path, actual: Path, record: bool, as_json: bool) -> None:
    """Check a run against another, or against expected figures.

    ACTUAL is a run folder. EXPECTED is another, which must match byte for byte, or a YAML file of
    figures and tolerances. Exits with 1 if they differ, and names what changed.

    \b
    Examples:
      samplesift verify --record expected.yaml runs/scans
      samplesift verify expected.yaml runs/scans
    """
    with console():
        from samplesift.experiment.engine import verify
        from samplesift.experiment.report.output import to_json

        if record:
            click.echo(f"{expected}: recorded {verify.record(expected, actual)} figures")
            return
        checked, differences, changes = comparison = verify.verify(expected, actual)
        if as_json:
            click.echo(to_json(comparison._asdict()), nl=False)
        elif differences:
            click.echo("\n  ".join([f"{actual} differs from {expected}:", *differences]))
            click.echo(
                "\n  ".join(["Changed:", *(changes or ["no recorded setting, input or version"])])
            )
        else:
            click.echo(f"{actual} matches {expected} ({checked} checks)")
        sys.exit(1 if differences else 0)
