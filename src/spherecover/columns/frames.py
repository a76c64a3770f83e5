"""Bring any input to one of three forms: a float array, a sparse matrix or a polars frame."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.utils import check_array

from spherecover.errors import InputError

AnyTable: TypeAlias = np.ndarray | sparse.csr_array | pl.DataFrame

_PLAIN_TYPES = {pl.Float32(), pl.Float64(), pl.Int32(), pl.Int64()}


def is_frame(X: Any) -> bool:
    """Whether ``X`` is a pandas or polars frame, whose columns have names."""
    return isinstance(X, pl.DataFrame | pl.LazyFrame) or (hasattr(X, "iloc") and X.ndim == 2)


def as_table(X: Any) -> AnyTable:
    """Check the shape of ``X`` and convert it. An array of floats is not copied."""
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub":
        return as_floats(X)
    if isinstance(X, pl.LazyFrame):
        X = X.collect()
    if is_frame(X):
        if 0 in X.shape:
            raise InputError(f"The table has {X.shape[0]} rows and {X.shape[1]} columns.")
        return X if isinstance(X, pl.DataFrame) else _from_pandas(X)
    array = _checked(X)
    if sparse.issparse(array):
        return as_floats(sparse.csr_array(array))
    if array.dtype.kind in "fiub":
        return as_floats(array)
    return array_frame(array)


def plain_values(frame: Any, names: list[str]) -> np.ndarray | None:
    """Return a frame's values if it has just these columns, in this order, and all are numbers."""
    if isinstance(frame, pl.LazyFrame) or not len(frame):
        return None
    if isinstance(frame, pl.DataFrame):
        plain = frame.columns == names and _PLAIN_TYPES.issuperset(frame.dtypes)
    else:  # pandas tells the types of a few rows soonest by converting them
        first = frame if len(frame) < 100 else frame.head(1)
        plain = list(map(str, frame.columns.tolist())) == names
        plain = plain and first.to_numpy().dtype.kind in "fiu"
    values = frame.to_numpy() if plain else None
    return as_floats(values) if values is not None and values.dtype.kind in "fiu" else None


def as_floats(array: Any) -> Any:
    """Convert to the narrower of float32 and float64 that holds every value."""
    return array.astype(np.float32 if _fits_float32(array.dtype) else np.float64, copy=False)


def _fits_float32(dtype: np.dtype) -> bool:
    return dtype.itemsize <= (4 if dtype.kind == "f" else 2)


def array_names(count: int) -> list[str]:
    """The names that the columns of an array go by."""
    return [f"x{position}" for position in range(count)]


def array_frame(array: Any) -> pl.DataFrame:
    """Make a frame of the columns of an array or a sparse matrix."""
    if sparse.issparse(array):
        array = array.toarray()
    return pl.DataFrame(list(map(_from_numpy, array_names(array.shape[1]), array.T)))


def _checked(X: Any) -> Any:
    try:
        if isinstance(X, np.ma.MaskedArray):
            X = np.ma.filled(X.astype(float if X.dtype.kind in "fiub" else object), np.nan)
        elif not sparse.issparse(X):
            X = np.asarray(X)
        X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
        if X.dtype == object and set(map(type, X.flat)) <= {float, int, type(None)}:
            X = X.astype(np.float64)
    except (ValueError, OverflowError) as error:
        raise InputError(str(error)) from None
    return X


def _from_pandas(frame: Any) -> pl.DataFrame:
    names = [_encodable(str(name)) for name in frame.columns.tolist()]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} columns are named {name!r}. Give each its own name.")
    if all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in set(frame.dtypes)):
        return pl.DataFrame(list(map(pl.Series, names, as_floats(frame.to_numpy()).T)))
    return pl.DataFrame(
        [_from_series(name, series) for name, (_, series) in zip(names, frame.items(), strict=True)]
    )


def _from_series(name: str, series: Any) -> pl.Series:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_numpy(name, series.to_numpy())
    if dtype.kind in "fiu":
        return pl.Series(name, series.to_numpy(np.float64, na_value=np.nan))
    if dtype.name in ("str", "string") and getattr(dtype, "storage", "") == "pyarrow":
        return pl.Series(name, series)
    values = series.array.astype(object, copy=True)
    values[series.array.isna()] = None
    cells = _from_numpy(name, values)
    return cells.cast(pl.Categorical) if dtype.name == "category" else cells


def _from_numpy(name: str, values: np.ndarray) -> pl.Series:
    kind = values.dtype.kind
    if kind == "c":
        raise InputError(f"Complex data not supported, as in column {name!r}.")
    if kind in "Mm":
        return pl.Series(name, values.astype(f"{kind}8[us]"))
    if kind in "fiub":
        return pl.Series(name, as_floats(values) if kind == "f" else values)
    cells = (np.char.decode(values, errors="replace") if kind == "S" else values).tolist()
    types = set(map(type, cells)) - {type(None)}
    if types & {list, tuple, np.ndarray}:
        return _from_lists(name, cells)
    if types and all(issubclass(each, timedelta) for each in types):
        return pl.Series(name, cells, pl.Duration("us"))
    if types and all(issubclass(each, float | Decimal) for each in types):
        return pl.Series(name, values.astype(np.float64))
    if types <= {str}:
        with suppress(UnicodeEncodeError):
            return pl.Series(name, cells, pl.String)
    return _spelt(name, cells)


def _from_lists(name: str, cells: list[Any]) -> pl.Series:
    try:
        lists = [np.asarray(cell, np.float64) if np.ndim(cell) else None for cell in cells]
        return pl.Series(name, lists, pl.List(pl.Float64))
    except (TypeError, ValueError):
        return _spelt(name, cells)


def _spelt(name: str, cells: list[Any]) -> pl.Series:
    """Mixed objects are read as a file's cells are."""
    return pl.Series(name, [c if c is None else _encodable(str(c)) for c in cells], pl.String)


def _encodable(text: str) -> str:
    """Spell out half an emoji, which a text cut short can end in and polars cannot hold."""
    return text.encode(errors="backslashreplace").decode()
