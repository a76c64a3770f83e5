import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from scipy.spatial.distance import pdist

from spherecover.columns import reduction
from spherecover.columns.scaling import apply_scaling, by_column, range_scaling, rank_scaling
from spherecover.columns.schema import encode, learn_schema
from spherecover.kernels.interpolate import add_curves

both = pytest.mark.parametrize("learn", [range_scaling, rank_scaling])


def scaled(learn, X, new=None, **options):
    schema = learn_schema(X, **options)
    scaling = learn(encode(schema, X), schema)
    return apply_scaling(scaling, encode(schema, X if new is None else new))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def X(rng):
    return np.c_[rng.normal(size=900), rng.lognormal(size=900), rng.poisson(1, 900)]


def test_range_scaling_is_the_papers():
    X = np.array([[1, 5, np.nan], [3, 5, np.nan], [np.nan, 5, np.nan], [5, 5, np.nan]])
    assert_array_equal(scaled(range_scaling, X)[:, 0], [0, 0.5, 0.5, 1])
    assert_array_equal(scaled(range_scaling, X, [[9, 7, 7]]), [[2, 0, 0]])


def test_rank_scaling_follows_a_mix_of_two_z_scores(X):
    low, high = np.transpose([np.quantile(np.unique(x), [0.25, 0.75]) for x in X.T])
    held = X.clip(3 * low - 2 * high, 3 * high - 2 * low)
    exact = 0.7 * stats.zscore(held) + 0.3 * stats.zscore(stats.rankdata(X, axis=0))
    errors = np.abs(scaled(rank_scaling, X) - exact)
    assert errors[held == X].max() < 0.06
    assert np.abs(stats.zscore(X) - exact).max() > 0.5


def test_the_tails_are_linear(X):
    far = scaled(rank_scaling, X, np.outer([100, 200, 300], np.ones(3)))
    assert_allclose(np.diff(far, axis=0), np.tile(70 / X.std(axis=0), (2, 1)), rtol=1e-5)


@pytest.mark.parametrize(("code", "count"), [(-9999, 1), (-9999, 30), (1e12, 3)])
def test_a_wild_value_does_not_flatten_the_others(code, count, rng):
    values = np.append(rng.normal(size=300), [code] * count)
    rows = scaled(rank_scaling, values[:, None])[:, 0]
    assert rows[:300].std() > 0.55
    assert np.corrcoef(rows[:300], values[:300])[0, 1] > 0.99
    assert 1.5 < np.abs(rows[-1]) / np.abs(rows[:300]).max() < 8


def test_a_rare_flag_is_not_blown_up():
    frame = pl.DataFrame({"flag": [7] + [3] * 99, "mark": ["x"] + [None] * 99})
    assert_allclose(np.ptp(scaled(rank_scaling, frame), axis=0), 1.4, rtol=1e-6)


@both
def test_order_and_units_do_not_matter(learn, X, rng):
    X[::7, 1] = np.nan
    order = rng.permutation(len(X))
    assert_array_equal(scaled(learn, X[order]), scaled(learn, X)[order])
    assert_allclose(scaled(learn, X * [1, 1000, 1e-9] + [1e6, 0, 0]), scaled(learn, X), atol=1e-5)


@both
def test_far_and_missing_values_stay_finite(learn, X):
    rows = scaled(learn, X / 1000, [[1e30, -1e308, np.nan]]).astype(np.float32)
    assert np.isfinite(rows @ rows.T).all()


@both
def test_declared_embeddings_keep_their_geometry(learn, X):
    X = X * [1, 100, 0] + 1e6
    assert_allclose(pdist(scaled(learn, X, scale=False)), pdist(X), atol=1e-3)
    assert_allclose(pdist(scaled(learn, pl.DataFrame({"e": X}))), pdist(X), atol=1e-3)
    beside = scaled(learn, pl.DataFrame({"e": X, "x": X[:, 0]}))[:, :3]
    assert_allclose(pdist(beside) / pdist(beside).max(), pdist(X) / pdist(X).max(), atol=1e-6)


@both
def test_unit_scale_gives_cosine_distance(learn, X):
    assert_allclose(pdist(scaled(learn, X, scale="unit")) ** 2 / 2, pdist(X, "cosine"), atol=1e-6)


def test_the_paper_gets_unscaled_rows_as_they_are(X):
    X = X.astype(np.float32)
    assert scaled(range_scaling, X, scale=False) is X


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_wide_input_of_low_rank_keeps_its_distances(form, rng):
    X = rng.normal(size=(60, 700))
    rows = scaled(rank_scaling, form(X), scale=False)
    assert rows.shape[1] <= 60
    assert_allclose(pdist(rows), pdist(X), rtol=1e-5)
    assert scaled(range_scaling, X).shape == X.shape


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_reduction_is_bounded_and_ignores_row_order(form, rng, monkeypatch):
    monkeypatch.setattr(reduction, "MAX_INPUTS", 300)
    for module in ("reduction", "scaling"):
        monkeypatch.setattr(f"spherecover.columns.{module}.SAMPLE", 8)
    X, order = rng.poisson(0.5, size=(200, 600)), rng.permutation(200)
    schema = learn_schema(form(X))
    projection = schema.columns[0].projection or rank_scaling(encode(schema, X), schema).projection
    assert projection.components.shape == (300, 8)
    rows = scaled(rank_scaling, form(X))
    assert_allclose(scaled(rank_scaling, form(X[order])), rows[order], atol=1e-4)


def test_parts_add_up_by_column(rng):
    frame = pl.DataFrame({"id": [1, 2, 3], "c": ["a", "b", "a"], "x": [0.5, 1, 2]})
    schema = learn_schema(frame)
    scaling = rank_scaling(encode(schema, frame), schema)
    assert_array_equal(by_column(schema, scaling, np.array([[1, 2, 4]])), [[0, 3, 4]])
    wide = rng.normal(size=(5, 600))
    schema = learn_schema(wide)
    parts = by_column(schema, rank_scaling(wide, schema), np.ones(4))
    assert parts.shape == (600,)
    assert parts.sum() == pytest.approx(4)


@pytest.mark.parametrize("n_rows", [1, 255, 1000])
def test_the_kernel_equals_interp(n_rows, rng):
    knots = np.sort(rng.normal(size=(5, 9)).round(1)).astype(np.float32)
    heights = np.tanh(knots)
    rows = rng.normal(size=(n_rows, 5)).astype(np.float32) * 2
    expected = rows + np.transpose(list(map(np.interp, rows.T, knots, heights)))
    add_curves(rows, knots, heights)
    assert_allclose(rows, expected, atol=1e-6)
    with pytest.raises(ValueError, match="curves"):
        add_curves(rows, knots[:4], heights[:4])


def kept(X, scale=False):
    schema = learn_schema(X, scale=scale)
    matrix = encode(schema, X)
    return apply_scaling(rank_scaling(matrix, schema), matrix)


@pytest.mark.parametrize("wild", [1e12, -1e20])
def test_a_wild_row_costs_the_others_no_digits(wild):
    X = np.random.default_rng(0).normal(size=(300, 3))
    X[7], X[9, 0] = wild, np.nan
    np.testing.assert_allclose(np.diff(kept(X)[10:], axis=0), np.diff(X[10:], axis=0), atol=1e-5)


def test_a_kept_geometry_may_have_any_size():
    X = np.random.default_rng(0).normal(size=(50, 3))
    expected = (X - X.mean(axis=0)) / X.std(axis=0).max()
    for size in (1e-20, 1e20):
        np.testing.assert_allclose(kept(X * size), expected, atol=1e-5)


def test_rows_of_any_size_get_length_one():
    X = np.array([[1e300, 0], [-1e-300, 0], [0, 0]])
    assert encode(learn_schema(X, scale="unit"), X).tolist() == [[1, 0], [-1, 0], [0, 0]]
