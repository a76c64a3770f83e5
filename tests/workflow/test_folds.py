import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

from spherecover import CMLClassifier, InputError, LabeledKFold

from estimators.common import blobs


def test_each_label_is_tested_once_and_blanks_always_train():
    y = np.array(["a"] * 10 + ["b"] * 5 + [None] * 20)
    folds = list(LabeledKFold().split(None, y))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(15))
    for train, test in folds:
        assert sorted(y[test]) == ["a", "a", "b"]
        assert sorted([*train, *test]) == list(range(35))


def test_the_marker_is_never_tested():
    y = [0, 1, -1, -1, 0, 1]
    with pytest.raises(InputError, match="unlabeled="):
        list(LabeledKFold(2).split(None, y))
    folds = LabeledKFold(unlabeled=-1)
    assert sorted(test.item() for _, test in folds.split(None, y)) == [0, 1, 4, 5]
    assert folds.get_n_splits(None, y) == 4


def test_too_few_labels_or_folds_are_refused():
    with pytest.raises(InputError, match="two labelled rows"):
        list(LabeledKFold().split(None, ["a", None]))
    with pytest.raises(InputError, match="n_splits"):
        LabeledKFold(1)


def test_a_grid_search_scores_the_labelled_rows():
    X, y = blobs()
    grid = {"fallback": ["boundary", "center"]}
    search = GridSearchCV(CMLClassifier(), grid, cv=LabeledKFold(3)).fit(X, y)
    _, test = next(LabeledKFold(3).split(X, y))
    model = CMLClassifier().fit(np.delete(X, test, axis=0), np.delete(y, test))
    assert search.cv_results_["split0_test_score"][0] == (model.predict(X[test]) == y[test]).mean()
    assert len(search.best_estimator_.transduction_) == len(y)


def test_renaming_a_class_keeps_the_folds():
    y = np.repeat(["a", "b", "c"], [7, 4, 6])
    folds = [LabeledKFold().split(None, names) for names in (y, np.where(y == "a", "z", y))]
    assert all((a == b).all() for (_, a), (_, b) in zip(*folds, strict=True))
