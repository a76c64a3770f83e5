import numpy as np

from spherecover.learning.metric import half_whitened


def test_half_whitening_shrinks_the_spread_of_a_class_and_not_the_gap_between_classes():
    codes = np.arange(4000) % 2
    points = np.random.default_rng(0).normal(size=(4000, 2)) * [4, 1]
    points[:, 1] += 20 * codes
    rounder = half_whitened(points.astype(np.float32), codes)
    thin, wide = np.sqrt(np.linalg.eigvalsh(np.cov(rounder[codes == 0].T)))
    gap = np.linalg.norm(rounder[codes == 1].mean(axis=0) - rounder[codes == 0].mean(axis=0))
    assert 1.8 < wide / thin < 2.5
    assert 19 < gap / thin < 21
