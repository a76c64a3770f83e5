"""Which units a vote gets, and which rows it is fitted to.

A few rows are all units. Of many, the units are the centres of the biggest covers.
"""

from typing import NamedTuple

import numpy as np

from spherecover.learning.covers import Covers, build_covers
from spherecover.learning.folds import head_of
from spherecover.learning.recipe import FEWEST_UNITS, Recipe
from spherecover.learning.vote import (
    Vote,
    as_targets,
    bandwidth_of,
    fit_on_rows,
    fit_on_units,
    left_out,
    leverages_on_rows,
    leverages_on_units,
    normal_equations,
    scores_of,
)

COVERED_ROWS = 100_000
MOST_COVERS = 4000
ROWS_PER_UNIT = 6
CHEAP_WORK = 10**10  # rows × units²
ROUGH_ROWS, ROUGH_UNITS = 4000, 500


class Fit(NamedTuple):
    """A vote, the Cholesky factor of its system, and the positions of the points that it fits.

    ``used`` is None where every point is a unit.
    """

    vote: Vote
    factor: np.ndarray
    used: np.ndarray | None = None


def biggest_covers(points: np.ndarray, codes: np.ndarray) -> Covers:
    """Cover points in random order. The biggest of each class come first, then the biggest."""
    sample = head_of(codes, COVERED_ROWS)
    covers = build_covers(points[sample], codes[sample], random_state=None)
    by_size = np.argsort(-covers.sizes, kind="stable")
    firsts = np.unique(covers.labels[by_size], return_index=True)[1]
    kept = np.append(by_size[firsts], np.delete(by_size, firsts))[:MOST_COVERS]
    return covers.take(kept)


def fit_vote(points: np.ndarray, targets: np.ndarray, recipe: Recipe) -> Fit:
    """Fit a vote to points in random order."""
    count = max(recipe.units(len(points)), targets.shape[1])
    if len(points) <= count:
        return Fit(*fit_on_rows(points, targets, recipe.penalty))
    used = _telling_rows(points, targets, recipe.penalty, count)
    return Fit(*_fit_covers(points[used], targets[used], recipe.penalty, count), used)


def fit_anew(
    rows: np.ndarray, codes: np.ndarray, kept: np.ndarray, recipe: Recipe
) -> tuple[np.ndarray, Vote]:
    """Learn the metric and the vote from the kept rows alone. Return all rows as points, and it."""
    points = rows @ recipe.metric(rows[kept], codes[kept])
    return points, fit_vote(points[kept], as_targets(codes[kept], codes.max() + 1), recipe).vote


def leave_one_out(
    fit: Fit, points: np.ndarray, targets: np.ndarray, tested: np.ndarray
) -> np.ndarray:
    """The scores that the points at positions ``tested`` would get without their own targets."""
    points = points[tested]
    if fit.used is None:
        leverages = leverages_on_rows(fit.vote, fit.factor)[tested]
    else:
        leverages, fitted = np.zeros(len(tested)), np.isin(tested, fit.used)
        leverages[fitted] = leverages_on_units(fit.vote, fit.factor, points[fitted])
    return left_out(scores_of(fit.vote, points), targets[tested], leverages)


def _fit_covers(
    points: np.ndarray, targets: np.ndarray, penalty: float, count: int
) -> tuple[Vote, np.ndarray]:
    """Fit up to ``count`` units: the centres of the biggest covers and, if those run out, rows."""
    centers = biggest_covers(points, targets.argmax(axis=1)).centers[:count].astype(np.float32)
    count = min(count, max(FEWEST_UNITS, 3 * len(centers)))  # few covers mean simple borders
    units, bandwidth = np.vstack([centers, points[: count - len(centers)]]), bandwidth_of(points)
    equations = normal_equations(units, bandwidth, points, targets)
    return fit_on_units(units, bandwidth, equations, penalty)


def _telling_rows(
    points: np.ndarray, targets: np.ndarray, penalty: float, n_units: int
) -> np.ndarray:
    """Where rows abound, favour those that a rough vote finds doubtful, and those of rare classes.

    Rows deep inside a class only repeat each other. Doubt takes no account of a row's own label:
    favouring the rows that the rough vote gets wrong would favour wrong labels.
    """
    count = max(ROWS_PER_UNIT * n_units, CHEAP_WORK // n_units**2, len(points) // 10)
    if len(points) <= count:
        return np.arange(len(points))
    codes = targets.argmax(axis=1)
    first = np.sort(head_of(codes, ROUGH_ROWS))
    rough, _ = _fit_covers(points[first], targets[first], penalty, ROUGH_UNITS)
    scores = scores_of(rough, points)
    scores.sort(axis=1)
    doubt, rarity = np.exp(-4 * np.ptp(scores[:, -2:], axis=1)), 30 / np.bincount(codes)[codes]
    waits = np.random.default_rng(0).uniform(size=len(points)) / (doubt + 0.01 + rarity)
    return np.sort(waits.argsort()[:count])
