import pickle
from datetime import datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spherecover.columns import cells as cells_module
from spherecover.columns.cells import type_cells
from spherecover.columns.column import CellError
from spherecover.columns.spelling import fold, fold_cell
from spherecover.errors import InputError

seeded = settings(derandomize=True, deadline=None, max_examples=60)


def read(cells, kind=None, **others):
    frame = pl.DataFrame({"a": cells, **others}, schema_overrides={"a": pl.String})
    return type_cells(frame, kind and {"a": kind})["a"].to_list()


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[(cell, 1234.5) for cell in ("1234,5", "1,234.5", "1.234,5", "1 234,5", "1'234.5")],
        *[(cell, 1234.5) for cell in ("1\u00a0234,5", "1\u202f234.5", "1’234.50", " +1234.5 ")],
        *[(cell, 1234.5) for cell in ("$1,234.50", "1.234,50 €", "R$ 1.234,5", "EUR 1234.5")],
        *[(cell, 1234.5) for cell in ("１２３４．５", "١٬٢٣٤٫٥", "१२३४.५", "￥1,234.5")],
        *[
            (cell, -2.5)
            for cell in ("−2.5", "–2,5", "(2.5)", "2.5-", "-$2.50", "$(2.50)", "($2.5)")
        ],
        *[(cell, -2.5) for cell in ("\u200e-2.5", "- 2,5", "-2,5E0", "-250%", "(250 %)")],
        *[(cell, 1234567) for cell in ("1,234,567", "1.234.567", "12,34,567", "1 234 567")],
        *[(",5", 0.5), (".5", 0.5), ("12,-", 12), ("0,125", 0.125), ("%50", 0.5), ("007", 7)],
        *[(cell, None) for cell in ("?", "NA", "n/a", "-", "#N/A", " ", "NULL", "#DIV/0!")],
        ("$ -", 0),
    ],
)
def test_a_number_is_read_as_its_writer_meant(cell, value):
    assert read(["0", cell]) == [0, value]


def test_a_shared_unit_is_dropped():
    assert read(["3,5 kg", "12 kg", "?"]) == [3.5, 12, None]
    assert read(["3 kg", "12 lb"]) == ["3 kg", "12 lb"]
    assert read(["12 EUR", "3,5 zł", "7"]) == [12, 3.5, 7]
    for odd in ("300", "2 lb", "10² kg"):
        with pytest.raises(CellError, match=odd):
            read([f"{mass} kg" for mass in range(9)] + [odd])
    assert read(["A11", "A12"]) == ["A11", "A12"]


@pytest.mark.parametrize(
    ("cells", "others", "first"),
    [
        (["1,250", "2,5"], {}, 1.25),
        (["1,250", "2.5"], {}, 1250),
        (["1,250", "1,000,000"], {}, 1250),
        (["1,250", "980"], {}, 1250),
        (["1.250", "980"], {}, 1250),
        (["$1,251", "$2,251"], {}, 1251),
        (["1.250", "2.125"], {}, 1.25),
        (["1.251", "2"], {}, 1.251),
        (["1,250", "2,125"], {"b": ["0.5", "1"]}, 1250),
        (["1,250", "2,125"], {"b": ["0,5", "1"]}, 1.25),
        (["1.250", "2.125"], {"b": ["0,5 €", "1 €"]}, 1250),
    ],
)
def test_evidence_settles_three_digits_after_a_mark(cells, others, first):
    assert read(cells, **others)[0] == first


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,251", "2,125"], {"decimal-point": 1251, "decimal-comma": 1.251}),
        (
            ["03/04/2021", "01/01/2021"],
            {"day-first": datetime(2021, 4, 3), "month-first": datetime(2021, 3, 4)},
        ),
    ],
)
def test_an_ambiguous_column_names_the_option_that_settles_it(cells, values):
    with pytest.raises(CellError, match=r"Row 0, column 'a'.*--column") as error:
        read(cells)
    for kind, value in values.items():
        assert kind in str(error.value)
        assert read(cells, kind)[0] == value


def test_percentages_beside_bare_numbers_are_ambiguous():
    assert read(["12%", "0", "0.5"]) == [0.12, 0, 0.5]
    with pytest.raises(CellError, match=r"Row 1.*'15'"):
        read(["12%", "15", "3%", "4%", "5%"])


@pytest.mark.parametrize("distinct", [2, 3000])
def test_a_stray_word_is_an_error_with_its_place(distinct):
    cells = [str(row % distinct) for row in range(3000)]
    cells[1234] = "oops"
    with pytest.raises(CellError, match="Row 1234, column 'a': 'oops' is not a number") as error:
        read(cells)
    assert str(pickle.loads(pickle.dumps(error.value)).renumbered(1236)).startswith("Row 1236,")
    assert read(cells, "number")[1233:1235] == [1233 % distinct, None]
    assert read(cells, "category") == cells


def test_a_common_word_among_many_measurements_is_an_error_too():
    with pytest.raises(CellError, match="refused"):
        read([f"{row}.5" for row in range(100)] + ["refused"] * 50)


def test_a_few_numbers_and_a_common_word_are_levels():
    cells = ["2", "3", "4", "5more"] * 10
    assert read(cells) == cells


@pytest.mark.parametrize(("late", "value"), [("1.5", 1.5), ("1,5", 1.5), ("NA", None)])
def test_a_late_cell_is_read_as_written(late, value):
    assert read(["4"] * 30_000 + [late])[-2:] == [4, value]


@pytest.mark.parametrize("pair", ["TRUE false", "Yes no", "y N", "WAHR FALSCH", "是 否", "yes 0"])
def test_booleans(pair):
    assert read([*pair.split(), "?"]) == [True, False, None]


def test_letters_that_only_look_like_booleans_stay_text():
    assert read(["f", "m"]) == ["f", "m"]
    assert read(["no", "n"]) == ["no", "n"]


@pytest.mark.parametrize(
    "cell",
    [
        *("2021-03-25", "2021/3/25", "25/03/2021", "3/25/21", "25.03.2021", "25. 3. 2021"),
        *("25-Mar-21", "March 25th, 2021", "Thu, 25 Mar 2021", "25. März 2021", "25 mars 2021"),
        *(
            "25 de marzo de 2021",
            "25 марта 2021 г.",
            "2021年3月25日",
            "2021년 3월 25일",
            "25MAR2021",
        ),
        *("２０２１／０３／２５", "٢٥/٠٣/٢٠٢١", "2021-03-25T00:00:00Z", "3/25/2021 12:00 AM"),
        *("2021-03-25 05:30:00.000+05:30", "2021-03-24T20:30-0330", "2021-Mar-25"),
    ],
)
def test_a_date_is_read_as_its_writer_meant(cell):
    assert read([cell, "n/a"]) == [datetime(2021, 3, 25), None]


def test_other_dates_settle_the_order_of_day_and_month():
    assert read(["03/04/2021", "25/04/2021"])[0] == datetime(2021, 4, 3)
    assert read(["03/04/2021"], b=["04/25/2021"]) == [datetime(2021, 3, 4)]
    assert read(["03.04.2021"]) == [datetime(2021, 4, 3)]


def test_a_month_alone_is_its_first_day():
    assert read(["2021-03", "Mar 2021", "03/2021"]) == [datetime(2021, 3, 1)] * 3


def test_an_impossible_date_is_an_error():
    with pytest.raises(CellError, match=r"Row 9.*not a date"):
        read(["2021-02-28"] * 9 + ["2021-02-30"])


@seeded
@given(st.text("aAßİıΣσς Ｅé\u0301\t\n\u00a0\u3000\u200b\ufeff猫①"))
def test_one_cell_folds_as_many_do(cell):
    assert fold(pl.Series([cell])).item() == fold_cell(cell)


def test_lists_are_read_from_text():
    assert read(["[1, 2.5]", "[-3e-1 4.]", ""]) == [[1, 2.5], [-0.3, 4], None]


@pytest.mark.parametrize(
    ("kinds", "message"),
    [({"b": "number"}, "no column 'b'"), ({"a": "float"}, "Choose from"), (["a"], "a dict")],
)
def test_bad_declarations(kinds, message):
    with pytest.raises(InputError, match=message):
        type_cells(pl.DataFrame({"a": ["1"]}), kinds)


@seeded
@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=8),
    st.sampled_from([",.", ".,", " ,", "'.", "\u00a0,"]),
    st.sampled_from(["{}", "{} €", "${}", " {} "]),
)
def test_formatted_numbers_read_back(cents, marks, form):
    spelling = str.maketrans(",.", marks)
    cells = [form.format(f"{cent / 100:,.2f}".translate(spelling)) for cent in cents]
    assert read(cells) == [cent / 100 for cent in cents]


@seeded
@given(
    st.lists(
        st.sampled_from(["1", "12", "1.5", "1,5", "1.250", "1,250", "0.125", "1e3", "NA", None]),
        min_size=1,
        max_size=5,
    )
)
def test_the_short_cut_and_the_order_of_rows_change_nothing(cells):
    def outcome(cells):
        try:
            return read(cells)
        except CellError:
            return []

    expected = outcome(cells)
    assert outcome(cells[::-1]) == expected[::-1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cells_module, "read_plain", lambda texts: ({}, {}))
        assert outcome(cells) == expected


def test_a_few_words_beside_many_values_are_an_error_however_common():
    for words in (["unknown"] * 20, ["unknown", "unknown", "refused", "<18"]):
        with pytest.raises(CellError, match="'unknown' is not a number"):
            read([*map(str, range(18, 36)), *words])


@pytest.mark.parametrize("form", ["{} mg/m3", "{} m²", "{} sq ft", "AUD {}", "Rs. {}"])
def test_longer_units_and_other_currencies(form):
    assert read([form.format(x) for x in (1.5, 20)]) == [1.5, 20]


def test_a_unit_may_be_singular():
    assert read(["1 month", "2 months"]) == [1, 2]
    assert read(["1 m", "2 ms"]) == ["1 m", "2 ms"]


@pytest.mark.parametrize("cells", [["1.250", "2"], ["101.250", "99.125", "100"]])
def test_three_decimals_beside_a_number_of_their_size_are_not_taken_for_thousands(cells):
    with pytest.raises(CellError, match="decimal-point"):
        read(cells)
    assert read(cells, b=["0.5"] * len(cells)) == list(map(float, cells))


@pytest.mark.parametrize(
    "cell",
    [
        *("2021/03/25 2:30:00 PM GMT+1", "2021/03/25 1:30:00 PM EST", "2021-03-25 13:30:00,000"),
        *("Thu Mar 25 13:30:00 2021", "Thu Mar 25 14:30:00 +0100 2021", "25MAR2021:13:30:00"),
        *("2021/3/25 下午1:30:00", "2021. 3. 25 오후 1:30:00", "2021-03-25 19:00 +0530"),
    ],
)
def test_timestamps_of_forms_and_logs(cell):
    assert read([cell]) == [datetime(2021, 3, 25, 13, 30)]


def test_durations_pass_a_day():
    assert read(["49:30:00", "1:00:00"]) == [datetime(1970, 1, 3, 1, 30), datetime(1970, 1, 1, 1)]
    assert read(["34:30", "1:30.5"]) == [
        datetime(1970, 1, 2, 10, 30),
        datetime(1970, 1, 1, 1, 30, 30),
    ]
    with pytest.raises(CellError, match="58:10"):
        read(["1:02:03"] * 9 + ["58:10"])


def test_three_letters_are_no_boolean():
    assert read(["T", "F", "N"]) == ["T", "F", "N"]
