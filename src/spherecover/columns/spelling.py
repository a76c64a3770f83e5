"""The differences of spelling that carry no meaning: case, spaces, Unicode forms and digits."""

import unicodedata
from collections.abc import Sequence

import polars as pl

TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)

SHEET_ERRORS = ("#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
MISSING = [
    *("", "?", "-", "--", "---", "–", "—", ".", "..", "..."),
    *("na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "none", "\\n", "missing"),
    *SHEET_ERRORS,
]
"""Folded cells that stand for no value."""

_TRUE = "true t yes y on 1 wahr ja vrai oui verdadero verdadeiro vero si sí sì sim истина да 是"
_FALSE = "false f no n off 0 falsch nein nee faux non falso não ложь нет 否"
TRUTH = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
"""Folded cells that stand for a boolean."""

_DIGITS = {
    digit: str(unicodedata.decimal(digit))
    for digit in map(chr, range(0x660, 0x2000))
    if digit.isdecimal()
}
_SIGNS = {"−": "-", "–": "-", "‐": "-", "’": "'", "٫": ".", "٬": "'", "٪": "%"}


def fold(text: pl.Series) -> pl.Series:
    """Remove the differences of letter case, spacing and Unicode form.

    Examples
    --------
    >>> fold(pl.Series([" New  York", "ＮＥＷ YORK"])).to_list()
    ['new york', 'new york']
    """
    return (
        text.str.normalize("NFKC")
        .str.to_uppercase()  # by way of capitals, "ß" meets "ss"
        .str.to_lowercase()
        .str.replace_all(r"[\p{Cf}\x00]", "")  # invisible marks and padding
        .str.replace_all(r"\s{2,}|[^\S ]", " ")
        .str.strip_chars()
    )


def ascii_digits(text: pl.Series) -> pl.Series:
    """Write other scripts' digits, minus signs and separators as ASCII."""
    return text.str.replace_many(_DIGITS | _SIGNS)


def fold_cell(cell: str, keep_case: bool = False) -> str:
    """Do for one string what ``fold`` does for many."""
    folded = unicodedata.normalize("NFKC", cell)
    folded = folded if keep_case else folded.upper().lower()
    if not folded.isprintable():
        folded = "".join(char for char in folded if unicodedata.category(char) != "Cf")
        folded = folded.replace("\0", "")
    return " ".join(folded.split())


def fold_name(name: str) -> str:
    """Fold a column's name, in which an underscore counts as a space."""
    return fold_cell(name.replace("_", " "))


def find_names(wanted: Sequence[str], names: Sequence[str]) -> list[str | None]:
    """Find each wanted name among ``names``: as it is, or else as the only one that folds alike."""
    exact = set(names)
    if exact.issuperset(wanted):
        return list(wanted)
    loose: dict[str, str | None] = {}
    for name in exact.difference(wanted):
        key = fold_name(name)
        loose[key] = None if key in loose else name
    return [name if name in exact else loose.get(fold_name(name)) for name in wanted]
