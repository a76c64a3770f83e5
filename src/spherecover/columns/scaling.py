"""Make features comparable, so that units never decide a distance."""

from typing import NamedTuple

import numpy as np

from spherecover.columns.reduction import (
    SAMPLE,
    WIDE,
    Projection,
    learn_projection,
    project,
    sample_rows,
)
from spherecover.columns.schema import Schema
from spherecover.columns.spreads import (
    centers_and_spreads,
    row_blocks,
    sorted_values,
    within_fences,
)
from spherecover.kernels.threads import run_blocks

FLAG_STEP = 1.4  # between the two values of a flag: a z-score would blow up a rare one
BLOCK_WEIGHT = 2  # the number of columns that a text or an embedding weighs beside others
_FARTHEST = 1e15  # squares and their sums stay finite in float32
_WORK_TO_SORT, _WORK_TO_SCALE = 1500, 300  # for one cell


class Scaling(NamedTuple):
    """Fill the gaps, take ``z = (x - offset) / divisor``, compress it past a fence, and project.

    Attributes
    ----------
    fills, offsets, divisors : ndarray of shape (n_features,)
        A constant feature has an infinite divisor.
    fences : ndarray of shape (4, n_features) or None
        As z: the least fitted value, the lower fence, the upper fence and the largest fitted value.
        None for the paper's scaling, which is linear and stays in float64.
    projection : Projection or None
    """

    fills: np.ndarray
    offsets: np.ndarray
    divisors: np.ndarray
    fences: np.ndarray | None = None
    projection: Projection | None = None


def range_scaling(matrix: np.ndarray, schema: Schema) -> Scaling:
    """Learn the paper's scaling, which takes each feature of these rows to [0, 1]."""
    levels, width = _of_kind(schema, "category"), matrix.shape[1]
    fills, offsets, spans = np.zeros((3, width))
    for feature in range(width):
        values = sorted_values(matrix[:, feature], levels[feature])
        fills[feature] = 0 if levels[feature] else values[len(values) // 2]
        offsets[feature], spans[feature] = values[0], values[-1] - values[0]
    if _keeps_geometry(schema):
        return Scaling(fills, np.zeros(width), np.ones(width))
    return Scaling(fills, offsets, _divisors(spans, schema))


def standard_scaling(matrix: np.ndarray, schema: Schema) -> Scaling:
    """Learn the default scaling: each feature's z-score, taken within fences.

    More than ``WIDE`` features are then reduced to their leading principal components.
    """
    width = matrix.shape[1]
    levels = _of_kind(schema, "category")
    rigid = _of_kind(schema, "text", "embedding") | _keeps_geometry(schema)
    fills, offsets, spreads = np.zeros((3, width))
    fences = np.outer([-np.inf, -np.inf, np.inf, np.inf], np.ones(width))
    if rigid.any():
        offsets[rigid], spreads[rigid] = centers_and_spreads(matrix, rigid)
        fills[rigid] = offsets[rigid]
    single = np.flatnonzero(~rigid)

    def measure(some: slice) -> None:
        for feature in single[some]:
            values = sorted_values(matrix[:, feature], levels[feature])
            least, largest = values[0], values[-1]
            if values.searchsorted(least, "right") >= values.searchsorted(largest):  # two at most
                offsets[feature] = least + (largest - least) * np.mean(values > least)
                spreads[feature] = (largest - least) / FLAG_STEP
                fills[feature] = 0 if levels[feature] else offsets[feature]
            else:
                low, high, offsets[feature], spreads[feature] = within_fences(values)
                fences[:, feature] = least, low, high, largest
                fills[feature] = values[len(values) // 2]

    run_blocks(measure, len(single), _WORK_TO_SORT * len(matrix), "Measuring the columns")
    divisors = _shared_divisor(spreads) if _keeps_geometry(schema) else _divisors(spreads, schema)
    fenced = np.isfinite(fences[0])
    fences[:, fenced] = _z_scores(fences[:, fenced], offsets[fenced], divisors[fenced])
    scaling = Scaling(fills, offsets, divisors, fences.clip(-_FARTHEST, _FARTHEST))
    if width <= WIDE:
        return scaling
    scaled = apply_scaling(scaling, matrix)  # sampled once scaled, or units would pick the sample
    return scaling._replace(projection=learn_projection(scaled[sample_rows(scaled, SAMPLE)]))


def _of_kind(schema: Schema, *kinds: str) -> np.ndarray:
    return np.array([column.kind in kinds for column in schema.columns])[schema.owners]


def _keeps_geometry(schema: Schema) -> bool:
    used = [column.kind for column in schema.columns if column.width]
    return schema.scale is not True or used == ["embedding"]


def _divisors(spreads: np.ndarray, schema: Schema) -> np.ndarray:
    """Each feature's spread, but one shared divisor within a text or an embedding."""
    totals = np.zeros(len(schema.columns))
    np.hypot.at(totals, schema.owners, spreads)
    shared = totals[schema.owners] / np.sqrt(BLOCK_WEIGHT)
    divisors = np.where(_of_kind(schema, "text", "embedding"), shared, spreads)
    return np.where(divisors > 0, divisors, np.inf)


def _shared_divisor(spreads: np.ndarray) -> np.ndarray:
    """Keep the geometry, and the units too unless their squares would not fit float32."""
    largest = spreads.max() or 1
    return np.full(len(spreads), 1.0 if 1e-10 < largest < 1e10 else largest)


def apply_scaling(scaling: Scaling, matrix: np.ndarray) -> np.ndarray:
    """Scale encoded rows. The result is C-ordered and has no NaN.

    It is float32 for ``standard_scaling`` and float64 for ``range_scaling``, except that rows which
    ``range_scaling`` leaves unchanged keep their type and are not copied.
    """
    _, offsets, divisors, fences, projection = scaling
    unchanged = fences is None and not offsets.any() and (divisors == 1).all()
    if unchanged and not np.isnan(matrix).any():
        return np.ascontiguousarray(matrix)
    width = matrix.shape[1] if projection is None else projection.width
    scaled = np.empty((len(matrix), width), np.float64 if fences is None else np.float32)

    def scale_rows(rows: slice) -> None:
        given, results = matrix[rows], scaled[rows]
        for part in row_blocks(given):
            results[part] = _scale_block(scaling, given[part])

    run_blocks(scale_rows, len(matrix), _WORK_TO_SCALE * matrix.shape[1], "Scaling the rows")
    return scaled


def _scale_block(scaling: Scaling, rows: np.ndarray) -> np.ndarray:
    block = rows.astype(np.float64, order="C")
    np.copyto(block, scaling.fills, where=np.isnan(block))
    block = _z_scores(block, scaling.offsets, scaling.divisors)
    if scaling.fences is not None:
        _compress(block, scaling.fences)
    return block if scaling.projection is None else project(scaling.projection, block)


def _z_scores(block: np.ndarray, offsets: np.ndarray, divisors: np.ndarray) -> np.ndarray:
    """Overwrites the block."""
    with np.errstate(over="ignore"):
        block -= offsets
        block /= divisors
    return block.clip(-_FARTHEST, _FARTHEST, out=block)


def _compress(block: np.ndarray, fences: np.ndarray) -> None:
    """Past a fence, grow as a logarithm does. Past the fitted values, a far row stays as far."""
    _, low, high, _ = fences
    outside = np.flatnonzero((block < low) | (block > high))
    if len(outside):
        z = block.flat[outside]
        least, low, high, largest = fences[:, outside % block.shape[1]]
        fence, fitted = z.clip(low, high), z.clip(least, largest)
        block.flat[outside] = fence + np.arcsinh(fitted - fence) + (z - fitted)


def by_column(schema: Schema, scaling: Scaling, parts: np.ndarray) -> np.ndarray:
    """Add up amounts of shape (..., n_scaled_features) by input column, keeping their sum."""
    owners = schema.owners
    if scaling.projection is not None:
        loadings = scaling.projection.components.astype(np.float64) ** 2
        parts = parts @ (loadings / loadings.sum(axis=0).clip(1e-30)).T
        owners = owners[scaling.projection.inputs]
    totals = np.zeros((*parts.shape[:-1], len(schema.columns)))
    np.add.at(totals.T, owners, parts.T)
    return totals
