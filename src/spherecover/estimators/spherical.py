"""What the paper's two classifiers share: covers on the sphere, and grades for their answers.

The paper gives a row a label and nothing more. The probabilities are ours, and never change that
label: each class scores the row's depth in its nearest cover, and a softmax grades the scores.
"""

import copy
from collections.abc import Callable, Iterator
from numbers import Real
from typing import Any

import numpy as np

from spherecover.columns.scaling import Scaling, range_scaling
from spherecover.columns.schema import Schema, learn_and_encode
from spherecover.errors import InputError
from spherecover.estimators.answers import Evidence, Part
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.kernels.neighbors import LARGEST, nearest_neighbors
from spherecover.learning.covers import Covers, build_covers, class_margins, index_covers
from spherecover.learning.order import canonical_order
from spherecover.learning.sphere import enclosing_radius, lift

_TEMPERATURE = 0.15  # in usual radii: few labels want more, and many less
_LEAST_LEAD = 1e-9  # keeps the answer the likeliest class on a tie
_VAST = 100  # in median radii
_BLOCK_ROWS = 50_000


def by_blocks(answer: Callable[[np.ndarray], tuple], rows: np.ndarray) -> Any:
    """Join the answers for blocks of rows, so that a whole table is never lifted at once."""
    answers = map(answer, np.array_split(rows, len(rows) // _BLOCK_ROWS + 1))
    return tuple(map(np.concatenate, zip(*answers, strict=True)))


class SphericalClassifier(BaseCoverClassifier):
    """A classifier whose ``_model`` holds ``covers`` on a sphere of radius ``sphere``."""

    def __init__(
        self,
        *,
        radius: str = "midpoint",
        recenter: bool = True,
        sphere_radius: float = 1.1,
        scale: bool | str = True,
        columns: dict[Any, str] | None = None,
        unlabeled: Any = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.radius = radius
        self.recenter = recenter
        self.sphere_radius = sphere_radius
        self.scale = scale
        self.columns = columns
        self.unlabeled = unlabeled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def sphere_radius_(self) -> float:
        """The radius R of the sphere that the scaled rows are lifted onto."""
        self._fitted()
        return self._model.sphere

    def _check_parameters(self) -> None:
        self._check_choice("radius", "midpoint", "inner", "outer")
        self._check_choice("recenter", True, False)
        if not (isinstance(self.sphere_radius, Real) and 1 <= self.sphere_radius < np.inf):
            raise InputError(f"sphere_radius should be 1 or more, not {self.sphere_radius!r}.")

    def _learn_columns(self, X: Any, codes: np.ndarray) -> tuple[Schema, Scaling, np.ndarray]:
        labeled = np.flatnonzero(codes >= 0)
        schema, matrix = learn_and_encode(X, kinds=self.columns, scale=self.scale, rows=labeled)
        return schema, range_scaling(matrix[labeled], schema), matrix

    def _cover(self, rows: np.ndarray, codes: np.ndarray) -> tuple[Covers, float]:
        """Lift labelled rows and cover them. Return the covers and the sphere's radius."""
        sphere = enclosing_radius(rows, self.sphere_radius)
        if not 1 / LARGEST < sphere < LARGEST:
            size = "large" if sphere > 1 else "small"
            raise InputError(f"The values are too {size} for distances. Use scale=True.")
        covers = build_covers(
            lift(rows, sphere),
            codes,
            sphere=sphere,
            radius=self.radius,
            recenter=self.recenter,
            random_state=self._seed(),
        )
        self._prepare(covers, sphere)
        return covers, sphere

    def _prepare(self, covers: Covers, sphere: float) -> None:
        """Index the covers, and find the radius of the average row's cover: the unit of grades.

        Vast covers do not count, or one wild row would flatten every grade.
        """
        self._index = index_covers(covers)
        _, radii, _, sizes = covers
        median = np.quantile(radii, 0.5, weights=sizes, method="inverted_cdf")
        counted = sizes * (radii <= (_VAST * median or np.inf))
        self._usual_radius = float(radii @ counted / counted.sum()) or 0.01 * sphere

    def _embed(self, rows: np.ndarray) -> np.ndarray:
        return lift(rows, self._model.sphere)

    def _restore(self, n_features: int) -> None:
        self._check_covers(n_features + 1)
        if not 1 / LARGEST < self._model.sphere < LARGEST:
            raise InputError("its sphere has no usable radius")
        self._prepare(self._model.covers, self._model.sphere)

    def _hold_out(self, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Deal the rows into folds, and label each fold from the other folds' labels.

        Covering is quadratic, so two folds cost less than a fit. Few labels afford five.
        """
        labeled = np.flatnonzero(codes >= 0)
        held_out = np.full((len(labeled), len(self.classes_)), 1 / len(self.classes_))
        if len(labeled) == 1:
            return held_out
        order = canonical_order(rows, codes, self._seed())
        order = order[np.argsort(-codes[order], kind="stable")]
        n_folds = min(len(labeled), 5 if len(labeled) <= 2000 else 2)
        for fold in range(n_folds):
            hidden = np.zeros(len(codes), bool)
            hidden[order[fold::n_folds]] = True
            used = hidden | (codes >= 0)
            twin = copy.copy(self)
            twin._fit(rows[used], np.where(hidden, -1, codes)[used])
            filled, _ = twin._fill(rows[hidden], np.flatnonzero(hidden[used]))
            held_out[hidden[labeled]] = filled[codes[hidden] >= 0]
        return held_out

    def _depths(self, points: np.ndarray, measure: str = "boundary") -> np.ndarray:
        """Score each class by ``radius - distance``, or ``-distance``, of its nearest cover.

        A class whose rows were all outvoted by equal rows has no cover, and ties for last.
        """
        depths = -class_margins(self._index, points, len(self.classes_), measure)
        absent = np.isinf(depths)
        if absent.any():
            least = depths.min(axis=1, where=~absent, initial=np.finfo(float).max, keepdims=True)
            depths = np.where(absent, least, depths)
        return depths

    def _grade(self, scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Turn scores into probabilities, which flatten with the distance from every cover."""
        answer = np.arange(len(codes)), codes
        best = scores[answer][:, None]
        temperature = _TEMPERATURE * (self._usual_radius + np.maximum(-best, 0))
        odds = np.exp(np.minimum((scores - best) / temperature, -_LEAST_LEAD))
        odds[answer] = 1
        return odds / odds.sum(axis=1, keepdims=True)

    def _weigh_covers(
        self, points: np.ndarray, codes: np.ndarray, scores: np.ndarray, by_center: np.ndarray
    ) -> Iterator[Evidence]:
        """Yield each point's evidence: the nearest cover of its class against its rival's."""
        centers, radii, labels, _ = self._model.covers
        examples = self._central_rows()
        for point, code, score, centered in zip(points, codes, scores, by_center, strict=True):
            squares = (centers - point) ** 2
            distances = np.sqrt(squares.sum(axis=1))
            depths = -distances if centered else radii - distances
            rivals = [other for other in np.argsort(-score, kind="stable") if other != code][:1]
            parts, features = [], np.zeros(len(point))
            for sign, label in zip((1, -1), (code, *rivals), strict=False):
                own = np.flatnonzero(labels == label)
                if not len(own):
                    parts.append(Part("cover", sign * float(score[label]), label))
                    continue
                j = int(own[depths[own].argmax()])
                depth, distance = sign * float(depths[j]), float(distances[j])
                parts.append(Part("cover", depth, label, examples.get(j, ()), j, distance))
                features -= sign * squares[j]
            lead = score[code] - score[rivals].sum()
            yield Evidence(rivals[0] if rivals else None, lead, parts, features[:-1])

    def _central_rows(self) -> dict[int, tuple[int]]:
        """Name each cover by the labelled row nearest its centre. A loaded model knows none."""
        if not hasattr(self, "_table"):
            return {}
        centers, _, labels, _ = self._model.covers
        central: dict[int, tuple[int]] = {}
        for label in np.unique(labels):
            own = np.flatnonzero(labels == label)
            members = np.flatnonzero(self._table.codes == label)
            points = self._embed(self._table.rows[members])
            nearest = members[nearest_neighbors(points, centers[own], 1)[1][:, 0]]
            central |= {int(j): (int(row),) for j, row in zip(own, nearest, strict=True)}
        return central
