import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from spherecover.columns import scores
from spherecover.columns.schema import encode, learn_schema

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
    return encode(learn_schema(X, codes=codes), X)[:, -2:]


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
        assert learn_schema(form(PICKS), **options).columns[0].projection.scores is None


def test_the_ridge_equals_its_closed_form():
    rows, targets = np.random.default_rng(2).normal(size=(2, 30, 8)).astype(np.float32)
    exact = np.linalg.solve(rows.T @ rows + np.eye(8), rows.T @ targets)
    assert_allclose(scores._ridge(sparse.csr_array(rows), targets), exact, atol=2e-3)
