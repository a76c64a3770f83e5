"""Any table, in any dialect, reads back the same."""

import csv
import io
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spherecover.tables import csv_input
from spherecover.tables.blocks import read_blocks
from spherecover.tables.body import data_rows, join
from spherecover.tables.writer import table_writer

HEADER = ["name", "größe", "kind"]
cells = st.text(" ,;\t|\"'\r\n#=\\a0.é中", max_size=5)
rows = st.lists(
    st.lists(cells, min_size=3, max_size=3).filter(lambda row: "".join(row).strip()),
    min_size=1,
    max_size=12,
)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


def read(path, encoding=None):
    """Read in blocks of a line or two."""
    lines = csv_input._read_lines
    with patch.object(csv_input, "_read_lines", lambda text, size: lines(text, min(size, 25))):
        return join(data_rows(read_blocks(path, ["kind"], encoding=encoding)))


def contents(table):
    return [table.cells.columns, *([cell or "" for cell in row] for row in table.cells.rows())]


def spelt(rows, separator=",", newline="\n", quoting=csv.QUOTE_MINIMAL):
    lines = []
    for row in [HEADER, *rows]:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + newline)
    return "".join(lines)


@seeded
@given(
    rows,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
)
def test_csv(folder, rows, separator, newline, quoting, encoding):
    source, copy = folder / "in.csv", folder / "out.csv"
    source.write_bytes(spelt(rows, separator, newline, quoting).encode(encoding))
    table = read(source, "gb18030" if encoding == "gb18030" else None)
    assert contents(table) == [HEADER, *rows]
    assert table.rows.tolist() == list(range(2, len(rows) + 2))
    with table_writer(copy) as write:
        write([table])
    assert copy.read_bytes() == spelt(rows, separator, newline).encode(encoding)


@settings(seeded, max_examples=30)
@given(rows, st.sampled_from(["out.xlsx", "out.parquet", "out.tsv.gz"]))
def test_other_formats(folder, rows, name):
    rows = [["text"] * 3, *([f"x{cell}" for cell in row] for row in rows)]
    (folder / "in.csv").write_bytes(spelt(rows).encode())
    with table_writer(folder / name) as write:
        write([read(folder / "in.csv")])
    assert contents(read(folder / name)) == [HEADER, *rows]


@seeded
@given(st.lists(st.lists(st.text('a" ', max_size=3), min_size=1, max_size=3), max_size=8))
def test_stray_quotes_and_short_rows_are_read_as_the_standard_library_does(folder, rows):
    text = "name,größe,kind\nfirst,row,here\n" + "".join("x" + ",x".join(r) + "\n" for r in rows)
    (folder / "in.csv").write_bytes(text.encode())
    expected = [row + [""] * (3 - len(row)) for row in csv.reader(io.StringIO(text))]
    assert contents(read(folder / "in.csv")) == expected
