"""Greedy coverage: choose points so that every weighty point has a chosen one nearby."""

import numpy as np
from scipy.spatial.distance import pdist

from spherecover.kernels.blas import serial_blas
from spherecover.kernels.neighbors import nearest_neighbors
from spherecover.progress import stage

REACH = 0.5  # of the median distance between points
_MEASURED = 200  # points, which are enough for that median
_BLOCK = 64  # gains that are looked at afresh in one product


@serial_blas()
def choose_covering(
    points: np.ndarray,
    known: np.ndarray,
    candidates: np.ndarray,
    weights: np.ndarray,
    merits: np.ndarray,
    n: int,
) -> np.ndarray:
    """Return the positions of ``n`` candidates, in the order chosen.

    A point is served by ``exp(-d / reach)``, at distance ``d`` from the nearest known or chosen
    one. A candidate's gain is what it adds to the weighted sum of that, times its merit, and the
    largest gain is chosen. Gains only ever fall, so only the leading ones need a fresh look.
    """
    distances = pdist(points[:_MEASURED])
    reach = REACH * np.median(distances[distances > 0]) if distances.any() else 1.0
    origin = points.mean(axis=0, dtype=np.float64)
    points, known, candidates = ((each - origin) / reach for each in (points, known, candidates))
    served = np.zeros(len(points))
    if len(known):
        served = np.exp(-nearest_neighbors(known, points, 1)[0][:, 0])
    norms = (points**2).sum(axis=1)

    def service(which: np.ndarray) -> np.ndarray:
        block = candidates[which]
        squares = -2 * block @ points.T
        squares += norms
        squares += (block**2).sum(axis=1)[:, None]
        return np.exp(-np.sqrt(np.abs(squares, dtype=np.float32)))

    chosen = np.empty(n, np.intp)
    gains, fresh = np.full(len(candidates), np.inf), np.zeros(len(candidates), bool)
    with stage("Choosing rows", n) as advance:
        for step in range(n):
            while not fresh[best := gains.argmax()]:
                stale = np.flatnonzero(~fresh)
                leading = stale[np.argsort(-gains[stale], kind="stable")[:_BLOCK]]
                gains[leading] = np.maximum(service(leading) - served, 0) @ weights
                gains[leading] *= merits[leading]
                fresh[leading] = True
            chosen[step], gains[best] = best, -1
            served = np.maximum(served, service(chosen[step : step + 1])[0])
            fresh = gains < 0  # the chosen alone
            advance(1)
    return chosen
