"""The paper's method, HB-CML, as a scikit-learn classifier."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from spherecover.estimators.answers import Evidence, Part
from spherecover.estimators.archive import check_array
from spherecover.estimators.spherical import SphericalClassifier
from spherecover.kernels.blocks import gather
from spherecover.learning.chain import Chains, follow_alone, follow_chains, index_rows
from spherecover.learning.covers import COVERED, Covers, locate
from spherecover.learning.grades import class_depths, favor_chains, grade


class HBCMLModel(NamedTuple):
    """All that ``HBCMLClassifier`` needs for new rows: any fitted row can end a chain."""

    covers: Covers
    sphere: float
    rows: np.ndarray
    labels: np.ndarray
    seed: int


class HBCMLClassifier(SphericalClassifier):
    """The paper's method: a row that the covers leave undecided follows a chain of neighbours.

    The chain steps from nearest row to nearest row, unlabelled ones included, until it meets a row
    with a label. ``fit`` and ``transduce`` run chains through a whole batch. ``predict`` answers
    each row on its own, so its chain is one step, to the nearest fitted row.

    Parameters
    ----------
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
    The row (2, -6) is nearer to the triangle, but three unlabelled rows lead it to the circle.

    >>> model = HBCMLClassifier(scale=False).fit([[0, 4], [4, 0]], ["circle", "triangle"])
    >>> model.predict([[2, -6]]).tolist()
    ['triangle']
    >>> model.transduce([[2, -6], [0, 3], [0, 2], [0, -1]]).tolist()
    ['circle', 'circle', 'circle', 'circle']
    """

    _model: HBCMLModel

    def transduce(self, X: Any) -> np.ndarray:
        """Label a batch as the paper does: chains may pass through its other rows.

        ``fit(L, y).transduce(U)`` gives the labels of one ``fit`` on both, with U's left blank.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_rows, n_columns)

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        with self._running():
            chains, _ = self._follow(self._fitted().rows(X))
            return self.classes_[chains.labels]

    def _fit(self, rows: np.ndarray, codes: np.ndarray) -> None:
        self._fit_table(rows, codes)
        if (codes < 0).any():  # a new row's chain may end at a filled row too
            self._known = index_rows(rows, self._model.labels, self._model.seed)

    def _fit_table(self, rows: np.ndarray, codes: np.ndarray) -> None:
        given, blank, seed = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0), self._seed()
        labels = codes.copy()
        self._model = HBCMLModel(*self._cover(rows[given], codes[given]), rows, labels, seed)
        self._known = index_rows(rows[given], codes[given], seed)
        self._status, self._links = np.empty(len(rows), np.int8), np.full(len(rows), -1)
        (labels[blank], links), self._status[blank] = self._follow(rows[blank])
        self._links[blank] = np.concatenate([given, blank, [-1]])[links]  # as positions in `rows`

    def _follow(self, batch: np.ndarray) -> tuple[Chains, np.ndarray]:
        """The paper's test phase: covers first, then chains. Also return each row's status."""
        codes, status = gather(
            lambda block: self._covered(batch[block]), [int, np.int8], batch.shape, "Locating rows"
        )
        return follow_chains(self._known, batch, codes, self._model.seed), status

    def _fill(self, rows: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        codes, chained = self._model.labels[positions], self._links[positions] >= 0
        scores = self._scores(rows, codes, chained)
        return grade(self._grader, scores, codes), self._status[positions]

    def _restore(self, n_features: int) -> None:
        super()._restore(n_features)
        _, _, rows, labels, seed = self._model
        count = max(len(rows), 1)
        check_array("rows", rows, "f", (count, n_features))
        check_array("rows' labels", labels, "i", (count,), below=len(self.classes_))
        self._known = index_rows(rows, labels, seed)

    def _predict(self, rows: np.ndarray) -> np.ndarray:
        codes, _ = self._covered(rows)
        return self._chain_alone(rows, codes)

    def _decide(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        covered, status = self._covered(rows)
        codes = self._chain_alone(rows, covered)
        return grade(self._grader, self._scores(rows, codes, covered < 0), codes), status

    def _covered(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the class that the covers give each row, or -1, and its status."""
        status, cover = locate(self._index, self._embed(rows))
        return np.where(status == COVERED, self._model.covers.labels[cover], -1), status

    def _chain_alone(self, rows: np.ndarray, covered: np.ndarray) -> np.ndarray:
        codes, undecided = covered.copy(), covered < 0
        if undecided.any():
            codes[undecided] = follow_alone(self._known, rows[undecided]).labels
        return codes

    def _scores(self, rows: np.ndarray, codes: np.ndarray, chained: np.ndarray) -> np.ndarray:
        scores = class_depths(self._grader, self._embed(rows))
        favor_chains(self._grader, scores, codes, chained)
        return scores

    def _evidence(
        self, rows: np.ndarray, codes: np.ndarray, positions: np.ndarray | None
    ) -> Iterator[Evidence]:
        points = self._embed(rows)
        if positions is None:
            undecided = self._covered(rows)[0] < 0
            links = np.where(undecided, follow_alone(self._known, rows).links, -1)
        else:
            links = self._links[positions]
        depths, scores = class_depths(self._grader, points), self._scores(rows, codes, links >= 0)
        cases = self._weigh_covers(points, codes, scores, np.zeros(len(rows), bool))
        for i, (case, code) in enumerate(zip(cases, codes, strict=True)):
            if links[i] >= 0:
                path = [int(links[i])]
                while positions is not None and self._links[path[-1]] >= 0:
                    path.append(int(self._links[path[-1]]))
                steps = np.diff(np.vstack([rows[i], self._model.rows[path]]), axis=0)
                length = float(np.linalg.norm(steps, axis=1).sum())
                rise = float(scores[i, code] - depths[i, code])
                case.parts.append(Part("chain", rise, code, tuple(path), distance=length))
            yield case
