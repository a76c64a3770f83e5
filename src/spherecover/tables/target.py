"""The target column: which cells hold no label, and which spellings are one class."""

import math
import re
from collections import defaultdict

import polars as pl

from spherecover.columns.column import listed
from spherecover.columns.numbers import read_numbers
from spherecover.columns.spelling import SHEET_ERRORS, fold, fold_cell
from spherecover.errors import InputError
from spherecover.limits import MAX_CLASSES
from spherecover.tables.table import as_text

_NO_LABEL = ("?", "N/A", "n/a", "NaN", "nan", "<NA>", "\\N", *map(str.upper, SHEET_ERRORS))
_PERHAPS_NO_LABEL = ("NA", "NULL", "null")  # North America; a null result
MOST_SPELLINGS = 10 * MAX_CLASSES


def given_labels(cells: pl.Series, unlabeled: str | None) -> pl.Series:
    """Return the labels of one file as text, with null for an unlabelled row.

    >>> given_labels(pl.Series(["007", " None ", "?", " "]), None).to_list()
    ['007', 'None', None, None]
    """
    if cells.dtype.is_nested():
        raise InputError(f"The column {cells.name!r} holds lists, and not one label a row.")
    labels = _without(as_text(cells).str.strip_chars(), [""])
    if unlabeled is not None:
        return _without(labels, [unlabeled.strip()])
    for marker in _PERHAPS_NO_LABEL:
        if labels.has_nulls() and (labels == marker).any():
            raise InputError(
                f"The column {cells.name!r} has both empty cells and {marker!r}. Pass "
                f'--unlabeled {marker} if that means no label, or --unlabeled "" if it is a class.'
            )
    return _without(labels, [*_NO_LABEL, *_PERHAPS_NO_LABEL])


def check_spellings(cells: pl.Series) -> None:
    """Refuse some of a target's cells if they differ too much for any merging to help."""
    if not cells.dtype.is_nested() and cells.n_unique() > MOST_SPELLINGS:
        raise _too_many(cells.name, f"over {MOST_SPELLINGS:,}")


def merge_spellings(labels: pl.Series) -> tuple[pl.Series, list[str]]:
    """Give each class its commonest spelling, and say which ones were merged.

    >>> merged, notes = merge_spellings(pl.Series(["Adelie", "adelie", "Adelie", "a", "A"]))
    >>> merged.to_list(), notes
    (['Adelie', 'Adelie', 'Adelie', 'a', 'A'], ["Read the label 'adelie' as 'Adelie'."])
    """
    check_spellings(labels)
    counts = labels.drop_nulls().alias("spelling").value_counts()
    spellings = counts.sort("count", "spelling", descending=[True, False])["spelling"]
    _refuse_measurements(labels, spellings)
    classes = defaultdict(list)
    for spelling, folded in zip(spellings, fold(spellings), strict=True):
        classes[_class_key(spelling, folded)].append(spelling)
    if len(classes) > MAX_CLASSES:
        raise _too_many(labels.name, f"{len(classes):,}")
    groups = [group for group in classes.values() if len(group) > 1]
    notes = [f"Read the label {listed(others)} as {usual!r}." for usual, *others in groups]
    merged = {other: usual for usual, *others in groups for other in others}
    return labels.replace(merged) if merged else labels, notes


def in_own_type(y: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Labels that a file stores as whole numbers or booleans come back as such."""
    if dtype == pl.Boolean:
        typed = y.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)
    elif dtype.is_numeric():
        typed = y.cast(dtype if dtype.is_integer() else pl.Int64, strict=False)
    else:
        return y
    return typed if typed.null_count() == y.null_count() else y


def _without(labels: pl.Series, markers: list[str]) -> pl.Series:
    return labels.set(labels.is_in(markers).fill_null(False), None)


def _class_key(spelling: str, folded: str) -> str:
    if re.fullmatch(r"-?\d+\.0", spelling):  # as pandas writes whole numbers beside blanks
        return spelling.removesuffix(".0")
    folded = re.sub(r"(?<=[^\W\d]{2})\.$", "", folded)
    # Case is all that tells the grades a and A, or the genotypes AA and Aa, apart.
    return folded if len(set(folded)) > 1 else fold_cell(spelling, keep_case=True)


def _refuse_measurements(labels: pl.Series, spellings: pl.Series) -> None:
    """A few labels such as 1.1 and 1.10 are codes. Many, each on few rows, are measurements."""
    with_point, with_comma = read_numbers(fold(spellings.head(1000)))
    numbers = with_point.fill_null(with_comma)
    many = len(spellings) > max(8, math.sqrt(labels.count()))
    if many and not numbers.has_nulls() and (numbers != numbers.round()).any():
        raise InputError(
            f"The column {labels.name!r} holds continuous measurements, such as "
            f"{listed(spellings[:3].to_list())}, and not classes. "
            "If they are codes, put a letter before each."
        )


def _too_many(name: str, count: str) -> InputError:
    return InputError(
        f"The column {name!r} has {count} different labels; the limit is {MAX_CLASSES:,} "
        "classes. Is it an id, or a continuous measurement?"
    )
