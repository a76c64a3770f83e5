import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from spherecover.kernels import threads
from spherecover.learning import chain
from spherecover.learning.chain import follow_alone, follow_chains, index_rows

import oracles


def test_figure_1():
    known = index_rows(np.array([[0.0, 4], [4, 0]]), np.array([0, 1]))
    batch = np.array([[2.0, -6], [0, 3], [0, 2], [0, -1]])
    assert follow_alone(known, batch[:1]).labels == [1]
    labels, links = follow_chains(known, batch, np.array([-1, 0, 0, -1]))
    assert labels.tolist() == [0, 0, 0, 0]
    assert links.tolist() == [2 + 3, -1, -1, 2 + 2]


@pytest.mark.parametrize("kind", oracles.KINDS)
@pytest.mark.parametrize("n_known", [4, 200])
@pytest.mark.parametrize(("listed", "n_jobs"), [(2, 1), (3, 2), (8, 1)])
def test_chains_equal_the_oracles(kind, n_known, listed, n_jobs, monkeypatch):
    monkeypatch.setattr(chain, "_LISTED", listed)
    monkeypatch.setattr(threads, "WORTH_THREADS", 1e5)
    known, batch = oracles.sample(kind, n_known, 3), oracles.sample(kind, 400, 3, seed=1)
    labels = np.arange(n_known) % 4
    covered = np.where(batch[:, 1] >= np.quantile(batch[:, 1], 0.9), 4, -1)
    with threads.use_threads(n_jobs):
        index = index_rows(known, labels, 5)
        chains, alone = follow_chains(index, batch, covered, 5), follow_alone(index, batch[:30])
    assert_array_equal(chains.labels, oracles.chains(known, labels, batch, covered, 5))
    assert len(set(chains.labels)) > 2
    for row, label in zip(batch, alone.labels, strict=False):
        assert oracles.chains(known, labels, row[None], [-1], 5) == [label]


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.lists(st.tuples(*[st.integers(-4, 4)] * 2), min_size=3, max_size=60))
def test_every_chain_ends_at_a_row_with_its_label(table):
    rows = np.array(table) / 10
    known, batch = index_rows(rows[:2], np.array([0, 1])), rows[2:]
    labels, links = follow_chains(known, batch, np.full(len(batch), -1))
    ends = np.arange(2, len(rows))
    for _ in batch:
        ends = np.append([0, 1], links)[ends]
    assert_array_equal(ends, labels)
    assert_array_equal(
        follow_chains(known, batch[::-1], -np.ones_like(labels)).labels, labels[::-1]
    )


def test_a_batch_with_nothing_rejected_takes_no_step():
    known = index_rows(np.zeros((1, 1)), np.array([0]))
    assert follow_chains(known, np.ones((2, 1)), np.array([1, 1])).links.tolist() == [-1, -1]
    assert follow_chains(known, np.ones((0, 1)), np.zeros(0, int)).labels.size == 0
