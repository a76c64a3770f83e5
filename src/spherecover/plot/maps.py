"""Maps of the fitted rows, however many columns they have."""

from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from scipy.spatial import ConvexHull

from spherecover.columns.frames import as_table
from spherecover.errors import InputError
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.estimators.labels import match_labels
from spherecover.learning.folds import interleave
from spherecover.plot.palette import as_text, class_style

_MOST_FILLED = 2500
_MOST_GIVEN = 1000
_MOST_COVERS = 12
_MOST_IN_LEGEND = 12
_DOUBT = LinearSegmentedColormap.from_list("doubt", ["#2b0a3d", "#b5367a", "#f08c4b", "#cfd6dd"])


class _Map(NamedTuple):
    """A sample of the rows: in the space of the covers, on the page, and with their answers."""

    points: np.ndarray
    xy: np.ndarray
    codes: np.ndarray
    confidence: np.ndarray
    given: np.ndarray


def class_map(model: BaseCoverClassifier, X: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the rows by class, given labels solid, and outline the rows of the biggest covers.

    The view is the flat one that parts the classes best. A large table is sampled.

    Parameters
    ----------
    model : fitted classifier of this package
    X : array-like, sparse matrix or data frame of shape (n_rows, n_columns)
        The rows that it was fitted on.
    ax : matplotlib Axes, optional
    """
    ax, view = _blank(ax), _lay_out(model, X)
    _outline_covers(model, view, ax)
    handles, size = [], _marker_size(view)
    commonest = np.argsort(-np.bincount(view.codes), kind="stable")[: len(set(view.codes))]
    for code in commonest:
        color, marker = class_style(code)
        filled, given = (
            view.xy[(view.codes == code) & rows].T for rows in (~view.given, view.given)
        )
        ax.scatter(
            filled[0], filled[1], s=size, c=color, marker=marker, alpha=0.45, linewidths=0, zorder=2
        )
        solid: dict[str, Any] = {"edgecolors": "black", "linewidths": 0.5, "zorder": 3}
        handles.append(
            (code, ax.scatter(given[0], given[1], s=1.8 * size, c=color, marker=marker, **solid))
        )
    codes, marks = zip(*sorted(handles[:_MOST_IN_LEGEND], key=lambda pair: pair[0]), strict=True)
    names = [as_text(model.classes_[code]) for code in codes]
    ax.legend(
        marks,
        names,
        title=f"The {len(codes)} commonest classes" if len(codes) < len(handles) else None,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=np.clip(52 // (max(map(len, names)) + 4), 1, 6),
        frameon=False,
        markerscale=(25 / size) ** 0.5,
        handletextpad=0.1,
        columnspacing=1,
    )
    return ax


def doubt_map(model: BaseCoverClassifier, X: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the rows where ``class_map`` does, darker the less confident their label is.

    A row with a given label has the confidence that the label gets when it is hidden.

    Parameters
    ----------
    model : fitted classifier of this package
    X : array-like, sparse matrix or data frame of shape (n_rows, n_columns)
        The rows that it was fitted on.
    ax : matplotlib Axes, optional
    """
    ax, view = _blank(ax), _lay_out(model, X)
    order = np.argsort(-view.confidence, kind="stable")
    xy, confidence = view.xy[order].T, view.confidence[order]
    dots = ax.scatter(
        xy[0], xy[1], s=_marker_size(view), c=confidence, cmap=_DOUBT, vmin=0.4, vmax=1, lw=0
    )
    bar = ax.inset_axes((0.2, -0.07, 0.6, 0.03))
    ax.figure.colorbar(dots, bar, orientation="horizontal", extend="min", label="Confidence")
    return ax


def _lay_out(model: BaseCoverClassifier, X: Any) -> _Map:
    table, (labels, confidence, _) = as_table(X), model.decisions_
    if table.shape[0] != len(labels):
        raise InputError(f"X should be the {len(labels):,} rows that were fitted.")
    codes, held_out = match_labels(labels, model.classes_, None), model.held_out_
    confidence = confidence.copy()
    confidence[held_out.rows] = held_out.probabilities[
        np.arange(len(held_out.rows)), held_out.codes
    ]
    given = _sample(held_out.rows, codes, _MOST_GIVEN)
    filled = _sample(np.delete(np.arange(len(codes)), held_out.rows), codes, _MOST_FILLED)
    rows = np.append(given, filled)
    points = model.embed(table[rows]).astype(np.float64)
    xy = _flatten(points, codes[rows])
    return _Map(points, xy, codes[rows], confidence[rows], np.arange(len(rows)) < len(given))


def _sample(rows: np.ndarray, codes: np.ndarray, most: int) -> np.ndarray:
    """Every class is in it, at about its true share."""
    rows = np.random.default_rng(0).permutation(rows)
    return rows[interleave(codes[rows])[:most]]


def _flatten(points: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Project on the two directions along which the class means, and then the rows, spread most.

    The few wildest rows are drawn in to the edge, or they would squeeze the rest into a dot.
    """
    centered = np.pad(points - np.median(points, axis=0), ((0, 0), (0, 1)))
    lengths = np.linalg.norm(centered, axis=1, keepdims=True)
    limit = 2 * np.quantile(lengths, 0.95, method="lower") or 1
    centered *= limit / np.maximum(lengths, limit)
    centered -= centered.mean(axis=0)
    present, inverse = np.unique(codes, return_inverse=True)
    means = np.array([centered[codes == code].mean(axis=0) for code in present])[inverse]
    _, directions = np.linalg.eigh(means.T @ means + 0.05 * centered.T @ centered)
    return centered @ directions[:, :-3:-1]


def _outline_covers(model: BaseCoverClassifier, view: _Map, ax: Axes) -> None:
    """The shadow of a ball in many dimensions is mostly empty, so draw around its class's rows."""
    centers, radii, labels, sizes = model.covers_
    codes = match_labels(labels, model.classes_, None)
    ring = np.exp(2j * np.pi * np.arange(16) / 16)
    margin = np.column_stack([ring.real, ring.imag]) * 0.02 * (np.ptp(view.xy, axis=0) + 1e-3)
    for j in np.argsort(-sizes, kind="stable")[:_MOST_COVERS]:
        held = np.linalg.norm(view.points - centers[j], axis=1) <= radii[j]
        inside = view.xy[held & (view.codes == codes[j])]
        if len(inside) > 1:
            padded = (inside[:, None] + margin).reshape(-1, 2)
            outline, (color, _) = padded[ConvexHull(padded).vertices].T, class_style(codes[j])
            ax.fill(*outline, facecolor=(color, 0.06), edgecolor=(color, 0.6), linewidth=0.8)


def _marker_size(view: _Map) -> float:
    return float(np.clip(450 / len(view.xy) ** 0.5, 8, 40))


def _blank(ax: Axes | None) -> Axes:
    ax = ax or plt.gca()
    ax.set(xticks=[], yticks=[])
    ax.use_sticky_edges = False
    ax.spines[:].set_color("0.85")
    return ax
