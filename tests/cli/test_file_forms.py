"""A file as people save it gives the result of the clean one."""

import csv
import datetime as dt
import gzip
import io
import re
import sys
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest

DATA = Path(__file__).parents[1] / "data"


def semicolons(text):
    return text.replace(",", ";")


def accented(text):
    return text.replace("Biscoe", "Île Biscoé").replace("Dream", "Rêve d'été")


def chinese(text):
    return text.replace("Biscoe", "比斯科群岛").replace("female", "雌性").replace("male", "雄性")


def workbook(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def typed_rows(text):
    rows = csv.reader(io.StringIO(text))
    return [[float(x) if x[:1].isdigit() else x or None for x in row] for row in rows]


def parquet(text):
    pl.read_csv(text.encode(), null_values="NA").write_parquet(file := io.BytesIO())
    return file.getvalue()


FORMS = {
    "semicolons": semicolons,
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "decimal commas": lambda text: semicolons(text).replace(".", ","),
    "sep line": lambda text: "sep=;\r\n" + semicolons(text),
    "title rows": lambda text: "Penguins by species\n\n" + text,
    "padded title rows": lambda text: "species,,,,,,,\n,,,,,,,\n" + text,
    "comments above": lambda text: "# Exported: 2024-09-08\n# By: field team, winter\n" + text,
    "group names above": lambda text: "What,Where,Sizes,,,,,\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n", 3).replace("\n", "\n  \n,,,,,,,\n", 9),
    "a row of units": lambda text: text.replace("\n", "\n,,mm,mm,mm,g,,\n", 1),
    "dashes for units": lambda text: text.replace("\n", "\n,,-,-,-,-,,-\n", 1),
    "one unit among dashes": lambda text: text.replace("\n", "\n-,-,[-],-,-,[g],-,-\n", 1),
    "a ruled line": lambda text: text.replace("\n", "\n" + ",".join(["-----"] * 8) + "\n", 1),
    "two files joined": lambda text: text.replace("2008\n", f"2008\n\ufeff{text.split()[0]}\n", 1),
    "settings above": lambda text: "Scale,XR 7\nspecies,all\n\n" + text,
    "end-of-file mark": lambda text: text + "\x1a",
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 50).replace("2009\n", "2009\r"),
    "no last line end": str.rstrip,
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "trailing separators below the header": lambda text: re.sub(r"(?<=\d)\n", ",\n", text),
    "all quoted": lambda text: re.sub(r"(?m)(^|(?<=,))([^,\n]*)(?=[,\n])", r'"\2"', text),
    "spaces and quotes": lambda text: text.replace(",", ", ").replace("Dream", '"Dream"'),
    "inch marks": lambda text: text.replace('"Dream 5"" map"', 'Dream 5" map'),
    "header in capitals": lambda text: text.replace("species", " SPECIES ").replace("_", " "),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "gb18030": lambda text: text.encode("gb18030"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "parquet": parquet,
    "excel": lambda text: workbook({"Data": typed_rows(text)}),
    "excel, behind notes and a title": lambda text: workbook(
        {
            "Notes": [["Read me", "first"], ["Units", "mm"]],
            "Data": [[], [None, "Penguins"], [], *([None, *row] for row in typed_rows(text))],
        }
    ),
}

WORDINGS = {
    "utf-16": accented,
    "cp1252": accented,
    "gb18030": chinese,
    "inch marks": lambda text: text.replace("Dream", '"Dream 5"" map"'),
}


def answers(result):
    assert result.status == 0, result.err
    written = pl.read_parquet("out.parquet").drop_nulls("status")
    return written.select("predicted", "confidence", "status").rows()


@pytest.mark.parametrize("form", FORMS)
def test_label_and_predict_give_the_result_of_the_clean_file(run, label, penguins, form):
    options = "-o", "out.parquet"
    penguins = WORDINGS.get(form, str)(penguins)
    clean = answers(label(penguins, *options, "--save", "model.npz", target="species"))
    predicted = answers(run("predict", "model.npz", "data.csv", *options))
    assert len({row[0] for row in clean}) == 3

    assert answers(label(FORMS[form](penguins), *options, target="species")) == clean
    assert answers(run("predict", "model.npz", "data.csv", *options)) == predicted


def test_standard_input(run, label, penguins, monkeypatch):
    clean = label(penguins, target="species")
    packed = io.BytesIO(gzip.compress(penguins.encode()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(packed))
    assert label(None, name="-", target="species").column("predicted") == clean.column("predicted")


def test_the_summary_names_an_encoding_and_the_option_overrules_it(label, penguins):
    assert "encoding" not in label(accented(penguins), target="species").err
    assert "encoding gb18030" in label(chinese(penguins).encode("gb18030"), target="species").err
    greek = "x,kind\n1,άλφα\n5,βήτα\n1.5,\n".encode("cp1253")
    label(greek, "--encoding", "cp1253", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet")["predicted"].to_list() == ["άλφα", "βήτα", "άλφα"]
    label(greek, "--encoding", "utf-8").refused("data.csv", "--encoding")
    label(greek, "--encoding", "klingon").refused("no encoding 'klingon'")


def test_late_fraction_hash_row_and_short_row_are_read_as_written(label):
    body = "".join(f"n,{i % 7},\n" for i in range(30_000))
    result = label("note,x,kind\nn,0,a\nn,6,b\n" + body + "#1,5.5,\nn,1.5\n")
    assert result.column("note")[-2:] == ["#1", "n"]
    assert result.column("x")[-2:] == ["5.5", "1.5"]
    assert result.column("predicted")[-2:] == ["b", "a"]


def test_tsv_without_quoting(label):
    texts = ['"Hello" she said', "good bye", '"ok then', "hello there"]
    content = "kind\ttext\n" + "".join(map("{}\t{}\n".format, ["a", "b", "", ""], texts))
    assert label(content).column("text", "\t") == texts


def test_a_header_is_found_without_the_target(label):
    Path("labels.csv").write_text("a\nb\n")
    for content in (
        'text\ngood film\n"bad, really"\n',
        ",x\n0,1.5\n1,7\n",
        "Title\n0,1\n3,4\n9,7\n",
    ):
        assert label(content, "--labels", "labels.csv").column("predicted") == ["a", "b"]


def test_brackets_in_a_name_are_no_pattern(label):
    Path("a1.csv").write_text("x,kind\n1,wrong\n2,wrong\n")
    assert label("x,kind\n1,right\n3,\n", name="a[1].csv").column("predicted") == ["right"] * 2


def test_a_row_of_totals_is_kept_and_is_no_class(label):
    result = label("kind,x\na,1\nb,9\n,2\nTotal,12\n")
    assert result.column("predicted") == ["a", "b", "a", ""]
    assert result.column("kind")[-1] == "Total"
    assert "totals" in result.err
    assert label("kind,x\nTotal,1\nShell,9\nTotal,2\n").column("status") == ["given"] * 3


@pytest.mark.parametrize(
    "footer",
    [
        "```",
        "(3 rows)",
        ",Total,3",
        "Mean,4,1\nStd Dev,3,0",
        "Source: our survey",
        "\nCounted in spring\nand again",
        "Total,12,3\n* rounded",
    ],
)
def test_notes_under_the_table_are_kept_and_are_no_class(label, footer):
    result = label(f"kind,x,y\na,1,1\nb,9,1\n,2,1\n{footer}\n")
    assert result.column("status")[3:] == [""] * len(footer.strip().splitlines())
    assert "2 classes" in result.err


def test_a_last_row_named_max_is_data(label):
    assert "" not in label("name,x,kind\nAnn,1,a\nBo,9,b\nMax,2,\n").column("status")


def test_texts_still_to_label_are_no_notes(label):
    texts = "text,kind,by\ngood film,a,me\nbad film,b,me\ngood one,,\n\nNote: bad one,,\n"
    assert "" not in label(texts, "--column", "text=text").column("status")


@pytest.mark.parametrize("missing", ["?", "NA", "n/a", "-", "#N/A"])
def test_a_missing_number_leaves_its_column_numeric(label, missing):
    result = label(f"x,kind\n1.5,a\n9,b\n{missing},\n8,\n")
    assert result.column("predicted")[-1] == "b"
    assert re.search("number +'x'", result.err)


def test_a_stray_word_is_named_by_its_spreadsheet_row(label):
    rows = [f"{i * 37 % 101}.5,{'ab'[i % 2]}" for i in range(2000)]
    rows[1500] = "oops,a"
    text = "Title\n\nx,kind\n\n" + "\n".join(rows)
    label(text).refused("Row 1505", "'x'", "'oops'", "--column")
    assert label(text, "--column", "x=number").status == 0


def test_the_raw_penguins(run):
    table = pl.read_csv(DATA / "penguins-raw.csv", infer_schema=False)
    truth = table["Species"]
    hidden = pl.Series(np.arange(len(table)) % 10 != 0)
    table.with_columns(truth.set(hidden, None)).write_csv("raw.csv")
    result = run("label", "raw.csv", "--target", "Species")
    assert (pl.Series(result.column("predicted")) == truth).filter(hidden).mean() > 0.9
    unused = "".join(line for line in result.err.splitlines() if "not used" in line)
    assert "'Sample Number'" in unused
    assert "'Individual ID'" in unused
    assert re.search("date +'Date Egg'", result.err)
    assert result.column("Individual ID") == table["Individual ID"].to_list()


def test_sheets(label):
    rows = [["x", "kind"], [1, "a"], [9, "b"], [2, None]]
    book = workbook({"2023": rows, "2024": [*rows, [8, None]]})
    label(book).refused("'2023', '2024'", "--sheet")
    label(book, "--sheet", "2025").refused("no sheet '2025'")
    assert label(book, "--sheet", "2024").column("predicted") == ["a", "b", "a", "b"]
    label("x,kind\n1,a\n", "--sheet", "2024").refused("no workbook")


def test_excel_cells_come_back_in_their_types(label):
    day = dt.datetime(2024, 1, 31)
    rows = [
        ["x", "mixed", "code", "when", "ok", "kind"],
        [1e-12, 1.5, "007", day, True, 1],
        [9.123456789012, "NA", "12", day + dt.timedelta(hours=30), False, 2],
        [2, 3, "None", None, None, None],
    ]
    assert label(workbook({"Birds": rows}), "-o", "out.xlsx", name="data.xlsx").status == 0
    written = list(openpyxl.load_workbook("out.xlsx")["Birds"].values)
    assert [list(row[:6]) for row in written] == rows
    assert [row[6] for row in written[:3]] == ["predicted", 1, 2]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", ["no table"]),
        ("x,kind\n", ["no rows"]),
        ("x,Kinds\n1,a\n", ["no column 'kind'", "'Kinds'"]),
        ("x,kind,kind\n1,a,b\n", ["2 columns are named 'kind'"]),
        ("x,kind\n1,\n2,\n", ["No row has a label", "suggest"]),
        ("id,kind\n1,a\n2,b\n3,\n", ["No usable column"]),
        ("x,kind\n1,a\n\n2,5,b\n", ["row 4 has 3 cells"]),
        ('x,kind\n1,a\n2,"b\n3,a\n4,b\n', ["row 3", "quote"]),
        ('x,kind\n1,"say "hi" now"\n2,b\n', ["row 2", "quote"]),
        ("kind\na\nb\n", ["only the target"]),
        ('[{"x": 1, "kind": "a"}]', ["JSON"]),
        ("<html><table>", ["HTML"]),
        ("x,kind\n1,a\ninf,b\n3,\n", ["Row 3", "'x'"]),
        (gzip.compress(b"x,kind\n1,a\n" * 99)[:-9], ["Cannot read data.csv"]),
        (b"PK\x03\x04 and no more", ["Cannot read data.csv"]),
        (b"PAR1\x15\x04 and no more", ["Cannot read data.csv"]),
        (b"\x93NUMPY and no more", ["Cannot read data.csv"]),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), ["Error: "]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_file_that_cannot_be_used_gets_its_cause(label, content, words):
    label(content).refused(*words)


def test_a_missing_file_and_bad_options(label):
    label(None, name="absent.csv").refused("absent.csv", "No such file")
    table = "x,kind\n1,a\n9,b\n"
    label(table, "--ignore", "y").refused("no column 'y'")
    label(table, "--column", "x").refused("COLUMN=KIND")
    label(table, "--column", "x=colour").refused("'colour'", "'category'")
    label(table, "--ignore", "kind").refused("is the target")
    assert label(table, "--min-confidence", "90").status == 2


def test_a_surveys_questions_are_kept_and_are_no_class(label):
    top = 'q1,q2,kind\nHow tall?,How old?,Which kind?\n{"Id":"Q1"},{"Id":"Q2"},{"Id":"Q3"}\n'
    result = label(top + "1,1,a\n9,8,b\n2,1,\n", "-o", "out.xlsx")
    assert "2 rows of units" in result.err
    rows = list(openpyxl.load_workbook("out.xlsx").active.values)
    assert [row[0] for row in rows] == ["q1", "How tall?", '{"Id":"Q1"}', 1, 9, 2]
    assert [row[3] for row in rows] == ["predicted", None, None, "a", "b", "a"]


def test_units_stand_over_dates_and_amounts_too(label):
    body = "2021-03-01,$1.50,a\n2021-09-01,$9.00,b\n2021-03-02,$2.00,\n"
    result = label("day,price,kind\nyyyy-mm-dd,USD,text\n" + body)
    assert result.column("predicted") == ["", "a", "b", "a"]


def test_a_first_row_of_data_is_no_subheader(label):
    body = "1,1,a\n9,8,b\n2,1,\n" * 20
    assert label("x,y,kind\nNA,?,a\n" + body).column("status")[0] == "given"
    assert label("x,y,kind\nNA,NA,\n" + body).column("status")[0]
    label("x,y,kind\noops,1,a\n" + body).refused("Row 2", "'oops'")
    label("x,y,kind\nND,ND,a\n" + body + "ND,ND,b\n").refused("Row 2", "'ND'")


def test_a_merged_cell_holds_for_all_its_rows(label):
    rows = [[], [None, "x", "kind"], *([None, x, None] for x in (1, 2, 8, 9, 9.5))]
    book = openpyxl.load_workbook(io.BytesIO(workbook({"Birds": rows})))
    book["Birds"]["C3"], book["Birds"]["C6"] = "a", "b"
    book["Birds"].merge_cells("C3:C5")
    book.save("data.xlsx")
    result = label(None, name="data.xlsx")
    assert result.column("predicted") == ["a", "a", "a", "b", "b"]
    assert result.column("status").count("given") == 4


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *[("cp1253", "κόκκινο μικρό"), ("cp1254", "kırmızı küçük"), ("cp1256", "أحمر صغير")],
        *[("cp1252", "café thé"), ("cp932", "東京 あか"), ("cp949", "서울 빨강")],
        *[("gb18030", "男 女"), ("utf-8", "é 好")],
    ],
)
def test_a_few_words_among_numbers_show_their_code_page(label, encoding, words):
    text = "x,kind\n" + "1.37,{}\n9.25,{}\n".format(*words.split()) * 70
    label(text.encode(encoding), "-o", "out.parquet")
    assert pl.read_parquet("out.parquet")["kind"].to_list() == words.split() * 70


def test_garbled_names_point_to_the_encoding(label):
    content = "x,Größe\n1,süß\n9,b\n".encode("mac_roman")
    label(content, target="Größe").refused("no column 'Größe'", "--encoding")


def test_an_archive_is_no_workbook(label):
    np.savez("data.npz", x=[1])
    label(None, name="data.npz").refused("Unpack it")
