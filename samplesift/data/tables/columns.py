"""How a table's columns were read. A model stores this, to read new rows in the same way."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Column(BaseModel):
    """One feature of a table."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    name: str
    kind: Literal["number", "category", "date"] = "number"
    unit: str | None = ""
    """What its numbers carry, such as `%` or `kg`; or its dates' order, such as `day-first`. None
    where that is not known."""
    categories: list[str] = Field(default=[])
    """The text that each code stands for."""


class TableLayout(BaseModel):
    """A table's features, and what else is needed to match another table to it."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    columns: list[Column] = Field(min_length=1)
    file_columns: list[str] = Field(default=[])
    """Every column of the file, in its order."""
    header: bool = True
    label: list[str] = Field(default=[])
    """The label column, or several one-hot columns."""
    classes: list[str] = Field(default=[])
    identifiers: list[str] = Field(default=[])
    missing: list[str] = Field(default=[])
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None

    @classmethod
    def of_numbers(cls, names: list[str]) -> "TableLayout":
        """The layout of a table that holds numbers, in whatever units, under these names."""
        return cls(columns=[Column(name=name, unit=None) for name in names], file_columns=names)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(column.kind for column in self.columns)

    @property
    def label_name(self) -> str:
        """The label column as results name it; empty where there is none."""
        return "-".join(self.label[:1] + self.label[1:][-1:])
