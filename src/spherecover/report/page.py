"""Gather what the page shows, and render it."""

import base64
import io
import os
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jinja2
import matplotlib.style
import numpy as np
import polars as pl
from matplotlib.figure import Figure

from spherecover import plot
from spherecover.atomic import atomic_write
from spherecover.columns.frames import array_frame, as_table
from spherecover.errors import InputError
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.learning.covers import STATUSES
from spherecover.progress import stage
from spherecover.tables.table import as_text
from spherecover.workflow.rows import with_blanks
from spherecover.workflow.suggestion import suggest
from spherecover.workflow.summary import summarize
from spherecover.workflow.text import shown

_MOST_SUSPECTS = 100
_MOST_COLUMNS = 6
_SUGGESTED = 10
# Text stays text, in the browser's fonts, which know more scripts than matplotlib's.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "spherecover", "font.size": 10}


def write_report(
    model: BaseCoverClassifier,
    X: Any,
    path: str | os.PathLike[str],
    *,
    title: str = "Filled labels",
    row_numbers: Sequence[int] | np.ndarray | None = None,
    min_confidence: float = 0.0,
    exclude: Any = (),
) -> None:
    """Write one offline HTML page: how good the labels are, which to check, and which to add.

    Parameters
    ----------
    model : fitted classifier of this package
    X : array-like, sparse matrix or data frame of shape (n_rows, n_columns)
        The rows that it was fitted on. The page quotes a few cells of the rows that it lists.
    path : path
    title : str, optional
    row_numbers : array-like of shape (n_rows,), optional
        What to call the rows. By default, their positions.
    min_confidence : float, default=0
        As for ``summarize``.
    exclude : sequence of int or boolean mask, optional
        As for ``suggest``.
    """
    with atomic_write(path) as draft, stage("Drawing the report"):
        summary, decisions, table = summarize(model, min_confidence), model.decisions_, as_table(X)
        numbers = np.arange(table.shape[0]) if row_numbers is None else np.asarray(row_numbers)
        if len(numbers) != len(decisions.label):
            raise InputError(f"X and row_numbers should have the {len(decisions.label):,} rows.")
        pictures = {
            "classes": _picture(partial(plot.class_map, model, table)),
            "doubt": _picture(partial(plot.doubt_map, model, table)),
        }
        if summary.curve:
            pictures["curve"] = _picture(partial(plot.accuracy_curve, summary))
            pictures["confusion"] = _picture(partial(plot.confusion, summary))
        suspects = summary.suspects.rows[:_MOST_SUSPECTS]
        suggested = _suggested(model, table, exclude)
        page = _template().render(
            title=title,
            method=type(model).__name__,
            summary=summary,
            min_confidence=min_confidence,
            statuses={name: int((decisions.status == name).sum()) for name in STATUSES},
            pictures=pictures,
            decisions=decisions,
            numbers=numbers,
            suspects=suspects,
            suggested=suggested,
            cells=_cells(model, table, np.append(suspects, suggested)),
        )
        draft.write_text(page, encoding="utf-8")


def _suggested(model: BaseCoverClassifier, table: Any, exclude: Any) -> np.ndarray:
    given, codes = model.held_out_, np.full(table.shape[0], -1)
    codes[given.rows] = given.codes
    settings: dict[str, Any] = {"scale": model.scale, "columns": model.columns, "unlabeled": None}
    y = with_blanks(model.classes_, codes)
    return suggest(table, y, _SUGGESTED, exclude=exclude, **settings)


def _cells(model: BaseCoverClassifier, table: Any, rows: np.ndarray) -> dict[str, dict[int, Any]]:
    """Return the first few columns that a person can read, each from position to cell."""
    columns = model.schema_.columns
    readable = [
        i for i, c in enumerate(columns) if c.kind not in ("embedding", "ignored", "constant")
    ]
    if not readable or not len(rows):
        return {}
    part = table[rows][:, readable[:_MOST_COLUMNS]]
    frame = part if isinstance(part, pl.DataFrame) else array_frame(part)
    return {
        columns[i].name: dict(zip(rows.tolist(), as_text(cells), strict=True))
        for i, cells in zip(readable, frame, strict=False)
    }


def _picture(draw: Callable[..., object]) -> str:
    """Return a drawing as the address of an image, inside which nothing can run or load."""
    image = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure((5, 3.9))
        draw(ax=figure.add_axes((0, 0, 1, 1)))
        figure.savefig(image, format="svg", bbox_inches="tight", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("spherecover.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters.update(shown=shown, percent="{:.0%}".format, grouped="{:,}".format)
    return environment.get_template("page.html")
