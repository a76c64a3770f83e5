"""The default classifier's fit, from end to end.

1. The labelled rows choose a recipe and a metric, are covered in that metric, and fit the vote.
2. With few unlabelled rows, that vote is calibrated and answers the rest.
3. With many, the witnesses fill them in. A network is then taught the given and filled labels, so
   that new rows need nothing else.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from spherecover.kernels.blocks import map_rows
from spherecover.kernels.product import multiply
from spherecover.kernels.threads import map_threads
from spherecover.learning.calibration import probabilities_of
from spherecover.learning.covers import Covers
from spherecover.learning.filling import Filling, fill, find_lenders
from spherecover.learning.folds import TESTED_ROWS, deal_folds
from spherecover.learning.network import Network, reach_of, sharpness_of
from spherecover.learning.order import arrange
from spherecover.learning.recipe import TRIAL_ROWS, Recipe, choose_recipe
from spherecover.learning.teaching import teach
from spherecover.learning.units import Fit, biggest_covers, fit_anew, fit_vote, leave_one_out
from spherecover.learning.vote import as_targets, scores_of
from spherecover.learning.witnesses import hear_witnesses, weigh_witnesses

GRAPH_ROWS = 100_000  # more unlabelled rows than this borrow from their neighbours in the graph
GRAPH_CELLS = 2_000_000  # rows × classes
LINKED_LABELS = 20_000  # labels that a graph has room for, however many the classes


class Trial(NamedTuple):
    """Some of the labelled rows, and the probabilities that each got without its label."""

    tested: np.ndarray
    probabilities: np.ndarray


class Training(NamedTuple):
    """All that a fit finds.

    Attributes
    ----------
    learned : ndarray
        The positions of the rows that it learned from, the labelled ones first. ``fit`` and
        ``trial`` number the rows in this order.
    fit : Fit
        The vote of the given labels.
    filling : Filling or None
        None if the unlabelled rows were not used.
    """

    learned: np.ndarray
    transform: np.ndarray
    covers: Covers
    fit: Fit
    trial: Trial
    network: Network
    filling: Filling | None = None


def train(all_rows: np.ndarray, all_codes: np.ndarray, random_state: int) -> Training:
    """Fit to scaled rows and their class codes, where -1 is unlabelled."""
    order, places = arrange(all_rows, all_codes, random_state)
    n_labeled, n_classes = int((all_codes >= 0).sum()), all_codes.max() + 1
    learned, beyond = np.split(order, [n_labeled + _graph_rows(n_labeled, len(order), n_classes)])
    rows, codes, labeled = all_rows[learned], all_codes[learned], slice(n_labeled)

    recipe, transform = choose_recipe(rows[labeled], codes[labeled])
    points = multiply(rows, transform)
    covers = biggest_covers(points[labeled], codes[labeled])
    fit = fit_vote(points[labeled], as_targets(codes[labeled], n_classes), recipe)
    reach = reach_of(fit.vote.units, points[labeled])
    if len(learned) == n_labeled:
        sharpness, trial = _calibrate(fit, rows, points, codes, recipe)
        return Training(learned, transform, covers, fit, trial, Network(fit.vote, sharpness, reach))

    testimony = hear_witnesses(rows, points, codes, fit.vote)
    weights, *tested = weigh_witnesses(rows, codes, recipe, testimony.cut)
    embed = partial(multiply, matrix=transform)
    lenders = find_lenders(points, n_labeled, map_rows(embed, all_rows, beyond))
    lenders = lenders[places]  # from a line for each distinct row, to one for each of all rows
    filling = Filling(*testimony.weighed(weights), lenders, reach)

    probabilities = fill(filling, points, learned)
    probabilities[labeled] = codes[labeled, None] == np.arange(n_classes)
    network = teach(points, probabilities, n_labeled, recipe, fit.vote)
    network = network._replace(reach=max(network.reach, reach))
    return Training(learned, transform, covers, fit, Trial(*tested), network, filling)


def hold_out(training: Training, all_rows: np.ndarray, all_codes: np.ndarray) -> np.ndarray:
    """Return every labelled row's probabilities, found without its label, in their given order.

    Rows that the fit did not test get the vote's leave-one-out answer.
    """
    given = training.learned[all_codes[training.learned] >= 0]
    codes, n_classes = all_codes[given], all_codes.max() + 1
    probabilities = np.full((len(given), n_classes), 1 / n_classes)
    untested = np.setdiff1d(np.flatnonzero(np.bincount(codes)[codes] > 1), training.trial.tested)
    if len(untested):
        points = multiply(all_rows[given], training.transform)
        targets = as_targets(codes, n_classes)
        scores = leave_one_out(training.fit, points, targets, untested)
        sharpness = sharpness_of(scores[-TESTED_ROWS:], targets[untested[-TESTED_ROWS:]])
        probabilities[untested] = probabilities_of(sharpness * scores)
    probabilities[training.trial.tested] = training.trial.probabilities
    return probabilities[given.argsort()]


def _graph_rows(n_labeled: int, n_distinct: int, n_classes: int) -> int:
    """How many of the unlabelled rows are worth learning from."""
    n_unlabeled = n_distinct - n_labeled
    room = min(GRAPH_ROWS, GRAPH_CELLS // n_classes)
    if n_classes == 1 or n_unlabeled < max(n_labeled / 2, 10):
        return 0
    if n_labeled > max(room, LINKED_LABELS):
        return 0
    return min(n_unlabeled, GRAPH_ROWS, max(room, n_labeled))


def _calibrate(
    fit: Fit, rows: np.ndarray, points: np.ndarray, codes: np.ndarray, recipe: Recipe
) -> tuple[float, Trial]:
    """Find the vote's sharpness from labels that it has not seen."""
    targets = as_targets(codes, codes.max() + 1)

    def without(test: np.ndarray) -> np.ndarray:
        mapped, vote = fit_anew(rows, codes, np.delete(np.arange(len(rows)), test), recipe)
        return scores_of(vote, mapped[test])

    if len(rows) > TRIAL_ROWS:  # one label in so many has not bent the metric
        tested = np.arange(len(rows))[-TESTED_ROWS:]
        scores = leave_one_out(fit, points, targets, tested)
    else:
        folds = deal_folds(codes)
        heard = map_threads(without, folds, len(rows) ** 3, "Calibrating")
        tested, scores = np.concatenate(folds), np.concatenate(heard)
    sharpness = sharpness_of(scores, targets[tested])
    return sharpness, Trial(tested, probabilities_of(sharpness * scores))
