from pathlib import Path

import click

from samplesift.cli.console import console, jobs_option, quiet_option


@click.command("theory")
@click.option(
    "--out",
    type=Path,
    default="runs/theory",
    show_default=True,
    metavar="DIR",
    help="Where the table and the figure go.",
)
@click.option(
    "--seed", type=int, default=0, show_default=True, metavar="N", help="Seeds the simulation."
)
@jobs_option
@quiet_option
def command(out: Path, seed: int, jobs: int | None, quiet: bool) -> None:
    """Simulate the 1998 paper's theory of confidence.

    Compares the one-dimensional case with the three closed forms, and draws the paper's figure 1.

    \b
    Example:
      samplesift theory --out runs/theory
    """
    with console(jobs, quiet):
        from samplesift.experiment.theory import run_theory

        click.echo(run_theory(out, seed).as_text())
        click.echo(f"\nfigure: {out / 'theory.png'}")
