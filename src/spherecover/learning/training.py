"""The default classifier's fit, from end to end.

1. The labelled rows choose a recipe and a metric, and are covered in that metric.
2. With few unlabelled rows, the vote is fitted to the labels, calibrated, and answers the rest.
3. With many, the witnesses fill them in. The vote is then fitted to given and filled labels, so
   that new rows need only the small network.
"""

from typing import NamedTuple

import numpy as np

from spherecover.kernels.blas import map_threads
from spherecover.kernels.neighbors import nearest_neighbors
from spherecover.learning.calibration import fit_weights, probabilities_of, shrink_far
from spherecover.learning.covers import Covers
from spherecover.learning.folds import deal_folds
from spherecover.learning.network import Network, biggest_covers, fit_vote, reach_of
from spherecover.learning.recipe import TESTED_ROWS, TRIAL_ROWS, Recipe, choose_recipe
from spherecover.learning.vote import Vote, as_targets, scores_of
from spherecover.learning.witnesses import hear_witnesses, weigh_witnesses

GRAPH_ROWS = 100_000  # more unlabelled rows than this are answered by the network
GRAPH_CELLS = 2_000_000  # rows × classes
PLENTY = 20_000  # labels, beside which unlabelled rows add nothing
TAUGHT_ROWS = 20_000
SHARPNESS = 6.0


class Filling(NamedTuple):
    """The answers for the rows of the graph, and their terms: a vote, then ``others``.

    ``others`` is (n_rows, n_classes, 2): the graph's and the mixture's part of the logits.
    """

    probabilities: np.ndarray
    vote: Vote
    others: np.ndarray


class Training(NamedTuple):
    """All that a fit finds. ``held_out`` has the probabilities of the labelled rows ``tested``."""

    recipe: Recipe
    transform: np.ndarray
    covers: Covers
    network: Network
    tested: np.ndarray
    held_out: np.ndarray
    filling: Filling | None = None


def graph_rows(n_labeled: int, n_unlabeled: int, n_classes: int) -> int:
    """How many of the unlabelled rows are worth learning from."""
    if n_unlabeled < max(n_labeled / 2, 10) or n_labeled > PLENTY or n_classes == 1:
        return 0
    return min(n_unlabeled, GRAPH_ROWS, max(GRAPH_CELLS // n_classes, n_labeled))


def train(rows: np.ndarray, codes: np.ndarray) -> Training:
    """Fit on rows in random order, the labelled ones first, then ``graph_rows`` others."""
    n_labeled = int((codes >= 0).sum())
    recipe, transform = choose_recipe(rows[:n_labeled], codes[:n_labeled])
    covers = biggest_covers(rows[:n_labeled] @ transform, codes[:n_labeled])
    learn = _from_labels if n_labeled == len(rows) else _from_all_rows
    return Training(recipe, transform, covers, *learn(rows, codes, recipe, transform))


def hold_out(training: Training, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return every labelled row's probabilities, found without its label.

    Rows that the fit did not test get the vote's leave-one-out answer.
    """
    n_classes = codes.max() + 1
    probabilities = np.full((len(rows), n_classes), 1 / n_classes)
    testable = np.bincount(codes)[codes] > 1
    if len(training.tested) < testable.sum():
        points, targets = rows @ training.transform, as_targets(codes, n_classes)
        _, scores = fit_vote(points, targets, training.recipe, len(rows))
        sharpness = _sharpness(scores[-TESTED_ROWS:], targets[-TESTED_ROWS:])
        probabilities[testable] = probabilities_of(sharpness * scores[testable])
    probabilities[training.tested] = training.held_out
    return probabilities


def _from_labels(
    rows: np.ndarray, codes: np.ndarray, recipe: Recipe, transform: np.ndarray
) -> tuple[Network, np.ndarray, np.ndarray]:
    points, targets = rows @ transform, as_targets(codes, codes.max() + 1)

    def trial(test: np.ndarray) -> np.ndarray:
        train = np.delete(np.arange(len(rows)), test)
        mapped = rows @ recipe.metric(rows[train], codes[train])
        return scores_of(fit_vote(mapped[train], targets[train], recipe)[0], mapped[test])

    if len(rows) > TRIAL_ROWS:  # one label in so many has not bent the metric
        tested = np.arange(len(rows))[-TESTED_ROWS:]
        fitted, scores = fit_vote(points, targets, recipe, len(tested))
    else:
        fitted, folds = fit_vote(points, targets, recipe)[0], deal_folds(codes, TESTED_ROWS)
        scores = np.vstack([targets[:0], *map_threads(trial, folds, len(rows) ** 3, "Calibrating")])
        tested = np.concatenate([np.zeros(0, int), *folds])
    sharpness = _sharpness(scores, targets[tested])
    network = Network(fitted, sharpness, reach_of(fitted.units, points))
    return network, tested, probabilities_of(sharpness * scores)


def _from_all_rows(
    rows: np.ndarray, codes: np.ndarray, recipe: Recipe, transform: np.ndarray
) -> tuple[Network, np.ndarray, np.ndarray, Filling]:
    points, n_labeled, n_classes = rows @ transform, int((codes >= 0).sum()), codes.max() + 1
    scores, fitted, cut = hear_witnesses(rows, codes, recipe, transform)
    weights, tested, held_out = weigh_witnesses(rows, codes, recipe, cut)
    evidence = points[:n_labeled]
    reach, distances = reach_of(evidence, evidence), nearest_neighbors(evidence, points, 1)[0][:, 0]
    probabilities = shrink_far(probabilities_of(scores @ weights), distances, reach)
    probabilities[:n_labeled] = np.eye(n_classes)[codes[:n_labeled]]
    others = np.dstack([scores[..., 1:3] @ weights[1:3], scores[..., 3] * weights[3]])
    vote = fitted._replace(weights=fitted.weights * float(weights[0]))
    filling = Filling(probabilities, vote, others.astype(np.float32))

    points = points[: n_labeled + TAUGHT_ROWS]
    targets = probabilities[: len(points)] - 1 / n_classes
    taught, _ = fit_vote(points, targets, recipe)
    sharpness = _sharpness(scores_of(taught, points[-TESTED_ROWS:]), targets[-TESTED_ROWS:])
    network = Network(taught, sharpness, max(reach, reach_of(taught.units, points)))
    return network, tested, held_out, filling


def _sharpness(scores: np.ndarray, targets: np.ndarray) -> float:
    truth = targets + 1 / targets.shape[1]
    return float(fit_weights(scores[..., None], truth, np.array([SHARPNESS]))[0])
