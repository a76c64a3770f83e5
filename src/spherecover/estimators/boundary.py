"""Between the user's terms and ours: tables become scaled rows, and codes become labels."""

import reprlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from spherecover.columns.column import Column
from spherecover.columns.reduction import Projection
from spherecover.columns.scaling import Scaling, apply_scaling, by_column
from spherecover.columns.schema import Schema, encode
from spherecover.errors import InputError
from spherecover.estimators.answers import Decisions, Evidence, Explanation
from spherecover.estimators.archive import check_array
from spherecover.kernels.blocks import gather
from spherecover.learning.covers import STATUSES
from spherecover.limits import MAX_CLASSES

GIVEN = len(STATUSES)
VERDICT = np.intp, float, np.int8  # the dtypes of what ``verdicts`` returns
_STATUS_NAMES = np.array([*STATUSES, "given"])


class Boundary(NamedTuple):
    """What ``fit`` decided about the columns and the labels."""

    schema: Schema
    scaling: Scaling
    classes: np.ndarray

    def rows(self, X: Any) -> np.ndarray:
        """Return all of X, scaled."""
        return apply_scaling(self.scaling, encode(self.schema, X))

    def in_blocks(
        self, X: Any, answer: Callable[[np.ndarray, np.ndarray], Any], *dtypes: DTypeLike
    ) -> list[np.ndarray]:
        """``gather`` the arrays that ``answer(rows, empty)`` returns for blocks of X."""
        matrix = encode(self.schema, X)

        def of_block(block: slice) -> Any:
            return answer(apply_scaling(self.scaling, matrix[block]), empty_rows(matrix[block]))

        shape = len(matrix), matrix.shape[1] + len(self.classes)
        return gather(of_block, dtypes, shape, "Predicting")

    def decisions(self, codes: np.ndarray, confidence: np.ndarray, status: np.ndarray) -> Decisions:
        """Name the class and the status of each row."""
        return Decisions(self.classes[codes], confidence, _STATUS_NAMES[status])

    def explanation(
        self, evidence: Evidence, label: Any, confidence: float, status: str
    ) -> Explanation:
        """Put the user's names on one row's evidence, with what weighs most first."""
        names: dict[int | None, Any] = {None: None, **dict(enumerate(self.classes.tolist()))}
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

    def check(self) -> int:
        """Refuse a loaded boundary whose parts do not fit. Return the width of its scaled rows."""
        schema, scaling, classes = self
        columns, owners = schema.columns, schema.owners
        if classes.ndim != 1 or not 0 < len(classes) <= MAX_CLASSES:
            raise InputError("its classes are not a list of labels")
        check_array("features", owners, "i", (max(len(owners), 1),), below=len(columns))
        widths = np.bincount(owners, minlength=len(columns)).tolist()
        if schema.numeric and schema.n_inputs != len(owners):
            raise InputError("its features do not fit its columns")
        for column, width in zip(columns, widths, strict=True):
            _check_column(column, width)

        if not (scaling.divisors > 0).all():
            raise InputError("its divisors are not all positive")
        for array in (scaling.fills, scaling.offsets, np.minimum(scaling.divisors, 1)):
            check_array("scales", array, "f", owners.shape)
        if scaling.fences is not None:
            check_array("fences", scaling.fences, "f", (4, len(owners)))
        if scaling.projection is None:
            return len(owners)
        width = scaling.projection.width
        _check_projection(scaling.projection, width, len(owners))
        return width


def _check_column(column: Column, width: int) -> None:
    given = {"category": len(column.levels), "number": 1, "boolean": 1, "date": 1}
    if not column.width == width == given.get(column.kind, width):
        raise InputError(f"its column {column.name!r} does not fit its features")
    if column.projection is not None:
        _check_projection(column.projection, width, np.inf)


def _check_projection(projection: Projection, width: int, n_inputs: float) -> None:
    inputs, components, scores = projection
    count = len(inputs)
    check_array("projected inputs", inputs, "i", (count,), below=n_inputs)
    if scores is not None:
        check_array("class scores", scores, "f", (max(len(scores), 1), count, scores.shape[-1]))
        width -= scores.shape[-1]
    check_array("projections", components, "f", (count, width))


def check_lengths(n_rows: int, length: int, name: str = "y") -> None:
    """Refuse an argument that does not have one value for each row of X."""
    if n_rows != length:
        raise InputError(f"X has {n_rows:,} rows but {name} has {length:,}. They must match.")


def as_positions(rows: Any, count: int, name: str) -> np.ndarray:
    """Return the rows that an argument picks out of ``count``, by positions or by a mask."""
    picked = np.atleast_1d(sorted(rows) if isinstance(rows, set) else rows)
    if picked.dtype == bool and picked.shape == (count,):
        return np.flatnonzero(picked)
    whole = picked.ndim == 1 and picked.dtype.kind in "iu"
    if picked.size and not (whole and picked.min() >= 0 and picked.max() < count):
        raise InputError(
            f"{name} should be positions from 0 to {count - 1}, or a mask of {count:,} booleans, "
            f"not {reprlib.repr(rows)}."
        )
    return picked.astype(np.intp).ravel()


def verdicts(probabilities: np.ndarray, status: np.ndarray) -> list[np.ndarray]:
    """Each row's likeliest class, its probability, and its status."""
    codes = probabilities.argmax(axis=1)
    return [codes, probabilities[np.arange(len(codes)), codes], status]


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
