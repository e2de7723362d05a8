"""The command line. Commands import what they need when they run, so that --help is instant."""

import click

from samplesift import __version__
from samplesift.cli import (
    cut,
    demo,
    export,
    fetch,
    init,
    predict,
    report,
    stages,
    synth,
    theory,
    verify,
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="samplesift")
def main() -> None:
    """Find the training samples that matter.

    \b
    Examples:
      samplesift demo               every stage, on bundled data
      samplesift run scans/         every stage, on your own scans, embeddings or table
      samplesift audit table.csv    what is wrong in it?
      samplesift select X.npz       how much of it is needed?
      samplesift query table.csv    what should be labelled next?

    Exit codes: 0 done, 1 `verify` found a difference, 2 bad input or usage.
    """


for _module in (cut, demo, export, fetch, init, predict, report, synth, theory, verify):
    main.add_command(_module.command)
for _command in stages.COMMANDS:
    main.add_command(_command)
