"""What each classifier supplies: its parameters, and a few steps on plain arrays."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from spherecover.columns.scaling import Scaling
from spherecover.columns.schema import Schema
from spherecover.errors import InputError
from spherecover.estimators.answers import Evidence
from spherecover.estimators.archive import check_array
from spherecover.kernels.threads import use_threads
from spherecover.progress import show_progress


class Method(ABC):
    """The steps that ``base`` calls. ``rows`` are scaled; a code is a class's position, or -1."""

    scale: bool | str
    columns: dict[Any, str] | None
    unlabeled: Any
    random_state: Any
    n_jobs: int | None
    verbose: bool

    classes_: np.ndarray
    # All that new rows need: a NamedTuple with a field `covers`. A subclass annotates its type.
    _model: Any

    def _check_parameters(self) -> None:  # noqa: B027
        """Raise InputError for a bad parameter of the subclass's own."""

    @abstractmethod
    def _learn_columns(self, X: Any, codes: np.ndarray) -> tuple[Schema, Scaling, np.ndarray]:
        """Return the schema, the scaling, and X encoded but not yet scaled."""

    @abstractmethod
    def _fit(self, rows: np.ndarray, codes: np.ndarray) -> None:
        """Set ``_model``."""

    @abstractmethod
    def _restore(self, n_features: int) -> None:
        """Check a loaded ``_model`` with ``check_array``, then build what is derived from it."""

    @abstractmethod
    def _embed(self, rows: np.ndarray) -> np.ndarray:
        """Map rows to the space of the covers."""

    @abstractmethod
    def _decide(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the probabilities and status codes of new rows."""

    def _fill(self, rows: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same for the unlabelled rows at these positions of the fitted table."""
        return self._decide(rows)

    def _predict_proba(self, rows: np.ndarray) -> np.ndarray:
        return self._decide(rows)[0]

    def _predict(self, rows: np.ndarray) -> np.ndarray:
        return self._predict_proba(rows).argmax(axis=1)

    @abstractmethod
    def _hold_out(self, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Return the labelled rows' probabilities, each found without its own label."""

    @abstractmethod
    def _evidence(
        self, rows: np.ndarray, codes: np.ndarray, positions: np.ndarray | None
    ) -> Iterable[Evidence]:
        """Yield the case for each row's code. ``positions`` is given if they are fitted rows."""

    @contextmanager
    def _running(self) -> Iterator[None]:
        if not isinstance(self.n_jobs, int | np.integer | None):
            raise InputError(f"n_jobs should be a whole number or None, not {self.n_jobs!r}.")
        with use_threads(self.n_jobs), show_progress(self.verbose):
            yield

    def _check_choice(self, parameter: str, *choices: Any) -> None:
        value = getattr(self, parameter)
        if np.ndim(value) or value not in choices:
            raise InputError(f"{parameter} should be one of {choices}, not {value!r}.")

    def _check_covers(self, width: int) -> None:
        centers, radii, labels, sizes = self._model.covers
        count = max(len(centers), 1)
        check_array("centres", centers, "f", (count, width))
        check_array("radii", radii, "f", (count,), below=np.inf)
        check_array("labels", labels, "i", (count,), below=len(self.classes_))
        check_array("sizes", sizes, "i", (count,), below=np.inf)

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer) and self.random_state >= 0:
            return int(self.random_state)
        if isinstance(self.random_state, np.random.RandomState | None):
            return int(check_random_state(self.random_state).randint(2**31 - 1))
        raise InputError(
            f"random_state should be 0 or more, a RandomState or None, not {self.random_state!r}."
        )
