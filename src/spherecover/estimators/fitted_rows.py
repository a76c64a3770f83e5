"""What belongs to the rows of the fitted table. None of it is saved."""

from collections.abc import Callable

import numpy as np

from spherecover.estimators.answers import HeldOut
from spherecover.estimators.boundary import GIVEN, VERDICT, Boundary, doubt_empty, verdicts
from spherecover.kernels.blocks import gather

_KEPT_CELLS = 2**24  # more probabilities than this are found again, if they are asked for

Fill = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]  # as ``Method._fill``


class FittedRows:
    """The scaled rows, their class codes and their answers. ``empty`` marks rows with no value."""

    def __init__(
        self, rows: np.ndarray, codes: np.ndarray, empty: np.ndarray, boundary: Boundary, fill: Fill
    ) -> None:
        self.rows, self.codes, self._empty = rows, codes, empty
        self.held_out: HeldOut | None = None
        self._shape = len(rows), len(boundary.classes)
        self._kept = np.empty(self._shape) if np.prod(self._shape) <= _KEPT_CELLS else None
        self.decisions = boundary.decisions(*self._answer(fill, self._kept))

    def probabilities(self, fill: Fill) -> np.ndarray:
        """Return every row's class probabilities."""
        if self._kept is None:
            found = np.empty(self._shape)
            self._answer(fill, found)
            self._kept = found
        return self._kept

    def _answer(self, fill: Fill, kept: np.ndarray | None) -> list[np.ndarray]:
        """Return the rows' verdicts, and write their probabilities into ``kept``."""
        n_rows, n_classes = self._shape

        def answer(block: slice) -> list[np.ndarray]:
            codes = self.codes[block]
            probabilities = (codes[:, None] == np.arange(n_classes)).astype(float)
            status, blank = np.full(len(codes), GIVEN), np.flatnonzero(codes < 0)
            if len(positions := block.start + blank):
                filled, status[blank] = fill(self.rows[positions], positions)
                probabilities[blank] = doubt_empty(filled, self._empty[positions])
            if kept is not None:
                kept[block] = probabilities
            return verdicts(probabilities, status)

        return gather(answer, VERDICT, (n_rows, self.rows.shape[1] + n_classes), "Filling in")
