import numpy as np
import pytest
from sklearn.datasets import make_blobs

from spherecover import CoverClassifier, InputError, summarize
from spherecover.workflow.expectation import expected_accuracy, track_record

from estimators.common import each_estimator


def fitted(make=CoverClassifier, labels=80):
    X, y = make_blobs(500, centers=[[0, 0], [2.5, 0]], random_state=0)
    return make().fit(X, np.where(np.arange(500) < labels, y, np.nan)), y


@each_estimator
def test_the_interval_holds_the_true_accuracy(make):
    model, y = fitted(make)
    summary = summarize(model)
    assert summary.accuracy.low < (model.transduction_ == y)[80:].mean() < summary.accuracy.high
    assert summary.accuracy.high - summary.accuracy.low < 0.22
    assert summary.baseline.value == np.bincount(y[:80]).max() / 80
    assert (summary.n_given, summary.n_filled, summary.warning) == (80, 420, None)
    assert summary.confusion.sum(axis=1).tolist() == np.bincount(y[:80]).tolist()


def test_hard_labelled_rows_do_not_drag_the_estimate_down():
    rng = np.random.default_rng(0)
    hard, usual = rng.uniform(0.5, 0.8, 300), rng.uniform(0.8, 1, 5000)
    hits = rng.uniform(size=300) < hard
    expected = expected_accuracy(track_record(hard, hits), usual)
    assert hits.mean() < 0.7
    assert expected.value == pytest.approx(0.9, abs=0.04)
    assert expected.low < 0.8  # for no label was as easy as these rows


def test_misses_overrule_a_model_that_is_sure():
    sure = np.ones(400)
    expected = expected_accuracy(track_record(sure, np.arange(400) < 240), sure)
    assert expected.low < 0.6 < expected.high < 0.7


def test_leaving_doubtful_rows_blank_raises_the_estimate():
    model, _ = fitted()
    every, sure = summarize(model), summarize(model, 0.9)
    written = model.decisions_.confidence[80:].round(4)
    assert sure.n_filled == (written >= 0.9).sum() < every.n_filled
    assert sure.accuracy.value > every.accuracy.value
    assert every.curve[0].accuracy == every.accuracy
    with pytest.raises(InputError, match="from 0 to 1"):
        summarize(model, 90)


def test_with_no_blank_it_speaks_of_new_rows():
    assert "on new rows" in str(summarize(fitted(labels=500)[0]))


@pytest.mark.parametrize(
    ("y", "words", "has_estimate"),
    [
        (["a", None, None, None, None, "b"], "too few to tell", False),
        (["a", "a", None, None, "b", "b"], "too few to tell", True),
        (["a", "a", None, None, None, None], "of one class", False),
    ],
)
def test_it_says_when_it_cannot_tell(y, words, has_estimate):
    summary = summarize(CoverClassifier().fit([[0], [1], [2], [7], [8], [9]], y))
    assert words in str(summary)
    assert "Expected" not in str(summary)
    assert (summary.accuracy is not None) == has_estimate


def test_random_labels_are_not_said_to_beat_guessing():
    rng = np.random.default_rng(0)
    y = np.where(np.arange(300) < 60, rng.integers(2, size=300), np.nan)
    assert (
        "beats guessing" in summarize(CoverClassifier().fit(rng.normal(size=(300, 5)), y)).warning
    )
