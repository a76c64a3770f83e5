"""Probabilities for the paper's answers, which are labels and nothing more.

Each class scores a point's depth in its nearest cover, and a softmax grades the scores. They never
change the label.
"""

from typing import NamedTuple

import numpy as np

from spherecover.kernels.panels import Panels, pack, without_radii
from spherecover.kernels.scan import scan_gaps
from spherecover.kernels.search import nearest
from spherecover.learning.covers import Covers

_TEMPERATURE = 0.15  # in usual radii: few labels want more, and many less
_CHAIN_LEAD = 0.02  # in usual radii: against the nearest cover, a chain is right half the time
_LEAST_LEAD = 1e-9  # keeps the answer the likeliest class on a tie
_VAST = 100  # in median radii
_FEW_COVERS = 256  # of a class: measuring them all is quicker than a search


class Grader(NamedTuple):
    """Covers arranged by class. It pickles, and is rebuilt rather than saved."""

    n_classes: int
    usual_radius: float  # that of the average row's cover: the unit of grades
    scanned: Covers  # those of the classes that have few
    searched: dict[int, Panels]  # the other classes'


def make_grader(covers: Covers, n_classes: int, sphere: float) -> Grader:
    """Arrange covers, whose labels are class codes, once for many points."""
    centers, radii, labels, sizes = covers
    median = np.quantile(radii, 0.5, weights=sizes, method="inverted_cdf")
    counted = sizes * (radii <= (_VAST * median or np.inf))  # or one wild row would flatten all
    usual_radius = float(radii @ counted / counted.sum()) or 0.01 * sphere
    many = np.bincount(labels) > _FEW_COVERS
    searched = {
        label: pack(centers[labels == label], radii=radii[labels == label])
        for label in np.flatnonzero(many).tolist()
    }
    return Grader(n_classes, usual_radius, covers.take(~many[labels]), searched)


def class_depths(grader: Grader, points: np.ndarray, by_center: bool = False) -> np.ndarray:
    """Return (n, n_classes): ``radius - distance``, or ``-distance``, of each one's nearest cover.

    A class whose rows were all outvoted by equal rows has no cover, and ties for last.
    """
    centers, radii, labels, _ = grader.scanned
    gaps = scan_gaps(points, centers, 0 * radii if by_center else radii, labels, grader.n_classes)
    for label, balls in grader.searched.items():
        gaps[:, label] = nearest(without_radii(balls) if by_center else balls, points)[0][:, 0]
    absent = np.isinf(gaps)
    if absent.any():
        greatest = gaps.max(axis=1, where=~absent, initial=np.finfo(float).min, keepdims=True)
        np.copyto(gaps, greatest, where=absent)
    return np.negative(gaps, out=gaps)


def favor_chains(
    grader: Grader, scores: np.ndarray, codes: np.ndarray, chained: np.ndarray
) -> None:
    """Raise the class that a point took from a chain just above its best, in place."""
    best = scores.max(axis=1)[chained]
    scores[chained, codes[chained]] = best + _CHAIN_LEAD * grader.usual_radius


def grade(grader: Grader, scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Turn scores into probabilities, which flatten with the distance from every cover."""
    answer = np.arange(len(codes)), codes
    best = scores[answer][:, None]
    odds = scores - best
    odds /= _TEMPERATURE * (grader.usual_radius + np.maximum(-best, 0))
    np.exp(np.minimum(odds, -_LEAST_LEAD, out=odds), out=odds)
    odds[answer] = 1
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
