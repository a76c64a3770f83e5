"""Charts of a ``Summary``, or of one model's ``Scores`` from ``evaluate``."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from spherecover.errors import InputError
from spherecover.plot.palette import COLORS, escaped
from spherecover.workflow.scores import Scores
from spherecover.workflow.summary import Summary

_MOST_CLASSES = 20
_CLEAR_STEP = 0.15  # between the shares at which the curve names its confidence


def accuracy_curve(result: Summary | Scores, *, ax: Axes | None = None) -> Axes:
    """Draw the accuracy against the share of rows answered, the surest first, with its interval.

    Points are marked with the least confidence that they let through.

    Parameters
    ----------
    result : Summary or Scores
    ax : matplotlib Axes, optional
    """
    if not result.curve:
        raise InputError("There is no curve to draw: it takes confidences, and labels to test.")
    ax = ax or plt.gca()
    answered = [point.answered for point in result.curve]
    value, low, high, _ = np.transpose([point.accuracy for point in result.curve])
    ax.fill_between(answered, low, high, color=COLORS[0], alpha=0.13, lw=0, label="95% interval")
    ax.plot(answered, value, "o-", color=COLORS[0], ms=4, clip_on=False, label="accuracy")
    marked = 1.0
    for floor, share, accuracy in result.curve:
        if share <= marked - _CLEAR_STEP:
            marked, place = share, (share, accuracy.value)
            ax.annotate(
                f"≥ {floor:.4g}", place, (0, -14), textcoords="offset points", ha="right", size=8
            )
    ax.set(xlim=(0, 1), xlabel="Rows answered, the surest first", ylabel="Accuracy")
    ax.set_ylim(max(low.min() - 0.08, 0), 1)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.locator_params("y", steps=[1, 2, 5, 10], nbins=6)
    ax.grid(axis="y", color="0.92")
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(loc="lower left", frameon=False, ncols=2, reverse=True)
    return ax


def confusion(result: Summary | Scores, *, ax: Axes | None = None) -> Axes:
    """Draw the confusion matrix. Of more than 20 classes, it shows those most often confused.

    Parameters
    ----------
    result : Summary or Scores
    ax : matplotlib Axes, optional
    """
    ax, counts = ax or plt.gca(), result.confusion
    mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    kept = np.sort(np.argsort(-mistakes, kind="stable")[:_MOST_CLASSES])
    shares = (counts[kept] / counts[kept].sum(axis=1, keepdims=True).clip(1))[:, kept]
    ax.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1.15, edgecolors="white", linewidth=1)
    # The counts shrink until they fit their cells, both down and across.
    size = min(11, 110 / len(kept), 420 / len(kept) / len(str(counts.max())))
    for i, j in np.argwhere(shares):
        ink = "white" if shares[i, j] > 0.6 else "black"
        count = str(counts[kept[i], kept[j]])
        ax.text(j + 0.5, i + 0.5, count, color=ink, size=size, ha="center", va="center")
    names, middles = list(map(escaped, result.classes[kept])), np.arange(len(kept)) + 0.5
    crowded = len(kept) * max(map(len, names)) > 40
    ax.set_xticks(middles, names, rotation=40 * crowded, ha="right" if crowded else "center")
    ax.set_yticks(middles, names)
    cut = f" ({len(kept)} of {len(counts):,} classes)" if len(kept) < len(counts) else ""
    ax.set(xlabel="Predicted without the label" + cut, ylabel="Given label", ylim=(len(kept), 0))
    ax.tick_params(length=0, labelsize=min(10, 160 / len(kept)))
    ax.spines[:].set_visible(False)
    return ax
