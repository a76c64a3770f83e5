"""Writing CSV and TSV in a given dialect."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from spherecover.columns.spelling import TEXT_TYPES
from spherecover.errors import InputError
from spherecover.tables.table import Dialect, as_text

_SLICE_CELLS = 1 << 21
_FORMULA = r"^\s*[=+\-@]"
# Signs alone, a signed word and a signed number call nothing and refer to nothing.
_HARMLESS = r"^\s*([=+\-@/]+|[+-][\p{L} ]+|[+-][\d.,]+([eE][+-]?\d+)?%?)\s*$"


def csv_bytes(
    frames: Iterable[pl.DataFrame], header: Sequence[str], dialect: Dialect
) -> Iterator[bytes]:
    """Yield the file piece by piece."""
    encoder = codecs.getincrementalencoder(dialect.encoding)()
    try:
        yield from map(encoder.encode, _text(frames, header, dialect))
    except UnicodeEncodeError as error:
        raise InputError(
            f"{error.object[error.start]!r} cannot be written in {dialect.encoding}, the input's "
            "encoding. Write an .xlsx file, or save the input as UTF-8."
        ) from None


def defuse(column: pl.Series) -> pl.Series:
    """Put a ``'`` before text that a spreadsheet would run as a formula.

    >>> defuse(pl.Series(["=SUM(A1)", "-1+A1", "-1", "+", "-ve"])).to_list()
    ["'=SUM(A1)", "'-1+A1", '-1', '+', '-ve']
    """
    if column.dtype not in TEXT_TYPES:
        return column
    text = column.cast(pl.String)
    runs = text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
    return ("'" + text).zip_with(runs, text).alias(column.name) if runs.any() else text


def _text(frames: Iterable[pl.DataFrame], header: Sequence[str], dialect: Dialect) -> Iterator[str]:
    names = io.StringIO()  # with csv's own line end, or it leaves line breaks unquoted
    csv.writer(names, delimiter=dialect.separator).writerow(header)
    lines = [f"sep={dialect.separator}"] * dialect.announced + [names.getvalue()[:-2], ""]
    yield "\ufeff" * dialect.bom + dialect.newline.join(lines)
    for frame in frames:
        for part in frame.iter_slices(_SLICE_CELLS // frame.width + 1):
            spelt = [as_text(column) for column in part if not _is_plain(column.dtype)]
            yield part.with_columns(spelt).write_csv(
                include_header=False,
                separator=dialect.separator,
                line_terminator=dialect.newline,
                decimal_comma=dialect.decimal_comma,
            )


def _is_plain(dtype: pl.DataType) -> bool:
    return dtype == pl.String or dtype.is_numeric()
