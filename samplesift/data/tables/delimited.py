"""CSV and its relatives: find the separator, and cut lines into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from samplesift.data.tables.frame import Record
from samplesift.data.tables.numerals import is_number
from samplesift.errors import InputError

SPACES = " "  # stands for any run of white space
_SEPARATORS = ["\t", ";", ",", "|", "，", SPACES]  # the first wins a tie
_SAMPLE_CHARACTERS = 200_000


def find_separator(path: Path, head: list[str]) -> str:
    sample = head[: max(10, _SAMPLE_CHARACTERS // max(map(len, head), default=1))]
    fitness = {separator: _fitness(path, sample, separator) for separator in _SEPARATORS}
    best = max(fitness, key=fitness.__getitem__)
    return best if fitness[best] else ","


def _fitness(path: Path, sample: list[str], separator: str) -> float:
    """The right separator gives rows of one width, and leaves numbers whole.

    `csv.Sniffer` looks at widths alone, so decimal commas and title rows mislead it.
    """
    rows: list[list[str]] = []
    with suppress(InputError):  # the sample may end inside quotes
        for record in records(path, enumerate(sample), separator):
            rows.append(record.cells)
    if not rows:
        return 0
    width, count = Counter(map(len, reversed(rows))).most_common(1)[0]
    if width == 1:
        return 0
    cells = [cell for row in rows if len(row) == width for cell in row[:50] if cell.strip()]
    if separator == SPACES:  # it has only cut up a text cell, if other cells still hold separators
        uncut = sum(bool(re.search("[,;|]", cell)) and not is_number(cell) for cell in cells)
        count -= min(uncut, count // 2)
    fits_all = count == len(rows)  # a header's too
    return count / len(rows) + fits_all / 2 + sum(map(is_number, cells)) / (2 * len(cells) or 1)


def records(path: Path, lines: Iterable[tuple[int, str]], separator: str) -> Iterator[Record]:
    stream = iter(lines)
    padding = re.compile(rf'" +(?={re.escape(separator)}|$)')

    def prepared(text: str) -> str:
        text = " ".join(text.split()) if separator == SPACES else padding.sub('"', text)
        return text + "\n"

    for number, text in stream:
        if '"' not in text or text.startswith("# "):
            yield Record(number, text.split(None if separator == SPACES else separator))
            continue
        # A quoted cell may run on, and the reader then takes further lines from the stream.
        texts = map(prepared, chain([text], (more for _, more in stream)))
        try:
            cells = next(csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise InputError(
                f"{path}, line {number}: a quoted value does not end properly ({error}). "
                'Close it, and double any quotation mark inside it ("").'
            ) from error
        yield Record(number, cells)
