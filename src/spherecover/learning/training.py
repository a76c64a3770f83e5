"""The default classifier's fit, from end to end.

1. The labelled rows choose a recipe and a metric, and are covered in that metric.
2. With few unlabelled rows, the vote is fitted to the labels, calibrated, and answers the rest.
3. With many, the witnesses fill them in. A network is then taught the given and filled labels, so
   that new rows need nothing else.
"""

from typing import NamedTuple

import numpy as np

from spherecover.kernels.blas import map_threads
from spherecover.kernels.product import multiply
from spherecover.learning.calibration import probabilities_of
from spherecover.learning.covers import Covers
from spherecover.learning.filling import Filling, fill
from spherecover.learning.folds import deal_folds
from spherecover.learning.network import Network, biggest_covers, fit_vote, reach_of, sharpness_of
from spherecover.learning.recipe import TESTED_ROWS, TRIAL_ROWS, Recipe, choose_recipe
from spherecover.learning.teaching import teach
from spherecover.learning.vote import as_targets, scores_of
from spherecover.learning.witnesses import hear_witnesses, weigh_witnesses

GRAPH_ROWS = 100_000  # more unlabelled rows than this borrow from their neighbours in the graph
GRAPH_CELLS = 2_000_000  # rows × classes
PLENTY = 20_000  # labels, beside which unlabelled rows add nothing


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
    covers = biggest_covers(multiply(rows[:n_labeled], transform), codes[:n_labeled])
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
        sharpness = sharpness_of(scores[-TESTED_ROWS:], targets[-TESTED_ROWS:])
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
    sharpness = sharpness_of(scores, targets[tested])
    network = Network(fitted, sharpness, reach_of(fitted.units, points))
    return network, tested, probabilities_of(sharpness * scores)


def _from_all_rows(
    rows: np.ndarray, codes: np.ndarray, recipe: Recipe, transform: np.ndarray
) -> tuple[Network, np.ndarray, np.ndarray, Filling]:
    points, n_labeled, n_classes = rows @ transform, int((codes >= 0).sum()), codes.max() + 1
    scores, fitted, cut = hear_witnesses(rows, codes, recipe, transform)
    weights, tested, held_out = weigh_witnesses(rows, codes, recipe, cut)
    vote = fitted._replace(weights=fitted.weights * float(weights[0]))
    others = np.dstack([scores[..., 1:3] @ weights[1:3], scores[..., 3] * weights[3]])
    evidence = points[:n_labeled].copy()
    filling = Filling(vote, others.astype(np.float32), evidence, reach_of(evidence, evidence))

    probabilities = fill(filling, points, filling.others)
    probabilities[:n_labeled] = np.eye(n_classes)[codes[:n_labeled]]
    network = teach(points, probabilities, n_labeled, recipe)
    return network._replace(reach=max(network.reach, filling.reach)), tested, held_out, filling
