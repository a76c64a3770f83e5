"""From scores to probabilities that can be acted on."""

import numpy as np

SHARED_SPREAD = 0.7  # of the prior on log weights: that of all together, which is the sharpness
OWN_SPREAD = 1.5  # and that of each alone
CAUTION = 1.0  # weights that fit a few rows best are too bold for the next ones


def fit_weights(scores: np.ndarray, truth: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Return the weights that make ``probabilities_of(scores @ weights)`` likeliest.

    ``scores`` is (n_rows, n_classes, n_witnesses), found without the rows' labels, and ``truth``
    is (n_rows, n_classes). A log-normal prior holds the weights near ``prior`` while rows are few.
    Mixing and calibrating are thus one step, and with one witness the weight is its sharpness.
    """
    count = len(prior)
    precision = np.linalg.inv(SHARED_SPREAD**2 + OWN_SPREAD**2 * (np.eye(count) - 1 / count))
    flat, logs = scores.reshape(-1, count).astype(np.float64), np.zeros(count)
    for _ in range(25):  # Newton's method, damped
        weights = prior * np.exp(logs)
        shares = probabilities_of((flat @ weights).reshape(truth.shape))
        means = np.einsum("nc,nck->nk", shares, scores)
        slope = (shares - truth).ravel() @ flat * weights
        spread = (flat.T * shares.ravel()) @ flat - means.T @ means
        curvature = spread * np.outer(weights, weights) + np.diag(np.abs(slope))
        step = np.linalg.solve(curvature + precision, slope + precision @ logs)
        logs -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return prior * np.exp(logs) / (1 + CAUTION / np.sqrt(len(truth) + 1))


def probabilities_of(logits: np.ndarray) -> np.ndarray:
    """The softmax of each row, in float64."""
    shares = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def shrink_far(probabilities: np.ndarray, distances: np.ndarray, reach: float) -> np.ndarray:
    """Bring rows beyond ``reach`` towards even, in place. Their likeliest class stays."""
    far = np.flatnonzero(distances > reach)
    trust = np.exp(-0.5 * np.minimum(distances[far].astype(np.float64) / reach - 1, 4) ** 2)
    even = 1 / probabilities.shape[1]
    probabilities[far] = even + trust[:, None] * (probabilities[far] - even)
    return probabilities
