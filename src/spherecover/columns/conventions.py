"""Settle cells that can be read in two ways, such as 1,250 and 03/04/2021, or refuse them."""

from typing import NamedTuple

import polars as pl

from spherecover.columns.column import PERCENT, POINT, Column, first_fault, how_to_declare
from spherecover.columns.dates import likely_order
from spherecover.columns.numbers import likely_mark


class Readings(NamedTuple):
    """A column's distinct cells, and their values under each of two conventions."""

    column: Column
    cells: pl.Series
    folded: pl.Series
    values: pl.DataFrame
    unit: tuple[str, ...]

    def proven(self) -> set[str]:
        """The conventions without which some cell could not be read."""
        first, second = self.values
        return {
            one.name
            for one, other in ((first, second), (second, first))
            if (one.is_not_null() & other.is_null()).any()
        }


def settle(
    cells: pl.Series, readings: Readings, in_table: set[str]
) -> tuple[tuple[str, ...], pl.Series]:
    """Return the conventions that a column follows, and the values of its distinct cells."""
    convention, values = _choose(cells, readings, in_table)
    if readings.folded.str.contains("%", literal=True).any():
        return (*convention, PERCENT), _settle_percent(cells, readings, values)
    return convention + readings.unit, values


def _choose(
    cells: pl.Series, readings: Readings, in_table: set[str]
) -> tuple[tuple[str, ...], pl.Series]:
    column, (first, second) = readings.column, readings.values
    both, proven = {first.name, second.name}, readings.proven()
    torn = (first != second).fill_null(False)
    if not torn.any():
        return (tuple(proven) if len(proven) == 1 else ()), first.fill_null(second)
    likely = likely_mark if POINT in both else likely_order
    for evidence in (
        proven,
        _plausible(readings.values.filter(torn), column),
        {column.declared},
        in_table,
        set(column.conventions),
        {likely(readings.folded)},
    ):
        if len(evidence & both) == 1:
            (convention,) = evidence & both
            chosen, other = (first, second) if convention == first.name else (second, first)
            return (convention,), chosen.fill_null(other)
    if column.width:
        form = "1234.5" if POINT in both else "2021-12-31"
        advice = f"Write the column in the form {form}."
    else:
        advice = f"Say which with {how_to_declare(column.name, first.name)}, or {second.name}."
    problem = f"can be read as {first.name} or as {second.name}, and nothing settles it. {advice}"
    raise first_fault(cells, readings.cells.filter(torn), problem)


def _settle_percent(cells: pl.Series, readings: Readings, values: pl.Series) -> pl.Series:
    """12% is 0.12, unless the fitted column plainly counted percentage points."""
    column, signed = readings.column, readings.folded.str.contains("%", literal=True)
    if PERCENT not in column.conventions and max(column.magnitudes, default=0) > 10:
        return values.zip_with(~signed, values * 100)
    if (unsigned := ~signed & (values.abs() > 1)).any():
        problem = "has no percent sign, unlike other cells. Write all of them in one way."
        raise first_fault(cells, readings.cells.filter(unsigned), problem)
    return values


def _plausible(values: pl.DataFrame, column: Column) -> set[str]:
    """The readings that lie near the fitted values. The two differ by a factor of 1,000."""
    if not column.magnitudes:
        return set()
    least, largest = column.magnitudes
    return {one.name for one in values if one.abs().is_between(least / 30, largest * 30).all()}
