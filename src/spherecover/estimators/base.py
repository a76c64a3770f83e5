"""What the three classifiers share: the input boundary and every public method."""

import os
from typing import Any, Self, get_type_hints

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from spherecover.columns.frames import as_table
from spherecover.columns.scaling import apply_scaling
from spherecover.columns.schema import encode
from spherecover.errors import InputError
from spherecover.estimators.answers import Decisions, Explanation, HeldOut, Suspects, find_suspects
from spherecover.estimators.archive import Archive, write_archive
from spherecover.estimators.boundary import (
    VERDICT,
    Boundary,
    as_positions,
    check_lengths,
    doubt_empty,
    empty_rows,
    verdicts,
)
from spherecover.estimators.fitted_rows import FittedRows
from spherecover.estimators.labels import encode_labels, match_labels
from spherecover.estimators.method import Method
from spherecover.learning.covers import Covers


class BaseCoverClassifier(ClassifierMixin, BaseEstimator, Method):
    """The interface of the three classifiers.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted, in the type they came in.
    schema_ : Schema
        What each column was taken for.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only if ``X`` had column names.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the labelled rows, and label the others.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_rows, n_columns)
            Values may be missing. A frame may hold categories, booleans, dates and text.
        y : array-like of shape (n_rows,)
            ``None``, NaN and nulls mark unlabelled rows.
        """
        for earlier in ("_table", "_boundary"):  # a failed fit must not answer from the last one
            self.__dict__.pop(earlier, None)
        self._check_parameters()
        if y is None:
            raise InputError("fit requires y to be passed, but the target y is None.")
        classes, codes = encode_labels(y, self.unlabeled)
        check_lengths((X if getattr(X, "shape", ()) else as_table(X)).shape[0], len(codes))
        if not len(classes):
            raise InputError("No row has a label. Label at least one row of each class.")
        with self._running():
            schema, scaling, matrix = self._learn_columns(X, codes)
            rows, empty = apply_scaling(scaling, matrix), empty_rows(matrix)
            if np.may_share_memory(rows, matrix):  # which may be the caller's own array
                rows = rows.copy()
            del matrix
            self.classes_ = classes
            self._fit(rows, codes)
            boundary = Boundary(schema, scaling, classes)
            self._table = FittedRows(rows, codes, empty, boundary, self._fill)
        self._adopt(boundary)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return a label for each row, of shape (n_rows,). The batch never changes an answer."""
        codes = self._predicted_codes(X)
        return self.classes_[codes]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities of ``classes_``, of shape (n_rows, n_classes)."""

        def answer(rows: np.ndarray, empty: np.ndarray) -> list[np.ndarray]:
            return [doubt_empty(self._predict_proba(rows), empty)]

        with self._running():
            return self._fitted().in_blocks(X, answer, (float, self.classes_.shape))[0]

    def decide(self, X: Any) -> Decisions:
        """Return each row's label, with its confidence and status."""
        boundary = self._fitted()
        with self._running():
            return boundary.decisions(*boundary.in_blocks(X, self._verdicts, *VERDICT))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy of ``predict`` on the rows that have a label."""
        predicted = self._predicted_codes(X)
        codes = match_labels(y, self.classes_, self.unlabeled)
        check_lengths(len(predicted), len(codes))
        labeled = codes >= 0
        if not labeled.any():
            raise InputError("No row has a label, so there is nothing to score.")
        weights = np.ones(len(codes)) if sample_weight is None else np.asarray(sample_weight)
        check_lengths(len(codes), len(weights), "sample_weight")
        if not 0 < weights[labeled].sum() < np.inf:
            raise InputError("sample_weight should have a positive sum over the labelled rows.")
        return float(np.average((predicted == codes)[labeled], weights=weights[labeled]))

    def explain(self, X: Any = None, *, rows: Any = None) -> list[Explanation]:
        """Return the evidence behind each answer.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame, optional
            New rows, whose answers are those of ``decide``.
        rows : sequence of int or boolean mask, optional
            Instead of ``X``: some of the fitted rows, whose answers are in ``decisions_``.
        """
        if (X is None) == (rows is None):
            raise InputError(
                "explain takes either new rows, X, or positions in the fitted X, rows."
            )
        boundary, positions = self._fitted(), None
        with self._running():
            if X is not None:
                matrix = encode(boundary.schema, X)
                scaled = apply_scaling(boundary.scaling, matrix)
                decisions = boundary.decisions(*self._verdicts(scaled, empty_rows(matrix)))
            else:
                table = self._fitted_rows()
                positions = as_positions(rows, len(table.rows), "rows")
                scaled = table.rows[positions]
                decisions = Decisions(*(array[positions] for array in table.decisions))
            codes = match_labels(decisions.label, self.classes_, None)
            cases = self._evidence(scaled, codes, positions)
            return list(map(boundary.explanation, cases, *(a.tolist() for a in decisions)))

    def embed(self, X: Any) -> np.ndarray:
        """Return the rows in the space of ``covers_``, of shape (n_rows, n_dimensions)."""
        with self._running():
            return self._embed(self._fitted().rows(X))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one ``.npz`` file, which ``spherecover.load`` opens."""
        parameters = self.get_params()
        del parameters["n_jobs"], parameters["verbose"]  # these belong to the machine
        if isinstance(self.random_state, np.random.RandomState):
            parameters["random_state"] = None
        write_archive(
            path,
            estimator=type(self).__name__,
            parameters=parameters,
            boundary=self._fitted(),
            model=self._model,
        )

    @property
    def covers_(self) -> Covers:
        """The covers of the given labels, in the space of ``embed``."""
        self._fitted()
        covers = self._model.covers
        return covers._replace(labels=self.classes_[covers.labels])

    @property
    def transduction_(self) -> np.ndarray:
        """A label for every fitted row, of shape (n_rows,). Given labels are kept."""
        return self.decisions_.label

    @property
    def label_distributions_(self) -> np.ndarray:
        """The fitted rows' class probabilities, of shape (n_rows, n_classes)."""
        with self._running():
            return self._fitted_rows().probabilities(self._fill)

    @property
    def decisions_(self) -> Decisions:
        """The label, confidence and status of every fitted row."""
        return self._fitted_rows().decisions

    @property
    def held_out_(self) -> HeldOut:
        """The labelled rows, each predicted without its own label."""
        table = self._fitted_rows()
        if table.held_out is None:
            labeled = np.flatnonzero(table.codes >= 0)
            with self._running():
                probabilities = self._hold_out(table.rows, table.codes)
            table.held_out = HeldOut(labeled, table.codes[labeled], probabilities)
        return table.held_out

    @property
    def suspects_(self) -> Suspects:
        """Given labels that the rest of the data contradicts. They are listed, never changed."""
        return find_suspects(self.held_out_, self.classes_)

    def _verdicts(self, rows: np.ndarray, empty: np.ndarray) -> list[np.ndarray]:
        probabilities, status = self._decide(rows)
        return verdicts(doubt_empty(probabilities, empty), status)

    def _predicted_codes(self, X: Any) -> np.ndarray:
        with self._running():
            return self._fitted().in_blocks(X, lambda rows, _: [self._predict(rows)], np.intp)[0]

    def _adopt(self, boundary: Boundary) -> None:
        self._boundary = boundary
        self.schema_, _, self.classes_ = boundary
        self.n_features_in_ = self.schema_.n_inputs
        self.__dict__.pop("feature_names_in_", None)
        if self.schema_.named:
            self.feature_names_in_ = np.array([c.name for c in self.schema_.columns], object)

    @classmethod
    def _from_archive(cls, archive: Archive) -> Self:
        self = cls(**archive.read("parameters", dict))
        self._check_parameters()
        boundary = archive.read("boundary", Boundary)
        n_features = boundary.check()
        self._adopt(boundary)
        self._model = archive.read("model", get_type_hints(cls)["_model"])
        self._restore(n_features)
        return self

    def _fitted_rows(self) -> FittedRows:
        self._fitted()
        if not hasattr(self, "_table"):
            raise NotFittedError("A model file does not keep the answers for the fitted rows.")
        return self._table

    def _fitted(self) -> Boundary:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._boundary

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_boundary")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        accepts = tags.input_tags
        accepts.allow_nan = accepts.sparse = accepts.string = accepts.categorical = True
        return tags
