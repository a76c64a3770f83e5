"""The covering algorithm as a scikit-learn classifier."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from spherecover.estimators.answers import Evidence
from spherecover.estimators.spherical import SphericalClassifier
from spherecover.learning.covers import COVERED, Covers, locate
from spherecover.learning.grades import class_depths, grade


class CMLModel(NamedTuple):
    """All that ``CMLClassifier`` needs for new rows."""

    covers: Covers
    sphere: float
    fallback: Literal["boundary", "center"]


class CMLClassifier(SphericalClassifier):
    """The covering algorithm: a row takes the class of its cover, or else of the nearest cover.

    Unlabelled rows are labelled, and play no part in the model.

    Parameters
    ----------
    fallback : {"boundary", "center"}, default="boundary"
        What makes a cover the nearest, for a row inside no cover or inside covers of several
        classes: the signed distance to its boundary, or the distance to its centre.
    radius : {"midpoint", "inner", "outer"}, default="midpoint"
        Where a cover ends: midway between its farthest friend and its nearest enemy, as in the
        paper, at that friend, or at that enemy.
    recenter : bool, default=True
        Whether a cover moves to the centroid of its rows for as long as it gains rows.
    sphere_radius : float, default=1.1
        The sphere's radius, as a multiple of the largest norm of a labelled row. At least 1.
    scale : bool or "unit", default=True
        ``True`` maps each feature's labelled values to [0, 1]. ``False`` keeps the geometry of an
        embedding, and ``"unit"`` gives each row length 1, for cosine distance.
    columns : dict, optional
        Overrules what columns are taken for, as in ``{"zip": "category", "notes": "ignore"}``.
    unlabeled : "auto", None or a label, default="auto"
        A value of ``y`` that marks unlabelled rows beside the blanks, such as -1. ``None`` says
        that there is none. So does ``"auto"``, but it refuses a -1 that could be either.
    random_state : int, RandomState or None, default=0
        Picks the order in which rows are taken. The order of the rows in ``X`` plays no part.
    n_jobs : int, optional
        The number of threads. By default, all usable cores.
    verbose : bool, default=False
        Whether to show progress on a terminal.

    Examples
    --------
    >>> model = CMLClassifier().fit([[0], [1], [8], [9]], ["low", "low", "high", "high"])
    >>> model.covers_.sizes.tolist()
    [2, 2]
    >>> decisions = model.decide([[2], [30]])
    >>> decisions.label.tolist(), decisions.status.tolist()
    (['low', 'high'], ['covered', 'uncovered'])
    """

    _model: CMLModel

    def __init__(
        self,
        *,
        fallback: Literal["boundary", "center"] = "boundary",
        radius: str = "midpoint",
        recenter: bool = True,
        sphere_radius: float = 1.1,
        scale: bool | str = True,
        columns: dict[Any, str] | None = None,
        unlabeled: Any = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(
            radius=radius,
            recenter=recenter,
            sphere_radius=sphere_radius,
            scale=scale,
            columns=columns,
            unlabeled=unlabeled,
            random_state=random_state,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        self.fallback = fallback

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_choice("fallback", "boundary", "center")

    def _fit(self, rows: np.ndarray, codes: np.ndarray) -> None:
        given = codes >= 0
        self._model = CMLModel(*self._cover(rows[given], codes[given]), self.fallback)

    def _predict(self, rows: np.ndarray) -> np.ndarray:
        _, cover = locate(self._index, self._embed(rows), self._model.fallback)
        return self._model.covers.labels[cover]

    def _decide(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points = self._embed(rows)
        status, cover = locate(self._index, points, self._model.fallback)
        scores, _ = self._scores(points, status)
        return grade(self._grader, scores, self._model.covers.labels[cover]), status

    def _hold_out(self, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        return super()._hold_out(rows[codes >= 0], codes[codes >= 0])

    def _evidence(
        self, rows: np.ndarray, codes: np.ndarray, positions: np.ndarray | None
    ) -> Iterator[Evidence]:
        points = self._embed(rows)
        status, _ = locate(self._index, points)
        return self._weigh_covers(points, codes, *self._scores(points, status))

    def _scores(self, points: np.ndarray, status: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the classes' scores, and which points were measured from the centres."""
        by_center = (status != COVERED) & (self._model.fallback == "center")
        scores = class_depths(self._grader, points)
        if by_center.any():
            scores[by_center] = class_depths(self._grader, points[by_center], by_center=True)
        return scores, by_center
