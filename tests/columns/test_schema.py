import io
import subprocess
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from spherecover.columns.categories import MAX_LEVELS
from spherecover.columns.cells import type_cells
from spherecover.columns.column import CellError
from spherecover.columns.schema import encode, learn_and_encode
from spherecover.errors import InputError

nan = np.nan
TABLE = pl.DataFrame(
    {
        "id": [1, 2, 3, 4],
        "Body Mass": [3750, None, 4100, 5200],
        "depth": [18.5, 17.25, None, 20.0],
        "island": ["Dream", "Biscoe", None, "Dream"],
        "ringed": [True, False, None, True],
        "seen": [date(1970, 1, 2), date(1970, 1, 25), None, date(1970, 2, 3)],
    }
)
FEATURES = [
    [3750, 18.5, 1, 0, 1, 1],
    [nan, 17.25, 0, 1, 0, 24],
    [4100, nan, nan, nan, nan, nan],
    [5200, 20, 1, 0, 1, 33],
]


def learn_schema(X, **options):
    return learn_and_encode(X, **options)[0]


def features(X, **options):
    """What the fit encodes, which must be what the same rows give when they come again."""
    schema, matrix = learn_and_encode(X, **options)
    assert_array_equal(encode(schema, X), matrix)
    return matrix


FORMS = {
    "polars": TABLE,
    "lazy": TABLE.lazy(),
    "text": TABLE.cast(pl.String),
    "typed text": type_cells(TABLE.cast(pl.String)),
    "narrow": TABLE.cast({"depth": pl.Float32, "Body Mass": pl.UInt16, "island": pl.Categorical}),
    "decimal": TABLE.cast({"depth": pl.Decimal(9, 2), "seen": pl.Datetime("ms", "UTC")}),
    "pandas": TABLE.to_pandas(),
    "pandas from CSV": pd.read_csv(io.StringIO(TABLE.write_csv())),
    "nullable": TABLE.to_pandas().convert_dtypes(),
    "arrow": TABLE.to_pandas(use_pyarrow_extension_array=True),
    "objects": TABLE.to_pandas().astype(object),
    "categorical": TABLE.to_pandas().astype({"island": "category", "seen": "datetime64[s]"}),
    "retyped": pl.DataFrame(
        {
            "ID": ["1", "2", "3", "4"],
            " body_mass": ["3.750", "-", "4.100", "5.200"],
            "DEPTH": ["18,5", "17,25", "", "20"],
            "Island": ["dream ", "ＢＩＳＣＯＥ", "n/a", "DREAM."],
            "ringed": ["ja", "nein", None, "Ja"],
            "seen": ["2.1.1970", "25.01.1970", "?", "3. Feb. 1970"],
        }
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_features(form):
    assert_array_equal(features(FORMS[form]), FEATURES)
    assert_array_equal(encode(learn_schema(TABLE), FORMS[form]), FEATURES)
    assert_array_equal(encode(learn_schema(FORMS[form]), TABLE), FEATURES)


@pytest.mark.parametrize("form", ["polars", "text", "retyped"])
def test_a_row_alone_is_encoded_as_in_its_batch(form):
    schema = learn_schema(TABLE)
    assert_array_equal(np.vstack([encode(schema, FORMS[form][row]) for row in range(4)]), FEATURES)


def test_pandas_needs_no_pyarrow():
    code = """if True:
        import sys
        sys.modules["pyarrow"] = None
        import pandas as pd
        from spherecover.columns.schema import learn_and_encode
        X = pd.DataFrame({0: ["a", None, "b"], 1: pd.array([5, None, 2]), (2, 3): [True] * 3})
        print(learn_and_encode(X)[1][0])"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[1. 0. 5.]\n"


@pytest.mark.parametrize(
    "convert",
    [
        *(
            lambda X, t=t: X.astype(t)
            for t in ("f2", "f4", ">f8", "g", "i1", "u8", "O", "U9", "S9")
        ),
        *(np.ndarray.tolist, np.asfortranarray, np.ma.masked_array, pd.DataFrame, pl.DataFrame),
        *(sparse.csr_matrix, sparse.coo_array, sparse.lil_array),
        lambda X: np.broadcast_to(X.repeat(2, axis=1)[:, ::2], X.shape),
    ],
)
def test_every_form_of_a_matrix_gives_the_same_features(convert):
    X = np.array([[0.0, 7], [3, 1], [9, 0]])
    assert_array_equal(features(convert(X)), X)
    assert_array_equal(encode(learn_schema(X), convert(X)), X)


def test_float32_is_not_copied():
    X = np.ones((5, 3), np.float32)
    assert features(X) is X
    assert features(pd.DataFrame(X.cumsum(axis=0) / 3)).dtype == np.float32


def test_mixed_lists_and_masks():
    assert_array_equal(features([[1.5, "a"], [2, None]]), [[1.5, 1], [2, nan]])
    assert_array_equal(features([[1.5, "a"], [2, nan]]), [[1.5, 1], [2, nan]])
    assert_array_equal(features(np.ma.masked_equal([[1, 2], [3, 4]], 4)), [[1, 2], [3, nan]])
    assert_array_equal(features(np.array([[7], [9]]), kinds={0: "category"}), np.eye(2))


@pytest.mark.parametrize(
    "values",
    [
        [time(6), time(12)],
        [timedelta(hours=6), timedelta(hours=12)],
        [datetime(1970, 1, 1, 6), datetime(1970, 1, 1, 12)],
        [Decimal("0.25"), Decimal("0.5")],
        ["6:00", "12:00 pm"],
    ],
)
@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_times_count_days(values, frame):
    assert_array_equal(features(frame({"a": values})), [[0.25], [0.5]])


def test_names_that_look_like_patterns():
    frame = pl.DataFrame({"^a.*$": ["1,5", "2"], "*": ["x", "y"], "count": ["u", "v"]})
    assert_array_equal(features(frame), [[1.5, 1, 0, 1, 0], [2, 0, 1, 0, 1]])


def test_new_rows_are_matched_by_name():
    schema = learn_schema(TABLE)
    new = TABLE.drop("id").with_columns(extra=pl.lit("oops"), island=pl.lit("Atlantis"))
    assert_array_equal(encode(schema, new.select(new.columns[::-1]))[0], [3750, 18.5, 0, 0, 1, 1])
    with pytest.raises(InputError, match="lack 'depth'"):
        encode(schema, TABLE.drop("depth"))
    numbers = pd.DataFrame({"a": [1.5, 2], "b": [3.5, 4]})
    assert_array_equal(encode(learn_schema(numbers), numbers[["b", "a"]]), numbers)


@pytest.mark.parametrize(
    ("fitted", "new", "value"),
    [
        (["0,5", "5000"], "1,250", 1.25),
        (["0.5", "5000"], "1,250", 1250),
        (["0.5", "5000"], "1.250", 1.25),
        (["0.5", "2"], "1,250", 1.25),
        (["01/13/1970", "01/14/1970"], "02/01/1970", 31),
        (["13/01/1970", "14/01/1970"], "02/01/1970", 1),
        (["1 kg", "8 kg"], "2,5kg", 2.5),
        (["1 kg", "8 kg"], "2.5", 2.5),
        (["0", "80"], "25%", 25),
        (["0", "0.8"], "25%", 0.25),
        (["0%", "8000%"], "25%", 0.25),
        (["0", "1"], "yes", 1),
        (["yes", "no"], 0, 0),
    ],
)
def test_the_fitted_column_settles_an_ambiguous_new_cell(fitted, new, value):
    schema = learn_schema(pl.DataFrame({"a": fitted}))
    assert encode(schema, pl.DataFrame({"a": [new]})).item() == value


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("depth", "deep"),
        ("depth", "3 ft"),
        ("depth", date.min),
        ("seen", 44000),
        ("seen", "3/4/21"),
        ("ringed", "x"),
    ],
)
def test_a_new_cell_of_the_wrong_kind_is_an_error(name, cell):
    with pytest.raises(CellError, match=f"Row 0, column '{name}'"):
        encode(learn_schema(TABLE), TABLE.with_columns(pl.lit(cell).alias(name)))


def test_a_declared_convention_outranks_the_other_columns():
    frame = pl.DataFrame({"a": ["1,251", "999,125"], "b": ["0.5", "2"]})
    assert_array_equal(features(frame)[:, 0], [1251, 999125])
    assert_array_equal(features(frame, kinds={"a": "decimal-comma"})[:, 0], [1.251, 999.125])


def test_codes_match_however_they_are_typed():
    schema = learn_schema(pl.DataFrame({"zip": ["00501", "02134"]}), kinds={"zip": "category"})
    assert_array_equal(encode(schema, pd.DataFrame({"zip": [2134.0, 501.0]})), np.eye(2))


def test_only_the_commonest_levels_get_a_feature():
    cells = [f"S{level}" for level in range(300) for _ in range(3 + (level >= 200))]
    matrix = features(pl.DataFrame({"a": cells}))
    assert matrix.shape[1] == MAX_LEVELS
    assert_array_equal(matrix.sum(axis=1), [0] * 600 + [1] * 400)


def test_levels_can_be_learnt_from_some_rows():
    frame = pl.DataFrame({"a": ["x", "y", "z", "x"]})
    assert learn_schema(frame, rows=np.array([0, 1])).columns[0].levels == ("x", "y")


@pytest.mark.parametrize(
    "X",
    [
        pl.DataFrame({"e": [[3.0, 4.0], None, [0.0, 0.0]]}),
        pl.DataFrame({"e": [[3, 4], None, [0, 0]]}, {"e": pl.Array(pl.Int8, 2)}),
        pl.DataFrame({"e": ["[3, 4]", "", "[0, 0]"]}),
        pd.DataFrame({"e": [np.array([3, 4]), nan, [0, 0]]}),
    ],
)
def test_list_columns(X):
    matrix = np.array([[3, 4], [nan, nan], [0, 0]])
    assert_array_equal(features(X), matrix)
    assert_allclose(features(X, scale="unit"), matrix / 5)
    assert_array_equal(encode(learn_schema(X), matrix), matrix)


def test_a_model_of_an_array_takes_a_list_column():
    X = np.arange(6.0).reshape(3, 2)
    assert_array_equal(encode(learn_schema(X), pl.DataFrame({"embedding": X})), X)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.array([[1, 2], [3, np.inf]]), "Row 1, column 'x1': infinity"),
        (pl.DataFrame({"a": ["1.5", "-inf"]}), "Row 1, column 'a': infinity"),
        (pl.DataFrame({"a": ["1", "∞"]}), "Row 1, column 'a': infinity"),
        (sparse.diags_array([1, np.inf] + [1] * 600), "Row 1, column 'x1': infinity"),
        (pl.DataFrame({"e": [[1, 2], [3], [4, 5]]}), "Row 1, column 'e': expected 2 numbers"),
        (pl.DataFrame({"e": ["[1, 2]", "[3]", "[4, 5]"]}), "Row 1, column 'e': expected 2 numbers"),
        (np.zeros(3), "Reshape your data"),
        (np.zeros((2, 2, 2)), "dim 3"),
        (np.zeros((0, 2)), "0 sample"),
        (np.zeros((2, 0)), r"0 feature\(s\)"),
        (np.ones((2, 2), complex), "Complex data not supported"),
        ([[1, 2], [3]], "inhomogeneous"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "2 columns are named 'a'"),
        (TABLE.head(0), "0 rows"),
    ],
)
def test_bad_input_is_named(X, message):
    with pytest.raises(InputError, match=message):
        features(X)


def test_a_wrong_width_and_a_wrong_scale():
    with pytest.raises(InputError, match=r"X has 1 features, but \w+ is expecting 2 features"):
        encode(learn_schema(np.eye(2)), np.ones((2, 1)))
    with pytest.raises(InputError, match="scale must be"):
        learn_schema(np.eye(2), scale="rank")
