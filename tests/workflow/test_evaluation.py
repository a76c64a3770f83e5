import json

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.datasets import make_classification, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from spherecover import (
    CMLClassifier,
    CoverClassifier,
    HBCMLClassifier,
    InputError,
    LabeledKFold,
    evaluate,
)
from spherecover.workflow.intervals import paired_difference, wilson


@pytest.fixture
def table():
    X, y = make_classification(200, 6, n_informative=4, n_classes=3, random_state=0)
    return X, np.where(np.arange(200) < 90, np.array(["a", "b", "c"], object)[y], None)


def test_the_figures_equal_those_of_hiding_each_fold_by_hand(table):
    X, y = table
    predicted, status, confidence = np.empty(90, object), np.empty(90, object), np.empty(90)
    for _, test in LabeledKFold().split(X, y):
        hidden = y.copy()
        hidden[test] = None
        decisions = HBCMLClassifier().fit(X, hidden).decisions_
        predicted[test], confidence[test], status[test] = (field[test] for field in decisions)
    truth, hits = y[:90], predicted == y[:90]

    scores = evaluate(HBCMLClassifier(), X, y).scores["HBCMLClassifier"]
    assert 0.4 < scores.accuracy.value == hits.mean() < 1
    balanced = metrics.balanced_accuracy_score(truth, predicted)
    assert scores.balanced_accuracy.value == pytest.approx(balanced)
    assert (scores.confusion == metrics.confusion_matrix(truth, predicted)).all()
    precision, recall, *_ = metrics.precision_recall_fscore_support(truth, predicted, average=None)
    assert [each.precision.value for each in scores.by_class] == pytest.approx(precision)
    assert [each.recall.value for each in scores.by_class] == pytest.approx(recall)
    by_status = {name: each.value for name, each in scores.by_status.items()}
    assert by_status == {name: hits[status == name].mean() for name in set(status)}
    half = scores.curve[5]
    assert half.answered == 0.5
    assert half.accuracy.value == hits[np.argsort(confidence)[45:]].mean()


def test_it_costs_one_fit_a_fold(table):
    fits = []

    class Counting(CMLClassifier):
        def _fit(self, rows, codes):
            fits.append((len(rows), (codes >= 0).sum()))
            return super()._fit(rows, codes)

    evaluate(Counting(), *table, n_splits=3)
    assert fits == [(200, 60)] * 3


def test_other_classifiers_take_frames_with_gaps_and_categories(table):
    X, y = table
    X[3, 0] = np.nan
    frame = pl.DataFrame(X).with_columns(shade=pl.Series(["dark", "pale"] * 100))
    weighted = LogisticRegression(class_weight={"a": 1, "b": 1, "c": 1})
    found = evaluate({"ours": CMLClassifier(), "linear": weighted, "svc": SVC()}, frame, y)
    ours, linear, svc = (scores.accuracy.value for scores in found.scores.values())
    assert min(linear, svc) > found.baseline.high
    assert found.differences["svc"].value == pytest.approx(svc - ours)
    assert found.scores["linear"].curve
    assert not found.scores["svc"].curve
    assert json.loads(json.dumps(found.to_dict()))["scores"]["svc"]["accuracy"]["value"] == svc
    assert str(found.scores["svc"].accuracy) in str(found)


def test_semi_supervised_peers_see_the_unlabelled_rows():
    X, y = make_moons(200, noise=0.03, random_state=0)
    y[6:] = -1  # too few rows for seven neighbours
    models = {
        "ours": CMLClassifier(unlabeled=-1),
        "peer": LabelSpreading("knn", alpha=0.99, max_iter=2000),
    }
    assert evaluate(models, X, y).scores["peer"].accuracy[::3] == (1, 6)


def test_many_classes_print_their_commonest_mistakes():
    y = np.repeat(np.arange(15), 4)
    X = np.where(y == 14, 13, y)[:, None] * 1.0
    text = str(evaluate(CMLClassifier(), X, y))
    mistakes = text.split("Mistaken for")[1].split("\n\n")[0].splitlines()[1:]
    assert {frozenset(line.split()[:2]) for line in mistakes} == {frozenset(["13", "14"])}
    assert "predicted" not in text


@pytest.mark.parametrize("make", [CoverClassifier, LogisticRegression])
def test_class_weight_may_name_a_class_that_a_fold_hides(table, make):
    X, y = table
    y[0] = "lone"
    (scores,) = evaluate(make(class_weight={"lone": 2, "a": 1e6}), X, y).scores.values()
    assert scores.confusion[:, 0].sum() > 80  # the other weight still holds
    with pytest.raises(ValueError, match="class_weight"):
        evaluate(make(class_weight={"typo": 2}), X, y)


def test_bad_input_is_refused(table):
    X, y = table
    with pytest.raises(InputError, match="should be a classifier"):
        evaluate([CMLClassifier()], X, y)
    with pytest.raises(InputError, match=r"as in SVC\(\)"):
        evaluate(SVC, X, y)
    with pytest.raises(InputError, match="must match"):
        evaluate(SVC(), X[1:], y)


@pytest.mark.parametrize(("hits", "rows"), [(0, 5), (7, 9), (30, 30), (410, 1000)])
def test_wilson_equals_scipys(hits, rows):
    expected = binomtest(hits, rows).proportion_ci(method="wilson")
    assert wilson(hits / rows, rows)[1:3] == pytest.approx(tuple(expected), abs=1e-6)


def test_the_paired_interval_holds_the_true_difference():
    draws = np.random.default_rng(0).uniform(size=(1000, 60))
    leads = [paired_difference(u < 0.8, (u > 0.05) & (u < 0.75) | (u > 0.98)) for u in draws]
    assert 0.93 < np.mean([lead.low <= 0.08 <= lead.high for lead in leads]) < 0.99


def test_a_copy_of_the_target_is_no_feature(table):
    X, y = table
    frame, models = pl.DataFrame(X), {"ours": CMLClassifier(), "svc": SVC()}
    leaky = frame.with_columns(copy=pl.Series(y.tolist()))
    assert evaluate(models, leaky, y).to_dict() == evaluate(models, frame, y).to_dict()
