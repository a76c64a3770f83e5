import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import make_blobs

from spherecover import CMLClassifier, InputError, evaluate, plot, summarize


def axes():
    return Figure().subplots()


@pytest.fixture(scope="module")
def table():
    X, y = make_blobs(200, 8, centers=3, cluster_std=4, random_state=0)
    return X, np.where(np.arange(200) < 60, y, np.nan)


def test_the_two_maps_show_every_row_in_the_same_place(table):
    X, y = table
    model = CMLClassifier().fit(X, y)
    classes, doubt = plot.class_map(model, X, ax=axes()), plot.doubt_map(model, X, ax=axes())
    places = [np.vstack([dots.get_offsets() for dots in ax.collections]) for ax in (classes, doubt)]
    assert len(places[0]) == 200
    assert sorted(places[0].tolist()) == sorted(places[1].tolist())
    assert set(model.decisions_.confidence[60:]) <= set(doubt.collections[0].get_array())
    assert [text.get_text() for text in classes.get_legend().texts] == ["0.0", "1.0", "2.0"]
    assert classes.patches
    with pytest.raises(InputError, match="200 rows that were fitted"):
        plot.class_map(model, X[1:], ax=axes())


def test_charts_show_a_summary_or_an_evaluation(table):
    scores = evaluate(CMLClassifier(), *table).scores["CMLClassifier"]
    for result in scores, summarize(CMLClassifier().fit(*table)):
        line = plot.accuracy_curve(result, ax=axes()).lines[0]
        assert line.get_xydata().tolist() == [[p.answered, p.accuracy.value] for p in result.curve]
        counts = np.zeros((3, 3))
        for text in plot.confusion(result, ax=axes()).texts:
            across, down = text.get_position()
            counts[int(down), int(across)] = int(text.get_text())
        assert (counts == result.confusion).all()
