import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from spherecover import InputError
from spherecover.estimators.labels import encode_labels
from spherecover.limits import MAX_CLASSES

from estimators.common import column, each_estimator

X = column(0, 1, 10, 9)
DAYS = [datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)]


@pytest.mark.parametrize(
    ("y", "classes", "kind"),
    [
        (["a", np.nan, "b", None], ["a", "b"], "O"),
        (["a", "", "b", " "], ["a", "b"], "O"),
        (np.array(["a", np.nan, "b", np.nan]), ["a", "b"], "U"),
        (np.array(["a", pd.NA, "b", pd.NaT]), ["a", "b"], "O"),
        ([3, None, 7, np.nan], [3, 7], "i"),
        ([2**60, None, 2**60 + 1, None], [2**60, 2**60 + 1], "i"),
        ([-5, None, 2**63 + 1, None], [-5, 2**63 + 1], "O"),
        ([b"a", b"", b"b", None], [b"a", b"b"], "O"),
        (np.array(["a", None, "b", ""], np.dtypes.StringDType(na_object=None)), ["a", "b"], "O"),
        ([False, None, True, None], [False, True], "b"),
        (np.array([3, np.nan, 7, np.nan]), [3.0, 7.0], "f"),
        (np.ma.masked_equal([3, 0, 7, 0], 0), [3, 7], "i"),
        (pd.Series([3, None, 7, None], dtype="Int64"), [3, 7], "i"),
        (pd.Series([False, None, True, None], dtype="boolean"), [False, True], "b"),
        (pd.Series(["a", None, "b", None], dtype="string"), ["a", "b"], "O"),
        (pd.Series(["a", None, "b", None], dtype="category", index=[3, 3, 1, 0]), ["a", "b"], "O"),
        (pd.Series([3, None, 7, None], dtype="category"), [3, 7], "i"),
        (pd.Categorical([3, None, 7, None]), [3, 7], "i"),
        (pd.array([3, None, 7, None]), [3, 7], "i"),
        (pl.Series([3, None, 7, None]), [3, 7], "i"),
        (pl.Series([3.0, None, 7.0, np.nan]), [3.0, 7.0], "f"),
        (pl.Series(["a", None, "b", ""]), ["a", "b"], "O"),
        (pl.Series(["a", None, "b", None], dtype=pl.Categorical), ["a", "b"], "O"),
        (pl.Series([DAYS[0], None, DAYS[1], None]), DAYS, "M"),
    ],
)
def test_blanks_are_unlabelled_and_labels_keep_their_type(y, classes, kind):
    labels = encode_labels(y)
    assert labels.codes.tolist() == [0, -1, 1, -1]
    assert (labels.classes.tolist(), labels.classes.dtype.kind) == (classes, kind)


def test_text_is_kept_as_typed():
    y = ["007", "7", "1.1", "1.10", "None", "nan"]
    assert encode_labels(y).classes.tolist() == sorted(y)
    assert encode_labels(pl.Series(y)).classes.tolist() == sorted(y)


@pytest.mark.parametrize(
    "y", [[-1, -1, 1, 1], [-2, -1, 0, 1], [-1, 0, 1, None], ["-1", "0", "1", ""]]
)
def test_minus_one_is_a_class_where_it_cannot_be_the_marker(y):
    assert -1 in encode_labels(y).classes.astype(float)


@each_estimator
@pytest.mark.parametrize(
    "y",
    [
        [0, -1, 1, -1],
        np.array([0.0, -1, 1, -1]),
        ["a", -1, "b", -1],
        np.array(["a", -1, "b", -1]),
        ["0.0", "-1.0", "1.0", "-1.0"],
        ["-ve", -1, "pos", -1],
    ],
)
def test_an_ambiguous_minus_one_must_be_settled(make, y):
    with pytest.raises(InputError, match=r"unlabeled=-1.*unlabeled=None"):
        make().fit(X, y)
    model = make(unlabeled=-1).fit(X, y)
    assert list(model.classes_) == [y[0], y[2]]
    assert list(model.transduction_) == [y[0], y[0], y[2], y[2]]
    assert len(make(unlabeled=None).fit(X, y).classes_) == 3


def test_any_label_can_be_the_marker():
    assert encode_labels(["a", "?", "b", None], "?").codes.tolist() == [0, -1, 1, -1]
    assert encode_labels([1, 0.5, 2, 0.5], 0.5).codes.tolist() == [0, -1, 1, -1]
    assert encode_labels([1, pd.NA, 2, None], pd.NA).codes.tolist() == [0, -1, 1, -1]
    assert encode_labels([1.0, -1.0, 2.0, -1.0], "-1").codes.tolist() == [0, -1, 1, -1]
    assert encode_labels(np.array(["a", np.nan, "b", -1]), -1).codes.tolist() == [0, -1, 1, -1]


@each_estimator
def test_score_skips_unlabelled_rows(make):
    model = make().fit(X, [3, 3, 7, 7])
    assert model.score(X, [3, None, 3, None]) == 0.5
    assert model.score(X, [3, None, 5, None], sample_weight=[3, 9, 1, 9]) == 0.75
    assert make(unlabeled=-1).fit(X, [3, -1, 7, -1]).score(X, [-1, 3, -1, 7]) == 1
    with pytest.raises(InputError, match="nothing to score"):
        model.score(X, [None] * 4)
    with pytest.raises(InputError, match="sample_weight has 2"):
        model.score(X, [3, 3, 7, 7], sample_weight=[1, 1])
    with pytest.raises(InputError, match="positive sum"):
        model.score(X, [3, None, 7, None], sample_weight=[0, 1, 0, 1])
    with pytest.raises(InputError, match="unlabeled=-1"):
        model.score(X, [3, -1, -1, -1])
    with pytest.raises(InputError, match="only one of them is text"):
        model.score(X, ["3", "3", "7", "7"])


@each_estimator
def test_score_reads_minus_one_as_fit_did(make):
    model = make().fit(column(0, 5, 10, 9), [-1, 0, 1, None])
    assert model.score(column(0, 5, 10), [-1, 0, 1]) == 1


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([1.0, 2.5, None], "continuous"),
        (np.linspace(0, 1, 100_000), "continuous"),
        ([Decimal("1.5"), Decimal(2)], "continuous"),
        ([1, np.inf], "continuous"),
        (np.arange(MAX_CLASSES + 1), "limit is 2,000 classes"),
        (np.arange(50_000).astype(str).astype(object), "limit is 2,000 classes"),
        ([[1], [1, 2]], "one label a row"),
        ([DAYS[0], 1], "one type"),
    ],
)
def test_what_cannot_be_classes_is_refused(y, cause):
    with pytest.raises(InputError, match=cause):
        encode_labels(y)


def test_blanks_do_not_count_towards_the_limit():
    y = [*range(MAX_CLASSES), None, "", *np.full(5000, np.nan).tolist()]
    assert len(encode_labels(y).classes) == MAX_CLASSES
