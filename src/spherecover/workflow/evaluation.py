"""Hide some labels, keep their rows, and see what comes back."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.semi_supervised import LabelPropagation, LabelSpreading, SelfTrainingClassifier

from spherecover.errors import InputError
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.estimators.labels import encode_labels, match_labels
from spherecover.progress import stage
from spherecover.workflow.folds import LabeledKFold
from spherecover.workflow.intervals import Estimate, paired_difference
from spherecover.workflow.rows import giveaways, scaled_rows, with_blanks
from spherecover.workflow.scores import Scores, commonest_class, score_answers
from spherecover.workflow.text import shown, text_table

_WIDEST_MATRIX = 12
_MOST_MISTAKES = 10


class Evaluation(NamedTuple):
    """What ``evaluate`` found. Printed, it is a set of tables.

    Attributes
    ----------
    n_splits : int
    commonest : label
    baseline : Estimate
        The accuracy of always guessing ``commonest``.
    scores : dict
        From each model's name to its ``Scores``.
    differences : dict
        From the name of each model but the first, to its accuracy less the first's, row by row.
    """

    n_splits: int
    commonest: Any
    baseline: Estimate
    scores: dict[str, Scores]
    differences: dict[str, Estimate]

    def to_dict(self) -> dict[str, Any]:
        """Return the same as nested dicts and lists, ready for ``json.dumps``."""
        return _plain(self)

    def __str__(self) -> str:
        details = (line for item in self.scores.items() for line in _details(*item))
        return "\n".join([*_overview(self), *details])


def evaluate(
    models: Any,
    X: Any,
    y: Any,
    *,
    n_splits: int = 5,
    scale: bool | str = True,
    columns: dict[Any, str] | None = None,
    unlabeled: Any = "auto",
    random_state: int = 0,
) -> Evaluation:
    """Score models on the same folds of the labelled rows, at one fit for each model and fold.

    A classifier of this package is fitted on all rows with the fold's labels hidden, and scored by
    ``transduction_``. Any other gets the rows as ``CoverClassifier`` encodes and scales them, is
    fitted on the labelled ones and scored by ``predict``. Those of ``sklearn.semi_supervised`` get
    the unlabelled rows too.

    Parameters
    ----------
    models : classifier, or dict from names to classifiers
        They are cloned, and so stay unfitted.
    X : array-like, sparse matrix or data frame of shape (n_rows, n_columns)
    y : array-like of shape (n_rows,)
    n_splits : int, default=5
    scale, columns
        As for the estimators, which have their own: these serve the other classifiers.
    unlabeled : "auto", None or a label, default="auto"
        As for the estimators. If it is left at ``"auto"``, a model's own setting holds.
    random_state : int, default=0
        Seeds the folds.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> from spherecover import CMLClassifier
    >>> X = [[0], [1], [2], [3], [10], [11], [12], [13]]
    >>> result = evaluate(CMLClassifier(), X, ["a", "a", None, "a", "b", None, "b", "b"])
    >>> print(result.scores["CMLClassifier"].accuracy)
    100% (61% to 100%)
    """
    named = dict(models) if isinstance(models, Mapping) else {type(models).__name__: models}
    if not named or not all(hasattr(model, "predict") for model in named.values()):
        raise InputError("models should be a classifier, or a dict from names to classifiers.")
    markers = [unlabeled, *(getattr(model, "unlabeled", "auto") for model in named.values())]
    classes, codes = encode_labels(y, next((m for m in markers if m != "auto"), "auto"))
    splitter = LabeledKFold(n_splits, unlabeled=-1, random_state=random_state)
    folds = [test for _, test in splitter.split(X, codes)]
    given = codes[np.concatenate(folds)]
    ignored = giveaways(X, codes)  # a fit cannot spot them once labels are hidden
    rows = cache(lambda: scaled_rows(X, len(codes), scale, ignored | (columns or {}))[0])

    def answer(model: Any, test: np.ndarray) -> tuple[np.ndarray, ...]:
        visible = codes.copy()
        visible[test] = -1
        if isinstance(model, BaseCoverClassifier):
            model.set_params(unlabeled=None, columns=ignored | (model.columns or {}))
            model.fit(X, with_blanks(classes, visible))
            label, confidence, status = (field[test] for field in model.decisions_)
            return match_labels(label, classes, None), confidence, status
        return _answer_plainly(model, rows(), classes, visible, test)

    scores, hits = {}, {}
    with stage("Evaluating", len(named) * len(folds)) as advance:
        for name, model in named.items():
            answers = []
            for test in folds:
                answers.append(answer(clone(model), test))
                advance(1)
            predicted, *more = map(np.concatenate, zip(*answers, strict=True))
            scores[name] = score_answers(classes, given, predicted, *more)
            hits[name] = predicted == given
    first, *others = hits
    differences = {name: paired_difference(hits[name], hits[first]) for name in others}
    return Evaluation(len(folds), *commonest_class(classes, given), scores, differences)


def _answer_plainly(
    model: Any, rows: np.ndarray, classes: np.ndarray, visible: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Return another library's class codes for the test rows, and its confidence if it has any."""
    if isinstance(model, LabelPropagation | LabelSpreading):
        model.fit(rows, visible)
        return model.transduction_[test], model.label_distributions_[test].max(axis=1)
    if isinstance(model, SelfTrainingClassifier):
        predicted = model.fit(rows, visible).predict(rows[test])
    else:
        model.fit(rows[visible >= 0], classes[visible[visible >= 0]])
        predicted = match_labels(model.predict(rows[test]), classes, None)
    if not hasattr(model, "predict_proba"):
        return (predicted,)
    return predicted, model.predict_proba(rows[test]).max(axis=1)


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value.tolist() if isinstance(value, np.ndarray) else value


def _overview(found: Evaluation) -> Iterator[str]:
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
    pairs = [(a, b) for a, b in np.argwhere(scores.confusion) if a != b]
    commonest = sorted(pairs, key=lambda pair: -scores.confusion[pair])[:_MOST_MISTAKES]
    return [(scores.classes[a], scores.classes[b], scores.confusion[a, b]) for a, b in commonest]
