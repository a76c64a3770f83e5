import numpy as np
from scipy.special import softmax
from scipy.stats import multivariate_normal

from spherecover.learning import mixture


def plain_em(rows, codes, shares):
    given, shares = codes >= 0, shares.copy()
    for _ in range(mixture.ROUNDS):
        shares[given] = np.eye(2)[codes[given]] * mixture.LABELED_SHARE * len(rows) / given.sum()
        means = [np.average(rows, axis=0, weights=share) for share in shares.T]
        spreads = np.array([np.cov(rows.T, aweights=share, bias=True) for share in shares.T])
        pooled = np.average(spreads, axis=0, weights=shares.sum(axis=0))
        spreads += mixture.POOLED * (pooled - spreads)
        spreads += mixture.RIDGE * pooled.diagonal().mean() * np.eye(len(pooled))
        logs = [
            multivariate_normal(*each).logpdf(rows) for each in zip(means, spreads, strict=True)
        ]
        shares = softmax(np.transpose(logs) + np.log(np.bincount(codes[given]) + 2), axis=1)
    return shares


def test_the_mixture_equals_plain_em_and_finds_classes_that_differ_in_spread_alone():
    rng = np.random.default_rng(0)
    truth = np.arange(500) % 2
    rows = mixture.principal_components(rng.normal(size=(500, 8)) * (1 + 2 * truth[:, None]))
    codes, guesses = np.where(np.arange(500) < 15, truth, -1), np.full((500, 2), 0.5)
    shares = mixture.mixture_shares(rows, codes, guesses)
    np.testing.assert_allclose(shares, plain_em(rows, codes, guesses), atol=1e-3)
    assert np.mean(shares.argmax(axis=1) == truth) > 0.9
