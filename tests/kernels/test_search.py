import pickle
from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spherecover import InputError, nearest_neighbors
from spherecover.kernels import neighbors, scan, search, sweep, threads
from spherecover.kernels.panels import pack, without_radii
from spherecover.kernels.scan import scan_gaps
from spherecover.kernels.search import enclose, nearest

import oracles


def assert_exact(rows, queries, k):
    """By the sweep, and by the scan."""
    expected = oracles.neighbors(rows, queries, k)
    for scanning in (False, True):
        with patch.object(neighbors, "_scan_is_quicker", return_value=scanning):
            found = nearest_neighbors(rows, queries, k)
        assert_array_equal(found[1], expected[1])
        assert_array_equal(found[0], expected[0])


@pytest.mark.parametrize("kind", oracles.KINDS)
@pytest.mark.parametrize(
    ("n", "features", "k"),
    [
        (1, 1, 1),
        (64, 3, 64),
        (65, 2, 17),
        (9000, 3, 10),
        (700, 95, 1),
        (300, 200, 5),
        (900, 4, 300),
    ],
)
def test_neighbors_equal_the_oracles(kind, n, features, k):
    assert_exact(oracles.sample(kind, n, features), oracles.sample(kind, 101, features, 1), k)


@pytest.mark.parametrize("kind", oracles.KINDS)
@pytest.mark.parametrize(("block", "room", "n_jobs"), [(6, 64, 1), (24, 256, 2), (96, 4096, 5)])
def test_blocks_and_threads_change_nothing(kind, block, room, n_jobs, monkeypatch):
    monkeypatch.setattr(sweep, "block_size", lambda panels: block)
    monkeypatch.setattr(sweep, "SHORTLIST", room)
    monkeypatch.setattr(threads, "WORTH_THREADS", 0)
    queries = np.vstack([oracles.sample(kind, 300, 5, 1), np.full((1, 5), 1e30)])
    with threads.use_threads(n_jobs):
        assert_exact(oracles.sample(kind, 1500, 5), queries, 7)


@pytest.mark.parametrize("zeros", [0, 15])
def test_a_large_offset_loses_no_digit(zeros):
    rows = np.pad([[1.7e9], [1.7e9 + 3], [1.7e9 + 2]], [(0, 0), (0, zeros)])
    distances, indices = nearest_neighbors(rows[:2], rows[2:], 1)
    assert (distances.item(), indices.item()) == (1, 1)


@pytest.mark.parametrize("scale", [1e-140, 1e-30, 1e30, 1e140])
def test_any_magnitude_is_exact(scale):
    rows, queries = oracles.sample("normal", 500, 4), oracles.sample("normal", 50, 4, 1)
    assert_exact(rows * scale, queries * scale, 3)
    assert_exact(rows, queries * scale, 3)
    assert_exact(np.vstack([rows, queries * scale]), np.vstack([queries, queries * scale]), 3)


def test_rows_that_differ_below_float32_are_told_apart():
    rng = np.random.default_rng(0)
    shell = rng.normal(size=(2000, 20))
    shell *= (1 + 1e-11 * rng.random((2000, 1))) / np.linalg.norm(shell, axis=1, keepdims=True)
    assert_exact(shell, np.zeros((1, 20)), 10)


def test_large_float32_rows_are_searched_in_place():
    rows = oracles.sample("normal", 11_000, 100).astype(np.float32)
    assert np.shares_memory(pack(rows).rows, rows)
    assert_exact(rows, rows[:20] + 0.1, 4)


def test_odd_arrays_work_without_a_compilation_each():
    rows = np.random.default_rng(0).integers(50, size=(200, 6))
    assert_exact(rows.astype(float), rows[:9], 2)
    kernels = search._keep_nearest, sweep._sweep, scan._scan_nearest
    compiled = [len(each.signatures) for each in kernels]
    locked = rows.astype(float)
    locked.flags.writeable = False
    unaligned = np.frombuffer(b"." + locked.tobytes(), offset=1).reshape(rows.shape)
    odd = [rows, locked, unaligned, locked[::2, ::2], np.asfortranarray(locked), rows > 9]
    for array in [*odd, *(rows.astype(dtype) for dtype in ("f2", "f4", ">f8", "u1", object))]:
        assert_exact(array, array[:9], 2)
    assert compiled == [len(each.signatures) for each in kernels]


@pytest.mark.parametrize(
    ("rows", "queries", "k", "cause"),
    [
        ([[0.0], [np.nan]], [[0]], 1, "X holds NaN"),
        ([[0.0]], [[-np.inf]], 1, "queries holds NaN, infinity"),
        ([[1e200]], [[0]], 1, "beyond"),
        ([[0, 1]], [[0]], 1, "2 features"),
        ([[0]], [[0]], 2, "k must"),
        ([[0]], [[0]], 0, "k must"),
        ([[0], [1]], [[0]], 1.5, "k must"),
        ([[1e-200], [3e-200]], [[0]], 1, "too small"),
        ([], [], 1, "0 rows"),
        ([["a"]], [[0]], 1, "real numbers"),
        ([[1j]], [[0]], 1, "real numbers"),
        ([[0], [1, 2]], [[0]], 1, "real numbers"),
        ([[[0]]], [[0]], 1, "dimensions"),
    ],
)
def test_bad_input_is_named(rows, queries, k, cause):
    with pytest.raises(InputError, match=cause):
        nearest_neighbors(rows, queries, k)


def test_a_flat_list_is_one_feature_and_no_queries_are_fine():
    assert nearest_neighbors([0, 10], [9], 1)[1].tolist() == [[1]]
    assert nearest_neighbors([0, 10], [], 2)[1].shape == (0, 2)


@pytest.mark.parametrize("kind", oracles.KINDS)
def test_radii_limits_and_friends(kind):
    rng = np.random.default_rng(2)
    rows, points = oracles.sample(kind, 5000, 3), oracles.sample(kind, 200, 3, 1)
    radii, labels = rng.exponential(0.05, 5000), rng.integers(3, size=5000)
    limits, friends = rng.normal(0, 0.3, 200), rng.integers(-1, 3, size=200)
    gaps = oracles.distances(points, rows) - radii
    gaps[(gaps > limits[:, None]) | (labels == friends[:, None])] = np.inf
    expected = np.sort(gaps, axis=1)[:, :4]

    panels = pickle.loads(pickle.dumps(pack(rows, radii=radii, labels=labels)))
    found_gaps, found = nearest(panels, points, 4, limits=limits, friends=friends)
    assert_array_equal(found_gaps, expected)
    assert_array_equal(found, np.where(expected < np.inf, gaps.argsort(axis=1)[:, :4], -1))
    assert 0 < (found < 0).mean() < 1


@pytest.mark.parametrize("count", [30_000, 300_000])  # several shelves, and two aisles
def test_skipping_whole_shelves_loses_no_row(count):
    rows, points = oracles.sample("normal", count, 2), oracles.sample("normal", 20, 2, 1)
    radii = np.zeros(count)
    radii[:3] = 1, 1.5, 2  # these balls reach points that are far from their shelves
    panels, apart = pack(rows, radii=radii), oracles.distances(points, rows)
    for balls, gaps in [(panels, apart - radii), (without_radii(panels), apart)]:
        expected = np.sort(np.partition(gaps, 40)[:, :40])
        assert_array_equal(nearest(balls, points, 40)[0], expected)
        assert_array_equal([nearest(balls, point[None], 40)[0][0] for point in points], expected)
    sizes = [enclose(pack(rows), point[None], np.array([0.8])).sizes[0] for point in points[:3]]
    assert_array_equal(sizes, (apart[:3] <= 0.8).sum(axis=1))


@pytest.mark.parametrize("kind", oracles.KINDS)
def test_enclosing_counts_rows_on_the_limit(kind):
    rows, centers = oracles.sample(kind, 5000, 3), oracles.sample(kind, 60, 3, 1)
    apart = oracles.distances(centers, rows)
    limits = np.append(apart.diagonal()[:-2], [0, np.inf])
    inside = apart <= limits[:, None]
    members, sizes, farthest, totals = enclose(pack(rows), centers, limits)
    assert [each.tolist() for each in members] == [np.flatnonzero(row).tolist() for row in inside]
    assert_array_equal(sizes, inside.sum(axis=1))
    assert_array_equal(farthest, (apart * inside).max(axis=1))
    assert_allclose(totals, inside @ rows, atol=1e-9)


@pytest.mark.parametrize("kind", oracles.KINDS)
@pytest.mark.parametrize("count", [0, 1, 200])
def test_scanned_gaps_equal_the_oracles(kind, count, monkeypatch):
    monkeypatch.setattr(threads, "WORTH_THREADS", 1)
    centers, points = oracles.sample(kind, 90, 5), oracles.sample(kind, 200, 5, 1)[:count]
    radii, labels = np.linspace(0, 2, 90), np.arange(90) % 3 * 2
    gaps = oracles.distances(points, centers) - radii
    expected = [gaps[:, labels == label].min(axis=1, initial=np.inf) for label in range(5)]
    assert_array_equal(scan_gaps(points, centers, radii, labels, 5).T, expected)


def test_the_shortlist_is_short():
    panels, points = pack(oracles.sample("normal", 5000, 8) + 1e6), np.full((50, 8), 1e6)
    asked = sweep.Queries(points, np.zeros(50, int), np.full(50, np.inf), np.full(50, -1, "i4"))
    assert 500 <= sum(len(pairs) for _, pairs in sweep.shortlists(panels, asked, 10)) < 600
