import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_blobs

from spherecover import InputError, suggest
from spherecover.workflow import coverage, suggestion


def clusters(*sizes):
    centers = 12 * np.eye(len(sizes))
    return make_blobs(sizes, centers=centers, random_state=0)


def only(y, rows):
    return np.where(np.isin(np.arange(len(y)), rows), y, np.nan)


def test_lazy_choice_equals_plain_greedy_choice():
    rng = np.random.default_rng(0)
    points, known, candidates = (rng.normal(size=(count, 3)) for count in (200, 4, 300))
    weights, merits = rng.uniform(size=200), rng.uniform(0.5, 1, 300)
    reach, expected = coverage.REACH * np.median(pdist(points)), []
    for _ in range(25):
        served = np.exp(-cdist([*known, *candidates[expected]], points) / reach).max(axis=0)
        gains = np.maximum(np.exp(-cdist(candidates, points) / reach) - served, 0) @ weights
        expected.append((gains * merits).argmax())
    assert (
        coverage.choose_covering(points, known, candidates, weights, merits, 25).tolist()
        == expected
    )


def test_with_no_labels_each_cluster_gets_a_row_and_the_biggest_comes_first():
    X, y = clusters(300, 100, 60, 40)
    assert y[suggest(X, n=4)].tolist() == [0, 1, 2, 3]
    assert (suggest(X, [None] * 500, 4) == suggest(X, n=4)).all()


def test_a_small_class_with_no_label_is_found():
    X, y = clusters(490, 490, 20)
    given = [*np.flatnonzero(y == 0)[:5], *np.flatnonzero(y == 1)[:5]]
    assert 2 in y[suggest(X, only(y, given), 3)]


def test_later_picks_lie_where_the_classes_meet():
    X = np.random.default_rng(0).uniform(-1, 1, (600, 2))
    rows = suggest(X, only(X[:, 0] > 0, range(60)), 10)
    assert np.abs(X[rows, 0]).mean() < 0.25  # random rows average 0.5


def test_copies_of_a_row_come_after_all_distinct_rows():
    X = np.repeat(np.random.default_rng(0).normal(size=(10, 3)), 20, axis=0)
    assert sorted(suggest(X, only(np.zeros(200), [0]), 9) // 20) == list(range(1, 10))


def test_rows_without_values_are_not_worth_asking():
    X, _ = make_blobs(100, 4, centers=1, random_state=0)
    X[:3], X[3:6, 1:] = np.nan, np.nan
    assert suggest(X, n=10).min() >= 6


@pytest.mark.parametrize("labels", [0, 12])
def test_order_and_units_play_no_part_in_a_sampled_table(labels, monkeypatch):
    monkeypatch.setattr(suggestion, "SAMPLE", 100)
    X, y = clusters(100, 100, 100)
    y, shuffle = only(y, range(labels)), np.random.default_rng(0).permutation(300)
    assert (shuffle[suggest(X[shuffle] * [1, 1024, 1], y[shuffle])] == suggest(X, y)).all()


@pytest.mark.parametrize("labels", [0, 12])
def test_the_order_of_the_columns_plays_no_part(labels, monkeypatch):
    monkeypatch.setattr(suggestion, "SAMPLE", 100)
    X, y = clusters(100, 100, 100)
    y = only(y, range(labels))
    assert (suggest(X[:, [2, 0, 1]], y) == suggest(X, y)).all()


def test_labels_that_the_model_does_not_learn_from_still_serve_their_copies(monkeypatch):
    monkeypatch.setattr(suggestion, "MOST_LABELS", 10)
    X, y = clusters(30, 30)
    rows = suggest(np.vstack([X, X[:50]]), only(np.append(y, y[:50]), range(50)), 10)
    assert sorted(rows) == list(range(50, 60))


def test_every_row_that_is_left_is_asked_once(monkeypatch):
    monkeypatch.setattr(suggestion, "MOST_CHOSEN", 5)
    X, y = clusters(10, 10)
    y = only(y, range(6))
    assert sorted(suggest(X, y, 99, exclude=[0, 6, 7])) == list(range(8, 20))
    assert sorted(suggest(X, y, 99, exclude=np.arange(20) < 18)) == [18, 19]
    assert suggest(X, np.zeros(20)).tolist() == []
    assert sorted(suggest(np.ones((4, 2)), ["a", "b", None, None])) == [2, 3]
    assert suggest([[1.0]]).tolist() == [0]


def test_frames_and_markers_are_read_as_by_the_estimators():
    X, y = clusters(30, 30)
    frame = pl.DataFrame(X).with_columns(note=pl.Series(["x", "y"] * 30))
    marked = np.where(np.arange(60) < 8, y, -1)
    rows = suggest(frame, marked, 5, columns={"note": "ignore"}, unlabeled=-1)
    assert (rows == suggest(X, only(y, range(8)), 5)).all()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n": -1}, "n should"),
        ({"n": 2.5}, "n should"),
        ({"exclude": [20]}, "from 0 to 19"),
        ({"y": [0, 1]}, "must match"),
        ({"y": [0, 1] + [-1] * 18}, "unlabeled="),
    ],
)
def test_bad_input_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        suggest(clusters(10, 10)[0], **settings)
