"""The covering algorithm (CML): balls that each hold rows of one class.

1. Lift the rows onto a sphere (``sphere.lift``).
2. Take an uncovered row as a centre. Find its nearest enemy and the farthest friend short of that
   enemy, and set the threshold between them (``_cover_around``, ``_threshold``).
3. Move the centre to the centroid of the cover's rows, for as long as that gains rows
   (``_move_to_centroids``). Return to 2 until every row is covered (``build_covers``).
4. A new row inside a cover takes its class. Any other is rejected, and takes the class of the
   nearest cover (``locate``).

The paper speaks of inner products. On a sphere ``|u - v|² = 2R² - 2<u, v>``, so distances say the
same, and they keep their precision.
"""

from typing import NamedTuple

import numpy as np

from spherecover.kernels.panels import Panels, pack, without_radii
from spherecover.kernels.search import enclose, holders, nearest
from spherecover.learning.order import TIE, canonical_order
from spherecover.progress import stage

COVERED, CONTESTED, UNCOVERED = range(3)
STATUSES = ("covered", "contested", "uncovered")

_MOST_MEMBERS = 2**22  # rows that a block of candidates is expected to list, in all


class Covers(NamedTuple):
    """Balls that each hold rows of one class, class by class.

    A point is inside a cover if it is nearer to the centre than the radius, or is the centre.

    Attributes
    ----------
    centers : ndarray of shape (n_covers, n_features)
    radii : ndarray of shape (n_covers,)
    labels : ndarray of shape (n_covers,)
    sizes : ndarray of shape (n_covers,)
        How many labelled rows of its class each cover holds.
    """

    centers: np.ndarray
    radii: np.ndarray
    labels: np.ndarray
    sizes: np.ndarray

    def take(self, which: np.ndarray) -> "Covers":
        """Return some of the covers, by their positions or by a mask."""
        return Covers(*(field[which] for field in self))


class _Candidates(NamedTuple):
    """Covers being grown, one for each of a block of starting rows."""

    centers: np.ndarray
    enemies: np.ndarray  # the distance to the nearest enemy: the paper's d1
    members: np.ndarray  # for each, an array of the rows inside
    sizes: np.ndarray
    friends: np.ndarray  # the distance to the farthest friend inside: the paper's d2
    totals: np.ndarray  # the sum of the rows inside


def build_covers(
    points: np.ndarray,
    labels: np.ndarray,
    *,
    sphere: float | None = None,
    radius: str = "midpoint",
    recenter: bool = True,
    random_state: int | None = 0,
) -> Covers:
    """Cover labelled points, which lie on a sphere of that radius or, with None, in flat space.

    Rows are taken in ``canonical_order`` or, with no ``random_state``, as they come.

    A cover depends on its starting row alone. So a block of them grows at once, and those whose
    row is still uncovered are then kept in order: the result is that of taking rows one by one.
    """
    if random_state is not None:
        order = canonical_order(points, labels, random_state)
        points, labels = points[order], labels[order]
    points = points.astype(np.float64, copy=False)
    panels = pack(points, labels=labels)
    covered, uncovered = np.zeros(len(points), bool), np.arange(len(points))
    blocks, size = [], _block_size(len(points))
    with stage("Building covers", len(points)) as advance:
        while waiting := len(uncovered):
            starts = uncovered[:size]
            grown = _cover_around(panels, points[starts], labels[starts])
            if recenter:
                _move_to_centroids(panels, grown, starts, labels[starts], sphere)
            radii = _threshold(grown.enemies, grown.friends, radius)
            kept = _keep_in_order(grown.members, starts, covered)
            covers = Covers(grown.centers, radii, labels[starts], grown.sizes).take(kept)
            _settle_disputes(covers, grown.members[kept], grown.enemies[kept] == 0, labels)
            blocks.append(covers)
            uncovered = uncovered[~covered[uncovered]]
            size = _block_size(len(points), len(kept), grown.sizes.mean())
            advance(waiting - len(uncovered))
    covers = Covers(*map(np.concatenate, zip(*blocks, strict=True)))
    return covers.take(covers.labels.argsort(kind="stable"))


def _cover_around(panels: Panels, centers: np.ndarray, labels: np.ndarray) -> _Candidates:
    """Step 2: hold all that is nearer than the nearest enemy. A tie with it is outside."""
    enemies = nearest(panels, centers, friends=labels)[0][:, 0]
    return _Candidates(centers, enemies, *enclose(panels, centers, enemies * (1 - TIE)))


def _threshold(enemies: np.ndarray, friends: np.ndarray, radius: str) -> np.ndarray:
    """Step 2: the paper's ``b = (d1 + d2) / 2``, as a radius, or one of its two variants."""
    inner = friends * (1 + 1.5 * TIE)  # just enough to have the farthest friend inside
    midpoint = np.sqrt((enemies**2 + friends**2) / 2)
    chosen = {"midpoint": midpoint, "inner": inner, "outer": enemies}[radius]
    return np.where(np.isinf(enemies), inner, np.minimum(np.maximum(chosen, inner), enemies))


def _move_to_centroids(
    panels: Panels, grown: _Candidates, starts: np.ndarray, labels: np.ndarray, sphere: float | None
) -> None:
    """Step 3, in place. A move that leaves the starting row behind is not taken."""
    moving = np.flatnonzero((grown.sizes > 1) & (grown.enemies > 0))
    while len(moving):
        centroids = grown.totals[moving] / grown.sizes[moving, None]
        if sphere is not None:
            norms = np.linalg.norm(centroids, axis=1, keepdims=True)
            centroids *= sphere / np.where(norms > 0, norms, sphere)
        moved = _cover_around(panels, centroids, labels[moving])
        to_start = np.linalg.norm(centroids - panels.rows[starts[moving]], axis=1)
        holds_start = to_start < moved.enemies * (1 - 1.001 * TIE)  # however the norm rounds
        better = (moved.sizes > grown.sizes[moving]) & holds_start
        moving = moving[better]
        for field, new in zip(grown, moved, strict=True):
            field[moving] = new[better]


def _keep_in_order(members: np.ndarray, starts: np.ndarray, covered: np.ndarray) -> np.ndarray:
    """Keep each candidate whose starting row is still uncovered, and mark its rows covered."""
    kept = []
    for candidate, start in enumerate(starts.tolist()):
        if not covered[start]:
            covered[members[candidate]] = True
            kept.append(candidate)
    return np.array(kept)


def _settle_disputes(
    covers: Covers, members: np.ndarray, disputed: np.ndarray, labels: np.ndarray
) -> None:
    """Give the cover of equal rows with different labels to their majority, in place."""
    for cover in np.flatnonzero(disputed):
        equals = labels[members[cover]]
        votes = np.bincount(equals)[equals]
        covers.labels[cover], covers.sizes[cover] = equals[votes.argmax()], votes.max()


def _block_size(rows: int, last_kept: int = 0, mean_size: float = 1) -> int:
    """Grow the block while three candidates in four are kept, and their members fit in memory."""
    spare = max(8, 2**17 // rows)  # among few rows, a wasted candidate costs less than a call
    return min(4 * last_kept // 3 + spare, int(_MOST_MEMBERS / mean_size) + 1)


class CoverIndex(NamedTuple):
    """Covers packed for searching. It pickles, and is rebuilt rather than saved."""

    covers: Covers
    balls: Panels


class Location(NamedTuple):
    """Where points lie: each one's place in ``STATUSES``, and the cover that decides it."""

    status: np.ndarray
    cover: np.ndarray


def index_covers(covers: Covers) -> CoverIndex:
    """Pack covers, whose labels are class codes, once for many searches."""
    inside = covers.radii * (1 - TIE)  # a point on the boundary is outside
    return CoverIndex(covers, pack(covers.centers, radii=inside, labels=covers.labels))


def locate(index: CoverIndex, points: np.ndarray, fallback: str | None = None) -> Location:
    """Step 4. A covered point's cover is the one that it lies deepest in.

    A point inside no cover, or inside covers of several classes, gets the nearest cover by
    ``fallback``, "boundary" or "center", or -1 if that is None.
    """
    cover, contested = holders(index.balls, index.covers.labels, points, TIE)
    status = np.where(cover < 0, UNCOVERED, np.where(contested, CONTESTED, COVERED)).astype(np.int8)
    undecided = status != COVERED
    cover[undecided] = -1
    if fallback is not None:
        balls = index.balls if fallback == "boundary" else without_radii(index.balls)
        cover[undecided] = nearest(balls, points[undecided], tie=TIE)[1][:, 0]
    return Location(status, cover)
