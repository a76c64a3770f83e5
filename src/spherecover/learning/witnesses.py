"""Four opinions on every row, and how much to believe each.

The vote knows the labelled rows alone. The near graph links rows once the vote's classes are made
rounder, and the far graph follows the rows as they lie, over a long range. The mixture knows the
shape of each class. None is best on every table, so folds of the labels weigh them: where the
unlabelled rows mislead, the vote is left to speak alone.
"""

from typing import NamedTuple

import numpy as np

from spherecover.kernels.threads import map_threads
from spherecover.learning.calibration import fit_weights, probabilities_of
from spherecover.learning.folds import deal_folds, head_of
from spherecover.learning.metric import half_whitened
from spherecover.learning.mixture import mixture_shares, principal_components
from spherecover.learning.propagation import cut_share, link_neighbors, propagate
from spherecover.learning.recipe import Recipe
from spherecover.learning.units import fit_anew
from spherecover.learning.vote import Vote, as_targets, scores_of

VOTE, NEAR, FAR, MIXTURE = range(4)  # the witnesses' places
NEAR_CARRY, FAR_CARRY = 0.98, 0.999  # the share of a label that a link carries on
TRIAL_LABELED, TRIAL_UNLABELED = 10_000, 2000
HALF = 8  # at this many labels a class, the prior trusts the vote as much as the rest
FIRST_SHARPNESS = 3.5  # of the guesses from which the mixture starts
BOLDNESS = 1.4  # the sum of the prior weights, over the root of the number of classes
CLEAN_CUT = 0.02  # a cut of this share doubles the prior of the far graph


class Testimony(NamedTuple):
    """``scores`` is (n_rows, n_classes, n_witnesses).

    Each is scaled to a mean square norm of 1, and ``vote`` gives the first at that scale.
    ``cut`` is the share of links that the far graph's labels cut.
    """

    scores: np.ndarray
    vote: Vote
    cut: float

    def weighed(self, weights: np.ndarray) -> tuple[Vote, np.ndarray]:
        """The vote at its weight, and the graph's and the mixture's terms, stacked."""
        weights = weights.astype(np.float32)
        terms = self.scores * weights
        others = np.stack([terms[..., NEAR] + terms[..., FAR], terms[..., MIXTURE]])
        return self.vote._replace(weights=weights[VOTE] * self.vote.weights), others


def hear_witnesses(
    rows: np.ndarray, points: np.ndarray, codes: np.ndarray, fitted: Vote
) -> Testimony:
    """Score every row, labelled or not."""
    given = codes >= 0
    targets = as_targets(codes[given], codes.max() + 1)
    voted = scores_of(fitted, points)
    fitted = fitted._replace(weights=fitted.weights / _size(voted))

    rounder = half_whitened(points, np.where(given, codes, voted.argmax(axis=1)))
    near, far = link_neighbors(rounder, NEAR_CARRY), link_neighbors(points, FAR_CARRY)
    sources = np.zeros_like(voted)
    sources[given] = (targets - targets.mean(axis=0)) / np.sqrt(np.bincount(codes[given]))
    spread = map_threads(
        lambda g: propagate(g, sources), [near, far], 1e3 * voted.size, "Spreading"
    )
    scores = [_standard(voted), *(_standard(_evened(each)) for each in spread)]

    prior = _prior(codes)[:MIXTURE]
    guesses = probabilities_of(np.dstack(scores) @ (FIRST_SHARPNESS * prior / prior.sum()))
    scores.append(_standard(mixture_shares(principal_components(rows), codes, guesses)))
    return Testimony(np.dstack(scores), fitted, cut_share(far, scores[FAR].argmax(axis=1)))


def weigh_witnesses(
    rows: np.ndarray, codes: np.ndarray, recipe: Recipe, cut: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the witnesses' weights, the rows that tested them, and those rows' probabilities.

    The labelled rows come first in ``rows``. Each fold learns all anew, the metric too.
    """
    n_classes, blank = codes.max() + 1, np.flatnonzero(codes < 0)[:TRIAL_UNLABELED]
    labeled = np.sort(head_of(codes[codes >= 0], TRIAL_LABELED))
    sample = np.append(labeled, blank)
    rows, codes = rows[sample], codes[sample]

    def trial(test: np.ndarray) -> np.ndarray:
        hidden = codes.copy()
        hidden[test] = -1
        points, vote = fit_anew(rows, codes, hidden >= 0, recipe)
        return hear_witnesses(rows, points, hidden, vote).scores[test]

    # Labels that split the graph along a gap speak for it, even if they are too few to test it.
    prior = _prior(codes)
    prior[FAR] *= 1 + CLEAN_CUT / (cut + 0.0005)
    prior *= BOLDNESS * np.sqrt(n_classes) / prior.sum()  # a lead over more rivals must be larger
    folds = deal_folds(codes[: len(labeled)])
    heard = map_threads(trial, folds, 1e6 * len(rows), "Weighing the evidence")
    tested, scores = np.concatenate(folds), np.concatenate(heard)
    truth, held_out = np.eye(n_classes)[codes[tested]], np.empty((len(tested), n_classes))
    for test in folds:  # the weights must not have seen these labels either
        own = np.isin(tested, test)
        weights = fit_weights(scores[~own], truth[~own], prior)
        held_out[own] = probabilities_of(scores[own] @ weights)
    return fit_weights(scores, truth, prior), sample[tested], held_out


def _prior(codes: np.ndarray) -> np.ndarray:
    """The more labels a class has, the less the unlabelled rows can add."""
    per_class = (codes >= 0).sum() / (codes.max() + 1)
    return np.array([per_class / HALF, 0.25, 0.25, 0.5])


def _evened(scores: np.ndarray) -> np.ndarray:
    """Take each row to the root of its length: what spreads is very loud beside its source."""
    return scores / np.sqrt(np.linalg.norm(scores, axis=1, keepdims=True) + 1e-30)


def _standard(scores: np.ndarray) -> np.ndarray:
    centered = (scores - scores.mean(axis=1, keepdims=True)).astype(np.float32)
    return centered / _size(centered)


def _size(scores: np.ndarray) -> float:
    return float(np.linalg.norm(scores) / np.sqrt(len(scores))) or 1.0
