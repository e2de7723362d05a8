"""A shortcut for large, regular files of numbers, such as embeddings: pyarrow parses the lot.

The careful reader works out the layout from the first lines. Whatever it would skip or refuse
further down (a note, a blank row, a gap) stops the shortcut, and the careful reader takes over.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from samplesift.data.tables.frame import Frame
from samplesift.data.tables.layout import SUMMARY
from samplesift.data.tables.limits import MAX_LINE, check_shape
from samplesift.data.tables.numerals import plain_numbers, refuse_codes
from samplesift.errors import InputError

SMALLEST_BYTES = 2**22


def read_bulk(path: Path, head: Frame, separator: str, text_columns: Iterable[str]) -> Frame | None:
    """The whole file in the layout of `head`, or None if it is not regular throughout."""
    names = list(head.columns)
    # Labels and identifiers keep their spelling. They are named, first, or last but for a margin.
    text = {*names[:1], *names[-2:]}
    for column in text_columns:
        with suppress(InputError):
            text.add(head.find(column, "column"))
    for name in set(names) - text:
        if (values := plain_numbers(head, name)) is None:
            text.add(name)
        else:
            refuse_codes(head, name, values)
    if head.mark == "," or 2 * len(text) > len(names):
        return None
    batches, rows, first_line = [], 0, int(head.lines[0])
    with csv.open_csv(
        path,
        csv.ReadOptions(
            use_threads=False, block_size=MAX_LINE, skip_rows=first_line - 1, column_names=names
        ),
        csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types={name: pa.string() if name in text else pa.float64() for name in names},
            null_values=[],
        ),
    ) as reader:
        for batch in reader:
            batches.append(batch)
            rows += len(batch)
            check_shape(path, rows, len(names))
    table = pa.Table.from_batches(batches)
    if any(_is_irregular(table[name]) for name in text):
        return None
    columns = dict(zip(names, table.columns, strict=True))
    return replace(head, columns=columns, lines=first_line + np.arange(rows))


def _is_irregular(cells: pa.ChunkedArray) -> bool:
    """Whether a text column ends in a total, or has quoting that pyarrow reads in its own way."""
    odd_quoting = pc.any(pc.match_substring_regex(cells, '["\n\r]')).as_py()
    return odd_quoting or bool(SUMMARY.fullmatch(cells[-1].as_py().strip()))
