"""Threads, forks and odd arrays."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_info

from spherecover import CoverClassifier
from spherecover.kernels import blas

from estimators.common import ESTIMATORS, assert_same_decisions, blobs, each_estimator


@each_estimator
def test_the_thread_count_changes_no_answer(make):
    X, y = blobs(4000, blank=0.9)
    one, three = make(n_jobs=1).fit(X, y), make(n_jobs=3).fit(X, y)
    assert_same_decisions(three.decisions_, one.decisions_)
    assert_same_decisions(three.decide(X + 0.1), one.decide(X + 0.1))


@each_estimator
def test_threads_can_share_a_model(make):
    model = make(n_jobs=2).fit(*blobs(600))
    batches = [blobs(3000, seed=seed)[0] for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(model.decide, batches))
    for batch, answer in zip(batches, answers, strict=True):
        assert_same_decisions(answer, model.decide(batch), 0)


def run_forked(child):
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("no fork here")
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(30)
    process.kill()
    assert process.exitcode == 0


@each_estimator
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_fits_and_predicts(make):
    X, y = blobs(4000, blank=0.9)
    expected = make(n_jobs=2).fit(X, y).predict(X)

    def child():
        assert_array_equal(make(n_jobs=2).fit(X, y).predict(X), expected)

    run_forked(child)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("lock", [blas._lock, global_compiler_lock], ids=["blas", "compiler"])
def test_a_child_forked_during_another_threads_fit_is_free_of_it(lock):
    pools, inside, forked = threadpool_info(), Event(), Event()

    def as_a_fit_does():
        with blas.serial_blas():
            with lock:
                inside.set()
                forked.wait(0.2)  # the fork waits for the lock
            forked.wait()

    def child():
        with lock:
            assert threadpool_info() == pools
        assert CoverClassifier().fit([[0], [1]], [3, 7]).predict([[1]]) == [7]

    with ThreadPoolExecutor(1) as pool:
        pool.submit(as_a_fit_does)
        inside.wait()
        try:
            run_forked(child)
        finally:
            forked.set()
    assert threadpool_info() == pools


def test_a_parallel_grid_search():
    X, y = blobs(blank=0)
    candidates = {"model": [clone(estimator) for estimator in ESTIMATORS.values()]}
    pipeline = Pipeline([("model", candidates["model"][0])])
    alone, parallel = (
        GridSearchCV(pipeline, candidates, cv=2, n_jobs=n_jobs, error_score="raise").fit(X, y)
        for n_jobs in (1, 2)
    )
    assert_array_equal(*(search.cv_results_["mean_test_score"] for search in (alone, parallel)))


def read_only(X):
    return np.frombuffer(X.tobytes()).reshape(X.shape)


FORMS = [
    read_only,
    np.asfortranarray,
    lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    lambda X: X.astype(np.float16),
    lambda X: X.astype(np.int8),
    lambda X: X.astype(">f8"),
    lambda X: X.astype(object),
    sparse.csc_array,
    np.ndarray.tolist,
]


@each_estimator
@pytest.mark.parametrize("scale", [True, False])
def test_odd_arrays_give_the_same_answers_without_compiling(make, scale):
    X, y = blobs()
    X = np.round(X * 10)
    make(scale=scale).fit(X.astype(np.float32), y).decide(X.astype(np.float32))
    model = make(scale=scale).fit(X, y)
    expected = model.decide(X)
    with event.install_recorder("numba:compile") as compilations:
        for form in FORMS:
            fitted = make(scale=scale).fit(form(X), y)
            assert_same_decisions(fitted.decisions_, model.decisions_, 1e-3)
            assert_same_decisions(fitted.decide(form(X)), expected, 1e-3)
    assert not compilations.buffer


@each_estimator
def test_fitting_is_silent(make, capfd):
    make().fit(*blobs()).predict(blobs()[0])
    assert capfd.readouterr() == ("", "")
