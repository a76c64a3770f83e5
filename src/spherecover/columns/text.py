"""Free text as character n-grams, which need no dictionary and suit any language."""

import numpy as np
import polars as pl
from scipy import sparse

from spherecover.columns.reduction import Projection, evenly, learn_projection
from spherecover.columns.spelling import MISSING, fold
from spherecover.kernels.threads import run_blocks

_LONGEST_GRAM = 4
_BITS = 20
_MAX_CHARACTERS = 2_000
_WORK_A_CHARACTER = 10_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # saved models depend on this hash


def learn_text(texts: pl.Series) -> Projection:
    """Learn the map from a text's n-grams to the leading directions of their TF-IDF."""
    distinct = _prepared(texts.unique()).drop_nulls().unique().sort()
    counts = _count_grams(distinct.gather(evenly(len(distinct))))
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = np.log((1 + counts.shape[0]) / (1 + holders)) + 1
    inputs, components = learn_projection(_unit_rows(counts @ sparse.diags_array(rarity)))
    return Projection(inputs, components * rarity[inputs, None].astype(np.float32))


def encode_text(projection: Projection, texts: pl.Series) -> np.ndarray:
    """Give each text a row of length 1, and a missing text a row of NaN."""
    texts = _prepared(texts)
    features = np.full((len(texts), projection.components.shape[1]), np.nan, np.float32)
    filled, texts = texts.is_not_null().arg_true().to_numpy(), texts.drop_nulls()

    def encode_block(block: slice) -> None:
        rows = _count_grams(texts[block])[:, projection.inputs] @ projection.components
        features[filled[block]] = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-30)

    characters = texts.str.len_chars().to_numpy().sum() / max(len(texts), 1)
    run_blocks(encode_block, len(texts), _WORK_A_CHARACTER * characters, "Reading the text")
    return features


def _prepared(texts: pl.Series) -> pl.Series:
    folded = fold(texts.cast(pl.String).str.head(_MAX_CHARACTERS))
    return " " + folded.set(folded.is_in(MISSING), None) + " "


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


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array((matrix * matrix).sum(axis=1) ** -0.5) @ matrix
