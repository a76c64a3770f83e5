"""Covers and chains of a model that was fitted on two numeric columns, in the columns' units."""

from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from spherecover.columns.schema import encode
from spherecover.errors import InputError
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.plot.fitted import cover_depths, fitted_codes
from spherecover.plot.palette import class_style, escaped

_GRID = 240  # points along each axis, at which the covers' edges are traced
_MOST_COVERS = 300


def covers(model: BaseCoverClassifier, X: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the fitted rows and the covers, the 300 biggest if there are more.

    A cover is a ball in the model's own space, so here it need not be round.

    Parameters
    ----------
    model : fitted classifier of this package
    X : array-like or data frame of shape (n_rows, 2)
        The rows that it was fitted on. Those with a given label are drawn solid.
    ax : matplotlib Axes, optional
    """
    ax = _draw_rows(model, _coordinates(model, X), ax)
    across, up = np.meshgrid(np.linspace(*ax.get_xlim(), _GRID), np.linspace(*ax.get_ylim(), _GRID))
    grid = np.column_stack([across.ravel(), up.ravel()])
    names = [column.name for column in model.schema_.columns]
    points = model.embed(pl.DataFrame(grid, names, orient="row") if model.schema_.named else grid)
    for code, depth in cover_depths(model, points.reshape(_GRID, _GRID, -1), _MOST_COVERS):
        if depth.max() > 0:
            color, _ = class_style(code)
            ax.contourf(across, up, depth, [0, np.inf], colors=[to_rgba(color, 0.1)], zorder=0)
            ax.contour(across, up, depth, [0], colors=[color], linewidths=0.7, zorder=1)
    return ax


def chains(model: BaseCoverClassifier, X: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the fitted rows, and an arrow for each step of the chains of an ``HBCMLClassifier``.

    Parameters
    ----------
    model : fitted classifier of this package
    X : array-like or data frame of shape (n_rows, 2)
        The rows that it was fitted on. Those with a given label are drawn solid.
    ax : matplotlib Axes, optional
    """
    xy = _coordinates(model, X)
    ax = _draw_rows(model, xy, ax)
    codes = fitted_codes(model, len(xy))
    undecided = np.flatnonzero(np.isin(model.decisions_.status, ["contested", "uncovered"]))
    for row, explanation in zip(undecided, model.explain(rows=undecided), strict=True):
        for part in explanation.parts:
            if part.kind == "chain":
                color, _ = class_style(codes[row])
                arrow = {"arrowstyle": "-|>", "color": color, "linewidth": 0.8, "mutation_scale": 8}
                ax.annotate("", xy[part.rows[0]], xy[row], arrowprops=arrow)
    return ax


def _coordinates(model: BaseCoverClassifier, X: Any) -> np.ndarray:
    columns = model.schema_.columns
    if len(columns) != 2 or any(column.width != 1 for column in columns):
        raise InputError("This picture needs a model that was fitted on two numeric columns.")
    return encode(model.schema_, X)


def _draw_rows(model: BaseCoverClassifier, xy: np.ndarray, ax: Axes | None) -> Axes:
    ax = ax or plt.gca()
    codes = fitted_codes(model, len(xy))
    given = model.decisions_.status == "given"
    handles = []
    for code in range(len(model.classes_)):
        color, marker = class_style(code)
        draw = partial(ax.scatter, marker=marker, edgecolors=color, linewidths=0.8, zorder=2)
        solid, hollow = xy[(codes == code) & given], xy[(codes == code) & ~given]
        draw(hollow[:, 0], hollow[:, 1], s=16, c="white")
        handles.append(draw(solid[:, 0], solid[:, 1], s=28, c=color))
    ax.legend(handles, map(escaped, model.classes_))
    ax.set_xlabel(escaped(model.schema_.columns[0].name))
    ax.set_ylabel(escaped(model.schema_.columns[1].name))
    return ax
