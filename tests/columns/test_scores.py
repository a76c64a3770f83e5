import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from spherecover.columns import scores
from spherecover.columns.schema import learn_and_encode

rng = np.random.default_rng(0)
WORDS = np.array(["".join(word) for word in rng.choice(list("abcdefghijklmnop"), (600, 5))])
PICKS = rng.integers(600, size=(900, 3))
TELLING = PICKS[:, 0] % 2
PICKS[:, 0] = PICKS[:, 0] % 60
FORMS = {
    "text": lambda picks: pl.DataFrame({"t": [" ".join(words) for words in WORDS[picks]]}),
    "sparse": lambda picks: sparse.csr_array(np.eye(600)[picks].sum(axis=1)),
}
forms = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


def last_two(X, codes):
    return learn_and_encode(X, codes=codes)[1][:, -2:]


@forms
def test_scores_find_a_signal_but_never_a_rows_own_label(form):
    def agreement(codes):
        first, second = last_two(form(PICKS), codes).T
        return abs(np.corrcoef(first - second, codes)[0, 1])

    assert agreement(TELLING) > 0.7
    assert agreement(np.random.default_rng(1).integers(2, size=900)) < 0.12


@forms
def test_scores_ignore_row_order(form):
    backward = last_two(form(PICKS[::-1]), TELLING[::-1].copy())
    assert_array_equal(backward[::-1], last_two(form(PICKS), TELLING))


@forms
def test_few_labels_or_a_kept_geometry_add_no_scores(form):
    few = np.where(np.arange(900) < 100, TELLING, -1)
    for options in ({"codes": few}, {"codes": TELLING, "scale": False}):
        schema, _ = learn_and_encode(form(PICKS), **options)
        assert schema.columns[0].projection.scores is None


def test_the_callers_sparse_matrix_is_left_as_it_was():
    columns = np.random.default_rng(3).random((900, 600)).argsort()[:, :9].ravel()  # unsorted
    X = sparse.csr_array((np.arange(8100.0), columns.copy(), np.arange(0, 8101, 9)))
    dense = X.toarray()
    _, matrix = learn_and_encode(X, codes=TELLING)
    assert_array_equal(X.toarray(), dense)
    assert_array_equal(matrix, learn_and_encode(sparse.csr_array(dense), codes=TELLING)[1])


def test_the_ridge_equals_its_closed_form():
    rows, targets = np.random.default_rng(2).normal(size=(2, 30, 8)).astype(np.float32)
    exact = np.linalg.solve(rows.T @ rows + np.eye(8), rows.T @ targets)
    assert_allclose(scores._ridge(sparse.csr_array(rows), targets), exact, atol=2e-3)
