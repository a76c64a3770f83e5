import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spherecover.kernels import graph, threads
from spherecover.kernels.graph import neighbor_graph

import oracles


@pytest.mark.parametrize("kind", oracles.KINDS)
@pytest.mark.parametrize("n", [1, 2, 7, 900])
def test_the_small_graph_is_exact(kind, n):
    rows = oracles.sample(kind, n, 2)
    apart = oracles.distances(rows, rows)
    np.fill_diagonal(apart, np.inf)
    k = min(10, n - 1)
    distances, indices = neighbor_graph(rows, 10)
    assert_array_equal(indices, apart.argsort(axis=1, kind="stable")[:, :k])
    assert_array_equal(distances, np.sort(apart, axis=1)[:, :k])


@pytest.fixture(scope="module")
def manifold():
    rng = np.random.default_rng(0)
    rows = np.sin(rng.normal(size=(20_000, 8)) @ rng.normal(size=(8, 24)) / 3)
    rows[:3000] = rows[0]
    return rows, neighbor_graph(rows, 10)


def test_the_approximate_graph_is_near_the_exact_one(manifold, monkeypatch):
    rows, (exact_distances, exact) = manifold
    monkeypatch.setattr(graph, "_is_cheap", lambda *_: False)
    distances, indices = neighbor_graph(rows, 10)
    assert 0.95 < (indices[3000:, :, None] == exact[3000:, None]).any(axis=2).mean() < 1
    assert (distances >= exact_distances).all()
    assert (indices != np.arange(len(rows))[:, None]).all()
    assert_allclose(distances[:, -1], np.linalg.norm(rows - rows[indices[:, -1]], axis=1))
    with threads.use_threads(3):
        assert_array_equal(neighbor_graph(rows, 10)[1], indices)


def test_a_cluster_with_too_few_members_searches_everything(monkeypatch):
    rows = oracles.sample("normal", 300, 12)
    exact = neighbor_graph(rows, 299)
    monkeypatch.setattr(graph, "_is_cheap", lambda *_: False)
    monkeypatch.setattr(graph, "CLUSTER_ROWS", 10)
    assert_array_equal(neighbor_graph(rows, 299), exact)
