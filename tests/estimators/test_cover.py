"""What is particular to the default classifier. The common tests run on it too."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs, make_classification, make_moons
from threadpoolctl import threadpool_info

from spherecover import CoverClassifier, InputError
from spherecover.kernels import graph
from spherecover.learning import teaching, training, units, witnesses

from estimators.common import blobs


def keep(y, each):
    """Blank all but the first few labels of each class."""
    kept = np.concatenate([np.flatnonzero(y == label)[:each] for label in np.unique(y)])
    return np.where(np.isin(np.arange(len(y)), kept), y, np.nan)


def test_two_moons_need_the_unlabelled_rows():
    together, for_new_rows, alone = [], [], []
    for seed in range(6):
        X, y = make_moons(800, noise=0.05, random_state=seed)
        few = keep(y[:600], 3)
        model, given = CoverClassifier().fit(X[:600], few), np.flatnonzero(~np.isnan(few))
        together.append(np.mean(model.transduction_ == y[:600]))
        for_new_rows.append(model.score(X[600:], y[600:]))
        alone.append(CoverClassifier().fit(X[given], y[given]).score(X, y))
    assert min(np.mean(together), np.mean(for_new_rows)) > 0.97
    assert np.mean(alone) < 0.87


def test_clusters_that_cut_across_the_classes_are_not_believed():
    rng = np.random.default_rng(0)
    X = np.c_[rng.uniform(-1, 1, 900), np.eye(6)[rng.integers(6, size=900)]]
    y = (X[:, 0] > 0).astype(int)
    assert np.mean(CoverClassifier().fit(X, keep(y, 15)).transduction_ == y) > 0.92


def test_the_metric_finds_an_interaction_among_noise():
    X = np.random.default_rng(0).normal(size=(1000, 15))
    y = X[:, 0] * X[:, 1] > 0
    model = CoverClassifier().fit(X[:500], y[:500])
    assert model.score(X[500:], y[500:]) > 0.92
    columns = model.explain(np.r_[1.5, 1.5, np.ones(13)][None])[0].columns
    assert next(iter(columns)) in ("x0", "x1")


@pytest.mark.parametrize(("each", "tables"), [(15, 10), (400, 2)])
def test_confidence_matches_accuracy(each, tables):
    gaps = []
    for seed in range(tables):
        X, y = make_classification(3000, 8, n_informative=5, flip_y=0.1, random_state=seed)
        label, confidence, _ = (
            CoverClassifier().fit(X[:1000], keep(y[:1000], each)).decide(X[1000:])
        )
        right = label == y[1000:]
        gaps.append(confidence.mean() - right.mean())
        assert right[confidence > np.median(confidence)].mean() > right.mean()
    assert abs(np.mean(gaps)) < 0.05


@pytest.mark.parametrize(("rows", "each"), [(200, 100), (400, 30), (1600, 800), (5000, 1100)])
def test_held_out_answers_know_nothing_of_random_labels(rows, each):
    rng = np.random.default_rng(0)
    y = keep(rng.permutation(rows) % 2, each)
    found, codes, probabilities = CoverClassifier().fit(rng.normal(size=(rows, 5)), y).held_out_
    np.testing.assert_array_equal(codes, y[found])
    assert np.mean(probabilities.argmax(axis=1) == codes) < 0.5 + 1.5 / np.sqrt(len(codes))


def test_a_large_fit_keeps_a_bounded_model_and_a_rare_class(monkeypatch):
    monkeypatch.setattr(units, "MOST_COVERS", 50)
    monkeypatch.setattr(units, "CHEAP_WORK", 0)
    X, y = make_blobs([6000, 6000, 8], centers=[[0, 0], [2, 0], [9, 9]], random_state=0)
    model = CoverClassifier().fit(X, y)
    assert len(model.covers_.radii) == 50
    assert set(model.covers_.labels) == {0, 1, 2}
    assert model.predict([[-1, 0], [3, 0], [9, 9]]).tolist() == [0, 1, 2]


def test_rows_beyond_the_graph_borrow_from_it_and_are_explained_alike(monkeypatch):
    monkeypatch.setattr(training, "GRAPH_ROWS", 600)
    monkeypatch.setattr(graph, "EXACT_ROWS", 100)
    monkeypatch.setattr(graph, "EXACT_FEATURES", 0)
    X, y = make_moons(3000, noise=0.05, random_state=0)
    model = CoverClassifier(scale=False).fit(np.r_[X, [[90, -90]]], np.append(keep(y, 4), np.nan))
    assert np.mean(model.transduction_[:-1] == y) > 0.99
    assert model.decisions_.confidence[-1] < 0.51
    for each in model.explain(rows=range(0, 3000, 30)):
        assert "graph" in {part.kind for part in each.parts}
        assert sum(part.contribution for part in each.parts) == pytest.approx(each.score, abs=1e-3)
        assert each.score > 0 or each.status == "given"


def test_the_network_learns_many_tight_clusters_and_a_rare_class_from_the_filled_rows(monkeypatch):
    monkeypatch.setattr(teaching, "MANY_ROWS", 3000)
    monkeypatch.setattr(teaching, "MOST_CENTERS", 300)
    X, cluster = make_blobs(6000, 8, centers=120, random_state=0)
    X[:3], y = X[:3] / 20 + 15, np.r_[4, 4, 4, cluster[3:] % 4]
    few = np.where(np.isnan(keep(cluster[:5000], 2)), np.nan, y[:5000])
    model = CoverClassifier().fit(X[:5000], few)
    assert model.score(X[5000:], y[5000:]) > 0.99
    assert model.decide(X[5000:]).confidence.mean() > 0.9
    assert model.predict(X[:3]).tolist() == [4, 4, 4]
    far = X[5000:] * np.geomspace(1, 100, 1000)[:, None]
    np.testing.assert_array_equal(model.predict(far), model.decide(far).label)


def test_narrow_units_serve_many_stretched_clusters_better_than_wide_ones(monkeypatch):
    monkeypatch.setattr(teaching, "MANY_ROWS", 3000)
    monkeypatch.setattr(teaching, "MOST_CENTERS", 300)
    rng = np.random.default_rng(0)
    cluster, shapes = rng.integers(60, size=8000), rng.normal(0, 0.6, (60, 6, 32))
    X, y = rng.normal(size=(60, 32))[cluster], cluster % 4
    X += np.einsum("ij,ijk->ik", rng.normal(size=(8000, 6)), shapes[cluster])
    few = keep(cluster[:6000], 5) % 4

    def score():
        return CoverClassifier().fit(X[:6000], few).score(X[6000:], y[6000:])

    with_narrow, votes = score(), teaching._cluster_votes
    monkeypatch.setattr(teaching, "_cluster_votes", lambda *data: votes(*data)[:1])
    assert with_narrow > score() + 0.015


def test_two_small_classes_far_out_in_one_column_stay_apart():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1500, 4)), rng.choice(3, 1500, p=[0.9, 0.05, 0.05])
    X[:, 0] += 40 * y
    assert CoverClassifier().fit(X[:700], y[:700]).score(X[700:], y[700:]) == 1


def test_held_out_answers_keep_their_rows_when_a_sample_weighs_the_witnesses(monkeypatch):
    monkeypatch.setattr(witnesses, "TRIAL_LABELED", 60)
    X, y = make_blobs(600, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    _, codes, probabilities = CoverClassifier().fit(X, keep(y, 60)).held_out_
    np.testing.assert_array_equal(probabilities.argmax(axis=1), codes)


def test_wide_sparse_rows_and_many_classes():
    rng = np.random.default_rng(0)
    y = np.arange(900) % 60
    words = np.c_[10 * y[:, None] + rng.integers(10, size=(900, 8)), rng.integers(5000, size=900)]
    X = sparse.csr_array((np.ones(words.size), words.ravel(), np.arange(901) * 9), (900, 5000))
    assert np.mean(CoverClassifier().fit(X, keep(y, 2)).transduction_ == y) > 0.95


def test_class_weight_multiplies_the_calibrated_probabilities():
    X, y = blobs()
    expected = CoverClassifier().fit(X, y).predict_proba(X) * [1, 5, 1]
    model = CoverClassifier(class_weight={1: 5}).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X), expected / expected.sum(1, keepdims=True))
    np.testing.assert_array_equal(model.predict(X), expected.argmax(axis=1))


def test_balanced_weights_raise_the_rare_class():
    X, y = make_classification(600, 5, weights=[0.9], class_sep=0.5, random_state=0)
    plain, balanced = (CoverClassifier(class_weight=w).fit(X, y) for w in (None, "balanced"))
    assert balanced.predict(X).sum() > 1.5 * plain.predict(X).sum()


@pytest.mark.parametrize("weights", [{7: 1}, {0: -1}, {0: np.nan}, {0: "high"}, "even"])
def test_bad_class_weights_are_named(weights):
    with pytest.raises(InputError, match="class_weight"):
        CoverClassifier(class_weight=weights).fit(*blobs())


def test_the_order_of_columns_and_of_class_names_changes_nothing():
    X, y = blobs(400, blank=0.9)
    X = np.c_[X, np.arange(400) % 2, np.arange(400) < 200]  # two features of the same range
    first, second = CoverClassifier().fit(X, y), CoverClassifier().fit(X[:, ::-1], 2 - y)
    actual = second.label_distributions_[:, ::-1]
    np.testing.assert_allclose(actual, first.label_distributions_, atol=5e-3)
    np.testing.assert_array_equal(second.decisions_.status, first.decisions_.status)


def test_changing_a_parameter_does_not_change_a_fitted_model():
    X, y = blobs()
    model = CoverClassifier(class_weight={1: 5}).fit(X, y)
    before = model.predict_proba(X)
    np.testing.assert_array_equal(model.set_params(class_weight=None).predict_proba(X), before)


def test_blas_gets_its_threads_back():
    before = [pool["num_threads"] for pool in threadpool_info()]
    CoverClassifier().fit(*blobs())
    assert [pool["num_threads"] for pool in threadpool_info()] == before


@pytest.mark.parametrize("wild", [(9, 9), (9000, -9000)])
def test_a_wild_unlabelled_row_gets_no_confident_answer(wild):
    X, y = make_moons(400, noise=0.05, random_state=0)
    model = CoverClassifier().fit(np.vstack([X, wild]), np.append(keep(y, 4), np.nan))
    assert model.decisions_.confidence[-1] < 0.56


@pytest.mark.parametrize(("unit", "wild"), [(1, 1e5), (1e-4, 1e30)])
@pytest.mark.parametrize("row", [0, 2500], ids=["labelled", "unlabelled"])
def test_a_wild_cell_in_an_embedding_spoils_no_other_row(unit, wild, row):
    X, y = make_blobs(5000, 8, centers=4, cluster_std=6, random_state=0)
    X *= unit
    clean = CoverClassifier(scale=False).fit(X, keep(y, 10)).decisions_
    X[row, 2] = wild
    label, confidence, _ = CoverClassifier(scale=False).fit(X, keep(y, 10)).decisions_
    assert np.mean(label == y) > np.mean(clean.label == y) - 0.015
    assert confidence.mean() == pytest.approx(clean.confidence.mean(), abs=0.05)
