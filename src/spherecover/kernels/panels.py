"""Rows packed for the tile: float32, 64 to a panel, feature by feature, each panel in a box."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from spherecover.kernels import bounds
from spherecover.kernels.compiling import as_rows, kernel
from spherecover.kernels.simd import LANES, Array, Code, aligned, vector_code
from spherecover.kernels.threads import run_blocks
from spherecover.kernels.tile import as_panels
from spherecover.kernels.tree import Tree, grow_tree

# One large ball spoils a panel's bound in every direction, so the tree parts balls by size too.
_RADIUS_WEIGHT = 5
_EXTENT = 2.0**30  # of the scaled rows: their squares are far from both ends of float32


class Boxes(NamedTuple):
    """Bounding boxes, 64 to a set, laid out for the tile."""

    corners: np.ndarray  # (sets, d, 2, LANES): each one's low and high corner
    spans: np.ndarray  # (sets, LANES): the greatest span in each, or NaN past the end


class Packed(NamedTuple):
    """What the sweep reads. 64 rows make a panel, 64 panels a shelf, and 64 shelves an aisle.

    It holds ``x = (row - origin) * scale``, which keeps the digits that tell rows apart and is far
    from overflow and underflow.
    """

    origin: np.ndarray
    scale: float
    values: np.ndarray  # (panels, d + 1, LANES): -2x, then |x|², which is NaN in an empty lane
    spans: np.ndarray  # (panels, LANES): the radii, scaled and stretched
    labels: np.ndarray  # (panels, LANES)
    positions: np.ndarray  # (panels, LANES): the row in each lane
    panel_boxes: Boxes  # a set for each shelf
    shelf_boxes: Boxes  # a set for each aisle
    slack: float


class Panels(NamedTuple):
    """Rows ready to be searched. A row with a radius is a ball."""

    rows: np.ndarray
    radii: np.ndarray
    tree: Tree
    packed: Packed


def pack(
    rows: np.ndarray, *, radii: np.ndarray | None = None, labels: np.ndarray | None = None
) -> Panels:
    """Pack finite rows, at least one, with their radii and class codes if they have any."""
    rows = as_rows(rows)
    count, features = rows.shape
    if radii is None:
        radii, (tree, order) = np.zeros(count), grow_tree(rows)
    else:
        radii = np.array(radii, np.float64)
        tree, order = grow_tree(as_rows(np.column_stack([rows, _RADIUS_WEIGHT * radii])))
    labels = np.zeros(count, np.int32) if labels is None else labels.astype(np.int32)
    # The last row fills the spare lanes, so that they do not stretch its panel's box.
    positions = np.append(order, np.full(-count % LANES, order[-1])).reshape(-1, LANES)

    # The origin is a median, which a wild row cannot drag away from the others.
    sample = np.sort(rows[:: count // 32 + 1], axis=0)
    origin = sample[len(sample) // 2].astype(np.float64)
    extent = max(float(rows.max(initial=0)), -float(rows.min(initial=0)), radii.max(), 1e-200)
    scale = _EXTENT / float(extent)
    slack = bounds.slack(features)
    spans = (radii[positions] * (scale * (1 + slack))).astype(np.float32)
    values = aligned(len(positions), features + 1)
    corners = aligned(-(-len(positions) // LANES), features, 2)
    corners[-1] = 0

    def fill(block: slice) -> None:
        _fill(rows, positions, origin, scale, block.start, block.stop, values, corners)

    run_blocks(fill, len(positions), LANES * features * 100, "Packing rows")
    values[-1, -1, (count - 1) % LANES + 1 :] = np.nan
    panel_boxes = Boxes(corners, _greatest_spans(spans))
    packed = Packed(
        origin,
        scale,
        values,
        spans,
        labels[positions],
        positions,
        panel_boxes,
        _around(panel_boxes),
        slack,
    )
    return Panels(rows, radii, tree, packed)


def _around(boxes: Boxes) -> Boxes:
    """Return a box around each set of boxes."""
    sets, features = boxes.corners.shape[:2]
    corners = np.dstack([boxes.corners[:, :, 0].min(axis=2), boxes.corners[:, :, 1].max(axis=2)])
    laid_out = as_panels(corners.reshape(sets, 2 * features))
    return Boxes(laid_out.reshape(len(laid_out), features, 2, LANES), _greatest_spans(boxes.spans))


def _greatest_spans(spans: np.ndarray) -> np.ndarray:
    greatest = np.full((-(-len(spans) // LANES), LANES), np.nan, np.float32)
    greatest.ravel()[: len(spans)] = np.fmax.reduce(spans, axis=1)  # which passes over NaN
    return greatest


def without_radii(panels: Panels) -> Panels:
    """Return the centres of packed balls."""
    packed = panels.packed
    packed = packed._replace(
        spans=0 * packed.spans,
        panel_boxes=packed.panel_boxes._replace(spans=0 * packed.panel_boxes.spans),
        shelf_boxes=packed.shelf_boxes._replace(spans=0 * packed.shelf_boxes.spans),
    )
    return panels._replace(radii=0 * panels.radii, packed=packed)


def label_setter(panels: Panels) -> Callable[[int, int], None]:
    """Return a function ``(row, label)`` that relabels a packed row, in place."""
    count = len(panels.rows)
    lanes = np.empty(count, np.intp)
    lanes[panels.packed.positions.ravel()[:count]] = np.arange(count)
    labels = panels.packed.labels.ravel()

    def set_label(row: int, label: int) -> None:
        labels[lanes[row]] = label

    return set_label


@kernel
def _fill(
    rows: np.ndarray,
    positions: np.ndarray,
    origin: np.ndarray,
    scale: float,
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
            _finish(values, panel, feature, features, boxes, panel // LANES, panel % LANES)


@vector_code()
def _finish(
    code: Code,
    values: Array,
    panel: Any,
    feature: Any,
    norms: Any,
    boxes: Array,
    shelf: Any,
    box: Any,
) -> None:
    """Add a feature to the panel's norms and to its box, and turn it into -2x."""
    x = values.load(panel, feature)
    values.store(x.multiply_add(x, values.load(panel, norms)), panel, norms)
    values.store(x * -2, panel, feature)
    boxes.store(x.folded(1), shelf, feature, 0, box)
    boxes.store((x * -1).folded(1) * -1, shelf, feature, 1, box)
