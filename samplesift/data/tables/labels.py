"""The columns that name a row's class and its group."""

import re

import numpy as np

from samplesift.data.tables.features import is_padding
from samplesift.data.tables.frame import Frame, quote
from samplesift.data.tables.numerals import is_number, plain_numbers
from samplesift.data.tables.spellings import (
    BLANK,
    MISSING,
    TRUTH,
    as_strings,
    distinct,
    positions_among,
    read_classes,
)
from samplesift.errors import InputError

LABEL_NAMES = ("label", "labels", "target", "class")


def find_label(frame: Frame, label: str | None, taken: set[str], guess: bool) -> list[str]:
    """The label's columns: as given, as the format marks them, or else by `guess`."""
    if label == "none" and not frame.lookup(label):
        return []
    span = re.fullmatch(r"(\d{1,9})-(\d{1,9})", label or "")
    if span and not frame.lookup(span[0]) and int(span[1]) < int(span[2]) < len(frame.columns):
        names = list(frame.columns)[int(span[1]) : int(span[2]) + 1]
    elif name := frame.label if label is None else frame.find(label, "label"):
        names = [name]
    else:
        return [_guess_label(frame, taken)] if guess else []
    if clash := taken.intersection(names):
        raise InputError(
            f"{frame.path}: column '{min(clash)}' is the label, and can have no other role."
        )
    return names


def _guess_label(frame: Frame, taken: set[str]) -> str:
    """The column that is called so, or else the last, unless that is plainly no label."""
    if len(frame.columns) == 1:
        raise InputError(
            f"{frame.path}: only one column was found. Separate the columns with commas, "
            "semicolons, tabs or spaces, and put no quotes round whole lines."
        )
    free = [name for name in frame.columns if name not in taken and not is_padding(frame, name)]
    if not free:
        raise InputError(f"{frame.path}: no column is left to be the label. Ignore fewer of them.")
    chosen, called = free[-1], [name for name in free if name.casefold() in LABEL_NAMES]
    if not called and free[0].casefold() == "y" and not frame.lookup("x"):
        called = free[:1]
    in_doubt = not called and chosen not in frame.categorical
    if called and chosen not in called:
        # `class` can be a passenger's, beside a last column that says who survived.
        rival = called[0].casefold() in ("class", "y") and len(frame.columns[chosen].unique()) == 2
        if rival or len(called) > 1:
            other = chosen if rival else called[1]
            raise InputError(
                f"{frame.path}: '{called[0]}' or '{other}' could be the label. Set `label`."
            )
        chosen = called[0]
    elif in_doubt and (count := _one_hot_width(frame, free)):
        last = list(frame.columns).index(chosen)
        raise InputError(
            f"{frame.path}: each row has a single 1 in the last {count} columns. If they are "
            f"one-hot labels, set `label` to {last - count + 1}-{last}; if not, to its column."
        )
    elif in_doubt and _is_measurement(frame, free):
        words = [name for name in free if plain_numbers(frame, name) is None]
        if frame.named or words != free[:1] or _is_measurement(frame, words):
            raise InputError(
                f"{frame.path}: the last column, '{chosen}', does not look like classes. Set "
                f"`label` to the column that holds them, as in `--set label={(words or free)[0]}`."
            )
        chosen = free[0]
    frame.notice(f"took column '{chosen}' as the label. Set `label` for another.")
    return chosen


def _one_hot_width(frame: Frame, names: list[str]) -> int:
    """How many of the last columns hold a single 1 in each row between them; 0 if none do."""
    total = np.zeros(len(frame.lines))
    for count, name in enumerate(reversed(names[1:]), 1):
        values = plain_numbers(frame, name)
        if values is None or not np.isin(total := total + values, (0, 1)).all():
            break
        if total.all():
            return count if count > 1 and len(total) >= 20 else 0
    return 0


def _is_measurement(frame: Frame, names: list[str]) -> bool:
    """Whether the last column has too many values for classes, or just those of its neighbours."""
    *others, last = (plain_numbers(frame, name) for name in names[-3:])
    if last is None:
        return len(frame.columns[names[-1]].unique()) > max(30, 0.9 * len(frame.lines))
    values = np.unique(last[np.isfinite(last)])
    if len(values) > 10 and (values % 1).any():
        return True
    if len(values) > 30 and (len(values) < 0.9 * np.ptp(values) or 2 * len(values) > len(last)):
        return True
    if len(last) < 20 or len(others) < 2 or (len(values) <= 2 and (last != last[0]).any()):
        return False
    return len(values) == 1 or all(
        other is not None
        and len(values) >= 0.75 * len(np.union1d(values, other)) <= len(set(other))
        for other in others
    )


def read_labels(
    frame: Frame, names: list[str], known: list[str] | None = None
) -> tuple[np.ndarray, list[str]]:
    """Each row's label, empty where it has none, and the classes, spelled as `known` ones are."""
    if not names:
        return np.full(len(frame.lines), ""), []
    if len(names) > 1:
        classes, codes = _read_one_hot(frame, names)
    else:
        if not MISSING.isdisjoint(known or []):
            frame.categorical.add(names[0])
        classes, codes = read_classes(frame, names[0])
        _refuse_doubtful_gaps(frame, names[0], classes)
    if known:
        places = positions_among(classes, known)
        classes = [text if at < 0 else known[at] for text, at in zip(classes, places, strict=True)]
    return as_strings(frame, names[0], classes, codes), classes


def _refuse_doubtful_gaps(frame: Frame, name: str, classes: list[str]) -> None:
    """Beside EU and AS, NA may be North America. Beside numbers, or yes and no, it is a gap."""
    if name in frame.categorical or all(is_number(c) or c.casefold() in TRUTH for c in classes):
        return
    texts, codes = distinct(frame.columns[name])
    if (marked := np.isin(texts, [*MISSING - BLANK - {"NaN", "nan", "#N/A"}])[codes]).any():
        row = int(marked.argmax())
        raise frame.fault(
            row,
            name,
            "could be a class or a missing label. List the column under `categorical`, "
            f"or set `missing` to {quote(texts[codes[row]])}.",
        )


def _read_one_hot(frame: Frame, names: list[str]) -> tuple[list[str], np.ndarray]:
    codes = np.full(len(frame.lines), -1)
    for code, name in enumerate(names):
        texts, cells = distinct(frame.columns[name])
        values = np.array([*positions_among(texts, ["0", "1"])])[cells]
        if (wrong := (values < 0) | ((values == 1) & (codes >= 0))).any():
            raise frame.fault(
                int(wrong.argmax()),
                name,
                "does not fit one-hot labels, which are all 0 but for "
                "one 1 in a row. Check `label`.",
            )
        codes[values == 1] = code
    return names if frame.named else [str(code) for code in range(len(names))], codes


def read_groups(frame: Frame, name: str) -> np.ndarray:
    frame.categorical.add(name)
    groups, codes = read_classes(frame, name)
    if (codes < 0).any():
        raise InputError(
            f"{frame.place(int(codes.argmin()), name)}: the group is missing. "
            "Fill it in, or delete the row."
        )
    return as_strings(frame, name, groups, codes)
