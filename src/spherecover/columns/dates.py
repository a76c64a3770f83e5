"""Dates and times as people write them."""

import polars as pl

from spherecover.columns.column import DAY_FIRST, MONTH_FIRST

_MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari января",
    "february februar février febrero febbraio fevereiro februari февраля",
    "march märz mrz mars marzo março maart mrt марта",
    "april avril abril aprile апреля",
    "may mai mayo maggio maio mei мая",
    "june juni juin junio giugno junho июня",
    "july juli juillet julio luglio julho июля",
    "august août agosto augustus августа",
    "september septembre septiembre settembre setembro сентября",
    "october oktober octobre octubre ottobre outubro октября",
    "november novembre noviembre novembro ноября",
    "december dezember décembre diciembre dicembre dezembro декабря",
)
_MONTHS = {
    name[:length]: str(month)
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_TIME = (
    r"(?:^|[t ])(?<hour>\d{1,3}):(?<minute>[0-5]\d(?:\.\d+)?)(?::(?<second>\d\d(?:\.\d+)?))?"
    r" ?(?:(?<half>[ap])\.?m\.?)? ?(?:z|utc|[a-z]{2,3}t)?"
    r"(?:(?<east>[-+]\d\d?):?(?<east_minutes>\d\d)?)?$"
)
# Each form is rewritten until the time comes last, as _TIME has it.
_TIME_REWRITES = (
    (r"(:\d\d),(\d+)", "$1.$2"),
    (r"^(\d\d[a-z]{3}\d+):", "$1 "),
    (r"^(.+) (\d+:\d\d.*) (\d{4})$", "$1 $3 $2"),
    (r"(?:上午|午前|오전) ?(.*)", " $1 am"),
    (r"(?:下午|午後|오후) ?(.*)", " $1 pm"),
)
_FILLER = (
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(?:st|nd|rd|th|er)\b"
    r"|\b(?:of|de|at|г)\b|[年月日년월일,./-]"
)
# Each form is rewritten until the year comes first. "M" stands where the month's name was.
_REWRITES = (
    (r"^(\w\w? \w\w?) ([0-5]\d|6[0-8])$", "$1 20$2"),
    (r"^(\w\w? \w\w?) (\d\d)$", "$1 19$2"),
    (r"^(\d\d?) M (\d{4})$", "$2 M $1"),
    (r"^M (\d\d?) (\d{4})$", "$2 M $1"),
    (r"^(\w\w?) (\d{4})$", "$2 $1 1"),
    (r"^(\d{4} \w\w?)$", "$1 1"),
    (r"^(\d{4})(\d\d)(\d\d)(?: 0)?$", "$1 $2 $3"),
)
_YEAR_LAST = r"^(\d\d?) (\d\d?) (\d{4})$"


def read_dates(cells: pl.Series) -> pl.DataFrame:
    """Read folded cells with the day first and with the month first, as times in UTC.

    Examples
    --------
    >>> [str(time) for time in read_dates(pl.Series(["3/4/21 1:30 pm"])).row(0)]
    ['2021-04-03 13:30:00', '2021-03-04 13:30:00']
    """
    if cells.str.contains(":", literal=True).any():
        for form, rewritten in _TIME_REWRITES:
            cells = cells.str.replace(form, rewritten)
        if cells.str.contains(r"^\d+:\d\d:").any():  # beside 1:02:03, 58:10 could be minutes
            cells = cells.str.replace(r"^(?:2[4-9]|[3-9]\d):[\d.]+$", "?")
    day = (
        cells.str.replace(_TIME, "")
        .replace("", "1970 1 1")  # a time of day alone
        .str.replace_all(_FILLER, "$1 ")
    )
    month = day.str.extract(r"(\p{L}{3,})").replace_strict(
        _MONTHS, default="?", return_dtype=pl.String
    )
    day = day.str.replace(r"\p{L}{3,}", " M ").str.replace_all(" +", " ").str.strip_chars()
    for form, rewritten in _REWRITES:
        day = day.str.replace(form, rewritten)
    parts = cells.str.extract_groups(_TIME).struct.unnest().with_columns(day=day, month=month)
    return parts.select(
        (_midnight(order) + _time_of_day()).alias(convention)
        for convention, order in ((DAY_FIRST, "$3 $2 $1"), (MONTH_FIRST, "$3 $1 $2"))
    )


def _midnight(order: str) -> pl.Expr:
    day = pl.col("day").str.replace(_YEAR_LAST, order)
    day = day.str.replace(" M ", " " + pl.col("month") + " ", literal=True)
    valid = day.str.contains(r"^(?:1[5-9]\d\d|2[0-2]\d\d|9999) \d\d? \d\d?$")
    return pl.when(valid).then(day).str.to_date("%Y %m %d", strict=False).cast(pl.Datetime("us"))


def _time_of_day() -> pl.Expr:
    hour, minute, second, east, east_minutes = (
        pl.col(part).cast(pl.Float64).fill_null(0)
        for part in ("hour", "minute", "second", "east", "east_minutes")
    )
    hour = (hour % 12 + 12 * (pl.col("half") == "p")).fill_null(hour)
    seconds = (hour - east) * 3600 + (minute - east.sign() * east_minutes) * 60 + second
    return (seconds * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))


def likely_order(cells: pl.Series) -> str:
    """Return the order, if any, that dates such as "03.04.2021" suggest without proving it."""
    return DAY_FIRST if cells.str.contains(r"^\d\d?\. ?\d\d?\.").all() else ""
