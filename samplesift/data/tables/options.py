"""The settings that say how to read a table."""

from typing import Literal

from pydantic import Field

from samplesift.settings import OneOrMore, Section


class TableOptions(Section):
    """How to read a table. A column is given by its name, or by its position from 0."""

    label: str | None = None
    """A table's label column, one-hot columns as in `256-265`, or `none`. By default the reader
    decides."""
    group: str | None = None
    """A table's column, such as a patient's number, whose equal values stay together in a split."""
    time: str | None = None
    """A table's column of dates or numbers that puts its rows in order of time, or `rows`."""
    ignore: OneOrMore[str] = Field(default=[])
    """A table's columns to leave out."""
    categorical: OneOrMore[str] = Field(default=[])
    """A table's columns that hold categories, whatever their cells look like."""
    keep: OneOrMore[str] = Field(default=[])
    """A table's columns to learn from although they look like identifiers."""
    missing: OneOrMore[str] = Field(default=[])
    """Further cells that mean "no value" in a table, such as `-999`."""
    header: bool | None = None
    """Whether a table's first row names the columns. By default the reader decides."""
    encoding: str | None = None
    """The encoding of a table, or of the names in a zip, such as `gbk`. By default UTF-8."""
    decimal: Literal[".", ","] | None = None
    """A table's decimal mark. By default the reader decides."""
    dates: Literal["day-first", "month-first"] | None = None
    """How to read a date such as 5/1/2024. By default the rest of its column decides."""
    sheet: str | None = None
    """The sheet to read from a workbook."""
