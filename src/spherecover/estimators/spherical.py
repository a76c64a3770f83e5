"""What the paper's two classifiers share: covers on the sphere, folds, and evidence."""

import copy
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np

from spherecover.columns.scaling import Scaling, range_scaling
from spherecover.columns.schema import Schema, learn_and_encode
from spherecover.errors import InputError
from spherecover.estimators.answers import Evidence, Part
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.kernels.blocks import gather
from spherecover.kernels.neighbors import LARGEST, nearest_neighbors
from spherecover.kernels.threads import map_threads
from spherecover.learning.covers import Covers, build_covers, index_covers
from spherecover.learning.grades import make_grader
from spherecover.learning.order import canonical_order
from spherecover.learning.sphere import enclosing_radius, lift

_FEW_LABELS = 2000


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
        self._index = index_covers(covers)
        self._grader = make_grader(covers, len(self.classes_), sphere)

    def _embed(self, rows: np.ndarray) -> np.ndarray:
        return lift(rows, self._model.sphere)

    def _restore(self, n_features: int) -> None:
        self._check_covers(n_features + 1)
        if not 1 / LARGEST < self._model.sphere < LARGEST:
            raise InputError("its sphere has no usable radius")
        self._prepare(self._model.covers, self._model.sphere)

    def _hold_out(self, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Deal the rows into folds, and label each fold from the other folds' labels.

        Two folds cost about one fit. Few labels get five, since half of them would do much worse.
        """
        labeled, blank = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0)
        held_out = np.full((len(labeled), len(self.classes_)), 1 / len(self.classes_))
        if len(labeled) == 1:
            return held_out
        seed = self._seed()  # drawn once, since the folds run in any order
        # Dealing class by class, in canonical order, gives every fold its share of each.
        order = canonical_order(rows[labeled], codes[labeled], seed)
        order = order[np.argsort(codes[labeled[order]], kind="stable")]
        blank = blank[canonical_order(rows[blank], None, seed)]
        n_folds = min(len(labeled), 5 if len(labeled) <= _FEW_LABELS else 2)

        def check(fold: int) -> None:
            hidden = order[fold::n_folds]
            known = np.delete(labeled, hidden)
            used = np.concatenate([labeled[hidden], blank[fold::n_folds], known])
            shown = np.append(np.full(len(used) - len(known), -1), codes[known])
            twin = copy.copy(self)
            twin.random_state = seed
            held_out[hidden] = twin._try_fold(rows[used], shown, len(hidden))

        work_each = (len(labeled) + len(blank) // n_folds) ** 2 * rows.shape[1]
        map_threads(check, range(n_folds), work_each, "Checking the labels")
        return held_out

    def _try_fold(self, rows: np.ndarray, codes: np.ndarray, count: int) -> np.ndarray:
        """Fit, and return the probabilities of the first rows, whose labels are hidden."""
        self._fit_table(rows, codes)
        positions, n_classes = np.arange(count), len(self.classes_)

        def answer(block: slice) -> tuple[np.ndarray]:
            return self._fill(rows[block], positions[block])[:1]

        shape = count, rows.shape[1] + n_classes
        return gather(answer, [(float, (n_classes,))], shape, "Predicting")[0]

    def _fit_table(self, rows: np.ndarray, codes: np.ndarray) -> None:
        """As much of ``_fit`` as ``_fill`` needs."""
        self._fit(rows, codes)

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
