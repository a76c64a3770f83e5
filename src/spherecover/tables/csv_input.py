"""Reading CSV and TSV, every cell as text.

polars parses the text in blocks, fast and strictly. From the first block that it turns down, the
standard library goes on: it takes what spreadsheets take, such as the inch mark in ``5" pipe``,
and it can name the row that is broken.
"""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO, TextIO

import charset_normalizer
import polars as pl

from spherecover.errors import InputError
from spherecover.limits import MAX_LINE_CHARACTERS
from spherecover.tables.header import SEARCHED_ROWS, count_names, find_header, name_columns
from spherecover.tables.table import Dialect, Layout

BLOCK_CHARACTERS = 1 << 22
_SAMPLE_SIZE = 1 << 18
_SEPARATORS = ",;\t|"
# What spreadsheets save. The more code pages compete, the more often a wrong one wins.
_ENCODINGS = "utf_8 utf_16 utf_16_le utf_16_be utf_32 cp1252 cp1250 cp1251 gb18030 big5 cp932 cp949"


def read_csv(
    file: BinaryIO, wanted: Collection[str], encoding: str | None
) -> tuple[Layout, Iterator[pl.DataFrame]]:
    """Find the header, and return the rows under it in blocks."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    encoding = codecs.lookup(encoding or _detect_encoding(file)).name
    text = io.TextIOWrapper(file, encoding, newline="")
    head = _read_lines(text, _SAMPLE_SIZE)
    bom, head = head.startswith("\ufeff"), head.removeprefix("\ufeff")
    hint = re.match(r'"?sep=([\t -~])"?[,;\t]*(\r\n|\r|\n)', head)
    head = head[hint.end() :] if hint else head
    separator = hint[1] if hint else max(_SEPARATORS, key=lambda s: _fitness(head, s, wanted))

    rows = _first_rows(head, separator)
    top = find_header(rows, wanted)
    padded = f'{separator} "' in head and all(cell.startswith(" ") for cell in rows[top][1:])
    rest = io.StringIO(head, newline="")
    *_, header = islice(csv.reader(rest, delimiter=separator, skipinitialspace=padded), top + 1)

    newline = re.search(r"\r\n|\r|\n", head[max(0, rest.tell() - 2) :] + "\n")
    commas, points = (len(re.findall(rf"\d{mark}\d+(?![.\d])", head)) for mark in (",", r"\."))
    decimal_comma = separator != "," and commas > points
    dialect = Dialect(separator, newline[0] if newline else "\n", encoding, bom, bool(hint))
    layout = Layout(name_columns(header), top + 1, dialect._replace(decimal_comma=decimal_comma))
    return layout, _blocks(rest.read(), text, layout, separator, padded)


def _detect_encoding(file: BinaryIO) -> str:
    """Show the detector the first stretch of the file that is not plain ASCII."""
    while (sample := file.read(_SAMPLE_SIZE)) and sample.isascii() and b"\0" not in sample:
        pass
    if b"\0" not in sample:
        sample += file.readline(MAX_LINE_CHARACTERS)  # so as not to cut a character in two
    file.seek(0)
    match = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS.split()).best()
    if match is None:
        raise InputError(
            "it is not CSV, Excel, Parquet or .npy. If it is CSV, give its --encoding."
        )
    return match.encoding


def _first_rows(head: str, separator: str) -> list[list[str]]:
    return list(
        islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), SEARCHED_ROWS)
    )


def _fitness(head: str, separator: str, wanted: Collection[str]) -> tuple[int, int, int]:
    """Rate a separator by the names that it brings out, then by the rows that fit under them."""
    rows = _first_rows(head, separator)
    header, *body = rows[find_header(rows, wanted) :]
    fitting = sum(1 < len(row) <= len(header) for row in (header, *body))
    return count_names(header, wanted), fitting, len(header)


def _read_lines(text: TextIO, size: int) -> str:
    """Read ``size`` characters, and on to the end of that line."""
    start, end = text.read(size), text.readline(MAX_LINE_CHARACTERS)
    if len(end) == MAX_LINE_CHARACTERS:
        raise InputError(f"a line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
    return start + end


def _blocks(
    start: str, text: TextIO, layout: Layout, separator: str, padded: bool
) -> Iterator[pl.DataFrame]:
    schema = dict.fromkeys(layout.header, pl.String)
    size = max(BLOCK_CHARACTERS, 500 * len(schema))  # a block has a cost for each column
    row = layout.header_row
    while block := start + _read_lines(text, size):
        block, start = block + _rest_of_cell(block, text), ""
        frame = None if padded else _parse_strictly(block, schema, separator)
        if frame is None:
            rest = chain([block], iter(lambda: _read_lines(text, size), ""))
            lines = chain.from_iterable(io.StringIO(part, newline="") for part in rest)
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
            records = _checked(reader, len(schema), row)
            while batch := list(islice(records, size // (8 * len(schema)) + 1)):
                yield pl.DataFrame(batch, schema, orient="row")
            return
        row += len(frame)
        yield frame


def _rest_of_cell(block: str, text: TextIO) -> str:
    """Read on while a quoted cell is open, as it is at a line break inside one."""
    rest = io.StringIO()
    quotes = block.count('"')
    while quotes % 2 and rest.tell() < _SAMPLE_SIZE and (line := _read_lines(text, 0)):
        quotes += line.count('"')
        rest.write(line)
    return rest.getvalue()


def _parse_strictly(block: str, schema: dict, separator: str) -> pl.DataFrame | None:
    if block.count('"') % 2 or ("\r" in block and block.count("\r") != block.count("\r\n")):
        return None
    # polars takes the width, and any sign of compression, from the first line: give it one.
    source = (separator * (len(schema) - 1) + "\n" + block).encode()
    try:
        return pl.read_csv(
            source, has_header=False, separator=separator, schema=schema, null_values=""
        )[1:]
    except pl.exceptions.PolarsError:
        return None


def _checked(records: Iterable[list[str]], width: int, row: int) -> Iterator[list[str | None]]:
    """Fit each record to the header's width, or name the row that does not fit."""
    try:
        for record in records:
            row += 1
            if "".join(record[width:]).strip():
                raise InputError(
                    f"row {row} has {len(record)} cells, but the header has {width}. "
                    "Put quotes around a cell that holds the separator."
                )
            yield [cell or None for cell in record[:width]] + [None] * (width - len(record))
    except csv.Error:
        raise InputError(
            f"a cell of row {row + 1} opens with a quote and does not end with one. "
            "Put quotes around that cell, and double those inside it."
        ) from None
