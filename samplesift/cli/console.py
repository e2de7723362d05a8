"""What every command shares: threads, progress on stderr, and errors without a traceback."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import click

BAD_INPUT = 2

jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Threads to use; all cores by default. Only a network's training depends on it.",
)
quiet_option = click.option("--quiet", "-q", is_flag=True, help="Show no progress on stderr.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")


@contextmanager
def console(jobs: int | None = None, quiet: bool = False) -> Iterator[None]:
    # The work is spread by our own threads. A library's would make results depend on their number.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")

    # Importing numba and its like makes many objects and no garbage; collecting would only stall.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)

    import logging

    from samplesift import progress
    from samplesift.errors import InputError
    from samplesift.kernels import threads

    handler = logging.StreamHandler(_Notices())
    progress.log.addHandler(handler)
    progress.log.setLevel(logging.WARNING if quiet else logging.INFO)
    progress.display = _bar if sys.stderr.isatty() and not quiet else None
    try:
        with threads.limit(jobs or -1):
            yield
    except InputError as error:
        fail(str(error))
    except BrokenPipeError:
        raise  # click ends quietly, as `| head` expects
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        fail(
            f"{place}{error.strerror or error}. Check the path, permissions and free space. "
            "Finished results are intact."
        )
    except MemoryError:
        fail("Out of memory. Use fewer samples or fewer --jobs. Finished results are intact.")
    finally:
        progress.log.removeHandler(handler)


def fail(*messages: str) -> NoReturn:
    for message in messages:
        click.echo(f"Error: {message}", err=True)
    sys.exit(BAD_INPUT)


def _bar(items: Iterable[Any], label: str, total: int) -> Iterable[Any]:
    from tqdm import tqdm

    return tqdm(items, label, total, leave=False, delay=0.5, dynamic_ncols=True)


class _Notices:
    """Lines on stderr that do not tear a progress bar."""

    def write(self, text: str) -> None:
        if "tqdm" in sys.modules:
            sys.modules["tqdm"].tqdm.write(text, sys.stderr, end="")
        else:
            click.echo(text, err=True, nl=False)
