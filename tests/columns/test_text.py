from collections import Counter

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spherecover import HBCMLClassifier
from spherecover.columns import text
from spherecover.columns.text import encode_text, learn_text

TEXTS = pl.Series(
    [
        *("Python library for parsing", "python libraries that parse"),
        *("送货很快，质量很好", "质量很好，下次再买"),
        *("шрифты для печати", "Шрифт для экрана"),
    ]
)


def test_hashed_grams_count_like_real_ones():
    texts = ["banana band", "", "ab", "猫と猫と🐈"]
    for row, words in zip(text._count_grams(pl.Series(texts)), texts, strict=True):
        grams = Counter(
            words[start : start + size]
            for size in range(1, text._LONGEST_GRAM + 1)
            for start in range(len(words) - size + 1)
        )
        assert_allclose(np.sort(row.data), 1 + np.log(sorted(grams.values())), rtol=1e-6)


def test_the_nearest_text_shares_words_in_any_script():
    rows = encode_text(learn_text(TEXTS), TEXTS)
    assert_allclose(np.linalg.norm(rows, axis=1), 1, rtol=1e-6)
    assert_array_equal((rows @ rows.T - np.eye(6)).argmax(axis=1), [1, 0, 3, 2, 5, 4])


def test_order_spelling_and_blocks_change_nothing(monkeypatch):
    rows = encode_text(learn_text(TEXTS), TEXTS)
    monkeypatch.setattr(text, "_WORK_A_CHARACTER", 1e9)
    retyped = TEXTS.str.to_uppercase().str.replace_all(" ", "  ").reverse()
    assert_array_equal(encode_text(learn_text(retyped), retyped), rows[::-1])


@pytest.mark.parametrize("fitted", [TEXTS, pl.Series([None], dtype=pl.String)])
def test_missing_and_unknown_texts(fitted):
    projection = learn_text(fitted)
    assert np.isnan(encode_text(projection, pl.Series([None, "", "N/A"]))).all()
    assert np.isfinite(encode_text(projection, pl.Series(["🐈"]))).all()


def test_unlabelled_rows_teach_the_papers_method_no_words_or_levels():
    rng = np.random.default_rng(0)
    words = TEXTS.str.split(" ").explode().to_numpy()
    table = pl.DataFrame(
        {
            "text": [" ".join(rng.choice(words[: 6 + row // 8], 4)) for row in range(90)],
            "site": [f"site {rng.integers(2 + row // 30)}" for row in range(90)],
            "x": rng.normal(size=90),
        }
    )
    y = rng.integers(2, size=30).tolist()
    together = HBCMLClassifier().fit(table, y + [None] * 60)
    apart = HBCMLClassifier().fit(table[:30], y)
    assert [column.kind for column in apart.schema_.columns] == ["text", "category", "number"]
    assert_array_equal(apart.transduce(table[30:]), together.transduction_[30:])
