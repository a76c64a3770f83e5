"""Free text as character n-grams, which need no dictionary and suit any language."""

import numpy as np
import polars as pl
from scipy import sparse

from spherecover.columns.reduction import SAMPLE, Projection, evenly, learn_projection
from spherecover.columns.scores import (
    MAX_LABELS,
    MIN_LABELS,
    class_scores,
    learn_scores,
    rarities,
    unit_sparse,
)
from spherecover.columns.spelling import MISSING, fold
from spherecover.kernels.threads import run_blocks

_COMPONENTS = 128
_LONGEST_GRAM = 4
_BITS = 20
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # saved models depend on this hash
_MAX_CHARACTERS = 2_000
_SAMPLED_LENGTH = 200  # a sample of longer texts holds fewer of them
_WORK_A_CHARACTER = 10_000


def learn_text(texts: pl.Series, codes: np.ndarray | None = None) -> Projection:
    """Learn the leading directions of the n-grams' TF-IDF, and class scores from many labels."""
    # Only the sample is worth folding in full.
    distinct = texts.str.strip_chars().str.head(_MAX_CHARACTERS).str.to_lowercase().drop_nulls()
    distinct = distinct.unique().sort()
    sample = _prepared(distinct.gather(_sample(distinct, SAMPLE))).drop_nulls().unique().sort()
    weighted = _count_grams(sample)
    rarity = rarities(weighted)
    weighted.data = weighted.data * rarity[weighted.indices]
    inputs, components, _ = learn_projection(unit_sparse(weighted), _COMPONENTS)
    projection = Projection(inputs, components * rarity[inputs, None].astype(np.float32))
    if codes is None:
        return projection
    labeled = pl.DataFrame({"text": texts, "code": codes}).filter(codes >= 0)
    labeled = labeled.with_columns(text=_prepared(labeled["text"])).drop_nulls()
    if len(labeled) < MIN_LABELS:
        return projection
    labeled = labeled.sort("text", "code")[_sample(labeled["text"], MAX_LABELS)]
    blocks = [_count_grams(block["text"])[:, inputs] for block in labeled.iter_slices(2_000)]
    weights = learn_scores(sparse.vstack(blocks, "csr"), labeled["code"].to_numpy())
    return projection._replace(scores=weights)


def encode_text(projection: Projection, texts: pl.Series) -> np.ndarray:
    """Give each text its directions, of length 1, and then its scores. A missing text is NaN."""
    texts = texts.cast(pl.String)
    features = np.empty((len(texts), projection.width), np.float32)

    def encode_block(block: slice) -> None:
        prepared = _prepared(texts[block])
        counts = _count_grams(prepared.fill_null(""))[:, projection.inputs]
        rows = counts @ projection.components
        rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-30)
        if projection.scores is not None:
            rows = np.hstack([rows, class_scores(projection.scores, counts)])
        rows[prepared.is_null().to_numpy()] = np.nan
        features[block] = rows

    run_blocks(encode_block, len(texts), _WORK_A_CHARACTER * _length(texts), "Reading the text")
    return features


def _prepared(texts: pl.Series) -> pl.Series:
    """Fold texts, and pad them so that n-grams show where the first and the last word end."""
    folded = fold(texts.str.strip_chars().str.head(_MAX_CHARACTERS))
    return " " + folded.set(folded.is_in(MISSING), None) + " "


def _length(texts: pl.Series) -> float:
    """The mean number of characters that are read."""
    lengths = texts.str.len_chars().fill_null(0).to_numpy()
    return lengths.clip(max=_MAX_CHARACTERS).sum() / max(len(texts), 1)


def _sample(texts: pl.Series, most: int) -> np.ndarray:
    return evenly(len(texts), int(most / max(1, _length(texts) / _SAMPLED_LENGTH)))


def _count_grams(texts: pl.Series) -> sparse.csr_array:
    """Hash the n-grams of all texts at once, and return their damped counts."""
    characters = np.frombuffer(texts.str.join("").item().encode("utf-32-le"), np.uint32)
    owners = np.repeat(np.arange(len(texts)), texts.str.len_chars().to_numpy())
    hashes, keys = np.zeros(len(characters), np.uint64), []
    for last in range(_LONGEST_GRAM):
        ends = characters[last:]
        hashes = (hashes[: len(ends)] + ends) * _MIXER
        hashes ^= hashes >> np.uint64(32)
        whole = owners[last:] == owners[: len(ends)]
        buckets = (hashes >> np.uint64(64 - _BITS)).astype(np.int64)
        keys.append((owners[last:] << _BITS | buckets)[whole])
    found, counts = np.unique(np.concatenate(keys), return_counts=True)
    starts = np.searchsorted(found, np.arange(len(texts) + 1) << _BITS)
    return sparse.csr_array(
        (1 + np.log(counts, dtype=np.float32), found & (2**_BITS - 1), starts),
        shape=(len(texts), 2**_BITS),
    )
