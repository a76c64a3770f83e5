"""The target column, and labels in other files."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from spherecover import read_table
from spherecover.tables.label_files import questions
from spherecover.tables.reader import read_dataset
from spherecover.tables.writer import table_writer

UNLABELED = "x,code,day\n1.50,007,2024-01-31\n\n2.50,12,2024-02-01\n8.50,9,2024-02-13\n9.50,9,\n"


def table(*labels):
    return "x,kind\n" + "".join(f"{i * i}.5,{label}\n" for i, label in enumerate(labels))


def given(result):
    pairs = zip(result.column("predicted"), result.column("status"), strict=True)
    return [label if status == "given" else None for label, status in pairs]


def test_padding_with_nul_makes_no_class_of_its_own(label):
    labels = ["cat", "cat", "cat\0", "AA", "AA", "AA\0\0"]
    assert given(label(table(*labels, ""))) == ["cat"] * 3 + ["AA"] * 3 + [None]


def test_labels_are_kept_as_typed(label):
    labels = ["007", "7", "1.1", "1.10", "yes", "None", "a", "A", "AA", "Aa", "-"]
    assert given(label(table(*labels, ""))) == [*labels, None]


def test_spellings_merge_under_the_commonest(label):
    result = label(table("adelie", "Adelie", " Adelie ", "Adelie.", "Gentoo", "1.0", "1", "1"))
    assert given(result) == ["Adelie"] * 4 + ["Gentoo"] + ["1"] * 3
    assert result.column("kind")[:3] == ["adelie", "Adelie", " Adelie "]
    assert "'Adelie.', 'adelie' as 'Adelie'" in result.err


def test_markers_of_no_label(label):
    assert given(label(table("a", "b", "?", "NA", "N/A"))) == ["a", "b", None, None, None]
    assert given(label(table("a", "b", "?", "N/A", ""))) == ["a", "b", None, None, None]
    assert given(label(table("a", "b", "<NA>", "#REF!", "\\N"))) == ["a", "b", None, None, None]
    regions = table("EU", "NA", "")
    label(regions).refused("'NA'", "--unlabeled")
    assert given(label(regions, "--unlabeled", "")) == ["EU", "NA", None]
    assert given(label(regions, "--unlabeled", "NA")) == ["EU", None, None]


def test_minus_one(label):
    assert given(label(table(-1, 1))) == ["-1", "1"]
    label(table(0, 1, -1)).refused("--unlabeled")
    assert given(label(table(0, 1, -1), "--unlabeled", "-1")) == ["0", "1", None]
    assert given(label(table(0, 1, -1), "--unlabeled", "")) == ["0", "1", "-1"]


def test_measurements_are_no_target(label, penguins):
    label(penguins, target="bill_depth_mm").refused("'bill_depth_mm'", "measurements")
    label(table(*(f"${price}.25" for price in range(30)))).refused("measurements")


def test_a_letter_is_one_class_in_either_unicode_form(label):
    assert given(label(table("é", "é", "e\u0301", "É"))) == ["é", "é", "é", "É"]


@pytest.mark.parametrize(
    "text",
    ["kind\na\n\n\nb\n", "a\n\n?\nb", "kind\na\n\n\nb\n\n\n", "x,Kind\n1.5,a\n2.5,\n8.5,\n9.5,b"],
)
def test_one_label_for_each_row(label, text):
    Path("labels.csv").write_text(text)
    assert given(label(UNLABELED, "--labels", "labels.csv")) == ["a", None, None, "b"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("kind\na\nb\n", ["2 rows", "has 4"]),
        ("label\na\n\nb\n\n", ["header", "'kind'"]),
        ("row,label\n2,a\n", ["no column 'kind'"]),
        ("row,kind\n3,a\n", ["row '3'", "lacks"]),
        ("row,kind\n99,a\n", ["row '99'", "lacks"]),
        ("row,kind\n,a\n", ["lacks"]),
        ("row,kind\n2,a\n2,b\n", ["more than once"]),
        ("row,kind,x\n2,a,2.50\n", ["no longer matches", "row 2", "'2.50'", "'1.50'"]),
        ("row,kind,day\n4,a,31/01/2024\n", ["no longer matches"]),
        ("x,kind\n9.5,b\n8.5,\n2.5,\n1.5,a\n", ["no longer matches"]),
    ],
)
def test_labels_that_do_not_fit_the_table_are_refused(label, text, words):
    Path("labels.csv").write_text(text)
    label(UNLABELED, "--labels", "labels.csv").refused("labels.csv", *words)


def test_answers_survive_a_spreadsheet_and_later_ones_win(label):
    Path("one.csv").write_text(
        "row;kind;x;code;day\n6;b;9,5;9;\n2;b;1,5;7;31.01.24\n4;Skip;2,5;12;01-Feb\n;;;;\n"
    )
    Path("two.csv").write_text("row,kind\n2,a\n6,\n")
    result = label(UNLABELED, "--labels", "one.csv", "--labels", "two.csv")
    assert given(result) == ["a", None, None, "b"]
    assert "two.csv changes 1" in result.err
    assert read_dataset("data.csv", "kind", labels=["one.csv"]).skipped.tolist() == [1]


@pytest.mark.parametrize("name", ["next.csv", "next.xlsx", "next.parquet"])
def test_questions_come_back_as_labels(label, name):
    Path("data.csv").write_text("row,x,kind\n7,1.50,a\n7,=2,\n3,8.5,\n3,9.5,\n")
    dataset = read_dataset("data.csv", "kind")
    asked = questions(dataset.table, "kind", np.array([3, 1]))
    with table_writer(name) as write:
        write([asked._replace(cells=asked.cells.with_columns(kind=pl.Series(["b", "A"])))])
    assert given(label(None, "--labels", name)) == ["a", "A", None, "b"]


def test_embeddings_with_labels_beside_them(run, label):
    rng = np.random.default_rng(0)
    truth = np.arange(60) % 3
    np.save("x.npy", (rng.normal(size=(3, 20))[truth] + rng.normal(0, 0.1, (60, 20))).astype("f2"))
    np.save("y.npy", np.where(np.arange(60) < 6, truth, -1))
    options = "--labels", "y.npy", "--unlabeled", "-1", "--save", "model.npz"
    result = label(None, *options, name="x.npy")
    assert result.column("predicted") == list(map(str, truth))
    assert "embedding" in result.err
    assert run("predict", "model.npz", "x.npy").column("predicted") == list(map(str, truth))
    X, y = read_table("x.npy", "kind", labels="y.npy", unlabeled="-1")
    assert (X.shape, y.count()) == ((60, 1), 6)


def test_a_matrix_without_a_header_is_refused(label):
    Path("labels.csv").write_text("a\nb\n")
    label("0.5,1.5\n0.1,1.1\n7.5,8.5\n", "--labels", "labels.csv").refused("Add a header")
