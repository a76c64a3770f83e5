import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from spherecover.kernels import threads
from spherecover.kernels.units import fire, strength, vote

import oracles


@pytest.mark.parametrize(
    ("n", "units", "features", "classes"),
    [(1, 1, 1, 1), (64, 48, 9, 2), (131, 200, 50, 26), (70, 65, 300, 500), (0, 3, 2, 2)],
)
def test_units_equal_the_oracle(n, units, features, classes):
    rng = np.random.default_rng(0)
    rows, centers = rng.normal(size=(n, features)), rng.normal(size=(units, features))
    weights, bandwidth = rng.normal(size=(units, classes)), features**0.5
    fired = oracles.fire(rows, centers, bandwidth)
    scores, nearest = vote(rows, centers, bandwidth, weights)
    assert_allclose(fire(rows, centers, bandwidth), fired, atol=1e-6)
    assert_allclose(scores, fired @ weights, atol=3e-5)
    assert_allclose(nearest, cdist(rows, centers).min(axis=1), rtol=1e-5)


def test_the_activation_is_accurate_over_its_whole_range():
    rows = np.linspace(0, 49, 5000, dtype=np.float32)[:, None]
    assert_allclose(fire(rows, rows[:1], 1), oracles.fire(rows, rows[:1], 1), rtol=1e-5)


def test_strength_is_the_firing_but_never_zero():
    distances = np.linspace(0, 90, 50, dtype=np.float32)
    fired = fire(distances[:, None], np.zeros((1, 1)), 2)[:, 0]
    assert_allclose(strength(distances, 2), fired, rtol=1e-5)
    assert strength(np.float32([1e19]), 2) > 0


def test_a_row_at_a_centre_fires_one_even_far_from_the_origin():
    centers = oracles.sample("normal", 20, 30) + 1000
    assert (fire(centers, centers, 0.5).diagonal() == 1).all()
    assert (vote(centers, centers, 0.5, np.ones((20, 1)))[1] == 0).all()


@pytest.mark.parametrize("far", [1e3, 1e30, -1e300])
def test_a_far_row_scores_zero_at_a_finite_distance(far):
    scores, nearest = vote(np.full((1, 3), far), np.eye(3), 1.0, np.ones((3, 2)))
    assert scores.tolist() == [[0, 0]]
    assert 1e3 < nearest[0] < np.inf


def test_the_batch_and_the_threads_change_no_bit(monkeypatch):
    rows, centers = oracles.sample("normal", 700, 7), oracles.sample("normal", 100, 7, seed=1)
    alone = [vote(row[None], centers, 2.0, centers)[0][0] for row in rows]
    fired = fire(rows, centers, 2.0)
    monkeypatch.setattr(threads, "WORTH_THREADS", 0)
    with threads.use_threads(3):
        assert_array_equal(vote(rows, centers, 2.0, centers)[0], alone)
        assert_array_equal(fire(rows[::-1], centers, 2.0), fired[::-1])


def test_shapes_that_disagree_never_reach_the_kernel():
    with pytest.raises(ValueError, match="cannot fire"):
        fire(np.ones((2, 3)), np.ones((2, 4)), 1.0)
    with pytest.raises(ValueError, match="cannot have weights"):
        vote(np.ones((2, 3)), np.ones((2, 3)), 1.0, np.ones((1, 2)))
