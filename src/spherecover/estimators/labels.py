"""From ``y`` and ``unlabeled`` to classes and codes.

Rows are only touched by array operations. Every rule is applied to the distinct values.
"""

import re
import warnings
from collections.abc import Collection
from decimal import Decimal
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sklearn.exceptions import DataConversionWarning

from spherecover.errors import InputError
from spherecover.limits import MAX_CLASSES

_MOST_BLANK_FORMS = 16  # None, "", pandas' NA, the marker and their like


class Labels(NamedTuple):
    """The labels of a table.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
        The distinct labels, sorted, in the type they came in.
    codes : ndarray of shape (n_rows,)
        Each row's position in ``classes``, or -1 if it is unlabelled.
    """

    classes: np.ndarray
    codes: np.ndarray


def encode_labels(y: Any, unlabeled: Any = "auto") -> Labels:
    """Find the classes of ``y`` and its unlabelled rows. There may be no class at all.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
        ``None``, NaN, nulls and empty text are blanks, which are always unlabelled.
    unlabeled : "auto", None or a label, default="auto"
        A further value that marks unlabelled rows, such as -1. ``None`` says that there is none.
        So does ``"auto"``, but it refuses a -1 that could be either a class or the marker.

    Examples
    --------
    >>> encode_labels([7, None, 3, 7])
    Labels(classes=array([3, 7]), codes=array([ 1, -1,  0,  1]))
    """
    if np.ndim(unlabeled):
        raise InputError(f"unlabeled should be 'auto', None or one label, not {unlabeled!r}.")
    values, present = _without_nulls(y)
    distinct, inverse = _factorize(values)
    _check_count(len(distinct), spare=_MOST_BLANK_FORMS)
    kept = [i for i, value in enumerate(distinct) if not _is_blank(value)]
    if distinct.dtype.kind == "U" and unlabeled is not None:  # NumPy makes "nan" of a NaN in text
        kept = [i for i in kept if distinct[i] != "nan"]
    if _is_auto(unlabeled):
        if present.all() and len(kept) == len(distinct):
            _refuse_ambiguous_marker(distinct.tolist())
    elif unlabeled is not None:
        kept = [i for i in kept if not _is_marker(distinct[i], unlabeled)]
    _check_count(len(kept))
    _refuse_measurements(distinct[kept])
    try:
        kept.sort(key=lambda i: (isinstance(distinct[i], str), distinct[i]))
    except TypeError as error:
        raise InputError(f"The labels should be of one type that can be sorted: {error}.") from None

    code_of = np.full(len(distinct), -1)
    code_of[kept] = np.arange(len(kept))
    codes = np.full(len(present), -1)
    codes[present] = code_of[inverse]
    return Labels(_as_classes(distinct[kept]), codes)


def match_labels(y: Any, classes: np.ndarray, unlabeled: Any) -> np.ndarray:
    """Return ``y`` as positions in known ``classes``: -1 if unlabelled, past the end if unknown."""
    position = {label: code for code, label in enumerate(classes.tolist())}
    if _is_auto(unlabeled) and any(_is_marker(label, -1) for label in position):
        unlabeled = None  # the fit has settled that -1 is a class
    found, codes = encode_labels(y, unlabeled)
    if _is_auto(unlabeled) and (codes >= 0).all():  # a few rows need not show every class
        _refuse_ambiguous_marker({*position, *found.tolist()})
    text = {isinstance(label, str) for label in position}
    if len(found) and text.isdisjoint(isinstance(label, str) for label in found):
        raise InputError("Labels cannot be compared with the classes: only one of them is text.")
    return np.array([*(position.get(label, len(classes)) for label in found.tolist()), -1])[codes]


def _without_nulls(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the values that are present, and where. Nulls go first, so integers stay integers."""
    if isinstance(y, pl.Series) and not y.dtype.is_float() and not y.dtype.is_nested():
        return y.drop_nulls().to_numpy(), y.is_not_null().to_numpy()
    if hasattr(y, "isna") and y.ndim == 1:
        present = ~np.asarray(y.isna())
        return np.asarray(y[present]), present
    values = _as_column(y)
    present = ~np.ma.getmaskarray(y).ravel() if np.ma.isMA(y) else np.ones(len(values), bool)
    if values.dtype.kind == "T":  # NumPy's own strings, whose nulls it cannot sort
        values = values.astype(object)
    if values.dtype.kind in "fmM":
        present &= ~np.isnan(values)
    elif values.dtype == object:  # NaNs differ from each other, so each would count as distinct
        is_float = np.fromiter(map(isinstance, values, repeat(float)), bool, len(values))
        present[is_float] &= ~np.isnan(values[is_float].astype(float))
    return values[present], present


def _as_column(y: Any) -> np.ndarray:
    values = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if values.ndim == 2 and values.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected."
        warnings.warn(message, DataConversionWarning, stacklevel=5)
        return values[:, 0]
    if values.ndim != 1:
        raise InputError(f"y should be a 1d array, one label a row, but has shape {values.shape}.")
    return values


def _factorize(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct values, and each value's position among them."""
    if values.dtype != object:
        distinct = np.unique(values)
        return distinct, np.searchsorted(distinct, values)
    try:
        position = {value: i for i, value in enumerate(dict.fromkeys(values))}
    except TypeError as error:
        raise InputError(f"y should hold one label a row, but holds an {error}.") from None
    inverse = np.fromiter(map(position.__getitem__, values), np.intp, len(values))
    return np.fromiter(position, object, len(position)), inverse


def _as_classes(classes: np.ndarray) -> np.ndarray:
    """Give numbers that arrived as Python objects their own dtype, if one holds them exactly."""
    if classes.dtype == object and all(
        isinstance(c, int | float | np.number | np.bool_) for c in classes
    ):
        typed = np.array(classes.tolist())
        return typed if typed.tolist() == classes.tolist() else classes
    return classes


def _is_blank(value: Any) -> bool:
    if isinstance(value, str | bytes):
        return not value.strip()
    return value is None or str(value) in ("<NA>", "NaT", "nan")


def _is_auto(unlabeled: Any) -> bool:
    return isinstance(unlabeled, str) and unlabeled == "auto"


def _is_marker(value: Any, marker: Any) -> bool:
    """Match as text too: -1 becomes "-1" or "-1.0" in an array of strings or in a file."""
    as_text = str(value).removesuffix(".0") == str(marker).removesuffix(".0")
    return as_text or (not _is_blank(marker) and bool(value == marker))


def _refuse_ambiguous_marker(distinct: Collection[Any]) -> None:
    negative = [value for value in distinct if re.match(r"-\.?\d", str(value))]
    if len(distinct) > 2 and len(negative) == 1 and _is_marker(negative[0], -1):
        raise InputError(
            "The label -1 could be a class or the mark of an unlabelled row. Pass unlabeled=-1 "
            "(--unlabeled -1) if it marks unlabelled rows, or unlabeled=None (--unlabeled '') if "
            "it is a class."
        )


def _refuse_measurements(classes: np.ndarray) -> None:
    for label in classes.tolist():
        if isinstance(label, float | np.floating | Decimal) and not float(label).is_integer():
            raise InputError(
                f"The labels include {label}, so they look like continuous measurements. "
                "Classes are whole numbers or text."
            )


def _check_count(n_classes: int, spare: int = 0) -> None:
    if n_classes > MAX_CLASSES + spare:
        raise InputError(
            f"The labels have {n_classes:,} distinct values; the limit is {MAX_CLASSES:,} classes. "
            "Is the target an id, or a continuous measurement?"
        )
