"""The few choices that the labels make: the blend of metrics, the penalty, the number of units.

Each option is tried on a sample and scored on labels that it has not seen. The options are then
averaged by that evidence, not picked from: few labels then change little, and many decide.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from spherecover.kernels.threads import map_threads
from spherecover.learning import metric
from spherecover.learning.folds import deal_folds, head_of
from spherecover.learning.vote import as_targets, fit_on_rows, leverages_on_rows, scores_of

TRIAL_ROWS = 400  # a trial learns from at most this many rows, or from three a class
METRIC_ROWS = 1000
JUDGING_ROWS = 20_000
PENALTIES = np.array([0.002, 0.02, 0.15, 1.0])
SURE_ROWS = 50  # a sample never speaks surely for the whole: more rows sharpen no verdict
UNITS_PER_DEGREE = 0.8
FEWEST_UNITS, MOST_UNITS = 1000, 4000


class Recipe(NamedTuple):
    """How to learn from these labels.

    ``blend`` weighs the candidate metrics. ``detail`` is the vote's degrees of freedom on a sample,
    over the root of the sample's size: noisy or simple classes have few.
    """

    blend: np.ndarray
    penalty: float
    detail: float

    def metric(self, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Learn the matrix that turns rows into points."""
        sample = head_of(codes, METRIC_ROWS)
        return metric.learn_metric(rows[sample], codes[sample], self.blend, self.penalty)

    def units(self, n_rows: int) -> int:
        """How many units a vote on that many rows can put to use."""
        wanted = UNITS_PER_DEGREE * self.detail * np.sqrt(n_rows)
        return int(np.clip(wanted, FEWEST_UNITS, MOST_UNITS))


def choose_recipe(rows: np.ndarray, codes: np.ndarray) -> tuple[Recipe, np.ndarray]:
    """Return the recipe for these labelled rows, and its metric."""
    sample = head_of(codes, TRIAL_ROWS)
    penalty, _ = _choose_penalty(rows[sample], codes[sample])
    judging = np.sort(head_of(codes, JUDGING_ROWS))
    recipe = Recipe(_choose_blend(rows[judging], codes[judging], penalty), penalty, 0)
    transform = recipe.metric(rows, codes)
    penalty, detail = _choose_penalty(rows[sample] @ transform, codes[sample])
    # Some of what is noise to a sample is detail to all the rows.
    penalty = max(penalty * (len(sample) / len(rows)) ** 0.25, float(PENALTIES[0]))
    return recipe._replace(penalty=penalty, detail=detail), transform


def _choose_penalty(points: np.ndarray, codes: np.ndarray) -> tuple[float, float]:
    """Judge by leave-one-out error. Return the penalty, and the detail that goes with it."""
    targets = as_targets(codes, codes.max() + 1)

    def trial(penalty: float) -> tuple[float, float]:
        fitted, factor = fit_on_rows(points, targets, penalty)
        leverages = leverages_on_rows(fitted, factor)
        scores = targets - penalty * fitted.weights / (1 - leverages)[:, None]
        return _error(scores, targets), leverages.sum() / np.sqrt(len(points))

    work = len(points) ** 3
    errors, details = np.transpose(map_threads(trial, PENALTIES.tolist(), work, "Trying penalties"))
    weights = _evidence(errors, len(points))
    return float(np.exp(weights @ np.log(PENALTIES))), float(weights @ details)


def _choose_blend(rows: np.ndarray, codes: np.ndarray, penalty: float) -> np.ndarray:
    """Judge by folds: a metric has seen every label, so leaving one out would flatter it."""
    n_classes, alone = codes.max() + 1, np.eye(len(metric.CANDIDATES))

    def trial(job: tuple[np.ndarray, np.ndarray, np.ndarray]) -> float:
        train, test, blend = job
        transform = metric.learn_metric(rows[train], codes[train], blend, penalty)
        targets = as_targets(codes[train], n_classes)
        fitted, _ = fit_on_rows(rows[train] @ transform, targets, penalty)
        return _error(scores_of(fitted, rows[test] @ transform), as_targets(codes[test], n_classes))

    jobs, folds = [], deal_folds(codes)
    if not len(folds[0]):
        return np.ones(len(alone))
    for test in folds:
        others = np.delete(np.arange(len(codes)), test)
        jobs += [(others[head_of(codes[others], TRIAL_ROWS)], test, blend) for blend in alone]
    work = (len(jobs[0][0]) + rows.shape[1]) ** 3
    errors = np.reshape(map_threads(trial, jobs, work, "Trying metrics"), (-1, len(alone)))
    blend = _evidence(errors.sum(axis=0), sum(map(len, folds)))
    return np.where(blend > 0.1 * blend.max(), blend, 0)


def _error(scores: np.ndarray, targets: np.ndarray) -> float:
    """The squared error, where a score past its target is no fault."""
    return float(((np.clip(scores, targets.min(), targets.max()) - targets) ** 2).sum())


def _evidence(errors: np.ndarray, count: int) -> np.ndarray:
    """The options' posterior weights, if their ``count`` residuals were normal."""
    return softmax(-min(count, SURE_ROWS) / 2 * np.log(errors + 1e-3 * count + 1e-9))
