"""The covering algorithm (CML)."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from spherecover.learning.order import canonical_order

TIE = 1e-9
COVERED, CONTESTED, UNCOVERED = range(3)
STATUSES = ("covered", "contested", "uncovered")


class Covers(NamedTuple):
    """Balls that each hold rows of one class."""

    centers: np.ndarray
    radii: np.ndarray
    labels: np.ndarray
    sizes: np.ndarray


class Location(NamedTuple):
    """Where points lie among covers."""

    status: np.ndarray
    cover: np.ndarray


def build_covers(
    points: np.ndarray,
    labels: np.ndarray,
    *,
    sphere: float | None = None,
    radius: str = "midpoint",
    recenter: bool = True,
    random_state: int = 0,
) -> Covers:
    """Cover labelled points, which lie on a sphere of that radius or, with None, in flat space."""
    order = canonical_order(points, labels, random_state)
    points, labels = np.asarray(points, float)[order], labels[order]

    def cover(center: np.ndarray, label: int) -> tuple[float, np.ndarray]:
        apart = cdist(center[None], points)[0]
        enemy = apart[labels != label].min(initial=np.inf)
        held = apart < enemy * (1 - TIE)
        friend = apart[held].max(initial=0)
        reach = {"midpoint": np.hypot(enemy, friend) / 2**0.5, "inner": 0, "outer": enemy}[radius]
        return min(max(reach if enemy < np.inf else 0, friend * (1 + 2 * TIE)), enemy), held

    found, covered = [], np.zeros(len(points), bool)
    for start in np.argsort(labels, kind="stable"):
        if covered[start]:
            continue
        center, label = points[start], labels[start]
        reach, held = cover(center, label)
        if not held.any():
            held = (points == center).all(axis=1)
            votes = np.bincount(labels[held])[labels[held]]
            found.append((center, 0.0, labels[held][votes.argmax()], votes.max()))
            covered |= held
            continue
        while recenter:
            centroid = points[held].mean(axis=0)
            if sphere is not None:
                centroid *= sphere / (np.linalg.norm(centroid) or 1)
            wider, more = cover(centroid, label)
            if more.sum() <= held.sum() or not more[start]:
                break
            center, reach, held = centroid, wider, more
        covered |= held
        found.append((center, reach, label, held.sum()))
    return Covers(*map(np.array, zip(*found, strict=True)))


class CoverIndex(NamedTuple):
    """Covers packed for searching. It pickles, and is rebuilt rather than saved."""

    covers: Covers


def index_covers(covers: Covers) -> CoverIndex:
    """Pack covers, whose labels are class codes, once for many searches."""
    return CoverIndex(covers)


def locate(index: CoverIndex, points: np.ndarray, fallback: str | None = None) -> Location:
    """Find each point's status and deciding cover; undecided points get the fallback's, or -1."""
    centers, radii, labels, _ = index.covers
    apart = cdist(points, centers)
    inside = (apart < radii * (1 - TIE)) | (apart == 0)
    cover = np.where(inside, apart - radii, np.inf).argmin(axis=1)
    contested = (inside & (labels != labels[cover, None])).any(axis=1)
    status = np.where(contested, CONTESTED, np.where(inside.any(axis=1), COVERED, UNCOVERED))
    nearest = (apart - radii * (fallback == "boundary")).argmin(axis=1) if fallback else -1
    return Location(status.astype(np.int8), np.where(status == COVERED, cover, nearest))


def class_margins(
    index: CoverIndex, points: np.ndarray, n_classes: int, fallback: str = "boundary"
) -> np.ndarray:
    """Return (n, n_classes): the distance to each class's nearest boundary (signed) or centre."""
    centers, radii, labels, _ = index.covers
    gaps = cdist(points, centers) - radii * (fallback == "boundary")
    return np.column_stack([gaps[:, labels == c].min(1, initial=np.inf) for c in range(n_classes)])
