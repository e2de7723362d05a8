"""The label column, and the class that counts as positive."""

import numpy as np
import pandas as pd

from samplesift.data.tables.features import is_unnamed
from samplesift.data.tables.frame import Frame, listing, quote
from samplesift.data.tables.spellings import distinct, meaning, read_classes
from samplesift.errors import InputError

_LABEL_NAMES = {"label", "target", "class"}


def find_label(frame: Frame, label: str | int | None, taken: set[str]) -> str:
    """The label column: as given, as the format marks it, or else the last that has no role."""
    name = frame.label if label is None else frame.find(label, "label")
    if name in taken:
        raise InputError(f"{frame.path}: column '{name}' is the label, and can have no other role.")
    if name is not None:
        return name
    free = [name for name in frame.columns if name not in taken]
    last = next((name for name in reversed(free) if not is_padding(frame, name)), None)
    if last is None:
        raise InputError(f"{frame.path}: no column is left to be the label. Ignore fewer of them.")
    likely = [name for name in free if name.casefold() in _LABEL_NAMES]
    if likely and last.casefold() not in _LABEL_NAMES:
        frame.notice(
            f"took the last column, '{last}', as the label. Set `label` for '{likely[0]}'."
        )
    return last


def is_padding(frame: Frame, name: str) -> bool:
    """Whether a column is only a margin, or the work of a separator at the end of each line."""
    cells = frame.columns[name]
    # The first cell settles it for nearly every column, at no cost.
    return is_unnamed(frame, name) and not any(
        any(distinct(part)[0]) for part in (cells[:1], cells)
    )


def read_complete(frame: Frame, name: str, role: str) -> pd.Categorical:
    """A column of classes in which every row must have one."""
    values = read_classes(frame, name)
    if (missing := values.isna()).any():
        raise InputError(
            f"{frame.place(int(missing.argmax()), name)}: the {role} is missing. "
            "Fill it in, or delete the row."
        )
    return values


def read_labels(frame: Frame, name: str) -> pd.Categorical:
    """The labels. Rows without one are taken out of the frame."""
    labels = read_classes(frame, name)
    missing = labels.isna()
    if 2 * missing.sum() > len(labels):
        raise InputError(
            f"{frame.place(int(missing.argmax()), name)}: no label here, nor in most rows "
            f"({missing.sum():,} of {len(labels):,}). Fill them in, or set `label`."
        )
    if missing.any():
        frame.notice(
            f"left out {missing.sum():,} row(s) with no label in column '{name}': "
            f"{frame.unit} {listing(frame.lines[missing].tolist())}."
        )
        frame.keep_rows(~missing)
    return labels[~missing]


def choose_positive(frame: Frame, name: str, labels: pd.Categorical, positive: str | None) -> str:
    """The class that was asked for, or the rarer of two (in a tie the later: 1, true, yes)."""
    classes, counts = list(labels.categories), np.bincount(labels.codes)
    first_rows = np.unique(labels.codes, return_index=True)[1]
    described = [
        f"{quote(text)} ({count:,})"
        if count > 1
        else f"{quote(text)} (only {frame.unit} {frame.lines[row]})"
        for text, count, row in zip(classes, counts, first_rows, strict=True)
    ]
    where = f"{frame.path}: the label column '{name}'"
    if len(classes) == 1:
        raise InputError(
            f"{where} has one class, {described[0]}, and two are needed. "
            "Set `label` if the classes are in another column."
        )
    if positive is None:
        if len(classes) > 2:
            raise InputError(
                f"{where} has {len(classes):,} classes: {listing(described, 30)}. Set `positive` "
                "to the one to detect, or `label` if the classes are in another column."
            )
        return classes[int(counts[1] <= counts[0])]
    alike = [text for text in classes if meaning(text) == meaning(positive)]
    if positive not in alike and len(alike) != 1:
        raise InputError(
            f"{where} has no class {quote(positive)}. "
            f"Set `positive` to one of {listing(described, 30)}."
        )
    chosen = positive if positive in alike else alike[0]
    if len(classes) > 2:
        del described[classes.index(chosen)]
        frame.notice(f"the negative class is {listing(described)} together.")
    return chosen
