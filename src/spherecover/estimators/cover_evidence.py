"""The case for one of the default classifier's answers, read from what it computed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spherecover.estimators.answers import Evidence, Part
from spherecover.kernels.neighbors import nearest_neighbors
from spherecover.learning.evidence import by_feature, unit_shares
from spherecover.learning.vote import Vote

NAMED_UNITS = 8
OTHER_WITNESSES = ("graph", "mixture")


class Landmarks(NamedTuple):
    """What a unit can be known as: a cover's centre, or the fitted row at one of ``positions``."""

    centers: np.ndarray
    points: np.ndarray
    positions: np.ndarray


def weigh_units(
    vote: Vote,
    transform: np.ndarray,
    landmarks: Landmarks,
    points: np.ndarray,
    codes: np.ndarray,
    others: np.ndarray | None = None,
) -> Iterator[Evidence]:
    """Yield each point's case for its code. ``others`` are further terms, as in ``Filling``."""
    if not len(points):
        return
    shares, opinions = unit_shares(vote, points)
    others = np.zeros((len(points), opinions.shape[1], 0)) if others is None else others
    unit_codes, classes = opinions.argmax(axis=1), np.arange(opinions.shape[1])
    covers = _coinciding(vote, landmarks.centers, np.arange(len(landmarks.centers)))
    rows = _coinciding(vote, landmarks.points, landmarks.positions)

    for point, code, share, terms in zip(points, codes, shares, others, strict=True):
        scores = share @ opinions + terms.sum(axis=1)
        rival = int(np.where(classes == code, -np.inf, scores).argmax())
        lead = (classes == code).astype(float) - (classes == rival)
        pulls = share * (opinions @ lead)
        distances = np.linalg.norm(vote.units - point.astype(np.float64), axis=1)
        named, rest = np.split(np.argsort(-np.abs(pulls), kind="stable"), [NAMED_UNITS])
        parts = [
            Part(
                "unit",
                float(pulls[unit]),
                int(unit_codes[unit]),
                (rows[unit],) if unit in rows else (),
                covers.get(unit),
                float(distances[unit]),
            )
            for unit in named.tolist()
        ]
        parts += [Part("other units", float(pulls[rest].sum()))] if len(rest) else []
        parts += map(Part, OTHER_WITNESSES, (lead @ terms).tolist())
        foil = vote.units[np.lexsort([distances, unit_codes != rival])[0]]
        features = by_feature(vote, transform, point, foil, lead)
        yield Evidence(rival if rival != code else None, scores @ lead, parts, features)


def _coinciding(vote: Vote, places: np.ndarray, names: np.ndarray) -> dict[int, int]:
    """Map each unit that lies at one of the places to that place's name."""
    if not len(places):
        return {}
    distances, nearest = nearest_neighbors(places, vote.units, 1)
    found = np.flatnonzero(distances[:, 0] <= 1e-5 * vote.bandwidth)
    return dict(zip(found.tolist(), names[nearest[found, 0]].tolist(), strict=True))
