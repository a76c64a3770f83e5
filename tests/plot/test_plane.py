import numpy as np
import polars as pl
import pytest
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure

from spherecover import HBCMLClassifier, InputError, plot

from estimators.common import blobs, each_estimator


@each_estimator
def test_the_shaded_areas_are_the_covers_in_the_users_units(make):
    X, y = blobs(60)
    frame = pl.DataFrame({"mass": X[:, 0] * 1000, "cost $a^$": X[:, 1] + 50})
    model = make().fit(frame, y)
    ax = plot.covers(model, frame, ax=Figure().subplots())
    ax.figure.draw_without_rendering()
    areas = [c.get_paths()[0] for c in ax.collections if isinstance(c, ContourSet) and c.filled]
    shaded = np.any([area.contains_points(frame.to_numpy()) for area in areas], axis=0)
    inside = model.decide(frame).status != "uncovered"
    assert not inside.all()
    assert (shaded == inside).mean() > 0.95
    assert [text.get_text() for text in ax.get_legend().texts] == ["0.0", "1.0", "2.0"]


def test_each_step_of_a_chain_is_an_arrow():
    X = [[0, 4], [4, 0], [2, -6], [0, 3], [0, 2], [0, -1]]
    model = HBCMLClassifier(scale=False).fit(X, ["a", "b", None, None, None, None])
    ax = plot.chains(model, X, ax=Figure().subplots())
    steps = {(*arrow.xyann, *arrow.xy) for arrow in ax.texts}
    assert steps == {(2, -6, 0, -1), (0, -1, 0, 2)}


def test_other_tables_are_refused():
    X, y = blobs()
    with pytest.raises(InputError, match="two numeric columns"):
        plot.covers(HBCMLClassifier().fit(X, y), X)
    with pytest.raises(InputError, match="150 rows that were fitted"):
        plot.chains(HBCMLClassifier().fit(X[:, :2], y), X[:9, :2])
