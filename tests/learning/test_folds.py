import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from spherecover.learning.folds import deal_folds, interleave

labels = st.lists(st.integers(0, 5), min_size=1, max_size=80).map(
    lambda values: np.unique(values, return_inverse=True)[1]
)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(labels)
def test_the_shortest_possible_head_has_every_class(codes):
    order = interleave(codes)
    assert sorted(order) == list(range(len(codes)))
    assert set(codes[order[: codes.max() + 1]]) == set(codes)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(labels, st.integers(1, 100))
def test_folds_are_disjoint_and_enough_and_leave_every_class_behind(codes, enough):
    folds = deal_folds(codes, enough)
    tested = [row for fold in folds for row in fold]
    testable = (np.bincount(codes)[codes] > 1).sum()
    assert len(set(tested)) == len(tested) >= min(enough, testable)
    assert all(set(np.delete(codes, fold)) == set(codes) for fold in folds)
