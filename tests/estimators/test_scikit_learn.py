import pickle

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from spherecover import InputError

from estimators.common import ESTIMATORS, assert_same_decisions, blobs, each_estimator, parcels


@parametrize_with_checks(list(ESTIMATORS.values()))
def test_common_checks(estimator, check):
    check(estimator)


@each_estimator
def test_a_pickle_keeps_the_fitted_rows(make):
    X, y = blobs()
    model = make().fit(X, y)
    copy = pickle.loads(pickle.dumps(model))
    assert_same_decisions(copy.decisions_, model.decisions_, 0)
    assert_same_decisions(copy.decide(X + 0.3), model.decide(X + 0.3), 0)


@each_estimator
def test_a_second_fit_forgets_the_first(make):
    model = make().fit(*parcels())
    assert list(model.feature_names_in_) == parcels()[0].columns
    assert len(model.held_out_.rows)
    X, y = blobs()
    model.fit(X, y)
    assert not hasattr(model, "feature_names_in_")
    np.testing.assert_array_equal(model.held_out_.rows, np.flatnonzero(~np.isnan(y)))


@each_estimator
def test_a_failed_fit_leaves_no_model(make):
    X, y = blobs()
    model = make().fit(X, y)
    with pytest.raises(InputError):
        model.fit(X, y[1:])
    with pytest.raises(NotFittedError):
        model.predict(X)


@each_estimator
@pytest.mark.parametrize("random_state", [None, np.int64(3), np.random.RandomState(0)])
def test_every_form_of_random_state(make, random_state):
    X, y = blobs(blank=0)
    assert make(random_state=random_state).fit(X, y).score(X, y) > 0.8
