import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from scipy.spatial.distance import pdist

from spherecover.columns import reduction
from spherecover.columns.scaling import apply_scaling, by_column, range_scaling, standard_scaling
from spherecover.columns.schema import encode, learn_and_encode
from spherecover.errors import InputError

both = pytest.mark.parametrize("learn", [range_scaling, standard_scaling])


def scaled(learn, X, new=None, **options):
    schema, matrix = learn_and_encode(X, **options)
    return apply_scaling(learn(matrix, schema), matrix if new is None else encode(schema, new))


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


def test_standard_scaling_is_a_z_score_that_is_compressed_past_the_fences(X):
    low, high = np.transpose([np.quantile(np.unique(x), [0.25, 0.75]) for x in X.T])
    held = X.clip(3 * low - 2 * high, 3 * high - 2 * low)
    exact = stats.zscore(held) + np.arcsinh((X - held) / held.std(axis=0))
    assert_allclose(scaled(standard_scaling, X), exact, atol=0.02)
    assert np.abs(stats.zscore(X) - exact).max() > 0.5


def test_beyond_the_fitted_values_the_line_goes_on(X):
    far = scaled(standard_scaling, X, np.outer([100, 200, 300], np.ones(3)))
    near = scaled(standard_scaling, X, np.outer([1, 2], np.ones(3)))
    assert_allclose(np.diff(far, axis=0) / np.diff(near, axis=0), 100, rtol=1e-4)


@pytest.mark.parametrize(("code", "count"), [(-9999, 1), (-9999, 30), (1e12, 3), (-1.7e308, 3)])
def test_a_wild_value_does_not_flatten_the_others(code, count, rng):
    values = np.append(rng.normal(size=300), [code] * count)
    rows = scaled(standard_scaling, values[:, None])[:, 0]
    assert rows[:300].std() > 0.55
    assert np.corrcoef(rows[:300], values[:300])[0, 1] > 0.99
    assert 1.5 < np.abs(rows[-1]) / np.abs(rows[:300]).max() < 15


def test_a_rare_flag_is_not_blown_up():
    frame = pl.DataFrame({"flag": [7] + [3] * 99, "mark": ["x"] + [None] * 99})
    assert_allclose(np.ptp(scaled(standard_scaling, frame), axis=0), 1.4, rtol=1e-6)


@both
def test_order_and_units_do_not_matter(learn, X, rng):
    X[::7, 1] = np.nan
    order = rng.permutation(len(X))
    assert_array_equal(scaled(learn, X[order]), scaled(learn, X)[order])
    assert_allclose(scaled(learn, X * [1, 1000, 1e-9] + [1e6, 0, 0]), scaled(learn, X), atol=1e-5)


@both
@pytest.mark.parametrize("size", [1e-300, 1e-170, 1e170, 1e300])
def test_columns_may_have_any_size(learn, size, X):
    table = pl.DataFrame({"x": X[:, 0], "tail": X[:, 1], "flag": np.sign(X[:, 2]), "list": X})
    assert_allclose(scaled(learn, table.select(pl.all() * size)), scaled(learn, table), atol=1e-5)


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_wide_sparse_rows_of_an_extreme_size_are_refused(size):
    with pytest.raises(InputError, match="Rescale"):
        learn_and_encode(sparse.eye_array(600, format="csr") * size)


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
    rows = scaled(standard_scaling, form(X), scale=False)
    assert rows.shape[1] <= 60
    assert_allclose(pdist(rows), pdist(X), rtol=1e-5)
    assert scaled(range_scaling, X).shape == X.shape


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_reduction_is_bounded_and_ignores_row_order(form, rng, monkeypatch):
    monkeypatch.setattr(reduction, "MAX_INPUTS", 300)
    for module in ("sparse_rows", "scaling"):
        monkeypatch.setattr(f"spherecover.columns.{module}.SAMPLE", 8)
    X, order = rng.poisson(0.5, size=(200, 600)), rng.permutation(200)
    schema, matrix = learn_and_encode(form(X))
    projection = schema.columns[0].projection or standard_scaling(matrix, schema).projection
    assert projection.components.shape == (300, 8)
    rows = scaled(standard_scaling, form(X))
    assert_allclose(scaled(standard_scaling, form(X[order])), rows[order], atol=1e-4)


def test_parts_add_up_by_column(rng):
    frame = pl.DataFrame({"id": [1, 2, 3], "c": ["a", "b", "a"], "x": [0.5, 1, 2]})
    schema, matrix = learn_and_encode(frame)
    scaling = standard_scaling(matrix, schema)
    assert_array_equal(by_column(schema, scaling, np.array([[1, 2, 4]])), [[0, 3, 4]])
    wide = rng.normal(size=(5, 600))
    schema, matrix = learn_and_encode(wide)
    scaling = standard_scaling(matrix, schema)
    parts = by_column(schema, scaling, np.ones(scaling.projection.width))
    assert parts.shape == (600,)
    assert parts.sum() == pytest.approx(scaling.projection.width)


@pytest.mark.parametrize("wild", [1e12, -1e20, 1.7e308])
def test_a_wild_row_costs_the_others_no_digits(wild):
    X = np.random.default_rng(0).normal(size=(300, 3))
    X[7], X[9, 0] = wild, np.nan
    np.testing.assert_allclose(
        np.diff(scaled(standard_scaling, X, scale=False)[10:], axis=0),
        np.diff(X[10:], axis=0),
        atol=1e-5,
    )


def test_a_kept_geometry_may_have_any_size():
    X = np.random.default_rng(0).normal(size=(50, 3))
    expected = (X - X.mean(axis=0)) / X.std(axis=0).max()
    for size in (1e-300, 1e-20, 1e20, 1e300):
        np.testing.assert_allclose(
            scaled(standard_scaling, X * size, scale=False), expected, atol=1e-5
        )


def test_rows_of_any_size_get_length_one():
    X = np.array([[1e300, 0], [-1e-300, 0], [0, 0]])
    assert learn_and_encode(X, scale="unit")[1].tolist() == [[1, 0], [-1, 0], [0, 0]]
