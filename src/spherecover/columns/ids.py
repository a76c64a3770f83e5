"""Recognise ids. In a file sorted by class they predict the label and teach nothing."""

import re
from collections.abc import Sequence

import numpy as np

from spherecover.columns.spelling import fold_name

FEW_VALUES = 20

_NUMBERED = "row|record|serial|sample|specimen|subject|patient|customer|user|order|invoice|case"
_ID_NAME = re.compile(
    r"(^|\W)(id|uuid|guid|identifier)( ?\(.*\))?$|^id\W|(编号|序号|番号)$"
    r"|^(|#|№|index|idx|row|row ?names?|unnamed\W*\d+|index level \d+)$"
    rf"|^({_NUMBERED})\W*(id|number|num|no|nr|#)\W*$"
)
_SERIAL_NAME = re.compile(
    r"(^|\W)(number|num|no|nr|serial|key|code|ref|#|sku|barcode|phone|order|invoice|ticket)\.?$"
    r"|nummer$|^(num[eé]ro|número|номер)\b"
)
_QUANTITY_NAME = re.compile(
    r"\b(age|year|month|week|day|hour|minute|date|time|rank|score|temperature|wavelength|depth"
    r"|height|length|weight|distance|dose|price)s?\b|\(.+\)$"
)
_CODE = re.compile(
    r"(?:[!-~]+ )?[!-/:-~]*[0-9][!-~]*"  # a word with a digit, perhaps the second
    r"|[^\s@]+@[^\s@]+\.\w+|[-+()\d ]{7,}"  # an e-mail address, a telephone number
)


def named_id(name: str, distinct: int, rows: int) -> str:
    """Say why a column of whole numbers or words is an id by its name, if it is."""
    if _ID_NAME.search(_words(name)) and (distinct > FEW_VALUES or rows < 2 * distinct):
        return "named like an id"
    if _SERIAL_NAME.search(_words(name)) and distinct >= max(0.95 * rows, FEW_VALUES):
        return "named like an id, and does not repeat"
    return ""


def counter(name: str, distinct: np.ndarray, counts: np.ndarray) -> str:
    """Say why sorted whole numbers with these counts number the rows, if they do."""
    if _QUANTITY_NAME.search(_words(name)):
        return ""
    rows, span = int(counts.sum()), float(distinct[-1]) - float(distinct[0]) + 1
    # Measurements repeat at least as often as even draws from their span would.
    repeats_by_chance = rows + span * np.expm1(-rows / span)
    if repeats_by_chance >= 10 * (1 + rows - len(distinct)):
        return "whole numbers that lie close together but do not repeat"
    if distinct[0] not in (0, 1) or span > 2 * len(distinct):
        return ""
    # Runs from 1 make a staircase of counts that only falls. Allow for a few lost rows.
    staircase = np.maximum.accumulate(counts[::-1])
    runs, lost = staircase[-1], staircase.sum() - rows + span - len(distinct)
    shortest = 4 if _SERIAL_NAME.search(_words(name)) else 10
    if span >= (shortest if runs == 1 else max(32, 10 * runs)) and lost <= span / 8:
        return "counts up" if runs == 1 else "counts up in runs"
    return ""


def share_of_codes(levels: Sequence[str]) -> float:
    """The share of values such as "N12A1", "Patient 7" or "ann@example.com"."""
    return sum(_CODE.fullmatch(level) is not None for level in levels) / len(levels)


def _words(name: str) -> str:
    return fold_name(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))
