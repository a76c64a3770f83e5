"""Between the user's terms and ours: tables become scaled rows, and codes become labels."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from spherecover.columns.scaling import Scaling, apply_scaling, by_column
from spherecover.columns.schema import Schema, encode
from spherecover.estimators.answers import Decisions, Evidence, Explanation
from spherecover.learning.covers import STATUSES
from spherecover.progress import stage

GIVEN = len(STATUSES)
_STATUS_NAMES = np.array([*STATUSES, "given"])
_BLOCK_CELLS = 2**23


class Boundary(NamedTuple):
    """What ``fit`` decided about the columns and the labels."""

    schema: Schema
    scaling: Scaling
    classes: np.ndarray

    def rows(self, X: Any) -> np.ndarray:
        """Return all of X, scaled."""
        return apply_scaling(self.scaling, encode(self.schema, X))

    def in_blocks(self, X: Any, answer: Callable[[np.ndarray, np.ndarray], Any]) -> list[Any]:
        """Call ``answer(rows, empty)`` on blocks of X, so that its work arrays stay small."""
        matrix = encode(self.schema, X)
        size = max(1, _BLOCK_CELLS // (matrix.shape[1] + len(self.classes)))
        answers = []
        with stage("Predicting", len(matrix)) as advance:
            for start in range(0, max(len(matrix), 1), size):
                block = matrix[start : start + size]
                answers.append(answer(apply_scaling(self.scaling, block), empty_rows(block)))
                advance(len(block))
        return answers

    def decisions(self, probabilities: np.ndarray, status: np.ndarray) -> Decisions:
        """Name the likeliest class and the status of each row."""
        labels = self.classes[probabilities.argmax(axis=1)]
        return Decisions(labels, probabilities.max(axis=1), _STATUS_NAMES[status])

    def explanation(
        self, evidence: Evidence, label: Any, confidence: float, status: str
    ) -> Explanation:
        """Put the user's names on one row's evidence, with what weighs most first."""
        names = {None: None, **dict(enumerate(self.classes.tolist()))}
        parts = [part._replace(label=names[part.label]) for part in evidence.parts]
        parts.sort(key=lambda part: -abs(part.contribution))
        weights = by_column(self.schema, self.scaling, evidence.features)
        shares = weights / (np.abs(weights).sum() or 1)
        columns = {
            self.schema.columns[i].name: float(shares[i])
            for i in np.argsort(-np.abs(shares), kind="stable")
            if self.schema.columns[i].width
        }
        rival, score = names[evidence.rival], float(evidence.score)
        return Explanation(label, confidence, status, rival, score, tuple(parts), columns)


def empty_rows(matrix: np.ndarray) -> np.ndarray:
    """Mark the rows that have no value at all."""
    empty = np.isnan(matrix[:, 0])
    if empty.any():
        empty[empty] = np.isnan(matrix[empty]).all(axis=1)
    return empty


def doubt_empty(probabilities: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """Bring rows with no value near even, since their answer rests on stand-ins."""
    if empty.any():
        probabilities[empty] = 0.01 * probabilities[empty] + 0.99 / probabilities.shape[1]
    return probabilities
