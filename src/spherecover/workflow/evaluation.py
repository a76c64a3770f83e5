"""Hide some labels, keep their rows, and see what comes back."""

from collections.abc import Mapping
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
from spherecover.workflow.scoreboard import scoreboard
from spherecover.workflow.scores import Scores, commonest_class, score_answers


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
        return "\n".join(scoreboard(self))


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
    named = _named(models)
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
        _drop_weights(model, np.delete(classes, visible[visible >= 0]).tolist())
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


def _named(models: Any) -> dict[str, Any]:
    named = dict(models) if isinstance(models, Mapping) else {type(models).__name__: models}
    if not named or not all(hasattr(model, "predict") for model in named.values()):
        raise InputError("models should be a classifier, or a dict from names to classifiers.")
    for model in named.values():
        if isinstance(model, type):
            raise InputError(f"{model.__name__} is a class. Call it, as in {model.__name__}().")
    return named


def _drop_weights(model: Any, hidden: list[Any]) -> None:
    """Take the classes that a fold hides whole out of ``class_weight``, or fit would refuse it."""
    for name, weights in model.get_params().items():
        if name.endswith("class_weight") and isinstance(weights, dict):
            model.set_params(**{name: {c: w for c, w in weights.items() if c not in hidden}})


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
