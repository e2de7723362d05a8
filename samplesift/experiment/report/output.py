"""Result files and tables, in which users' text stays text."""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, NamedTuple
from unicodedata import east_asian_width

Summary = dict[str, Any]

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        "±": r"$\pm$",
    }
)


class Table(NamedTuple):
    """A small table for people, with its cells already worded."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def as_text(self) -> str:
        lines = [[*map(printable, line)] for line in [self.columns, *self.rows]]
        widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
        padded = (
            "  ".join(cell + " " * (w - _width(cell)) for cell, w in zip(line, widths, strict=True))
            for line in lines
        )
        return "\n".join([printable(self.title), *(f"  {line}".rstrip() for line in padded)])

    def as_markdown(self) -> str:
        def line(cells: Iterable[str]) -> str:
            escaped = (re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", printable(cell)) for cell in cells)
            return "| " + " | ".join(escaped) + " |\n"

        return "".join(map(line, [self.columns, ["---"] * len(self.columns), *self.rows]))

    def as_latex(self, names: int = 1) -> str:
        """A `tabular` with booktabs' rules and the title as a note. `names` columns align left."""
        header, *body = (
            " & ".join(printable(cell).translate(_LATEX) for cell in cells) + " \\\\\n"
            for cells in [self.columns, *self.rows]
        )
        width, note = len(self.columns), printable(self.title).translate(_LATEX)
        return (
            f"\\begin{{tabular}}{{{'l' * names}{'r' * (width - names)}}}\n\\toprule\n{header}"
            f"\\midrule\n{''.join(body)}\\bottomrule\n"
            f"\\multicolumn{{{width}}}{{l}}{{\\footnotesize {note}}}\n\\end{{tabular}}\n"
        )


def printable(text: str) -> str:
    """Text on one line, with control characters spelt out so that they steer no terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def _width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def marked(title: str, synthetic: bool) -> str:
    """A title that says so if its figures are from synthetic data."""
    return f"{title} (synthetic data)" if synthetic else title


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.2f} %"


@lru_cache(maxsize=4096)
def _defused(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return text if len(text) == 1 or _NUMBER.fullmatch(text) else "'" + text


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return _defused(value) if value.startswith(_FORMULA_STARTS) else value
    return format(value, ".10g") if isinstance(value, float) else value


def restore_cell(text: str) -> str:
    """Undo the apostrophe that `stream_csv` puts before would-be formulas."""
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text


def stream_csv(file: IO[str], columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    # The writer quotes only the line ends that it is told to write, so it is told of both.
    writer = csv.writer(SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n")))
    writer.writerow(map(_cell, columns))
    writer.writerows(map(_cell, row) for row in rows)


def stream_json(file: IO[str], columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """An array of objects, one a line."""
    file.write("[")
    for index, row in enumerate(rows):
        record = json.dumps(dict(zip(columns, row, strict=True)), ensure_ascii=False)
        file.write(f"{',' if index else ''}\n{record}")
    file.write("\n]\n")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        stream_csv(file, columns, rows)


def write_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def to_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


@contextmanager
def atomic(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that appears under its name only once it is whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
