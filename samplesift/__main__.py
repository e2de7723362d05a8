"""The program's entry."""

import os
import signal


def run() -> None:
    """Run the command line."""
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, _stop)
    from samplesift.cli import main

    main(prog_name="samplesift")


def _stop(*_: object) -> None:
    """End at once. An exception could be swallowed by an import or a callback, or wait for threads,
    and nothing needs tidying: every result is written so as to survive a kill."""
    os.write(2, b"\nInterrupted. Run the same command again to carry on.\n")
    os._exit(130)


if __name__ == "__main__":
    run()
