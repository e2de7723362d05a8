"""The one reader of tables: labelled rows, new rows and vectors, from files and DataFrames."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from samplesift.data.tables.columns import TableLayout
from samplesift.data.tables.features import is_padding, read_features, read_times
from samplesift.data.tables.formats import read_frame
from samplesift.data.tables.frame import Frame
from samplesift.data.tables.labels import find_label, read_groups, read_labels
from samplesift.data.tables.matching import match_features, match_names, with_new_categories
from samplesift.data.tables.options import TableOptions
from samplesift.data.tables.spellings import distinct
from samplesift.data.tables.typed import frame_of
from samplesift.errors import InputError
from samplesift.kernels.threads import blocks


@dataclass(frozen=True)
class Table:
    """A table's rows as numbers, with all that was understood of them."""

    cells: np.ndarray
    """Float64, rows x features: numbers, category codes, and dates as days since 1970. NaN is a
    missing cell, and -1 a category that the training table lacks."""
    layout: TableLayout
    labels: np.ndarray | None
    """Text, which is empty for an unlabelled row. None if labels were not asked for."""
    groups: np.ndarray | None
    time: np.ndarray | None
    lines: np.ndarray
    """Where each row is in the file, from 1."""
    ids: np.ndarray | None
    """The text of the first identifier or group column."""
    notices: list[str]


def read_table(
    path: Path | str,
    options: TableOptions,
    like: TableLayout | None = None,
    labelled: bool = True,
    *,
    extend: bool = False,
) -> Table:
    """Read a table of any supported format.

    Parameters
    ----------
    path
        The file.
    options
        What the user states about it.
    like
        The training table's layout. Columns are then matched to it and read as they were there,
        or refused.
    labelled
        Whether to read labels. If not, a label column is passed over where one is named.
    extend
        Whether categories that `like` lacks are added to the layout, after its own.
    """
    return _interpret(read_frame(path, options, like), options, like, labelled, extend)


def table_of(frame: pd.DataFrame, like: TableLayout | None = None) -> Table:
    """Read a DataFrame of features just as `read_table` reads a file without labels."""
    try:
        return _interpret(frame_of(frame), TableOptions(), like, labelled=False, extend=False)
    except InputError as error:
        if "`" not in str(error):  # it names no setting
            raise
        remedy = "In Python, drop the column, or give it the dtype float, category or datetime."
        raise InputError(f"{error} {remedy}") from None


def _interpret(
    frame: Frame, options: TableOptions, like: TableLayout | None, labelled: bool, extend: bool
) -> Table:
    grouped = options.group is not None and (not extend or frame.lookup(options.group))
    group = [frame.find(options.group or "", "group")] if grouped else []
    taken = frame.find_all(options.ignore, "ignore") | set(group)
    stated = frame.find_all(options.categorical, "categorical")
    frame.categorical |= stated
    groups = read_groups(frame, group[0]) if group else None
    time = None if options.time is None else read_times(frame, options.time)
    label = find_label(frame, options.label, taken, guess=labelled and like is None)
    if like is None:
        labels, classes = read_labels(frame, label) if labelled else (None, [])
        in_file = [name for name in frame.columns if not is_padding(frame, name)]
        names = [name for name in in_file if name not in {*taken, *label, *frame.unused}]
        keep = stated | frame.find_all(options.keep, "keep")
        features, identifiers = read_features(frame, names, keep)
        layout = TableLayout(
            columns=[feature.column for feature in features],
            file_columns=in_file,
            header=frame.named,
            label=label,
            classes=classes,
            identifiers=identifiers + group,
            missing=options.missing,
            decimal=frame.mark,
            encoding=options.encoding,
        )
        values, found = [feature.values for feature in features], {name: name for name in in_file}
    else:
        layout, found, labels = like, match_names(frame, like, {*taken, *label}), None
        if labelled:
            label = label or [found[name] for name in like.label if name in found]
            if not label and like.label:
                raise InputError(
                    f"{frame.path}: lacks the label column '{like.label_name}'. Add it, or set "
                    "`label` to the column that holds the labels."
                )
            label = label or find_label(frame, None, taken, guess=True)
            labels, _ = read_labels(frame, label, like.classes)
        if extend:
            layout = with_new_categories(frame, like, found)
        values = match_features(frame, layout, found)
    ids = None
    if named := [found[name] for name in layout.identifiers if name in found]:
        texts, codes = distinct(frame.columns[named[0]])
        ids = np.array(texts, dtype=object)[codes]
    cells = np.empty((len(frame.lines), len(values)))
    for rows in blocks(len(cells), 1024):
        cells[rows] = np.array([column[rows] for column in values]).T
    return Table(cells, layout, labels, groups, time, frame.lines, ids, frame.notices)
