"""What a float32 tile proves about a query's true distances.

The tile gives ``sum = |x|² - 2<q, x>``, so the squared distance is ``sum + |q|²``. Rounding, the
inputs' included, moves this by at most ``(d + 16) 2⁻²⁴ (|q| + |x|)²``. Since ``|x|`` is at most
``|q| + distance``, that is at most ``slack × (|q|² + distance² / 4)``. The first term is the
query's ``ERROR``. The second is met by stretching every reach and radius by ``1 + slack``.
"""

from typing import Any

import numpy as np
from numba import types

from spherecover.kernels.simd import Array, Code, Vector, vector_code

_RANKS = 16  # upper bounds that one instruction keeps in order

# The columns of a query's state. From BEST on are the least upper bounds on a gap so far, sorted.
REACH, NORM, ERROR, BEST = 0, 1, 2, 16


def slack(features: int) -> float:
    return 8 * (features + 16) * 2.0**-24


def new_state(queries: int, k: int) -> np.ndarray:
    return np.empty((queries, BEST + k + -k % _RANKS), np.float32)


@vector_code(types.int64)
def boxes_in_reach(code: Code, sums: Array, state: Array, q: Any, spans: Array, which: Any) -> Any:
    """One bit for each box of a set that may hold a row within reach."""
    distance = spans.load(which) + state.item(q, REACH)
    return sums.load(q).mask("<=", distance.multiply_add(distance, state.item(q, ERROR)))


@vector_code(types.int64)
def rows_in_reach(code: Code, sums: Array, state: Array, q: Any, spans: Array, panel: Any) -> Any:
    """One bit for each row of the panel that may be within reach."""
    distance = spans.load(panel) + state.item(q, REACH)
    offset = code.builder.fsub(state.item(q, ERROR), state.item(q, NORM))
    return sums.load(q).mask("<=", distance.multiply_add(distance, offset))


@vector_code(types.int64)
def strangers(code: Code, labels: Array, panel: Any, friend: Any) -> Any:
    """One bit for each row of the panel whose label is not the friend's."""
    return labels.load(panel).mask("!=", friend)


@vector_code()
def admit(code: Code, state: Array, q: Any, total: Any, span: Any, slack: Any) -> None:
    """Insert a row's upper bound among the best, without a branch. The greatest drops out."""
    lowest = state.load(q, lanes=_RANKS).like(-np.inf)
    bound = _upper_bound(lowest.like(total), lowest.like(span), state, q, slack)
    before = code.variable(lowest)
    with code.loop(BEST, state.shape[1], _RANKS) as rank:
        old = state.load(q, rank, lanes=_RANKS)
        moved_up = before.get().shuffle(old, range(_RANKS - 1, 2 * _RANKS - 1))
        state.store(moved_up.maximum(bound).minimum(old), q, rank)
        before.set(old)


@vector_code()
def shorten_reach(
    code: Code,
    sums: Array,
    state: Array,
    q: Any,
    spans: Array,
    labels: Array,
    panel: Any,
    friend: Any,
    slack: Any,
    k: Any,
) -> None:
    """Cut the reach to the k-th least of 16 of a panel's bounds, to spare admitting most rows."""
    upper = _upper_bound(sums.load(q), spans.load(panel), state, q, slack).minimum(np.inf)
    upper = labels.load(panel).choose("!=", friend, upper, upper.like(np.inf)).folded(_RANKS)
    rank = upper.like(0)
    for turn in range(_RANKS):
        other = upper.shuffle(upper, range(turn, turn + _RANKS))
        rank = other.choose("<=", upper, rank + 1, rank)
    kth = rank.choose(">=", code.builder.sitofp(k, rank.value.type.element), upper, np.inf)
    state.store(kth.minimum(state.item(q, REACH)).folded(1), q, REACH)


def _upper_bound(sums: Vector, spans: Vector, state: Array, q: Any, slack: Any) -> Vector:
    """The most that a gap can be, stretched like a reach."""
    distance = (sums + state.item(q, NORM) + state.item(q, ERROR)).sqrt()
    return (distance + spans + spans).multiply_add(slack, distance - spans)
