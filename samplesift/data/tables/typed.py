"""Tables whose columns have types already: Parquet, and pandas' DataFrames."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from samplesift.data.tables.frame import Frame, unique_names
from samplesift.data.tables.limits import MAX_BYTES, check_bytes, check_shape
from samplesift.errors import InputError


def frame_of(table: pd.DataFrame) -> Frame:
    if not table.size:
        raise InputError(f"The DataFrame is empty: its shape is {table.shape}.")
    names = unique_names(map(str, table.columns))
    frame = Frame(Path("DataFrame"), {}, np.arange(len(table)), unit="row")
    frame.named = not isinstance(table.columns, pd.RangeIndex)
    for name, (_, column) in zip(names, table.items(), strict=True):
        try:
            cells = pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # cells of several types
            cells = pa.array(column.astype(object).map(str, na_action="ignore"), from_pandas=True)
        frame.columns.update(_flat_columns(frame, name, pa.chunked_array(cells)))
        if isinstance(column.dtype, pd.CategoricalDtype):
            frame.categorical.add(name)
    return frame


def load_parquet(path: Path, parts: list[Path]) -> tuple[pa.Table, pa.Schema]:
    """A file, or the parts that Spark and Dask write in a folder, and the types as stored."""
    tables, rows, size = [], 0, 0
    for part in parts:
        with part.open("rb") as file:
            about = pq.read_metadata(file)
            groups = [about.row_group(index) for index in range(about.num_row_groups)]
            cells = sum(g.column(i).num_values for g in groups for i in range(about.num_columns))
            rows, size = rows + about.num_rows, size + sum(g.total_byte_size for g in groups)
            check_shape(path, rows, max(about.num_columns, cells // (about.num_rows or 1)))
            check_bytes(path, size, MAX_BYTES)
            schema = about.schema.to_arrow_schema()
            # Text stays encoded, since one long value may be repeated in every row.
            text = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]
            table = pq.ParquetFile(file, read_dictionary=text).read(use_threads=False)
        for key, _, value in (
            folder.partition("=") for folder in part.relative_to(path).parts[:-1]
        ):
            if value and key not in table.column_names:  # a partition, such as year=2024
                table = table.add_column(0, key, pa.repeat(value, len(table)))
        tables.append(table)
    return pa.concat_tables(tables), schema


def read_parquet(path: Path, parts: list[Path]) -> Frame:
    table, schema = load_parquet(path, parts)
    rows, about = len(table), schema.pandas_metadata or {}
    declared = {field.name for field in schema if pa.types.is_dictionary(field.type)}
    declared |= {c["name"] for c in about.get("columns", []) if c["pandas_type"] == "categorical"}
    # pandas stores its index last, where it would pass for the label.
    stored = list(zip(table.column_names, table.columns, strict=True))
    stored.sort(key=lambda column: column[0] not in about.get("index_columns", []))
    names = unique_names("" if name.startswith("__index_level_") else name for name, _ in stored)
    frame = Frame(path, {}, np.arange(1, rows + 1), "parquet", unit="row")
    for name, (given, cells) in zip(names, stored, strict=True):
        frame.columns.update(_flat_columns(frame, name, cells))
        if given in declared or _holds_codes(frame.columns.get(name)):
            frame.declare(name)
    check_shape(path, rows, len(frame.columns))
    return frame


def _holds_codes(cells: pa.ChunkedArray | None) -> bool:
    """Whether digits were stored as text, as postal codes are."""
    if cells is None or not pa.types.is_dictionary(cells.type):
        return False
    return all(pc.all(pc.utf8_is_decimal(part.dictionary)).as_py() for part in cells.chunks)


def _flat_columns(
    frame: Frame, name: str, cells: pa.ChunkedArray
) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """The column as numbers, moments or text, or one for each field or place that it has."""
    kind = cells.type
    inner = kind.value_type if pa.types.is_dictionary(kind) else kind
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or inner == pa.string():
        yield name, cells
    elif pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        yield name, cells.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False)
    elif pa.types.is_duration(kind):
        yield name, pa.chunked_array([cells.to_numpy() / np.timedelta64(1, "s")])
    elif pa.types.is_boolean(inner):
        yield name, pc.if_else(cells.cast(inner), "True", "False")
    elif pa.types.is_struct(kind):
        for field, part in zip(kind, cells.flatten(), strict=True):
            yield from _flat_columns(frame, f"{name}.{field.name}", part)
    elif pa.types.is_nested(kind) and len(pc.list_value_length(cells).unique()) == 1:
        values = pc.list_flatten(cells).to_numpy().reshape(len(cells), -1)
        for place, column in enumerate(np.ascontiguousarray(values.T)):
            yield from _flat_columns(frame, f"{name}.{place}", pa.chunked_array([column]))
    else:
        try:
            yield name, cells.cast(inner).cast(pa.string())
        except pa.ArrowException:  # bytes, or lists of unequal length: at most they name the rows
            texts = [None if cell is None else str(cell)[:200] for cell in cells.to_pylist()]
            yield name, pa.chunked_array([texts], pa.string())
