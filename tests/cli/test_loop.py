import csv
import json
from pathlib import Path

import numpy as np
import pytest

PENGUINS = Path(__file__).parents[1] / "data" / "penguins.csv"
TABLE = ("data.csv", "--target", "species")


def read(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def truth(run):
    """The penguins' species by row number. ``data.csv`` has no such column."""
    rows = read(PENGUINS)
    species = {str(number): row.pop("species") for number, row in enumerate(rows, 2)}
    write("data.csv", rows)
    return species


@pytest.fixture
def some(run, penguins):
    Path("data.csv").write_text(penguins, encoding="utf-8")


def test_three_rounds_from_no_labels(run, truth):
    files, asked = [], []
    for name in ("1.csv", "2.csv", "3.csv"):
        assert run("suggest", *TABLE, "-n", 8, "-o", name, *files).status == 0
        rows = read(name)
        assert [row["species"] for row in rows] == [""] * 8
        for row in rows:
            row["species"] = truth[row["row"]]
        rows[-1]["species"] = "skip"
        write(name, rows)
        files += ["--labels", name]
        asked += [row["row"] for row in rows]
    assert len(set(asked)) == 24

    result = run("label", *TABLE, *files)
    assert result.column("status").count("given") == 21
    assert np.mean(np.array(result.column("predicted")) == list(truth.values())) > 0.95
    assert "Expected accuracy of the filled labels" in result.err
    assert json.loads(run("evaluate", *TABLE, *files, "--json").out)["baseline"]["rows"] == 21

    write("data.csv", read("data.csv")[::-1])
    run("suggest", *TABLE, *files).refused("no longer matches")


def test_each_slip_in_the_loop_points_to_the_next_step(run, truth):
    run("label", *TABLE).refused("--labels", "suggest")
    run("suggest", *TABLE, "-o", "1.csv")
    run("label", *TABLE, "--labels", "1.csv").refused("Fill in that column of 1.csv")
    second = run("suggest", *TABLE, "--labels", "1.csv", "-o", "round 2.csv")
    assert "--labels 1.csv --labels 'round 2.csv'" in second.err


def test_suggest_says_when_nothing_is_left(run):
    run("suggest", PENGUINS, "--target", "species", "-o", "next.csv").refused("none is left")
    assert not Path("next.csv").exists()


def test_suggest_keeps_a_file_that_holds_answers(run, truth):
    for _ in range(2):
        assert run("suggest", *TABLE, "-n", 2, "-o", "next.csv").status == 0
    rows = read("next.csv")
    rows[0]["species"] = "Adelie"
    write("next.csv", rows)
    run("suggest", *TABLE, "-o", "next.csv").refused("next.csv", "--labels")
    assert read("next.csv") == rows


def test_suggest_keeps_answers_beside_cells_that_are_ambiguous_alone(run, truth):
    Path("next.csv").write_text("row,species,seen\n5,Adelie,03/04/2021\n9,,05/06/2021\n")
    run("suggest", *TABLE, "-o", "next.csv").refused("next.csv", "holds labels")


def test_a_wrong_label_is_kept_and_listed_under_its_row_number(run):
    rows = read(PENGUINS)
    rows[20]["species"] = "Gentoo"
    write("data.csv", rows)
    result = run("label", *TABLE)
    assert result.column("predicted")[20] == "Gentoo"
    assert result.err.split("Doubt\n")[1].split()[:3] == ["22", "Gentoo", "Adelie"]


def test_evaluate_prints_what_its_json_holds(run, some):
    methods = ("--method", "cml", "--method", "hbcml")
    found = json.loads(run("evaluate", *TABLE, *methods, "--json").out)
    text = run("evaluate", *TABLE, *methods).out
    assert list(found["scores"]) == ["cml", "hbcml"]
    assert f"{found['scores']['cml']['accuracy']['value']:.0%} (" in text
    assert f"{100 * found['differences']['hbcml']['value']:+.1f} (" in text


@pytest.mark.parametrize("method", ["cover", "hbcml", "cml"])
def test_explain_agrees_with_label_and_its_terms_add_up(run, some, method):
    predicted = run("label", *TABLE, "--method", method).column("predicted")
    out = run("explain", *TABLE, "--method", method, "--row", 17).out
    assert f"Row 17 is {predicted[15]}," in out
    _, terms, columns = out.strip().split("\n\n")
    *weights, total = (float(line.split()[-1]) for line in terms.splitlines()[1:])
    assert sum(weights) == pytest.approx(total, abs=0.005)
    name, value = columns.splitlines()[1].split()[:2]
    assert read("data.csv")[15][name] == value


def test_explain_follows_a_chain_by_row_numbers(run):
    Path("data.csv").write_text("Shapes\n\nx,y,species\n0,4,a\n4,0,b\n2,-6,\n0,3,\n0,2,\n0,-1,\n")
    out = run("explain", *TABLE, "--method", "hbcml", "--row", 6).out
    assert "chain to row 9" in out
    run("explain", *TABLE, "--row", 3).refused("from 4 to 9")


@pytest.mark.parametrize("cell", ["", " ", "?"])
def test_explain_calls_a_missing_cell_missing(run, cell):
    Path("data.csv").write_text(f"x,y,species\n1,1,a\n2,2,a\n3,1,a\n9,9,b\n{cell},2,\n")
    out = run("explain", *TABLE, "--method", "cml", "--row", 6).out
    assert ["x", "missing"] in [line.split()[:2] for line in out.splitlines()]


def test_escape_codes_in_labels_stay_text(run, penguins):
    Path("data.csv").write_text(penguins.replace("Adelie", "\x1b[31mred"), encoding="utf-8")
    for result in run("evaluate", *TABLE, "--method", "cml"), run("explain", *TABLE, "--row", 2):
        assert "\x1b" not in result.out + result.err
        assert r"\x1b[31mred" in result.out
