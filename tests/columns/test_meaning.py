import numpy as np
import polars as pl
import pytest

from spherecover.columns.schema import learn_schema
from spherecover.errors import InputError

rng = np.random.default_rng(0)
WORDS = ["the", "a", "red", "small", "library", "tool", "for", "of", "game", "data", "fonts"]


def kind(name, values):
    frame = pl.DataFrame({name: values, "other": np.arange(len(values)) + 0.5})
    forward, backward = (learn_schema(rows).columns[0].kind for rows in (frame, frame.reverse()))
    assert forward == backward
    return forward


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", np.arange(12)),
        ("n", np.arange(1001.0, 1101)),
        ("n", rng.permutation(3000)[:1000]),
        ("n", np.r_[1:500, 7, 7]),
        ("n", np.r_[1:153, 1:125, 1:69]),
        ("n", np.r_[1:40, 42:153, 1:125, 2:69]),
        ("Sample Number", rng.integers(1, 150, 300)),
        ("Unnamed: 0", [4, 90, 17]),
        ("", [4, 90, 17]),
        ("customerID", rng.integers(10**9, size=50).repeat(4)),
        ("Invoice No.", rng.integers(10**9, size=50)),
        ("user_id", ["ann", "bob", "cy"]),
        ("tag", [f"N{row // 3}A{row % 2}" for row in range(300)]),
        ("tag", [f"U{row}" for row in range(12_000)]),
        ("id", [*map(str, range(50)), "50b"]),
        ("who", [f"Patient {row}" for row in range(30)]),
        ("key", [rng.bytes(16).hex() for _ in range(30)]),
    ],
)
def test_ids(name, values):
    assert kind(name, values) == "id"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a", np.sort(rng.integers(18, 90, 300))),
        ("a", np.sort(rng.integers(0, 90, 60))),
        ("income", np.sort(rng.choice(100_000, 200, replace=False))),
        ("Year", np.arange(1950, 2020)),
        ("Depth (m)", np.arange(100)),
        ("depth", np.linspace(0, 1, 200)),
        ("h", np.tile(np.arange(24), 10)),
        ("y", np.tile(np.arange(1950, 2020), 3)),
        ("visits", np.sort(rng.geometric(0.1, 5000))),
        ("x", [0, 1, 2, 3, 4, 100, 101]),
        ("number of rooms", rng.integers(1, 9, 40)),
        ("seed number", rng.integers(20, 90, 100)),
        ("Mach number", rng.random(40)),
        ("acid", rng.integers(10**6, size=40)),
        ("ID", rng.random(40)),
    ],
)
def test_measurements_are_not_ids(name, values):
    assert kind(name, values) == "number"


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["red", "green", "blue"], "category"),
        (["A11", "A12", "A13"] * 9, "category"),
        ([f"S{row % 150}" for row in range(900)], "category"),
        (["strongly disagree", "neither agree nor disagree"] * 9, "category"),
        (["x", None, None], "category"),
        (["1", None, None], "category"),
        (["[10-20]", "[20-30]"], "category"),
        (pl.Series(["1", "2", "3"], dtype=pl.Categorical), "category"),
        ([" ".join(rng.choice(WORDS, 5)) for _ in range(12)], "text"),
        ([" ".join(rng.choice(WORDS, 5)) for _ in range(200)] * 5, "text"),
        ([f"第{row}次送货很快，质量很好" for row in range(12)], "text"),
        ([f"disk {row} failed on boot" for row in range(12)], "text"),
        (["same", " SAME"], "constant"),
        (["NA", ""], "ignored"),
        ([b"a", b"b"], "ignored"),
        ([[1.0, 2.0], [3.0, 4.0]], "embedding"),
    ],
)
def test_other_kinds(values, expected):
    assert kind("a", values) == expected


def test_only_a_full_set_of_added_columns_is_left_out():
    def used(*names):
        frame = pl.DataFrame({name: [0.5, 1.5] for name in ("x", *names)})
        return [column.name for column in learn_schema(frame).columns if column.width]

    assert used("predicted", "confidence", "status") == ["x"]
    assert used("status", "predicted_2", "confidence_2", "status_2") == ["x", "status"]
    assert used("confidence", "status") == ["x", "confidence", "status"]


def test_declarations_overrule():
    frame = pl.DataFrame({"id": [1, 2, 3], "Zip Code": [7, 7, 9], "x": [0.5, 1, 2]})
    schema = learn_schema(frame, kinds={"id": "number", "zip_code": "category", 2: "ignore"})
    assert [column.kind for column in schema.columns] == ["number", "category", "ignored"]


def test_no_usable_column_is_an_error_but_equal_rows_are_not():
    with pytest.raises(InputError, match=r"No usable column.*'id'.*'site'"):
        learn_schema(pl.DataFrame({"id": [1, 2, 3], "site": ["a"] * 3}))
    assert len(learn_schema(pl.DataFrame({"x": [0, 0, 0]})).owners) == 1
    assert len(learn_schema(pl.DataFrame({"colour": ["red"]})).owners) == 1
