import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from spherecover.kernels import threads
from spherecover.learning import covers as covering
from spherecover.learning.covers import (
    CONTESTED,
    COVERED,
    UNCOVERED,
    build_covers,
    index_covers,
    locate,
)
from spherecover.learning.sphere import enclosing_radius, lift

import oracles

KINDS = ["normal", "grid", "duplicates"]
RADII = ["midpoint", "inner", "outer"]


def lifted(kind, count=400):
    rows = oracles.sample(kind, count, 4)
    sphere = enclosing_radius(rows)
    return lift(rows, sphere), oracles.noisy_labels(rows), sphere


def assert_same_covers(covers, expected):
    for field, expected_field in zip(covers, expected, strict=True):
        assert_allclose(field, expected_field, rtol=1e-8, atol=1e-12)


def test_the_worked_example_of_zhang_and_zhang():
    rows = np.array([[-1, 0], [0, 0], [0, -1], [-2, -2], [-2, -1], [-2, 0], [0, 1], [1, 1]])
    points, labels = lift(rows, 8**0.5), np.repeat([0, 1], 4)
    found = {}
    for seed in range(10):  # some orders start from (0, -1)
        covers = build_covers(points, labels, sphere=8**0.5, recenter=False, random_state=seed)
        for center, radius, _, size in zip(*covers, strict=True):
            found[tuple(center[:2])] = 8 - radius**2 / 2, size
    assert found[0, -1] == pytest.approx((6.5, 3), abs=1e-6)
    assert found[-2, -2] == pytest.approx((7, 1), abs=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("radius", RADII)
@pytest.mark.parametrize(("recenter", "flat"), [(False, False), (True, False), (True, True)])
def test_covers_equal_the_oracles(kind, radius, recenter, flat):
    points, labels, sphere = lifted(kind)
    options = {"sphere": None if flat else sphere, "radius": radius, "recenter": recenter}
    covers = build_covers(points, labels, random_state=3, **options)
    assert_same_covers(covers, oracles.covers(points, labels, seed=3, **options))


def test_the_centroid_step_saves_covers():
    rows = oracles.sample("normal", 500, 2)
    labels = (np.hypot(*rows.T) > 1).astype(int)
    assert len(build_covers(rows, labels).radii) < len(
        build_covers(rows, labels, recenter=False).radii
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("block", "n_jobs"), [(1, 1), (7, 2), (1000, 3)])
def test_row_order_blocks_and_threads_change_no_bit(kind, block, n_jobs, monkeypatch):
    points, labels, sphere = lifted(kind)
    expected = build_covers(points, labels, sphere=sphere)
    monkeypatch.setattr(covering, "_block_size", lambda *_: block)
    monkeypatch.setattr(threads, "WORTH_THREADS", 0)
    shuffle = np.random.default_rng(1).permutation(len(points))
    with threads.use_threads(n_jobs):
        covers = build_covers(points[shuffle], labels[shuffle], sphere=sphere)
    for field, expected_field in zip(covers, expected, strict=True):
        assert_array_equal(field, expected_field)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.lists(st.tuples(*[st.integers(-3, 3)] * 2, st.integers(0, 2)), min_size=1, max_size=40),
    st.sampled_from(RADII),
    st.sampled_from([1.0, 1.1, 100.0]),
)
def test_every_row_is_covered_and_covers_are_pure(table, radius, multiple):
    rows, labels = np.array(table)[:, :2] / 3, np.array(table)[:, 2]
    sphere = enclosing_radius(rows, multiple)
    points = lift(rows, sphere)
    covers = build_covers(points, labels, sphere=sphere, radius=radius)
    inside = oracles.inside(covers, points)
    disputed = ((cdist(rows, rows) == 0) & (labels != labels[:, None])).any(axis=1)
    assert not (inside & (labels[:, None] != covers.labels))[~disputed].any()
    assert inside.any(axis=1).all()
    assert (locate(index_covers(covers), points).status == COVERED).all()


def test_equal_rows_with_different_labels_get_one_cover_of_the_majority():
    covers = build_covers(np.zeros((6000, 2)), np.tile([0, 1, 1], 2000))
    assert_same_covers(covers, ([[0, 0]], [0], [1], [4000]))


def test_a_single_class_reaches_its_farthest_row():
    points = np.array([[0.0], [1.0], [4.0]])
    covers = build_covers(points, np.zeros(3, int), recenter=False)
    assert covers.radii == pytest.approx([abs(points - covers.centers).max()])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("radius", RADII)
@pytest.mark.parametrize("fallback", ["boundary", "center"])
def test_locating_equals_the_oracle(kind, radius, fallback):
    points, labels, sphere = lifted(kind)
    covers = build_covers(points, labels, sphere=sphere, radius=radius)
    new = [oracles.sample(each, 200, 4, seed=1) for each in KINDS]
    queries = lift(np.vstack([*new, np.full((1, 4), 1e6)]), sphere)
    inside, apart = oracles.inside(covers, queries), cdist(queries, covers.centers)
    classes_held = sum(inside[:, covers.labels == label].any(axis=1) for label in range(3))
    gaps = apart - covers.radii * (fallback == "boundary")

    index = index_covers(covers)
    status, cover = locate(index, queries, fallback)
    assert_array_equal(status, np.array([UNCOVERED, COVERED, CONTESTED, CONTESTED])[classes_held])
    measure = np.where(
        (status == COVERED)[:, None], np.where(inside, apart - covers.radii, np.inf), gaps
    )
    least = measure <= measure.min(axis=1, keepdims=True) + 1e-9 * (apart + 2 * covers.radii.max())
    assert_array_equal(cover, least.argmax(axis=1))
    assert_array_equal(locate(index, queries).cover, np.where(status == COVERED, cover, -1))
    if kind == "normal":
        assert set(status) == {COVERED, CONTESTED, UNCOVERED}
