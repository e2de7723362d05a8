"""How large a table may be. Readers check before they allocate."""

from pathlib import Path

from samplesift.errors import InputError

MAX_COLUMNS = 20_000
MAX_ROWS = 20_000_000
MAX_CELLS = 200_000_000
MAX_BYTES = 4 * 2**30
MAX_LINE = 4 * 2**20
MAX_EXPANSION = 200  # times the size of a compressed file, once past FREE_EXPANSION bytes
FREE_EXPANSION = 32 * 2**20


def check_shape(path: Path, rows: int, columns: int) -> None:
    for count, limit, things in [
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ]:
        if count > limit:
            raise InputError(
                f"{path}: at least {count:,} {things}, but the limit is {limit:,}. "
                "Use a sample of the rows, or fewer columns."
            )


def byte_allowance(path: Path) -> int:
    """How many bytes the file's contents may take once unpacked."""
    return min(MAX_BYTES, max(FREE_EXPANSION, MAX_EXPANSION * path.stat().st_size))


def check_bytes(path: Path, size: int, allowance: int) -> None:
    if size > allowance:
        raise InputError(
            f"{path}: holds over {allowance:,} bytes. The limit is {MAX_BYTES >> 30} GiB, and "
            f"{MAX_EXPANSION} times the size of a compressed file. "
            "Save the table, or a sample of its rows, as plain CSV."
        )
