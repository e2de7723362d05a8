"""New rows, read into the columns of the table that a model was fitted on."""

import numpy as np

from samplesift.data.tables.columns import Column, TableLayout
from samplesift.data.tables.dates import read_dates
from samplesift.data.tables.features import is_padding
from samplesift.data.tables.frame import Frame, listing, quote
from samplesift.data.tables.numerals import is_number, require_numbers
from samplesift.data.tables.spellings import MISSING, positions_among, read_classes
from samplesift.errors import InputError


def match_names(frame: Frame, like: TableLayout, with_roles: set[str]) -> dict[str, str]:
    """For each column of the training file, the new file's column that stands for it.

    They are matched by name where both files have names, and otherwise by position.
    """
    known = like.file_columns or like.names
    if frame.named and like.header:
        return {name: found for name in known if (found := frame.lookup(name))}
    present = [name for name in frame.columns if name not in frame.unused]
    for end in (-1, 0):
        while len(present) > len(like.columns) and is_padding(frame, present[end]):
            present.pop(end)
    unlabelled = [name for name in known if name not in like.label]
    for given in (present, [name for name in present if name not in with_roles]):
        for names in (known, unlabelled, like.names):
            if len(names) == len(given):
                return dict(zip(names, given, strict=True))
    raise InputError(
        f"{frame.path}: {len(present)} columns, but the training table has {len(unlabelled)} "
        "besides its label. Give it the same columns in the same order, or both files a header."
    )


def with_new_categories(frame: Frame, like: TableLayout, found: dict[str, str]) -> TableLayout:
    columns = []
    for column in like.columns:
        if column.kind == "category" and column.name in found:
            known, (texts, _) = column.categories, read_classes(frame, found[column.name])
            new = [t for t, at in zip(texts, positions_among(texts, known), strict=True) if at < 0]
            if len(new) < len(texts):  # a column with nothing in common is still refused
                column = column.model_copy(update={"categories": known + new})
        columns.append(column)
    return like.model_copy(update={"columns": columns})


def match_features(frame: Frame, like: TableLayout, found: dict[str, str]) -> list[np.ndarray]:
    if not frame.sparse and (absent := [name for name in like.names if name not in found]):
        raise InputError(
            f"{frame.path}: lacks the training table's column {listing([*map(repr, absent)])}. "
            "Add what is lacking; its cells may be empty."
        )
    frame.seen_decimal = frame.seen_decimal or like.decimal
    features = []
    for column in like.columns:
        if (name := found.get(column.name)) is None:
            features.append(np.zeros(len(frame.lines)))
            continue
        if column.kind == "category":
            features.append(_known_categories(frame, name, column))
        elif column.kind == "date":
            features.append(read_dates(frame, name, column.unit or "")[0])
        else:
            features.append(_same_unit(frame, name, column))
    return features


def _same_unit(frame: Frame, name: str, column: Column) -> np.ndarray:
    values, unit = require_numbers(frame, name)
    differs = column.unit is not None and unit.casefold() != column.unit.casefold()
    if differs and not np.isnan(values).all():
        trained = f"were in {column.unit}" if column.unit else "had no unit"
        raise frame.fault(
            int(np.isnan(values).argmin()),
            name,
            f"differs from the training table's numbers, "
            f"which {trained}. Write the column as it was there.",
        )
    return values


def _known_categories(frame: Frame, name: str, column: Column) -> np.ndarray:
    known = column.categories
    if not MISSING.isdisjoint(known):  # the training table has a category such as NA
        frame.categorical.add(name)
    texts, codes = read_classes(frame, name, merge=False)
    places = positions_among(texts, known)
    new = [quote(text) for text, place in zip(texts, places, strict=True) if place < 0]
    if known and 0 < len(new) == len(texts):
        other_kind = {*map(is_number, texts)}.isdisjoint(map(is_number, known))
        if other_kind or len(texts) == len(known) > 1:
            raise frame.fault(
                int((codes >= 0).argmax()),
                name,
                "and all else in the column differ from the "
                f"training table's {listing([*map(quote, known)], 4)}. Write it as it was there.",
            )
    if new:
        frame.notice(f"column '{name}' has values that training lacks: {listing(new)}.")
    return np.array([*places, np.nan])[codes]
