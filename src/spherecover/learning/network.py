"""The network that answers new rows: a vote whose units are the biggest covers."""

from typing import NamedTuple

import numpy as np

from spherecover.kernels.neighbors import nearest_neighbors
from spherecover.kernels.units import vote
from spherecover.learning.calibration import fit_weights, probabilities_of, shrink_far
from spherecover.learning.covers import Covers, build_covers
from spherecover.learning.folds import interleave
from spherecover.learning.recipe import FEWEST_UNITS, Recipe
from spherecover.learning.vote import (
    Vote,
    bandwidth_of,
    fit_on_rows,
    fit_on_units,
    left_out,
    leverages_on_rows,
    leverages_on_units,
    normal_equations,
    scores_of,
)

ROWS_PER_UNIT = 6
CHEAP_WORK = 10**10  # rows × units²
ROUGH_ROWS, ROUGH_UNITS = 4000, 500
COVERED_ROWS = 100_000
MOST_COVERS = 4000
FAINT = 0.1
SHARPNESS = 6.0  # where too few labels test it


class Network(NamedTuple):
    """A vote, the factor that calibrates its scores, and how far from its units it is trusted."""

    vote: Vote
    sharpness: float
    reach: float


def listen(fitted: Vote, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the points' scores, and their distances to the nearest unit.

    Where even that unit fires faintly, as narrow ones do, the scores are turned up to match.
    """
    scores, distances = vote(points, fitted.units, fitted.bandwidth, fitted.weights)
    t = np.minimum(distances / fitted.bandwidth, 60)
    scores /= np.minimum((1 + t) * np.exp(-t) / FAINT, 1)[:, None]
    return scores, distances


def answer(network: Network, points: np.ndarray) -> np.ndarray:
    """Return the class probabilities of points."""
    scores, distances = listen(network.vote, points)
    probabilities = probabilities_of(network.sharpness * scores)
    shrink_far(probabilities, distances, network.reach)
    # A lead can be too slight to survive rounding.
    probabilities[np.arange(len(points)), scores.argmax(axis=1)] *= 1 + 1e-15
    return np.minimum(probabilities, 1, out=probabilities)


def sharpness_of(scores: np.ndarray, targets: np.ndarray) -> float:
    """The factor that calibrates scores which were found without their targets."""
    truth = targets + 1 / targets.shape[1]
    return float(fit_weights(scores[..., None], truth, np.array([SHARPNESS]))[0])


def biggest_covers(points: np.ndarray, codes: np.ndarray) -> Covers:
    """Cover the points in flat space. The biggest of each class come first, then the biggest."""
    sample = interleave(codes)[:COVERED_ROWS]
    covers = build_covers(points[sample], codes[sample])
    by_size = np.argsort(-covers.sizes, kind="stable")
    firsts = np.unique(covers.labels[by_size], return_index=True)[1]
    kept = np.append(by_size[firsts], np.delete(by_size, firsts))[:MOST_COVERS]
    return Covers(*(field[kept] for field in covers))


def fit_vote(
    points: np.ndarray, targets: np.ndarray, recipe: Recipe, checked: int = 0
) -> tuple[Vote, np.ndarray]:
    """Fit the vote. Also return the leave-one-out scores of the last ``checked`` points."""
    count, last = max(recipe.units(len(points)), targets.shape[1]), len(points) - checked
    leverages = np.zeros(len(points))
    if len(points) <= count:  # every row is a unit
        fitted, factor = fit_on_rows(points, targets, recipe.penalty)
        if checked:
            leverages = leverages_on_rows(fitted, factor)
    else:
        used = _telling_rows(points, targets, recipe, count)
        fitted, factor = _fit_covers(points[used], targets[used], recipe.penalty, count)
        if len(used := used[used >= last]):
            leverages[used] = leverages_on_units(fitted, factor, points[used])
    return fitted, left_out(scores_of(fitted, points[last:]), targets[last:], leverages[last:])


def reach_of(evidence: np.ndarray, points: np.ndarray) -> float:
    """How far all but one in twenty of the points lie from the nearest other row of evidence."""
    evidence = np.unique(evidence, axis=0)
    distances, _ = nearest_neighbors(evidence, points[-500:], min(2, len(evidence)))
    gaps = np.where(distances[:, 0] > 0, distances[:, 0], distances[:, -1])
    return float(np.quantile(gaps, 0.95, method="higher")) or 1.0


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
    points: np.ndarray, targets: np.ndarray, recipe: Recipe, units: int
) -> np.ndarray:
    """Where rows abound, favour those that a rough vote finds doubtful, and those of rare classes.

    Rows deep inside a class only repeat each other. Doubt takes no account of a row's own label:
    favouring the rows that the rough vote gets wrong would favour wrong labels.
    """
    count = max(ROWS_PER_UNIT * units, CHEAP_WORK // units**2, len(points) // 10)
    if len(points) <= count:
        return np.arange(len(points))
    codes = targets.argmax(axis=1)
    first = np.sort(interleave(codes)[: max(ROUGH_ROWS, 3 * targets.shape[1])])
    rough, _ = _fit_covers(points[first], targets[first], recipe.penalty, ROUGH_UNITS)
    best = np.sort(scores_of(rough, points), axis=1)[:, -2:]
    chances = np.exp(-4 * np.ptp(best, axis=1)) + 0.01 + 30 / np.bincount(codes)[codes]
    return np.sort(np.argsort(np.random.default_rng(0).uniform(size=len(points)) / chances)[:count])
