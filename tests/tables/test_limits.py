import gzip
import zipfile

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from spherecover import InputError, limits, read_table
from spherecover.tables import opening, sizes
from spherecover.tables.reader import read_dataset
from spherecover.tables.writer import check_room, table_writer


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda: "kind" + ",x" * limits.MAX_COLUMNS, "100,001 columns; the limit is 100,000"),
        (lambda: "x,kind\n1,a\n" + "é" * 1_000_001, "row 3, column 'x' is longer than the limit"),
        (lambda: "x,kind\n" + "1" * 11_000_000, "line is longer than the limit"),
        (lambda: "x,kind" + "".join(f"\n1,c{i}" for i in range(2001)), "limit is 2,000 classes"),
    ],
)
def test_a_csv_past_a_limit(path, text, message):
    path.write_bytes(text().encode())
    with pytest.raises(InputError, match=message):
        read_table(path, "kind")


def test_a_cell_at_the_limit_is_read_but_does_not_fit_excel(path):
    path.write_bytes(("x,kind\n" + "é" * limits.MAX_CELL_CHARACTERS + ",a").encode())
    table = read_dataset(path, "kind").table
    with pytest.raises(InputError, match="Excel cell holds"), table_writer(f"{path}.xlsx") as write:
        write([table])


def test_packed_files(path, monkeypatch):
    monkeypatch.setattr(opening, "MAX_UNPACKED_BYTES", 10**6)
    path.write_bytes(gzip.compress(b"x,kind\n" + b"1,a\n" * 10**6))
    with pytest.raises(InputError, match="unpacks past the limit"):
        read_table(path, "kind")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 10**7)
    with pytest.raises(InputError, match="unpacks past the limit"):
        read_table(path, "kind")


def test_a_stray_cell_in_the_far_corner_of_a_sheet(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "kind")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="limit"):
        read_table(path, "kind")


def test_too_many_cells(path, monkeypatch):
    monkeypatch.setattr(sizes, "MAX_CELLS", 5)
    frame = pl.DataFrame({"x": [1, 2, 3], "kind": "a"})
    for write in (frame.write_csv, frame.write_parquet):
        write(path)
        with pytest.raises(InputError, match="more than 5 cells"):
            read_table(path, "kind")


@pytest.mark.parametrize(
    ("target", "most", "message"),
    [
        ("kind", 10**6, "more than 1,000,000 cells"),
        ("x", 10**9, "limit is 2,000 classes"),
        ("knid", 10**9, "Did you mean 'kind'"),
    ],
)
def test_a_long_csv_is_refused_before_it_is_read(path, monkeypatch, target, most, message):
    monkeypatch.setattr(sizes, "MAX_CELLS", most)
    monkeypatch.setattr("spherecover.tables.csv_input.BLOCK_CHARACTERS", 10_000)
    rows = pl.select(x=pl.int_range(600_000), kind=pl.lit("a"))
    path.write_text(rows[:50_000].write_csv() + "a,broken,row\n" + rows.write_csv())
    with pytest.raises(InputError, match=message):
        read_table(path, target)


def test_long_cells_at_the_end_are_not_taken_for_many(path, monkeypatch):
    monkeypatch.setattr(sizes, "MAX_CELLS", 10**6)
    path.write_text("x,kind\n" + "1,a\n" * 100_000 + ("words " * 50 + ",b\n") * 20_000)
    assert len(read_dataset(path, "kind").y) == 120_000


def test_too_many_rows_for_excel(path):
    pl.DataFrame({"x": np.zeros(1 << 20)}).write_parquet(path)
    table = read_dataset(path, None).table
    check_room(table, "out.csv")
    with pytest.raises(InputError, match="Excel sheet holds"):
        check_room(table, "out.xlsx")


def test_a_pickle_is_never_opened(path):
    with path.open("wb") as file:
        np.save(file, np.array([{}], object))
    with pytest.raises(InputError, match="Python objects"):
        read_table(path)
