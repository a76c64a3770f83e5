"""The default classifier."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.class_weight import compute_class_weight

from spherecover.columns.scaling import Scaling, standard_scaling
from spherecover.columns.schema import Schema, learn_and_encode
from spherecover.errors import InputError
from spherecover.estimators.answers import Evidence
from spherecover.estimators.archive import check_array
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.estimators.cover_evidence import Landmarks, weigh_units
from spherecover.kernels.blas import serial_blas
from spherecover.kernels.product import multiply
from spherecover.learning.covers import Covers, index_covers, locate
from spherecover.learning.filling import borrow, fill
from spherecover.learning.network import Network, answer
from spherecover.learning.training import hold_out, train
from spherecover.learning.vote import NormalEquations, Vote, fit_on_units, scores_of


class CoverModel(NamedTuple):
    """All that ``CoverClassifier`` needs for new rows. Its size does not grow with the table."""

    covers: Covers
    transform: np.ndarray
    network: Network
    class_weights: np.ndarray


class CoverClassifier(BaseCoverClassifier):
    """Covers in a learned metric, a weighted vote, and labels that travel through unlabelled rows.

    It needs no tuning: the labels choose the metric, the penalty, and how far to believe the
    unlabelled rows. Its probabilities are calibrated, and near even far from all labels.

    Parameters
    ----------
    class_weight : "balanced" or dict, optional
        Multiplies the calibrated probabilities of the classes. ``"balanced"`` weighs each class by
        the inverse of its share of the labels.
    scale : bool or "unit", default=True
        ``True`` makes the features comparable, whatever their units. ``False`` keeps the geometry
        of an embedding, and ``"unit"`` gives each row length 1, for cosine distance.
    columns : dict, optional
        Overrules what columns are taken for, as in ``{"zip": "category", "notes": "ignore"}``.
    unlabeled : "auto", None or a label, default="auto"
        A value of ``y`` that marks unlabelled rows beside the blanks, such as -1. ``None`` says
        that there is none. So does ``"auto"``, but it refuses a -1 that could be either.
    random_state : int, RandomState or None, default=0
        Picks the samples and folds. The order of the rows in ``X`` plays no part.
    n_jobs : int, optional
        The number of threads. By default, all usable cores.
    verbose : bool, default=False
        Whether to show progress on a terminal.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]]
    >>> model = CoverClassifier().fit(X, ["low", None, None, None, None, "high"])
    >>> model.transduction_.tolist()
    ['low', 'low', 'low', 'high', 'high', 'high']
    >>> model.decide([[0.1], [900]]).status.tolist()
    ['covered', 'uncovered']
    """

    _model: CoverModel

    def __init__(
        self,
        *,
        class_weight: str | dict[Any, float] | None = None,
        scale: bool | str = True,
        columns: dict[Any, str] | None = None,
        unlabeled: Any = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.class_weight = class_weight
        self.scale = scale
        self.columns = columns
        self.unlabeled = unlabeled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _learn_columns(self, X: Any, codes: np.ndarray) -> tuple[Schema, Scaling, np.ndarray]:
        schema, matrix = learn_and_encode(X, kinds=self.columns, scale=self.scale, codes=codes)
        return schema, standard_scaling(matrix, schema), matrix

    def _fit(self, rows: np.ndarray, codes: np.ndarray) -> None:
        weights = self._class_weights(codes[codes >= 0])
        found = self._training = train(rows, codes, self._seed())
        self._model = CoverModel(found.covers, found.transform, found.network, weights)
        self._index = index_covers(found.covers)

    def _fill(self, rows: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if (filling := self._training.filling) is None:
            return self._decide(rows)
        points = self._embed(rows)
        return self._weighed(fill(filling, points, positions)), locate(self._index, points).status

    def _forget_rows(self) -> None:
        """Keep only what a model file does."""
        del self._table, self._training

    @property
    def _vote(self) -> Vote:
        return self._model.network.vote

    def _refit_vote(self, equations: NormalEquations) -> None:
        """Weigh the same units anew, by the equations of more rows than the fit has seen."""
        units, bandwidth, penalty, _ = self._vote
        vote, _ = fit_on_units(units, bandwidth, equations, penalty)
        self._model = self._model._replace(network=self._model.network._replace(vote=vote))

    def _restore(self, n_features: int) -> None:
        _, transform, ((units, bandwidth, penalty, weights), *calibration), shares = self._model
        n_units, n_classes = max(len(units), 1), len(self.classes_)
        self._check_covers(n_features)
        check_array("metric", transform, "f", (n_features, n_features))
        check_array("units", units, "f", (n_units, n_features))
        check_array("weights", weights, "f", (n_units, n_classes))
        check_array("class weights", shares, "f", (n_classes,), below=np.inf)
        if not all(0 < x < np.inf for x in (bandwidth, penalty, *calibration, shares.sum())):
            raise InputError("its scales are not all positive")
        self._index = index_covers(self._model.covers)

    def _embed(self, rows: np.ndarray) -> np.ndarray:
        return multiply(rows, self._model.transform)

    def _predict_proba(self, rows: np.ndarray) -> np.ndarray:
        return self._weighed(answer(self._model.network, self._embed(rows)))

    def _predict(self, rows: np.ndarray) -> np.ndarray:
        if np.ptp(self._model.class_weights):
            return super()._predict(rows)
        return scores_of(self._vote, self._embed(rows)).argmax(axis=1)

    def _decide(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points = self._embed(rows)
        status = locate(self._index, points).status
        return self._weighed(answer(self._model.network, points)), status

    def _hold_out(self, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        return self._weighed(hold_out(self._training, rows, codes))

    def _evidence(
        self, rows: np.ndarray, codes: np.ndarray, positions: np.ndarray | None
    ) -> Iterator[Evidence]:
        covers, transform, network, _ = self._model
        points = self._embed(rows)
        landmarks = Landmarks(covers.centers, points[:0], codes[:0])
        if hasattr(self, "_table"):
            learned = self._training.learned
            landmarks = Landmarks(covers.centers, self._embed(self._table.rows[learned]), learned)
        if positions is None or (filling := self._training.filling) is None:
            return weigh_units(network.vote, transform, landmarks, points, codes)
        others = np.dstack(borrow(filling, positions))
        return weigh_units(filling.vote, transform, landmarks, points, codes, others)

    @contextmanager
    def _running(self) -> Iterator[None]:
        with super()._running(), serial_blas():
            yield

    def _class_weights(self, codes: np.ndarray) -> np.ndarray:
        classes = self.classes_.tolist()
        if not isinstance(chosen := self.class_weight, dict):
            self._check_choice("class_weight", None, "balanced")
            return compute_class_weight(chosen, classes=np.arange(len(classes)), y=codes)
        if unknown := [label for label in chosen if label not in classes]:
            raise InputError(f"class_weight names {unknown}, which no row has as its label.")
        weights = [chosen.get(label, 1) for label in classes]
        if not (
            all(isinstance(w, Real) and 0 <= float(w) < np.inf for w in weights) and any(weights)
        ):
            raise InputError("class_weight needs numbers that are finite, not negative nor all 0.")
        return np.array(weights, float)

    def _weighed(self, probabilities: np.ndarray) -> np.ndarray:
        if not np.ptp(self._model.class_weights):
            return probabilities
        weighed = (probabilities + 1e-300) * self._model.class_weights
        return weighed / weighed.sum(axis=1, keepdims=True)
