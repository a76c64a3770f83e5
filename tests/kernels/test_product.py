import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spherecover.kernels.product import multiply


@pytest.mark.parametrize(
    ("n", "inputs", "outputs"), [(0, 2, 2), (1, 1, 1), (13, 9, 64), (2001, 130, 200)]
)
def test_the_product_is_right_and_alike_in_any_batch(n, inputs, outputs):
    rng = np.random.default_rng(0)
    rows, matrix = rng.normal(size=(n, inputs)), rng.normal(size=(inputs, outputs))
    product = multiply(rows, matrix)
    assert_allclose(product, rows @ matrix, atol=1e-4)
    for part in (slice(-1, None), slice(5, 12), slice(None, None, -1)):
        assert_array_equal(multiply(rows[part], matrix), product[part])
