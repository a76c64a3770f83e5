import numpy as np
import pytest
from scipy.spatial.distance import cdist

from spherecover.learning import propagation


def dense_weights(points):
    distances = cdist(points, points) + np.diag(np.full(len(points), np.inf))
    tenth = np.sort(distances, axis=1)[:, [9]]
    weights = np.where(distances <= tenth, np.exp(-4 * (distances / tenth) ** 2), 0)
    return weights + weights.T


@pytest.mark.parametrize("carry", [0.5, 0.98, 0.999])
def test_propagation_equals_its_closed_form(carry, monkeypatch):
    monkeypatch.setattr(propagation, "TOLERANCE", 1e-6)
    points = np.random.default_rng(0).normal(size=(120, 2)).astype(np.float32)
    sources = np.zeros((120, 2), np.float32)
    sources[:2] = [[1, -1], [-1, 1]]
    weights = dense_weights(points)
    expected = np.linalg.solve(np.diag(weights.sum(axis=1)) - carry * weights, sources)
    actual = propagation.propagate(propagation.link_neighbors(points, carry), sources)
    np.testing.assert_allclose(actual, expected, atol=1e-3 * np.abs(expected).max())
    assert np.abs(expected[2:]).max() > 0.03 * np.abs(expected).max()


def test_a_gap_cuts_no_link_and_random_labels_cut_their_share():
    rng = np.random.default_rng(0)
    sides = np.arange(400) % 2
    graph = propagation.link_neighbors(rng.normal(size=(400, 2)) + 50 * sides[:, None], 0.9)
    assert propagation.cut_share(graph, sides) == 0
    assert propagation.cut_share(graph, rng.permutation(sides)) == pytest.approx(1, abs=0.1)
