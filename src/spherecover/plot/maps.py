"""Maps of the fitted rows, by class and by doubt."""

from collections import Counter
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from scipy.spatial import ConvexHull

from spherecover.estimators.base import BaseCoverClassifier
from spherecover.plot.fitted import cover_depths
from spherecover.plot.layout import View, lay_out
from spherecover.plot.palette import N_STYLES, class_style, escaped

_MOST_COVERS = 12
_MOST_IN_LEGEND = 12
_LEGEND_WIDTH = 52  # characters
_DOUBT = LinearSegmentedColormap.from_list("doubt", ["#2b0a3d", "#b5367a", "#f08c4b", "#cfd6dd"])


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
    ax, view = _blank(ax), lay_out(model, X)
    _outline_covers(model, view, ax)
    size, styles = _marker_size(view), view.codes % N_STYLES
    # The commonest go first, so that they hide no rare class.
    for style, _ in Counter(styles.tolist()).most_common():
        color, marker = class_style(style)
        draw = partial(ax.scatter, c=color, marker=marker)
        filled, given = (view.xy[(styles == style) & rows] for rows in (~view.given, view.given))
        draw(filled[:, 0], filled[:, 1], size, alpha=0.45, linewidths=0, zorder=2)
        draw(given[:, 0], given[:, 1], 1.8 * size, edgecolors="black", linewidths=0.5, zorder=3)
    _add_legend(model, view, ax)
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
    ax, view = _blank(ax), lay_out(model, X)
    order = np.argsort(-view.confidence, kind="stable")
    xy, confidence = view.xy[order].T, view.confidence[order]
    dots = ax.scatter(
        xy[0], xy[1], s=_marker_size(view), c=confidence, cmap=_DOUBT, vmin=0.4, vmax=1, lw=0
    )
    bar = ax.inset_axes((0.2, -0.07, 0.6, 0.03))
    ax.figure.colorbar(dots, bar, orientation="horizontal", extend="min", label="Confidence")
    return ax


def _add_legend(model: BaseCoverClassifier, view: View, ax: Axes) -> None:
    present, sizes = np.unique(view.codes, return_counts=True)
    codes = np.sort(present[np.argsort(-sizes, kind="stable")[:_MOST_IN_LEGEND]])
    names = [escaped(model.classes_[code]) for code in codes]
    marks = [
        Line2D([], [], color=color, marker=marker, ls="", mec="black", mew=0.5)
        for color, marker in map(class_style, codes)
    ]
    ax.legend(
        marks,
        names,
        title=f"The {len(codes)} commonest classes" if len(codes) < len(present) else None,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=np.clip(_LEGEND_WIDTH // (max(map(len, names)) + 4), 1, 6),
        frameon=False,
        handletextpad=0.1,
        columnspacing=1,
    )


def _outline_covers(model: BaseCoverClassifier, view: View, ax: Axes) -> None:
    """The shadow of a ball in many dimensions is mostly empty, so draw around its class's rows."""
    ring = np.exp(2j * np.pi * np.arange(16) / 16)  # around each row, so that corners are round
    margin = np.column_stack([ring.real, ring.imag]) * 0.02 * (np.ptp(view.xy, axis=0) + 1e-3)
    for code, depth in cover_depths(model, view.points, _MOST_COVERS):
        inside = view.xy[(depth >= 0) & (view.codes == code)]
        if len(inside) > 1:
            padded = (inside[:, None] + margin).reshape(-1, 2)
            outline, (color, _) = padded[ConvexHull(padded).vertices].T, class_style(code)
            ax.fill(*outline, facecolor=(color, 0.06), edgecolor=(color, 0.6), linewidth=0.8)


def _marker_size(view: View) -> float:
    return float(np.clip(450 / len(view.xy) ** 0.5, 8, 40))


def _blank(ax: Axes | None) -> Axes:
    ax = ax or plt.gca()
    ax.set(xticks=[], yticks=[])
    ax.use_sticky_edges = False
    ax.spines[:].set_color("0.85")
    return ax
