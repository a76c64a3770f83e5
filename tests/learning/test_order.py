import numpy as np
import pytest
from numpy.testing import assert_array_equal

from spherecover.learning.order import canonical_order, distinct_rows

import oracles


@pytest.mark.parametrize("kind", oracles.KINDS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64, int])
def test_the_order_is_lexicographic_then_shuffled(kind, dtype):
    signs = np.random.default_rng(0).choice([-10, 10], (300, 3))  # makes both 0 and -0
    rows, labels = (oracles.sample(kind, 300, 3) * signs).astype(dtype), np.arange(300) % 3
    order = canonical_order(rows, labels, 7)
    assert_array_equal(order, oracles.order(rows, labels, 7))

    distinct, places = distinct_rows(rows, labels, 7)
    firsts = np.unique(rows[order] + 0, axis=0, return_index=True)[1]
    assert_array_equal(distinct, order[np.sort(firsts)])
    assert_array_equal(rows[distinct][places], rows)
