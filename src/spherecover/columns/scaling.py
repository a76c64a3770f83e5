"""Make features comparable, so that units never decide a distance."""

from typing import NamedTuple

import numpy as np

from spherecover.columns.reduction import (
    SAMPLE,
    WIDE,
    Projection,
    evenly,
    learn_projection,
    project,
    sample_rows,
)
from spherecover.columns.schema import Schema
from spherecover.kernels.interpolate import add_curves
from spherecover.kernels.threads import run_blocks

KNOTS = 26
FENCE = 2  # interquartile ranges beyond the quartiles
BEYOND = 4  # standard deviations that a value may lie past its fence, so that it stays far
RANK_SHARE = 0.3
FLAG_STEP = 1.4  # between the two values of a flag: a z-score would blow up a rare one
BLOCK_WEIGHT = 2  # the number of columns that a text or an embedding weighs beside others
_FARTHEST = 1e15  # squares and their sums stay finite in float32
_LARGEST = 1e150  # the same in float64
_WILD = 1e4  # a standard deviation of so many median distances comes from wild rows
_BLOCK_CELLS = 32_768
_WORK_A_CELL = 300


class Curves(NamedTuple):
    """A piecewise-linear function of each feature, level beyond its end knots.

    Attributes
    ----------
    knots, heights : ndarray of shape (n_features, n_knots)
        float32. A feature with fewer knots repeats its last one.
    """

    knots: np.ndarray
    heights: np.ndarray


class Scaling(NamedTuple):
    """Fill the gaps, take ``z = (x - offset) / divisor``, add ``curve(z)``, and project.

    Attributes
    ----------
    fills, offsets, divisors : ndarray of shape (n_features,)
        A constant feature has an infinite divisor.
    curves : Curves or None
        None for the paper's scaling, which is linear and stays in float64.
    projection : Projection or None
    """

    fills: np.ndarray
    offsets: np.ndarray
    divisors: np.ndarray
    curves: Curves | None = None
    projection: Projection | None = None


def range_scaling(matrix: np.ndarray, schema: Schema) -> Scaling:
    """Learn the paper's scaling, which takes each feature of these rows to [0, 1]."""
    levels, width = _of_kind(schema, "category"), matrix.shape[1]
    fills, offsets, spans = np.zeros((3, width))
    for feature in range(width):
        values = _sorted_values(matrix[:, feature], levels[feature])
        fills[feature] = 0 if levels[feature] else values[len(values) // 2]
        offsets[feature], spans[feature] = values[0], values[-1] - values[0]
    if _keeps_geometry(schema):
        return Scaling(fills, np.zeros(width), np.ones(width))
    return Scaling(fills, offsets, _divisors(spans, schema))


def rank_scaling(matrix: np.ndarray, schema: Schema) -> Scaling:
    """Learn the default scaling: a feature's z-score, mixed with that of its rank.

    More than ``WIDE`` features are then reduced to their leading principal components.
    """
    width = matrix.shape[1]
    levels = _of_kind(schema, "category")
    rigid = _of_kind(schema, "text", "embedding") | _keeps_geometry(schema)
    fills, offsets, spreads = np.zeros((3, width))
    curves = Curves(*np.zeros((2, width, 0 if rigid.all() else KNOTS), np.float32))
    offsets[rigid], spreads[rigid] = _centers_and_spreads(matrix, rigid)
    fills[rigid] = offsets[rigid]
    for feature in np.flatnonzero(~rigid):
        values = _sorted_values(matrix[:, feature], levels[feature])
        low, high = values[0], values[-1]
        if values.searchsorted(low, "right") >= values.searchsorted(high):  # two values at most
            offsets[feature], spreads[feature] = values.mean(), (high - low) / FLAG_STEP
            fills[feature] = 0 if levels[feature] else offsets[feature]
        else:
            offsets[feature] = fills[feature] = values[len(values) // 2]
            values -= offsets[feature]
            spreads[feature] = values.std() / (1 - RANK_SHARE)
            if spreads[feature]:
                curve = _rank_curve(values / spreads[feature])
                curves.knots[feature], curves.heights[feature] = curve
    divisors = _shared_divisor(spreads) if _keeps_geometry(schema) else _divisors(spreads, schema)
    scaling = Scaling(fills, offsets, divisors, curves)
    if width <= WIDE:
        return scaling
    scaled = apply_scaling(scaling, matrix)  # sampled once scaled, or units would pick the sample
    return scaling._replace(projection=learn_projection(scaled[sample_rows(scaled, SAMPLE)]))


def _rank_curve(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The curve that holds sorted values within fences, adds their rank's share, and centres them.

    A slip or a code such as -9999 would otherwise flatten all other values. The fences come from
    the distinct values, among which such a code is one, however often it stands.
    """
    distinct = values[np.append(True, values[1:] > values[:-1])]
    low, high = distinct[[len(distinct) // 4, -1 - len(distinct) // 4]]
    fences = np.clip([low - FENCE * (high - low), high + FENCE * (high - low)], *values[[0, -1]])
    quantiles = values[np.linspace(0, len(values) - 1, KNOTS - 2).round().astype(np.intp)]
    knots, held = np.sort(np.append(quantiles, fences)), values.clip(*fences)
    ranks = (values.searchsorted(knots) + values.searchsorted(knots, "right")) / 2
    inside, spread = knots.clip(*fences), held.std() or 1
    scores = inside / spread + BEYOND * np.tanh((knots - inside) / (BEYOND * spread))
    sample = values[:: 1 + len(values) // 10_000]
    mixed = (1 - RANK_SHARE) * scores + RANK_SHARE * ranks / np.interp(sample, knots, ranks).std()
    return knots, mixed - np.interp(sample, knots, mixed).mean() - knots


def _centers_and_spreads(matrix: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means and deviations, or medians if a wild row would cost the others their float32 digits."""
    if not features.any():
        return np.zeros(0), np.zeros(0)
    means, deviations = _moments(matrix, features)
    _, usual = _medians(matrix[evenly(len(matrix), 101)][:, features])
    if 0 < _WILD * usual.max() < deviations.max():
        return _medians(matrix[:, features])
    return means, deviations


def _medians(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's median, and the median distance from it."""
    known = np.ma.masked_invalid(rows.astype(np.float64).clip(-_LARGEST, _LARGEST))
    medians = np.ma.median(known, axis=0)
    return medians.filled(0), np.ma.median(abs(known - medians), axis=0).filled(0)


def _moments(matrix: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means and standard deviations of the chosen features, without a float64 copy."""
    origin = np.nan_to_num(np.fmin.reduce(matrix)[features].astype(np.float64)).clip(
        -_LARGEST, _LARGEST
    )
    counts, sums, squares = np.zeros((3, len(origin)))
    for rows in _blocks(matrix):
        block = (matrix[rows] if features.all() else matrix[rows, features]) - origin
        missing = np.isnan(block.clip(-_LARGEST, _LARGEST, out=block))
        block[missing] = 0
        counts += len(block) - missing.sum(axis=0)
        sums += block.sum(axis=0)
        squares += np.einsum("ij,ij->j", block, block)
    means = sums / counts.clip(1)
    return origin + means, np.sqrt((squares / counts.clip(1) - means**2).clip(0))


def _sorted_values(column: np.ndarray, is_level: bool) -> np.ndarray:
    """A feature's known values, or a single 0. Sorted, they tell nothing of the rows' order."""
    values = np.sort(np.nan_to_num(column) if is_level else column).astype(np.float64)
    known = values[: values.searchsorted(np.nan)].clip(-_LARGEST, _LARGEST)
    return known if len(known) else np.zeros(1)


def _of_kind(schema: Schema, *kinds: str) -> np.ndarray:
    return np.array([column.kind in kinds for column in schema.columns])[schema.owners]


def _keeps_geometry(schema: Schema) -> bool:
    used = [column.kind for column in schema.columns if column.width]
    return schema.scale is not True or used == ["embedding"]


def _divisors(spreads: np.ndarray, schema: Schema) -> np.ndarray:
    """Each feature's spread, but one shared divisor within a text or an embedding."""
    blocks = _of_kind(schema, "text", "embedding")
    totals = np.bincount(schema.owners, np.where(blocks, spreads, 0) ** 2)[schema.owners]
    divisors = np.where(blocks, np.sqrt(totals / BLOCK_WEIGHT), spreads)
    return np.where(divisors > 0, divisors, np.inf)


def _shared_divisor(spreads: np.ndarray) -> np.ndarray:
    """Keep the geometry, and the units too unless their squares would not fit float32."""
    largest = spreads.max() or 1
    return np.full(len(spreads), 1.0 if 1e-10 < largest < 1e10 else largest)


def _blocks(matrix: np.ndarray) -> list[slice]:
    step = max(64, _BLOCK_CELLS // matrix.shape[1])
    return [slice(start, start + step) for start in range(0, len(matrix), step)]


def apply_scaling(scaling: Scaling, matrix: np.ndarray) -> np.ndarray:
    """Scale encoded rows. The result is C-ordered and has no NaN.

    It is float32 for ``rank_scaling`` and float64 for ``range_scaling``, except that rows which
    ``range_scaling`` leaves unchanged keep their type and are not copied.
    """
    _, offsets, divisors, curves, projection = scaling
    unchanged = curves is None and not offsets.any() and (divisors == 1).all()
    if unchanged and not np.isnan(matrix).any():
        return np.ascontiguousarray(matrix)
    width = matrix.shape[1] if projection is None else projection.width
    scaled = np.empty((len(matrix), width), np.float64 if curves is None else np.float32)

    def scale_rows(rows: slice) -> None:
        given, results = matrix[rows], scaled[rows]
        for part in _blocks(given):
            results[part] = _scale_block(scaling, given[part])

    run_blocks(scale_rows, len(matrix), _WORK_A_CELL * matrix.shape[1], "Scaling the rows")
    return scaled


def _scale_block(scaling: Scaling, rows: np.ndarray) -> np.ndarray:
    block = rows.astype(np.float64, order="C")
    np.copyto(block, scaling.fills, where=np.isnan(block))
    with np.errstate(over="ignore"):
        block -= scaling.offsets
        block /= scaling.divisors
    block.clip(-_FARTHEST, _FARTHEST, out=block)
    if scaling.curves is not None:
        block = block.astype(np.float32)
        add_curves(block, *scaling.curves)
    return block if scaling.projection is None else project(scaling.projection, block)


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
