import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spherecover.learning import grades
from spherecover.learning.covers import Covers, build_covers
from spherecover.learning.grades import class_depths, favor_chains, grade, make_grader

import oracles


@pytest.mark.parametrize("kind", ["normal", "grid", "duplicates"])
@pytest.mark.parametrize("by_center", [False, True])
def test_depths_equal_the_oracles_whether_scanned_or_searched(kind, by_center, monkeypatch):
    rows, points = oracles.sample(kind, 400, 4), oracles.sample("normal", 150, 4, seed=1)
    covers = build_covers(rows, oracles.noisy_labels(rows))
    depths = covers.radii * (not by_center) - oracles.distances(points, covers.centers)
    expected = [depths[:, covers.labels == label].max(axis=1) for label in range(3)]
    for few in (0, *np.bincount(covers.labels)):
        monkeypatch.setattr(grades, "_FEW_COVERS", few)
        assert_array_equal(class_depths(make_grader(covers, 3, 1), points, by_center).T, expected)


TWO_OF_THREE = Covers(np.array([[0.0], [10.0]]), np.ones(2), np.array([0, 2]), np.ones(2, int))


def test_a_class_with_no_cover_ties_for_last():
    depths = class_depths(make_grader(TWO_OF_THREE, 3, 1), np.array([[2.0]]))
    assert depths.tolist() == [[-1, -7, -7]]


def test_a_chain_against_the_nearest_cover_is_barely_the_likeliest():
    grader, codes = make_grader(TWO_OF_THREE, 3, 1), np.array([0, 2])
    scores = class_depths(grader, np.array([[2.0], [2.0]]))
    favor_chains(grader, scores, codes, np.array([False, True]))
    probabilities = grade(grader, scores, codes)
    assert_array_equal(probabilities.argmax(axis=1), codes)
    assert_allclose(probabilities.max(axis=1), [1, 0.5], atol=0.02)
    assert_allclose(probabilities.sum(axis=1), 1)
