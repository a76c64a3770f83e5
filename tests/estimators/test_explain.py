import numpy as np
import polars as pl
import pytest

from spherecover import InputError

from estimators.common import blobs, each_estimator, parcels

pytestmark = each_estimator


def test_the_parts_sum_to_the_score_behind_each_answer(make):
    X, y = blobs()
    new = blobs(60, seed=1)[0] * 1.3
    model = make().fit(X, y)
    for explanations, decisions, probabilities in [
        (model.explain(new), model.decide(new), model.predict_proba(new)),
        (model.explain(rows=range(len(X))), model.decisions_, model.label_distributions_),
    ]:
        assert [e[:3] for e in explanations] == list(zip(*decisions, strict=True))
        for explanation, row in zip(explanations, probabilities, strict=True):
            contributions = [part.contribution for part in explanation.parts]
            assert sum(contributions) == pytest.approx(explanation.score, abs=1e-3)
            assert contributions == sorted(contributions, key=abs, reverse=True)
            if explanation.status != "given":
                assert explanation.score >= -1e-6
                assert row[int(explanation.rival)] == pytest.approx(np.sort(row)[-2])


def test_the_column_that_holds_the_class_weighs_most(make):
    rng = np.random.default_rng(0)
    y = np.arange(80) % 2
    frame = pl.DataFrame({"noise": rng.normal(size=80), "mass": 8 * y + rng.normal(size=80)})
    for explanation in make().fit(frame, y).explain(frame[:10]):
        (first, share), (second, rest) = explanation.columns.items()
        assert (first, second) == ("mass", "noise")
        assert share + abs(rest) == pytest.approx(1)


def test_names_are_the_users(make):
    frame, y = parcels()
    for explanation in make().fit(frame, y).explain(rows=range(10)):
        assert set(explanation.columns) == {"mass", "zone", "fragile", "sent", "note"}
        assert {explanation.label, explanation.rival} < {"letter", "bottle", "frame"}
        assert any(part.rows for part in explanation.parts)


@pytest.mark.parametrize(
    "asked", [{}, {"X": [[0] * 4], "rows": [0]}, {"rows": [150]}, {"rows": [-1]}, {"rows": [0.5]}]
)
def test_a_bad_request_is_refused(make, asked):
    with pytest.raises(InputError, match="rows"):
        make().fit(*blobs()).explain(**asked)


def test_a_mask_picks_rows_as_their_positions_do(make):
    model = make().fit(*blobs())
    assert model.explain(rows=np.isin(range(150), [3, 77])) == model.explain(rows=[3, 77])
