"""What every estimator must answer, on the inputs that trip up classifiers of this kind."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spherecover import InputError
from spherecover.estimators import fitted_rows
from spherecover.estimators.answers import Decisions
from spherecover.kernels import blocks

from estimators.common import assert_same_decisions, blobs, column, each_estimator, parcels

pytestmark = each_estimator


def grid(seed=0):
    """Small integers: many equal rows and exact ties."""
    rng = np.random.default_rng(seed)
    X = rng.integers(5, size=(120, 3)).astype(float)
    y = (X.sum(axis=1) + rng.integers(3, size=120)) // 5
    return X, np.where(rng.uniform(size=120) < 0.6, np.nan, y)


def test_the_answers_agree_with_each_other(make):
    X, y = blobs()
    new, given = blobs(seed=1)[0], ~np.isnan(y)
    model = make().fit(X, y)
    assert_array_equal(model.transduction_[given], y[given])
    assert_array_equal(model.decisions_.status == "given", given)
    assert_array_equal(model.predict(new), model.decide(new).label)
    for decisions, probabilities in [
        (model.decisions_, model.label_distributions_),
        (model.decide(new), model.predict_proba(new)),
    ]:
        assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
        assert_array_equal(decisions.label, model.classes_[probabilities.argmax(axis=1)])
        assert_allclose(decisions.confidence, probabilities.max(axis=1))


def test_confidence_tells_right_from_wrong(make):
    new, truth = blobs(900, blank=0, seed=1)
    label, confidence, _ = make().fit(*blobs()).decide(new)
    right = (label == truth)[np.argsort(confidence)]
    assert right[:300].mean() + 0.1 < right[-300:].mean()


def test_status_is_read_off_the_covers(make):
    model = make().fit(*blobs(blank=0))
    new = blobs(600, seed=1)[0] * 1.3
    centers, radii, labels, _ = model.covers_
    inside = np.linalg.norm(model.embed(new)[:, None] - centers, axis=2) < radii
    classes = [min(len(set(labels[row])), 2) for row in inside]
    assert set(classes) == {0, 1, 2}
    expected = np.array(["uncovered", "covered", "contested"])[classes]
    assert_array_equal(model.decide(new).status, expected)


def test_a_far_pair_is_uncovered_and_near_even(make):
    model = make().fit(column(0, 1, 100, 101), ["a", "b", None, None])
    assert list(model.decisions_.status) == ["given", "given", "uncovered", "uncovered"]
    assert_allclose(model.label_distributions_[2:], 0.5, atol=0.1)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("far", [100, 1e30, -1e300])
def test_an_outlier_is_near_even_and_harms_no_other_row(make, far, scale):
    model = make(scale=scale).fit(column(0, 1, 0.9), ["a", "b", "b"])
    asked = column(0.1, far, 0.95)
    probabilities = model.predict_proba(asked)
    assert_allclose(probabilities[1], 0.5, atol=0.1)
    assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert_allclose(probabilities[::2], model.predict_proba(asked[::2]), atol=1e-6)
    assert model.decide(asked).status[1] == "uncovered"
    assert_array_equal(model.predict(asked), model.classes_[probabilities.argmax(axis=1)])


def test_a_row_with_no_value_is_near_even(make):
    X, y = blobs()
    X[0], y[0] = np.nan, np.nan
    model = make().fit(X, y)
    assert_allclose(model.label_distributions_[0], 1 / 3, atol=0.01)
    assert_allclose(model.predict_proba(X[:1]), 1 / 3, atol=0.01)
    assert_array_equal(model.decide(X[:1]).label, model.predict(X[:1]))


@pytest.mark.parametrize("table", [blobs, grid])
def test_units_do_not_matter(make, table):
    X, y = table()
    changed = X.copy()
    changed[:, 0] *= 1000
    changed[:, 1] += 1e6
    assert_array_equal(make().fit(changed, y).transduction_, make().fit(X, y).transduction_)


@pytest.mark.parametrize("table", [blobs, grid])
def test_row_order_does_not_matter(make, table):
    X, y = table()
    order = np.random.default_rng(0).permutation(len(y))
    model, shuffled = make().fit(X, y), make().fit(X[order], y[order])
    assert_same_decisions(shuffled.decisions_, Decisions(*(f[order] for f in model.decisions_)))
    assert_same_decisions(shuffled.decide(X + 0.5), model.decide(X + 0.5))


@pytest.mark.parametrize("copies", [1, 3000])
def test_equal_rows_take_the_majority(make, copies):
    model = make().fit(np.zeros((3 * copies, 1)), ["a", "b", "b"] * copies)
    assert list(model.transduction_[:3]) == ["a", "b", "b"]
    assert list(model.predict([[0]])) == ["b"]
    assert model.decide([[0]]).confidence[0] < 0.9


def test_the_batch_never_changes_an_answer(make, monkeypatch):
    model = make().fit(*blobs())
    new = blobs(40, seed=1)[0] * 2
    together = model.decide(new)
    assert (together.status == "uncovered").sum() > 5
    monkeypatch.setattr(blocks, "_WORK_A_CELL", 1e12)  # a row a block
    assert_same_decisions(model.decide(new), together, 1e-6)
    assert_array_equal(model.predict(new), together.label)


def test_a_table_filled_in_blocks_finds_its_probabilities_again(make, monkeypatch):
    X, y = blobs()
    X[np.isnan(y).argmax()] = np.nan
    whole = make().fit(X, y)
    monkeypatch.setattr(blocks, "_WORK_A_CELL", 1e8)
    monkeypatch.setattr(fitted_rows, "_KEPT_CELLS", 0)
    model = make().fit(X, y)
    assert model._table._kept is None
    assert_same_decisions(model.decisions_, whole.decisions_, 1e-6)
    assert_allclose(model.label_distributions_, whole.label_distributions_, atol=1e-6)


def test_a_small_class_survives(make):
    model = make().fit(column(0, 1, 2, 3, 4, 100, 101), list("aaaaabb"))
    assert list(model.predict([[100]])) == ["b"]


@pytest.mark.parametrize(
    ("X", "y", "expected"),
    [
        pytest.param([[0], [9], [1], [8]], ["a", "b", None, None], "abab", id="one label a class"),
        pytest.param([[0], [1], [5]], ["a", "a", None], "aaa", id="a single class"),
        pytest.param([[0], [5]], ["a", None], "aa", id="a single label"),
        pytest.param([[3, 4]], ["a"], "a", id="one row"),
        pytest.param([[7, 0], [7, 9], [7, 1]], ["a", "b", None], "aba", id="a constant column"),
    ],
)
def test_tiny_tables(make, X, y, expected):
    model = make().fit(X, y)
    assert "".join(model.transduction_) == "".join(model.predict(X)) == expected
    assert "".join(explanation.label for explanation in model.explain(X)) == expected
    assert_allclose(model.held_out_.probabilities.sum(axis=1), 1, atol=1e-5)
    assert not len(model.suspects_.rows)


def test_a_contradicted_label_is_kept_and_listed(make):
    X = np.random.default_rng(0).normal(size=(60, 2)) + np.repeat([0, 12], 30)[:, None]
    y = np.repeat(["a", "b"], 30)
    X[7], y[7] = 0, "b"
    model = make().fit(X, y)
    rows, given, likelier, doubt = model.suspects_
    assert model.transduction_[7] == "b"
    assert (rows[0], given[0], likelier[0]) == (7, "b", "a")
    assert (np.diff(doubt) <= 0).all()


def test_held_out_answers_do_not_see_their_label(make):
    rng = np.random.default_rng(0)
    model = make().fit(rng.normal(size=(300, 5)), rng.integers(2, size=300))
    _, codes, probabilities = model.held_out_
    assert (probabilities.argmax(axis=1) == codes).mean() < 0.62
    _, codes, probabilities = make().fit(*blobs(300)).held_out_
    assert (probabilities.argmax(axis=1) == codes).mean() > 0.7


def test_frames_are_matched_by_name(make):
    frame, y = parcels()
    new = parcels(seed=1)[0]
    model = make().fit(frame, y)
    assert (model.predict(new) == ["letter", "bottle", "frame"] * 20).mean() > 0.7
    reordered = new[:, ::-1].drop("id").with_columns(extra=1)
    assert_same_decisions(model.decide(reordered), model.decide(new), 0)
    in_pandas = pd.DataFrame({name: frame[name].to_numpy() for name in frame.columns})
    assert_same_decisions(make().fit(in_pandas, y).decisions_, model.decisions_)


def test_the_model_does_not_follow_later_changes_to_the_table(make):
    X, y = blobs()
    new = X + 0.4
    model = make(scale=False).fit(X, y)
    before = model.decide(new), model.explain(rows=[3])
    X[:] = 0
    assert_same_decisions(model.decide(new), before[0], 0)
    assert model.explain(rows=[3]) == before[1]


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[0], [1]], [None, None], "No row has a label"),
        ([[0], [1]], ["a"], "X has 2 rows but y has 1"),
        ([[0], [np.inf]], ["a", "b"], "(?i)infinit"),
        ([0, 1], ["a", "b"], "2D"),
        (None, ["a", "b"], "2D"),
        ([[0], [1]], [["a", "b"], ["b", "a"]], "one label a row"),
    ],
)
def test_bad_input_names_its_cause(make, X, y, cause):
    with pytest.raises(InputError, match=cause):
        make().fit(X, y)


@pytest.mark.parametrize(
    ("parameter", "value", "cause"),
    [
        ("scale", "yes", "scale"),
        ("columns", {"height": "number"}, "height"),
        ("random_state", -1, "random_state"),
        ("random_state", "seed", "random_state"),
        ("n_jobs", "all", "n_jobs"),
        ("unlabeled", ["?", "x"], "unlabeled"),
    ],
)
def test_a_bad_parameter_is_named(make, parameter, value, cause):
    with pytest.raises(InputError, match=cause):
        make(**{parameter: value}).fit(*parcels())


def test_rows_with_several_labels_have_one_status_alone_and_in_a_batch(make):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 7))
    model = make().fit(np.tile(X, (3, 1)), np.append(np.arange(60) % 2, 1 - np.arange(30) % 2))
    assert set(model.decide(X).status) == {"covered"}
    assert {model.decide(row[None]).status[0] for row in X} == {"covered"}
