"""Parquet files, through pyarrow."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from samplesift.data.tables.frame import Frame, unique_names
from samplesift.data.tables.limits import MAX_BYTES, check_bytes, check_shape
from samplesift.errors import InputError


def read_parquet(path: Path) -> Frame:
    with path.open("rb") as file:
        about = pq.read_metadata(file)
        groups = [about.row_group(index) for index in range(about.num_row_groups)]
        cells = sum(g.column(i).num_values for g in groups for i in range(about.num_columns))
        check_shape(path, about.num_rows, max(about.num_columns, cells // (about.num_rows or 1)))
        check_bytes(path, sum(group.total_byte_size for group in groups), MAX_BYTES)
        # Text stays encoded, since one long value may be repeated in every row.
        text = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]
        table = pq.ParquetFile(file, read_dictionary=text).read(use_threads=False)
    # pandas stores its index last, where it would pass for the label.
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    stored = list(zip(table.column_names, table.columns, strict=True))
    stored.sort(key=lambda column: column[0] not in index)
    parts = [part for name, cells in stored for part in _flat_columns(path, name, cells)]
    check_shape(path, table.num_rows, len(parts))
    names = unique_names("" if name.startswith("__index_level_") else name for name, _ in parts)
    columns = {name: cells for name, (_, cells) in zip(names, parts, strict=True)}
    return Frame(path, columns, np.arange(1, table.num_rows + 1), unit="row")


def _flat_columns(
    path: Path, name: str, cells: pa.ChunkedArray
) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """The column itself, or one column for each place in a list such as an embedding."""
    kind = cells.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_dictionary(kind):
        yield name, cells
    elif not pa.types.is_nested(kind):
        yield name, cells.cast(pa.string())
    elif hasattr(kind, "value_type") and len(pc.list_value_length(cells).unique()) == 1:
        values = pc.list_flatten(cells).to_numpy().reshape(len(cells), -1)
        for place, column in enumerate(np.ascontiguousarray(values.T)):
            yield from _flat_columns(path, f"{name}.{place}", pa.chunked_array([column]))
    else:
        raise InputError(
            f"{path}, column '{name}': holds records or lists of unequal length. "
            "Save the table without it."
        )
