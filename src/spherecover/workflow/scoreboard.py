"""An evaluation as tables of plain text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from spherecover.workflow.intervals import Estimate
from spherecover.workflow.scores import Scores
from spherecover.workflow.text import shown, text_table

if TYPE_CHECKING:
    from spherecover.workflow.evaluation import Evaluation

_WIDEST_MATRIX = 12  # classes; with more, the commonest mistakes stand for the confusion matrix
_MOST_MISTAKES = 10


def scoreboard(found: "Evaluation") -> Iterator[str]:
    """Yield the lines: all models side by side, then each in detail."""
    yield from _overview(found)
    for name, scores in found.scores.items():
        yield from _details(name, scores)


def _overview(found: "Evaluation") -> Iterator[str]:
    yield (
        f"{found.baseline.rows:,} labels, hidden in turn in {found.n_splits} folds. "
        "In brackets, 95% intervals."
    )
    yield ""
    rows = [(name, each.accuracy, each.balanced_accuracy) for name, each in found.scores.items()]
    guess = (f"always {shown(found.commonest)}", found.baseline, None)
    yield from text_table(("Model", "Accuracy", "Balanced accuracy"), [*rows, guess])
    if found.differences:
        yield ""
        yield from text_table(
            (f"Against {next(iter(found.scores))}", "Verdict", "Difference in points"),
            [(name, _verdict(lead), _points(lead)) for name, lead in found.differences.items()],
            left=2,
        )


def _verdict(lead: Estimate) -> str:
    return "better" if lead.low > 0 else "worse" if lead.high < 0 else "no clear difference"


def _points(lead: Estimate) -> str:
    return f"{100 * lead.value:+.1f} ({100 * lead.low:+.1f} to {100 * lead.high:+.1f})"


def _details(name: str, scores: Scores) -> Iterator[str]:
    labels = scores.classes.tolist()
    by_class = [(c.label, c.recall.rows, c.recall, c.precision) for c in scores.by_class]
    by_status = [(status, each.rows, each) for status, each in scores.by_status.items()]
    curve = [(f"{p.answered:.0%}", f"{p.min_confidence:.4f}", p.accuracy) for p in scores.curve]
    tables = [text_table(("Class", "Rows", "Recall", "Precision"), by_class)]
    if len(labels) <= _WIDEST_MATRIX:
        matrix = [(label, *row) for label, row in zip(labels, scores.confusion, strict=True)]
        tables.append(text_table(("Given \\ predicted", *labels), matrix))
    else:
        tables.append(text_table(("Given", "Mistaken for", "Rows"), _mistakes(scores), left=2))
    tables.append(text_table(("Status", "Rows", "Accuracy"), by_status))
    tables.append(text_table(("Answered", "From confidence", "Accuracy"), curve, left=0))
    yield from ("", shown(name))
    for lines in tables:
        if len(lines) > 1:
            yield from ("", *lines)


def _mistakes(scores: Scores) -> list[tuple[Any, Any, int]]:
    counts, classes = scores.confusion, scores.classes
    pairs = np.argwhere(counts - np.diag(counts.diagonal()))
    commonest = pairs[np.argsort(-counts[*pairs.T], kind="stable")[:_MOST_MISTAKES]]
    return [(classes[a], classes[b], counts[a, b]) for a, b in commonest]
