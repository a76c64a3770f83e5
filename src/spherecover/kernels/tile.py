"""The tile: six points against a panel of 64, summed over features in registers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from spherecover.kernels.simd import LANES, Array, Code, Vector, aligned, vector_code

GROUP = 6  # points in a tile

# One feature's term, added to the sum: (sum, the point's value, the panel's lanes) -> sum.
Term = Callable[..., Vector]


def as_panels(rows: np.ndarray) -> np.ndarray:
    """Lay rows out as (panels, features, LANES). Spare lanes are 0."""
    (whole, rest), features = divmod(len(rows), LANES), rows.shape[1]
    panels = aligned(whole + bool(rest), features)
    panels[:whole] = rows[: whole * LANES].reshape(whole, LANES, features).transpose(0, 2, 1)
    if rest:
        panels[-1] = 0
        panels[-1, :, :rest] = rows[-rest:].T
    return panels


def _strip(code: Code) -> int:
    """How many of a panel's lanes fit in the registers, GROUP times, with a few to spare."""
    if "+avx512f" in code.features:
        return 64  # 24 of 32 registers
    if "+avx" in code.features or code.triple.startswith(("aarch64", "arm64")):
        return 16  # 12 of 16, or 24 of NEON's 32
    return 8  # 12 of 16


def _tile(term: Term) -> Callable[..., None]:
    """Make the tile that sums this term."""

    @vector_code()
    def tile(
        code: Code,
        sums: Array,
        points: Array,
        first: Any,
        panels: Array,
        panel: Any,
        start: Any,
        stop: Any,
        resume: Any,
    ) -> None:
        """Sum features ``start:stop`` of ``points[first:first + GROUP]`` and ``panels[panel]``.

        The result goes to ``sums[first:first + GROUP]``, on top of what is there if ``resume``.
        Past the end of ``points``, its last row repeats.
        """
        lanes = _strip(code)
        slots = [code.plus(first, i) for i in range(GROUP)]
        rows = [code.plus(first, i, below=points.shape[0]) for i in range(GROUP)]
        planes = [(0,), (1,)] if panels.kind.ndim == 4 else [()]  # boxes have two corners
        with code.loop(0, LANES, lanes) as lane:
            zero = sums.load(first, lanes=lanes).like(0)
            totals = [code.variable(zero) for _ in range(GROUP)]
            with code.builder.if_then(resume):
                for total, slot in zip(totals, slots, strict=True):
                    total.set(sums.load(slot, lane, lanes=lanes))
            with code.loop(start, stop) as feature:
                across = [panels.load(panel, feature, *at, lane, lanes=lanes) for at in planes]
                for total, row in zip(totals, rows, strict=True):
                    total.set(term(total.get(), zero.like(points.item(row, feature)), *across))
            for total, slot in zip(totals, slots, strict=True):
                sums.store(total.get(), slot, lane)

    return tile


@_tile
def products(total: Vector, point: Vector, rows: Vector) -> Vector:
    return point.multiply_add(rows, total)


@_tile
def squared_distances(total: Vector, point: Vector, rows: Vector) -> Vector:
    difference = rows - point
    return difference.multiply_add(difference, total)


@_tile
def squared_box_distances(total: Vector, point: Vector, low: Vector, high: Vector) -> Vector:
    difference = point.maximum(low).minimum(high) - point
    return difference.multiply_add(difference, total)
