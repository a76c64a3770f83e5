"""What label and predict write."""

import datetime as dt
import gzip
import sys
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest

import spherecover
from spherecover.tables import arrays, csv_input

TABLE = "x,kind\n1,a\n9,b\n2,\n"


@pytest.mark.parametrize(
    ("method", "name", "parameters"),
    [
        ([], "CoverClassifier", {}),
        (["--method", "hbcml"], "HBCMLClassifier", {}),
        (["--method", "cml"], "CMLClassifier", {}),
        (["--method", "cml-center"], "CMLClassifier", {"fallback": "center"}),
    ],
)
def test_the_commands_agree_with_python(run, penguins, method, name, parameters):
    Path("data.csv").write_text(penguins)
    options = "--ignore", "sex", "--column", "year=category", "--save", "model.npz"
    result = run("label", "data.csv", "--target", "species", *method, *options)
    columns = {"sex": "ignore", "year": "category"}
    X, y = spherecover.read_table("data.csv", "species", columns=columns)
    model = getattr(spherecover, name)(**parameters).fit(X, y)
    assert result.column("predicted") == model.transduction_.tolist()
    confidence = np.array(result.column("confidence"), float)
    np.testing.assert_allclose(confidence, model.decisions_.confidence, atol=1e-4)
    assert run("predict", "model.npz", "data.csv").column("predicted") == model.predict(X).tolist()


def test_a_csv_keeps_its_dialect_and_its_cells(label):
    lines = ["sep=;", "x; Größe ;;kind", '1,50;"a;""b""\r\nc";007;süß', "9,0; d ;;b"]
    content = "".join(line + "\r\n" for line in lines).encode("cp1252")
    assert label(content, "--encoding", "cp1252", "-o", "out.csv").status == 0
    added = ["", ";predicted;confidence;status", ";süß;1,0;given", ";b;1,0;given"]
    expected = "".join(f"{line}{end}\r\n" for line, end in zip(lines, added, strict=True))
    assert Path("out.csv").read_bytes() == expected.encode("cp1252")


def test_the_extension_sets_the_format(label):
    plain = label(TABLE).out
    for name in ("out.TSV", "out.csv.gz", "out.parquet"):
        assert label(TABLE, "-o", name).out == ""
    assert Path("out.TSV").read_text() == plain.replace(",", "\t")
    assert gzip.decompress(Path("out.csv.gz").read_bytes()).decode() == plain
    assert pl.read_parquet("out.parquet").write_csv() == plain
    label(TABLE, "-o", "out.json").refused("out.json", ".xlsx")


def test_excel_output_has_numbers_that_show_as_typed(label):
    label("x,zip,version,kind\n1.50,01234,1.1,a\n9,90210,1.10,b\nNA,,,\n", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [row[:3] for row in sheet.values][1:] == [
        (1.5, "01234", "1.1"),
        (9, "90210", "1.10"),
        ("NA", None, None),
    ]
    assert sheet["A2"].number_format == "0.00"


def test_parquet_keeps_its_types_and_every_type_can_be_written(label):
    frame = pl.DataFrame(
        {
            "x": pl.Series([0.1, 9], dtype=pl.Float32),
            "^id.*$": [2**62, 5],
            "list ": [[1.5, 2.0], None],
            "born": [dt.date(1850, 1, 2), None],
            "kind": [True, False],
        }
    )
    frame.write_parquet("data.parquet")
    for output in ("out.parquet", "out.xlsx", "out.csv"):
        assert label(None, "-o", output, name="data.parquet").status == 0
    written = pl.read_parquet("out.parquet")
    assert written.columns[:5] == frame.columns
    assert [row[:6] for row in written.rows()] == [(*row, row[-1]) for row in frame.rows()]
    assert f'0.1,{2**62},"[1.5,2.0]",1850-01-02,true,true' in Path("out.csv").read_text()
    _, first, _ = openpyxl.load_workbook("out.xlsx").active.values
    assert first[:5] == (0.1, str(2**62), "[1.5,2.0]", "1850-01-02", True)


def test_labels_never_become_formulas_or_markup(label):
    live, inert = ["=SUM(A1)", "@SUM(A1)", "-1+A1"], ["-1", "+", "-ve", "<script>", "<r>x</r>"]
    labels = [*live, *inert, "{=A1}", "http://a.example"]
    text = "x,kind\n" + "".join(f"{i * i},{name}\n" for i, name in enumerate(labels))
    result = label(text, "--unlabeled", "")
    assert result.column("kind") == labels
    assert result.column("predicted") == ["'" + name for name in live] + labels[3:]

    label(text, "--unlabeled", "", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    for column in "BC":
        cells = [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet[column][1:]]
        assert cells == [(name, "s", None) for name in labels]
    assert label(None, "--unlabeled", "", name="out.xlsx").column("kind")[0] == "'=SUM(A1)"


def test_escape_codes_do_not_reach_a_terminal(label, monkeypatch):
    text = "\x1b[2Jx,kind\n1,\x1b[31ma\n9,b\n"
    assert "\x1b" in label(text).out
    monkeypatch.setattr(sys.stdout.buffer, "isatty", lambda: True)
    result = label(text)
    assert "\x1b" not in result.out + result.err
    assert "\\x1b[31ma" in result.out


def test_existing_columns_are_not_overwritten(label):
    own = label("status,kind\nopen,a\nshut,b\nopen,\n")
    assert own.column("status") == ["open", "shut", "open"]
    assert own.column("predicted_2") == ["a", "b", "a"]
    again = label(label(TABLE).out)
    assert again.column("confidence_2") == again.column("confidence")
    assert "'predicted', 'confidence', 'status': an earlier run's output" in again.err


def test_min_confidence_blanks_doubtful_rows(run, label, penguins):
    option = "--min-confidence", "0.9"
    labeled = label(penguins, *option, "--save", "model.npz", target="species")
    for result in (labeled, run("predict", "model.npz", "data.csv", *option)):
        blank = [name == "" for name in result.column("predicted")]
        assert blank == [float(value) < 0.9 for value in result.column("confidence")]
        assert 0 < sum(blank) < len(blank)
        assert f"Left {sum(blank)} rows blank" in result.err


def test_predict_matches_columns_by_name(run, label):
    label("x,colour,kind\n1,red,a\n9,blue,b\n2,red,\n", "--save", "model.npz")
    Path("new.csv").write_text("New birds\nextra,Colour,x\nq,green,8.5\nr,red,1\n")
    assert run("predict", "model.npz", "new.csv").column("predicted") == ["b", "a"]
    Path("new.csv").write_text("x,shade\n1,red\n")
    run("predict", "model.npz", "new.csv").refused("'colour'")


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(csv_input, "_SAMPLE_SIZE", 500)
    monkeypatch.setattr(csv_input, "BLOCK_CHARACTERS", 1)
    monkeypatch.setattr(arrays, "BLOCK_BYTES", 10_000)


@pytest.mark.parametrize("source", ["new.csv", "new.parquet"])
@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_streaming_equals_reading_whole(run, label, penguins, small_blocks, source, output):
    label(penguins, "--save", "model.npz", target="species")
    rows = pl.concat([pl.read_csv("data.csv", null_values="NA")] * 5)
    rows.write_csv("new.csv")
    rows.write_parquet("new.parquet", row_group_size=300)
    assert "1,720 rows" in run("predict", "model.npz", source, "-o", output).err
    written = (pl.read_csv if output == "out.csv" else pl.read_parquet)(output)
    whole = spherecover.load("model.npz").decide(rows)
    assert written["predicted"].to_list() == whole.label.tolist()
    assert written["status"].to_list() == whole.status.tolist()
    assert written["body_mass_g"].cast(pl.Int64).equals(rows["body_mass_g"])


@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_late_error_names_its_row_and_leaves_no_file(run, label, small_blocks, output):
    label(TABLE, "--save", "model.npz")
    Path("new.csv").write_text("x,note\n" + "1.5,n\n" * 900 + "oops,n\n")
    run("predict", "model.npz", "new.csv", "-o", output).refused("Error: Row 902", "'oops'")
    assert sorted(path.name for path in Path().iterdir()) == ["data.csv", "model.npz", "new.csv"]


@pytest.mark.parametrize("cells", [("1,250", "980"), ("1.250", "980")])
def test_thousands_do_not_become_fractions_in_excel(label, cells):
    label("x\tkind\n{}\ta\n{}\tb\n".format(*cells), "-o", "out.xlsx")
    assert [row[0] for row in openpyxl.load_workbook("out.xlsx").active.values] == ["x", *cells]


def test_dates_and_thousands_do_not_hide_a_decimal_comma(label):
    result = label("day;n;x;kind\n25.03.2021;1.250;0,5;a\n26.03.2021;2.100;7,5;b\n")
    assert result.column("confidence", ";") == ["1,0", "1,0"]


def test_images_and_durations_can_be_written_as_text(label):
    spans = [dt.timedelta(hours=30), dt.timedelta(seconds=61.5)]
    frame = pl.DataFrame({"image": [{"bytes": b"\xff"}, None], "took": spans, "kind": ["a", "b"]})
    frame.write_parquet("data.parquet")
    result = label(None, name="data.parquet")
    assert result.column("image") == ['{"bytes": "ff"}', ""]
    assert result.column("took") == ["30:00:00", "0:01:01.500000"]


def test_the_summary_fits_a_terminal_and_names_what_was_saved(label):
    names = [f"the length of part {i}" for i in range(9)]
    text = ",".join([*names, "kind"]) + "\n" + "1.5," * 9 + "a\n" + "2.5," * 9 + "b\n"
    account = label(text, "--save", "model.npz").err
    lines = [line for line in account.splitlines() if "part" in line]
    assert max(map(len, lines)) <= 80
    assert all(repr(name) in account for name in names)
    assert "Saved the model as model.npz" in account
