"""The audit from Python."""

from typing import Any

import numpy as np
import pandas as pd

from samplesift.api.inputs import dataset_of, learner_for, seed_of
from samplesift.data.dataset import UNLABELLED, Dataset
from samplesift.errors import InputError
from samplesift.kernels import threads
from samplesift.recipes.judges import suited_panel
from samplesift.selection.audit.findings import Findings, examine


def audit(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    estimator: Any = None,
    probabilities: Any = None,
    folds: int = 5,
    random_state: Any = 0,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """Find wrong labels, outliers and copies.

    Parameters
    ----------
    X : array of vectors, DataFrame of mixed columns, or images
    y : array-like
        The labels. A sample with None or NaN is left out: it gets no score and no flag.
    groups : array-like, optional
        Each sample's writer, patient or the like. No sample is judged by its own group.
    estimator : classifier, optional
        In scikit-learn's style. It is cross-validated, and judges the labels alone. By default the
        judges suit the data.
    probabilities : array-like, optional
        (samples, classes), from your own cross-validation, in place of an estimator. The columns
        are the classes in sorted order; a DataFrame's may be named by them instead. For two
        classes, one column for the second is enough.
    folds : int
    random_state : int, Generator or None
    n_jobs : int or None
        The number of threads, which never changes the result. -1 is every core.

    Returns
    -------
    DataFrame
        One row for each sample, with the index of `X` if that has one. Higher scores are worse.

        - `label_score`: the chance that the label is wrong.
        - `wrong_label`: marks about as many samples as are estimated to be wrong.
        - `suggested`: the likeliest class, whatever the label.
        - `outlier_score`, `outlier`: how far the sample is from every class, and whether far out.
        - `copy_of`: the position of an earlier row that it is a copy or a near copy of, or -1.
        - `copies_disagree`: whether one of its copies has another label.

        Its `attrs` hold `estimated_wrong`, `alike_classes` (pairs that look like one class),
        `repeats_are_chance` and `judges`.

    Examples
    --------
    >>> y = np.array(["low", "high"] * 100)
    >>> X = np.random.default_rng(0).normal(4.0 * (y == "high")[:, None], size=(200, 8))
    >>> y[7] = "low"
    >>> audit(X, y).query("wrong_label")["suggested"].to_dict()
    {7: 'high'}
    """
    if estimator is not None and probabilities is not None:
        raise InputError("`estimator` and `probabilities` both name the judge. Give one of them.")
    if not isinstance(folds, int | np.integer) or folds < 2:
        raise InputError(f"`folds` must be a whole number of 2 or more, not {folds!r}.")
    with threads.limit(n_jobs), threads.serial_blas():
        whole, judge = dataset_of(X, y, groups)[0], None
        if estimator is not None:
            judge, whole = learner_for(estimator, X, whole)
        if probabilities is not None:
            probabilities = _checked(probabilities, whole)
        data = whole.labelled()
        panel = suited_panel(data, judge, folds, probabilities)
        findings = examine(data, panel, seed_of(random_state))
    table = _table(findings, data, len(whole))
    if isinstance(X, pd.DataFrame | pd.Series):
        table.index = X.index
    table.attrs = {
        "estimated_wrong": round(findings.labels.estimate),
        "alike_classes": [tuple(data.classes[list(p[:2])].tolist()) for p in findings.labels.alike],
        "repeats_are_chance": findings.copies.are_chance,
        "judges": panel.titles,
    }
    return table


def _checked(probabilities: Any, data: Dataset) -> np.ndarray:
    """The labelled samples' probabilities, with a column for each class."""
    classes = data.classes.tolist()
    if isinstance(probabilities, pd.DataFrame) and set(probabilities.columns) == set(classes):
        probabilities = probabilities.reindex(columns=classes)
    try:
        given = np.asarray(probabilities, float)
    except (TypeError, ValueError):
        raise InputError("`probabilities` must be a table of numbers.") from None
    if len(classes) == 2 and given.shape in ((len(data),), (len(data), 1)):
        given = np.column_stack([1 - given, given])
    if given.shape != (len(data), len(classes)):
        raise InputError(
            f"`probabilities` has shape {given.shape}, but there are {len(data):,} samples of "
            f"{len(classes):,} classes. Give a column for each class, in sorted order."
        )
    given = given[data.labels != UNLABELLED]
    if not (given.min(initial=0) >= 0 and given.max(initial=0) <= 1.001):  # NaN fails both
        raise InputError("`probabilities` must lie from 0 to 1. Give `predict_proba`'s output.")
    return given


def _table(findings: Findings, data: Dataset, count: int) -> pd.DataFrame:
    labels, outliers, copies = findings

    def for_all(values: np.ndarray, otherwise: Any) -> np.ndarray:
        if len(values) == count:
            return values
        column = np.full(count, otherwise)
        column[data.rows] = values
        return column

    return pd.DataFrame(
        {
            "label_score": for_all(labels.scores, np.nan),
            "wrong_label": for_all(labels.wrong, False),
            "suggested": for_all(data.classes[labels.suggested], None),
            "outlier_score": for_all(outliers.scores, np.nan),
            "outlier": for_all(outliers.outlying, False),
            "copy_of": for_all(np.where(copies.is_copy, data.rows[copies.first], -1), -1),
            "copies_disagree": for_all(copies.disagreeing(data.labels), False),
        }
    )
