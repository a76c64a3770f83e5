"""Numbers as people write them."""

import numpy as np
import polars as pl

from spherecover.columns.column import COMMA, POINT, Column

FRACTION = r"(?:0|\d{4,}|\d+(?![.,]\d{3}\b))([.,])\d+"
"""A number whose mark cannot separate thousands."""

_CODES = r"usd|eur|gbp|chf|jpy|cny|inr|aud|cad|sek|nok|dkk|pln|(?:kr|rs|руб)\.?|zł|kč|元|円|원"
_CURRENCY = rf"[a-z]{{0,2}}\p{{Sc}}|^(?:{_CODES}) |(?:{_CODES})$"
_WITH_UNIT = r"^([^\p{L}]*\d) ?((?:sq )?[\p{L}°][\p{L}°/.]{0,7}|[\p{L}/]{0,5}m[23])$"


def without_unit(cells: pl.Series, column: Column) -> tuple[pl.Series, tuple[str, ...]]:
    """Strip the unit that most cells have, or that the fitted ones had. Return it too."""
    numbers, units = cells.str.extract_groups(_WITH_UNIT).struct.unnest()
    units = units.str.replace(r"^(\p{L}{3,})s$", "$1")  # "1 month" beside "2 months"
    if column.width:
        return numbers.zip_with(units.is_in(column.conventions).fill_null(False), cells), ()
    unit = units.mode().sort()[0]
    if unit is None or 2 * (units == unit).sum() <= len(cells):
        return cells, ()
    return numbers.set(units.ne_missing(unit), "?"), (unit,)  # "300" beside "5k" is no number


def read_numbers(cells: pl.Series) -> pl.DataFrame:
    """Read folded cells once with each decimal mark. A reading that is impossible is null.

    Examples
    --------
    >>> read_numbers(pl.Series(["1,234", "(1.5)", "1 234,5 €", "12%"])).rows()
    [(1234.0, 1.234), (-1.5, None), (None, 1234.5), (0.12, 0.12)]
    """
    bare = (
        cells.str.replace(_CURRENCY, "")
        .str.replace(r"^%|%(\)?)$", "$1")
        .str.strip_chars()
        .str.replace(r"[.,]-$", "")  # a round price: "12,-"
        .replace({"-": "0", "∞": "inf", "-∞": "-inf"})  # accountants write zero as "$ -"
        .str.replace(r"^\( ?(.*?) ?\)$|^(.*\d) ?-$|^- (.*)$", "-$1$2$3")
    )
    divisor = cells.str.contains("%", literal=True).cast(pl.Float64) * 99 + 1
    return pl.DataFrame(
        {POINT: _read(bare, ".", ",") / divisor, COMMA: _read(bare, ",", ".") / divisor}
    )


def _read(cells: pl.Series, decimal: str, thousands: str) -> pl.Series:
    gap = f"[{thousands} ']"
    grouped = rf"[1-9]\d{{0,2}}(?:{gap}\d\d)*(?:{gap}\d{{3}})+"  # pairs are Indian: 12,34,567
    valid = cells.str.contains(
        rf"^[-+]?(?:(?:{grouped}|\d*)(?:[{decimal}]\d*)?(?:e[-+]?\d+)?|inf|infinity)$"
    )
    plain = cells.str.replace_all(gap, "").str.replace(decimal, ".", literal=True)
    return plain.cast(pl.Float64, strict=False).set(~valid, None)


def likely_mark(cells: pl.Series) -> str:
    """Return the decimal mark, if any, that numbers such as "1,250" suggest without proving it."""
    marked = cells.str.contains(r"\d[.,]\d")
    commas = cells.str.contains(",", literal=True).any()
    # A format keeps trailing zeros in all of its numbers or in none: "1,250" beside "980" groups.
    padded = cells.filter(marked).str.contains(r"[.,]\d\d0").any()
    if padded and cells.filter(~marked).str.contains("[1-9]").any():
        if commas:
            return POINT
        # But "1.250" beside "2" may as well be a measurement beside one that was typed in.
        sizes = cells.str.extract(r"(\d+)").cast(pl.Float64).to_numpy()
        return COMMA if np.nanmax(sizes[~marked]) > 30 * sizes[marked].min() else ""
    return POINT if not commas or cells.str.contains(r"^\W?[$£¥₹]").any() else ""
