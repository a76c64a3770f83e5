"""Rows packed for the tile: float32, 64 to a panel, feature by feature, each panel in a box."""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from spherecover.kernels.compiling import as_rows, kernel
from spherecover.kernels.simd import LANES, Array, Code, aligned, vector_code
from spherecover.kernels.threads import run_blocks
from spherecover.kernels.tree import Tree, grow_tree


class Panels(NamedTuple):
    """Rows ready to be searched. A row with a radius is a ball.

    The float32 fields hold ``x = (row - origin) * scale``, which keeps the digits that tell rows
    apart and is far from overflow and underflow.
    """

    rows: np.ndarray  # (n, d), as given
    radii: np.ndarray  # (n,), as given
    positions: np.ndarray  # (panels, LANES): the row in each lane
    labels: np.ndarray  # (panels, LANES)
    values: np.ndarray  # (panels, d + 1, LANES): -2x, then |x|², which is NaN in an empty lane
    spans: np.ndarray  # (panels, LANES): the radii, scaled and rounded up
    boxes: np.ndarray  # (panels / LANES, d, 2, LANES): each panel's low and high corner
    origin: np.ndarray
    scale: float
    tree: Tree


def slack(features: int) -> float:
    """Bound the tile's rounding: it errs by under ``slack * (|q|² + distance² / 4)``.

    Its sum errs by at most ``(d + 16) 2⁻²⁴ (|q| + |x|)²``, and ``|x| <= |q| + distance``.
    """
    return 8 * (features + 16) * 2.0**-24


def pack(
    rows: np.ndarray, *, radii: np.ndarray | None = None, labels: np.ndarray | None = None
) -> Panels:
    """Pack finite rows, at least one, with their radii and class codes if they have any."""
    rows = as_rows(rows)
    count, features = rows.shape
    radii = np.zeros(count) if radii is None else np.array(radii, np.float64)
    labels = np.zeros(count, np.int32) if labels is None else labels.astype(np.int32)
    tree, order = grow_tree(rows)
    positions = np.append(order, np.full(-count % LANES, order[-1])).reshape(-1, LANES)

    sample = np.sort(rows[:: count // 32 + 1], axis=0)
    origin = sample[len(sample) // 2].astype(np.float64)
    extent = max(float(rows.max(initial=0)), -float(rows.min(initial=0)), radii.max(), 1e-200)
    scale = 2.0**30 / float(extent)
    spans = (radii[positions] * (scale * (1 + slack(features)))).astype(np.float32)
    values = aligned(len(positions), features + 1)
    boxes = aligned(-(-len(positions) // LANES), features, 2)
    boxes[-1] = np.nan

    def fill(block: slice) -> None:
        _fill(rows, positions, origin, scale, spans, block.start, block.stop, values, boxes)

    run_blocks(fill, len(positions), LANES * features * 100, "Packing rows")
    values[-1, -1, (count - 1) % LANES + 1 :] = np.nan
    return Panels(
        rows, radii, positions, labels[positions], values, spans, boxes, origin, scale, tree
    )


def without_radii(panels: Panels) -> Panels:
    """Return the centres of packed balls."""
    return panels._replace(radii=np.zeros_like(panels.radii), spans=np.zeros_like(panels.spans))


@kernel
def _fill(
    rows: np.ndarray,
    positions: np.ndarray,
    origin: np.ndarray,
    scale: float,
    spans: np.ndarray,
    first: int,
    last: int,
    values: np.ndarray,
    boxes: np.ndarray,
) -> None:
    features = len(origin)
    for panel in range(first, last):
        for lane in range(LANES):
            row = positions[panel, lane]
            for feature in range(features):
                values[panel, feature, lane] = (rows[row, feature] - origin[feature]) * scale
            values[panel, features, lane] = 0.0
        for feature in range(features):
            low, high = _finish_feature(values, spans, panel, feature, features)
            boxes[panel // LANES, feature, 0, panel % LANES] = low
            boxes[panel // LANES, feature, 1, panel % LANES] = high


@vector_code(types.UniTuple(types.float32, 2))
def _finish_feature(
    code: Code, values: Array, spans: Array, panel: Any, feature: Any, norms: Any
) -> Any:
    """Add a feature to the panel's norms, turn it into -2x, and return the range of its balls."""
    x, span = values.load(panel, feature), spans.load(panel)
    values.store(x.multiply_add(x, values.load(panel, norms)), panel, norms)
    values.store(x * -2, panel, feature)
    return code.pair((x - span).least(), code.builder.fneg((x * -1 - span).least()))
