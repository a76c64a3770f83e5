from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from spherecover import CMLClassifier, CoverClassifier
from spherecover.columns.schema import encode, learn_and_encode
from spherecover.errors import InputError

rng = np.random.default_rng(0)
WORDS = ["the", "a", "red", "small", "library", "tool", "for", "of", "game", "data", "fonts"]


def learn_schema(X, **options):
    return learn_and_encode(X, **options)[0]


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
        *[
            (name, rng.choice(10**6, 30, replace=False))
            for name in ("CUSTOMERID", "Kundennummer", "SKU", "__index_level_0__", "ID (system)")
        ],
        ("Sample (no.)", np.arange(30)),
        ("S.No", np.arange(1, 7)),
        ("contact", [f"{a}.{b}@example.com" for a in WORDS for b in WORDS]),
        ("contact", [f"+1 (555) 010-{row:04}" for row in range(30)]),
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
        ("wavelength", np.arange(400, 700)),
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
        (["AA", "Aa", "aa"] * 3, "category"),
        (["same", " SAME"], "constant"),
        (["NA", ""], "ignored"),
        ([b"a", b"b"], "ignored"),
        ([[1.0, 2.0], [3.0, 4.0]], "embedding"),
    ],
)
def test_other_kinds(values, expected):
    assert kind("a", values) == expected


def test_added_columns_are_left_out_but_not_a_users_own():
    def used(*names, **others):
        frame = pl.DataFrame({name: [0.5, 1.5] for name in ("x", *names)} | others)
        return [column.name for column in learn_schema(frame).columns if column.width]

    assert used("predicted", "confidence", "status") == ["x"]
    assert used("status", "predicted_2", "confidence_2", "status_2") == ["x", "status"]
    assert used("confidence", "status") == ["x", "confidence", "status"]
    assert used("predicted", "confidence") == ["x"]
    assert used("predicted", status=["given", "covered"]) == ["x"]
    assert used("confidence", status=["given", "covered"]) == ["x"]
    assert used("predicted") == ["x", "predicted"]


@pytest.mark.parametrize("estimator", [CoverClassifier, CMLClassifier])
def test_a_column_that_is_filled_only_beside_a_label_is_left_out(estimator):
    blanks = [None] * 6
    frame = pd.DataFrame(
        {
            "x": [0.5, 9.5, 0.1, 0.2, 0.3, 9.1, 9.2, 9.3],
            "kind": ["a", "b", *blanks],
            "code": [1, 2, *blanks],
            "by": ["me", "you", *["n/a"] * 6],
            "seldom": [1.5, 2.5, *blanks[1:], 3.5],
        }
    )
    model = estimator().fit(frame, frame["kind"])
    assert [column.name for column in model.schema_.columns if column.width] == ["x", "seldom"]
    assert estimator(columns={"by": "category"}).fit(frame, frame["kind"]).schema_.columns[3].width


def test_case_tells_genotypes_apart_only_where_it_was_seen_to():
    def rows(fitted, new):
        return encode(learn_schema(pl.DataFrame({"a": fitted})), pl.DataFrame({"a": new})).tolist()

    assert rows(["AA", "Aa", "aa"], ["Aa", "aa"]) == [[0, 1, 0], [0, 0, 1]]
    assert rows(["cc", "ff"], ["CC", "Ff"]) == [[1, 0], [0, 1]]


@pytest.mark.parametrize("bare", [["0.5", "12"], [0.5, 12.0]])
def test_a_percentage_that_lost_its_sign_is_refused(bare):
    schema = learn_schema(pl.DataFrame({"a": ["5%", "80%"]}))
    assert encode(schema, pl.DataFrame({"a": [0.12, 1.5]})).tolist() == [[0.12], [1.5]]
    assert encode(schema, pl.DataFrame({"a": ["900%"]})).tolist() == [[9]]
    with pytest.raises(InputError, match=r"Row 1.*no percent sign"):
        encode(schema, pl.DataFrame({"a": bare}))


def test_odd_objects_in_pandas():
    cells = {"n": [Decimal("1.250"), Decimal(980), None], "t": ["a\ud83d", "b", "b"]}
    frame = pd.DataFrame(cells, dtype=object)
    expected = [[1.25, 0, 1], [980, 1, 0], [np.nan, 1, 0]]
    np.testing.assert_array_equal(encode(learn_schema(frame), frame), expected)


def test_declarations_overrule():
    frame = pl.DataFrame({"id": [1, 2, 3], "Zip Code": [7, 7, 9], "x": [0.5, 1, 2]})
    schema = learn_schema(frame, kinds={"id": "number", "zip_code": "category", 2: "ignore"})
    assert [column.kind for column in schema.columns] == ["number", "category", "ignored"]


def test_no_usable_column_is_an_error_but_equal_rows_are_not():
    with pytest.raises(InputError, match=r"No usable column.*'id'.*'site'"):
        learn_schema(pl.DataFrame({"id": [1, 2, 3], "site": ["a"] * 3}))
    assert len(learn_schema(pl.DataFrame({"x": [0, 0, 0]})).owners) == 1
    assert len(learn_schema(pl.DataFrame({"colour": ["red"]})).owners) == 1
