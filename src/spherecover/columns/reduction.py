"""The truncated SVD that shrinks wide input. What it saves has a bounded size."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

WIDE = 512
"""More features than this are reduced."""
COMPONENTS = 256
MAX_INPUTS = 16_384
SAMPLE = 10_000


class Projection(NamedTuple):
    """A linear map from some of the inputs to a few features.

    Attributes
    ----------
    inputs : ndarray of shape (n_kept,)
        The positions of the inputs that it reads, ascending.
    components : ndarray of shape (n_kept, n_components)
    scores : ndarray of shape (n_folds, n_kept, n_scores) or None
        The weights of the class scores that follow the components. See ``scores``.
    """

    inputs: np.ndarray
    components: np.ndarray
    scores: np.ndarray | None = None

    @property
    def width(self) -> int:
        """The number of features that it gives."""
        return self.components.shape[1] + (0 if self.scores is None else self.scores.shape[2])


def learn_projection(matrix: Any, count: int = COMPONENTS) -> Projection:
    """Find the leading directions of a dense or sparse sample, among its weightiest inputs."""
    from sklearn.utils.extmath import randomized_svd  # reading a file does not need it

    matrix = matrix.astype(np.float64)
    energy = (matrix**2).sum(axis=0).astype(np.float32)  # rounded, so that ties stay ties
    inputs = np.sort(np.argsort(-energy, kind="stable")[:MAX_INPUTS])
    inputs = inputs[energy[inputs] > 0]
    if not len(inputs):
        return Projection(np.zeros(1, np.intp), np.zeros((1, 1), np.float32))
    # The random start lies on the inputs' side, so the order of the rows does not enter.
    _, strengths, directions = randomized_svd(
        matrix[:, inputs], count, n_iter=2, transpose=False, flip_sign=False, random_state=0
    )
    directions = directions[strengths > 1e-6 * strengths[0]]
    directions *= np.sign(directions @ _probe(len(inputs)))[:, None]
    return Projection(inputs, np.ascontiguousarray(directions.T, np.float32))


def project(projection: Projection, matrix: Any) -> np.ndarray:
    """Map rows of shape (n, n_inputs) to their float32 components."""
    if len(projection.inputs) < matrix.shape[1]:
        matrix = matrix[:, projection.inputs]
    return matrix.astype(np.float32, copy=False) @ projection.components


def sample_rows(matrix: np.ndarray | sparse.csr_array, most: int) -> np.ndarray:
    """Pick positions that are spread over the rows' values, whatever the rows' order."""
    order = np.argsort(matrix @ _probe(matrix.shape[1]).astype(matrix.dtype), kind="stable")
    return order[evenly(len(order), most)]


def evenly(count: int, most: int) -> np.ndarray:
    """At most that many positions below ``count``, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _probe(width: int) -> np.ndarray:
    """A fixed direction that favours no input."""
    return np.random.default_rng(0).standard_normal(width)
