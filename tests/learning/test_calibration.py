import numpy as np
import pytest

from spherecover.learning.calibration import fit_weights, probabilities_of, shrink_far


def test_many_rows_recover_the_weights_that_made_their_labels():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(20_000, 3, 3))
    truth = rng.multinomial(1, probabilities_of(scores @ [2, 0.5, 0]))
    assert fit_weights(scores, truth, np.ones(3)) == pytest.approx([2, 0.5, 0], abs=0.08)


def test_a_few_right_answers_do_not_make_a_witness_certain():
    scores, truth = np.array([[[0.5], [-0.5]]] * 4), np.array([[1, 0]] * 4)
    assert probabilities_of(scores @ fit_weights(scores, truth, np.array([3.0])))[0, 0] < 0.95


def test_far_rows_fade_to_even_and_keep_their_class():
    shrunk = shrink_far(np.array([[0.1, 0.9]] * 3), np.array([1, 2, 1e19]), reach=1)[:, 1]
    assert 0.9 == shrunk[0] > shrunk[1] > 0.501 > shrunk[2] > 0.5
