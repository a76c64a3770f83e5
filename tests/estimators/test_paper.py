"""CML and HB-CML against the papers' own examples and claims."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import make_moons

from spherecover import CMLClassifier, HBCMLClassifier, InputError
from spherecover.kernels import threads

from estimators.common import assert_same_decisions, blobs, column, parcels

FIGURE_1 = [[0, 4], [4, 0]], ["circle", "triangle"]
BRIDGE = [[0, 3], [0, 2], [0, -1]]


def test_the_worked_example_of_zhang_and_zhang():
    X = [(-1, 0), (0, 0), (0, -1), (-2, -2), (-2, -1), (-2, 0), (0, 1), (1, 1)]
    found = {}
    for seed in range(10):  # the example starts from (0, -1), which only some orders do
        model = CMLClassifier(scale=False, sphere_radius=1, recenter=False, random_state=seed)
        centers, radii, _, sizes = model.fit(X, list("AAAABBBB")).covers_
        thresholds = model.sphere_radius_**2 - radii**2 / 2
        found |= {(*c[:2],): (b, n) for c, b, n in zip(centers, thresholds, sizes, strict=True)}
    assert model.sphere_radius_ == pytest.approx(8**0.5)
    assert_allclose([found[0, -1], found[-2, -2]], [(6.5, 3), (7, 1)], atol=1e-6)


@pytest.mark.parametrize("scale", [True, False])
def test_figure_1(scale):
    L, y = FIGURE_1
    X, blanks = [*L, [2, -6], *BRIDGE], [*y, *[None] * 4]
    assert HBCMLClassifier(scale=scale).fit(L, y).transduce([[2, -6]]) == ["triangle"]
    assert CMLClassifier(scale=scale).fit(X, blanks).transduction_[2] == "triangle"
    model = HBCMLClassifier(scale=scale).fit(X, blanks)
    assert model.transduction_[2] == "circle"
    (chain,) = (part for part in model.explain(rows=[2])[0].parts if part.kind == "chain")
    assert (chain.label, chain.rows) == ("circle", (5, 4))
    assert chain.distance == pytest.approx((29**0.5 + 3) / (4 if scale else 1))


@pytest.mark.parametrize("radius", ["midpoint", "inner", "outer"])
@pytest.mark.parametrize("recenter", [True, False])
def test_covers_are_pure_and_hold_every_given_row(radius, recenter):
    X, y = blobs(blank=0)
    model = CMLClassifier(radius=radius, recenter=recenter).fit(X, y)
    label, _, status = model.decide(X)
    assert_array_equal(label, y)
    assert set(status) == {"covered"}
    centers = model.covers_.centers
    assert_allclose(np.linalg.norm(centers, axis=1), model.sphere_radius_)
    assert (cdist(centers, model.embed(X)).min(axis=1) > 0).any() == recenter


def test_the_three_radii():
    X, y = column(0, 0, 1, 4), list("aaab")
    flat = {"scale": False, "sphere_radius": 1e4, "recenter": False}
    for radius, of_b in [("inner", 0), ("midpoint", 3 / 2**0.5), ("outer", 3)]:
        covers = CMLClassifier(radius=radius, **flat).fit(X, y).covers_
        assert_allclose(covers.radii[covers.labels == "b"], [of_b], atol=1e-6)


@pytest.mark.parametrize("fallback", ["boundary", "center"])
def test_an_undecided_row_takes_the_nearest_cover(fallback):
    model = CMLClassifier(fallback=fallback).fit(*blobs(blank=0))
    new = blobs(400, seed=1)[0]
    centers, radii, labels, _ = model.covers_
    distances = cdist(model.embed(new), centers)
    nearest = {"center": distances.argmin(axis=1), "boundary": (distances - radii).argmin(axis=1)}
    label, _, status = model.decide(new)
    undecided = status != "covered"
    assert (labels[nearest["center"]] != labels[nearest["boundary"]])[undecided].any()
    assert_array_equal(label[undecided], labels[nearest[fallback]][undecided])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("rounded", [False, True])
def test_transduce_equals_one_fit_on_both(seed, rounded):
    X, y = blobs(300, blank=0.85, seed=seed)
    X, blank = np.round(X) if rounded else X, np.isnan(y)
    together = HBCMLClassifier(random_state=seed).fit(X, y)
    apart = HBCMLClassifier(random_state=seed).fit(X[~blank], y[~blank])
    assert_array_equal(apart.transduce(X[blank]), together.transduction_[blank])
    assert_array_equal(apart.covers_.radii, together.covers_.radii)


def test_transduce_equals_one_fit_on_both_for_a_frame():
    frame, y = parcels()
    blank = np.equal(y, None)
    kinds = {"id": "ignore", "note": "text"}
    apart = HBCMLClassifier(columns=kinds).fit(frame.filter(~blank), y[~blank])
    together = HBCMLClassifier(columns=kinds).fit(frame, y)
    assert_array_equal(apart.transduce(frame.filter(blank)), together.transduction_[blank])


@pytest.mark.parametrize("classifier", [CMLClassifier, HBCMLClassifier])
def test_blocks_and_threads_change_no_answer(classifier, monkeypatch):
    whole = classifier().fit(*blobs())
    held_out = whole.held_out_.probabilities
    monkeypatch.setattr(threads, "WORTH_THREADS", 1)
    split = classifier(n_jobs=3).fit(*blobs())
    assert_same_decisions(split.decisions_, whole.decisions_, 0)
    assert_array_equal(split.held_out_.probabilities, held_out)


def test_predict_is_a_batch_of_one_row():
    model = HBCMLClassifier().fit(*blobs())
    new = blobs(60, seed=1)[0] * 1.5
    assert_array_equal(model.predict(new), [model.transduce([row])[0] for row in new])


def test_an_explanation_names_the_real_covers_and_chain():
    X, y = make_moons(200, noise=0.1, random_state=0)
    y = np.where(np.arange(200) < 12, y, np.nan)
    model = HBCMLClassifier().fit(X, y)
    centers, radii, labels, _ = model.covers_
    points, lengths = model.embed(X), []
    for row, explanation in enumerate(model.explain(rows=range(200))):
        for part in explanation.parts:
            if part.kind == "cover":
                distance = np.linalg.norm(points[row] - centers[part.cover])
                assert part.distance == pytest.approx(distance)
                assert abs(part.contribution) == pytest.approx(abs(radii[part.cover] - distance))
                assert part.label == labels[part.cover] == y[part.rows[0]]
            else:
                *path, end = model.decisions_.status[[row, *part.rows]]
                assert end in ("given", "covered")
                assert set(path) <= {"uncovered", "contested"}
                assert set(model.transduction_[list(part.rows)]) == {explanation.label}
                lengths.append(len(path))
    assert len(lengths) == np.isin(model.decisions_.status, ["uncovered", "contested"]).sum()
    assert max(lengths) > 3


@pytest.mark.parametrize(
    "parameter",
    [{"radius": "wide"}, {"fallback": "centre"}, {"recenter": "no"}, {"sphere_radius": 0.5}],
)
def test_a_bad_variant_is_named(parameter):
    with pytest.raises(InputError, match=next(iter(parameter))):
        CMLClassifier(**parameter).fit(*FIGURE_1)


def test_values_whose_squares_overflow_need_scaling():
    X, y = column(0, 1e200, 2e200), ["a", "b", None]
    assert CMLClassifier().fit(X, y).transduction_[2] == "b"
    with pytest.raises(InputError, match="scale=True"):
        CMLClassifier(scale=False).fit(X, y)


@pytest.mark.parametrize("kind", [CMLClassifier, HBCMLClassifier])
@pytest.mark.parametrize("scale", [True, False])
def test_one_wild_row_does_not_flatten_the_grades(kind, scale):
    X, y = blobs(blank=0)
    usual = kind(scale=scale).fit(X, y).decide(X[1:]).confidence.mean()
    X[0] = 1e9
    assert kind(scale=scale).fit(X, y).decide(X[1:]).confidence.mean() > 0.7 * usual


@pytest.mark.parametrize(("unit", "cause"), [(1e200, "too large"), (1e-200, "too small")])
def test_values_whose_squares_do_not_fit_are_refused(unit, cause):
    with pytest.raises(InputError, match=cause):
        CMLClassifier(scale=False).fit(column(1, 2) * unit, ["a", "b"])
