"""Reading CSV and TSV, every cell as text.

polars parses the text in blocks, fast and strictly. From the first block that it turns down, the
standard library goes on: it takes what spreadsheets take, such as the inch mark in ``5" pipe``,
and it can name the row that is broken.
"""

import codecs
import csv
import io
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import BinaryIO, TextIO

import chardet
import polars as pl

from spherecover.columns.numbers import FRACTION
from spherecover.errors import InputError
from spherecover.limits import MAX_LINE_CHARACTERS
from spherecover.progress import stage
from spherecover.tables.header import SEARCHED_ROWS, count_names, find_header, name_columns
from spherecover.tables.sizes import check_cells, estimate_cells
from spherecover.tables.table import Dialect, Frames, Layout

BLOCK_CHARACTERS = 1 << 22
_SAMPLE_SIZE = 1 << 18
_SEPARATORS = ",;\t|"
_FRACTION = re.compile(rf"(?<![\d.,]){FRACTION}(?![\d.,])")  # and no part of a date
# What spreadsheets save. The more code pages compete, the more often a wrong one wins.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5", "cp932", "cp949"),
)


def read_csv(file: BinaryIO, wanted: Collection[str], encoding: str | None, whole: bool) -> Frames:
    """Find the header, and yield the rows under it in blocks."""
    if whole:
        check_cells(estimate_cells(file, _SEPARATORS))
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    try:
        encoding = codecs.lookup(encoding or _detect_encoding(file)).name
        text = io.TextIOWrapper(file, encoding, newline="")
    except LookupError:
        raise InputError(f"there is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
    # Progress goes by the bytes on the disk, whose number is known even if they are packed.
    with text, stage("Reading", os.fstat(file.fileno()).st_size) as advance:
        dialect, head = _find_dialect(_read_lines(text, _SAMPLE_SIZE), wanted, encoding)
        top = find_header(_first_rows(head, dialect), wanted)
        rest = io.StringIO(head, newline="")
        *_, header = islice(_reader(rest, dialect), top + 1)
        layout = Layout(name_columns(header), top + 1, dialect)
        yield layout, pl.DataFrame(schema=dict.fromkeys(layout.header, pl.String))
        done = 0
        for block in _blocks(rest.read(), text, layout, dialect):
            position = os.lseek(file.fileno(), 0, os.SEEK_CUR)
            advance(position - done)
            done = position
            yield layout, block


def _detect_encoding(file: BinaryIO) -> str:
    """Show the detector the first cells that are not plain ASCII: numbers would drown them."""
    with stage("Finding the encoding"):
        while (sample := file.read(_SAMPLE_SIZE)) and sample.isascii() and b"\0" not in sample:
            pass
    if b"\0" not in sample:  # UTF-16, which has zeros, cannot be split by its bytes
        sample += file.readline(MAX_LINE_CHARACTERS)  # so as not to cut a character in two
        cells = dict.fromkeys(re.split(rb"[,;\t\r\n]", sample))
        sample = b" ".join(cell for cell in cells if not cell.isascii())
    file.seek(0)
    found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(
            "it is not CSV, Excel, Parquet or .npy. If it is CSV, give its --encoding."
        )
    return found["encoding"]


def _find_dialect(head: str, wanted: Collection[str], encoding: str) -> tuple[Dialect, str]:
    """Return the dialect of a file's first lines, and those lines as a spreadsheet shows them."""
    bom, head = head.startswith("\ufeff"), head.removeprefix("\ufeff")
    if hint := re.match(r'"?sep=([\t!#-~])"?[,;\t]*(\r\n|\r|\n)', head):
        separator, head = hint[1], head[hint.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda choice: _fitness(head, Dialect(choice), wanted))
    rows = _first_rows(head, Dialect(separator))
    _, *names = rows[find_header(rows, wanted)]
    newline = re.search(r"\r\n|\r|\n", re.sub(r'"[^"]*"', "", head))
    marks = _FRACTION.findall(head)
    dialect = Dialect(
        separator,
        newline[0] if newline else "\n",
        encoding,
        bom,
        announced=bool(hint),
        decimal_comma=separator != "," and marks.count(",") > marks.count("."),
        padded=f'{separator} "' in head and all(name.startswith(" ") for name in names),
    )
    return dialect, head


def _fitness(head: str, dialect: Dialect, wanted: Collection[str]) -> tuple[int, int, int]:
    """Rate a separator by the names that it brings out, then by the rows that fit under them."""
    rows = _first_rows(head, dialect)
    header, *body = rows[find_header(rows, wanted) :]
    fitting = sum(1 < len(row) <= len(header) for row in (header, *body))
    return count_names(header, wanted), fitting, len(header)


def _first_rows(head: str, dialect: Dialect) -> list[list[str]]:
    return list(islice(_reader(io.StringIO(head, newline=""), dialect), SEARCHED_ROWS))


def _reader(lines: Iterable[str], dialect: Dialect, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(
        lines, delimiter=dialect.separator, skipinitialspace=dialect.padded, strict=strict
    )


def _read_lines(text: TextIO, size: int) -> str:
    """Read ``size`` characters, and on to the end of that line."""
    start, end = text.read(size), text.readline(MAX_LINE_CHARACTERS)
    if len(end) + len(start) - 1 - max(map(start.rfind, "\r\n")) >= MAX_LINE_CHARACTERS:
        raise InputError(f"a line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
    return start + end


def _blocks(start: str, text: TextIO, layout: Layout, dialect: Dialect) -> Iterator[pl.DataFrame]:
    schema = dict.fromkeys(layout.header, pl.String)
    size = max(BLOCK_CHARACTERS, 500 * len(schema))  # a block has a cost for each column
    row = layout.header_row
    while block := start + _read_lines(text, size):
        block, start = block + _rest_of_cell(block, text), ""
        frame = None if dialect.padded else _parse_strictly(block, schema, dialect.separator)
        if frame is None:
            rest = chain([block], iter(lambda: _read_lines(text, size), ""))
            lines = chain.from_iterable(io.StringIO(part, newline="") for part in rest)
            records = _checked(_reader(lines, dialect, strict=True), len(schema), row)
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
    if "\r" in block and block.count("\r") != block.count("\r\n"):
        return None
    # polars takes the width, and any sign of compression, from the first line: give it one.
    source = (separator * (len(schema) - 1) + "\n" + block).encode()
    parse = partial(pl.read_csv, has_header=False, separator=separator, schema=schema)
    if _is_well_quoted(block, separator):
        with suppress(pl.exceptions.PolarsError):
            return parse(source, null_values="")[1:]
    # Many programs write TSV with no quoting at all. Every line then has every tab.
    lines = io.StringIO(block)
    if separator == "\t" and {line.count("\t") for line in lines} == {len(schema) - 1}:
        return parse(source, quote_char=None)[1:]
    return None


def _is_well_quoted(block: str, separator: str) -> bool:
    """polars would read ``"say "hi" now"`` without a word, and without its inner quotes."""
    if '"' not in block:
        return True
    gap = rf"\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"]|"")*"|[^"{gap}\r\n]*)'
    return pl.Series([block]).str.contains(rf"^(?:{cell}(?:{gap}|\r?\n))*{cell}$").item()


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
            f"a cell of row {row + 1} opens with a quote, and has none or too many after it. "
            "Put quotes around that cell, and double those inside it."
        ) from None
