import numpy as np
import pytest
from scipy.spatial.distance import cdist

from spherecover.learning import vote
from spherecover.learning.evidence import by_feature, unit_shares

PENALTY = 0.05


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 3)).astype(np.float32)
    return points, vote.as_targets((points[:, 0] > 0) + (points[:, 1] > 0.5).astype(int), 3)


def firing(points, units, bandwidth):
    t = cdist(points, units) / bandwidth
    return (1 + t) * np.exp(-t)


def ridge(points, targets, units, bandwidth, asked):
    fired, among = firing(points, units, bandwidth), firing(units, units, bandwidth)
    weights = np.linalg.lstsq(fired.T @ fired + PENALTY * among, fired.T @ targets)[0]
    return firing(asked, units, bandwidth) @ weights


def on_rows(points, targets):
    fitted, factor = vote.fit_on_rows(points, targets, PENALTY)
    return fitted, vote.leverages_on_rows(fitted, factor)


def on_units(points, targets):
    units = points[:12] + 0.3
    equations = vote.normal_equations(units, 1.2, points, targets)
    fitted, factor = vote.fit_on_units(units, 1.2, equations, PENALTY)
    return fitted, vote.leverages_on_units(fitted, factor, points)


@pytest.mark.parametrize("fit", [on_rows, on_units])
def test_the_weights_solve_the_ridge_problem(table, fit):
    points, targets = table
    fitted, _ = fit(points, targets)
    expected = ridge(points, targets, fitted.units, fitted.bandwidth, points + 0.1)
    np.testing.assert_allclose(vote.scores_of(fitted, points + 0.1), expected, atol=2e-3)


@pytest.mark.parametrize("fit", [on_rows, on_units])
def test_the_shortcut_equals_really_leaving_one_out(table, fit):
    points, targets = table
    fitted, leverages = fit(points, targets)
    scores = vote.scores_of(fitted, points)
    expected = np.vstack(
        [
            ridge(points[others], targets[others], fitted.units, fitted.bandwidth, points[~others])
            for others in ~np.eye(len(points), dtype=bool)
        ]
    )
    np.testing.assert_allclose(vote.left_out(scores, targets, leverages), expected, atol=3e-3)
    assert np.abs(scores - expected).max() > 0.1


def test_the_block_size_does_not_change_the_normal_equations(table, monkeypatch):
    points, targets = table
    whole = vote.normal_equations(points[:9], 1.0, points, targets)
    monkeypatch.setattr(vote, "BLOCK", 7)
    blocked = vote.normal_equations(points[:9], 1.0, points, targets)
    for actual, expected in zip(blocked, whole, strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-12, atol=1e-12)


def test_gradients_equal_finite_differences(table):
    points, targets = table
    fitted, _ = on_rows(points, targets)
    asked, lead = points[:5] + 0.2, np.array([1.0, -1, 0])

    def score(at):
        return firing(at, fitted.units, fitted.bandwidth) @ fitted.weights @ lead

    expected = [(score(asked + step) - score(asked - step)) / 2e-4 for step in 1e-4 * np.eye(3)]
    actual = vote.gradients(fitted, asked, np.tile(lead, (5, 1)))
    np.testing.assert_allclose(actual.T, expected, atol=2e-3)


def test_a_unit_at_a_row_holds_that_rows_label_as_its_opinion(table):
    points, targets = table
    fitted, _ = on_rows(points, targets)
    shares, opinions = unit_shares(fitted, points + 0.1)
    np.testing.assert_allclose(opinions, targets, atol=1e-4)
    np.testing.assert_allclose(
        list(shares) @ opinions, vote.scores_of(fitted, points + 0.1), atol=1e-4
    )


def test_the_features_parts_add_up_and_spare_an_unchanged_feature(table):
    rows, targets = table
    transform = np.tril([[1, 0, 0], [0.5, 2, 0], [-1, 0.3, 1]]).astype(np.float32)
    fitted, _ = on_rows(rows @ transform, targets)
    ends, lead = np.array([[1, 0.8, 0.4], [-1, 0, 0.4]]) @ transform, np.array([-1.0, 0, 1])
    parts = by_feature(fitted, transform, *ends, lead)
    assert parts.sum() == pytest.approx([1, -1] @ vote.scores_of(fitted, ends) @ lead, rel=0.02)
    assert parts[2] == pytest.approx(0, abs=1e-6)
