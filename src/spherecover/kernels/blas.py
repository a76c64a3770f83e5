"""Keep BLAS on one thread while ours are at work.

NumPy and SciPy each bring a pool whose idle threads spin, and so take the cores from the kernels
and from each other. Work is split by ``run_blocks`` instead, which also obeys ``n_jobs``.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (loads its BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

from spherecover.kernels.threads import run_blocks

Item = TypeVar("Item")
Result = TypeVar("Result")

_lock = Lock()
_callers: list[list[int]] = []  # the counts that each found; the limit is the whole process's


@contextmanager
def serial_blas() -> Iterator[None]:
    """Limit BLAS to one thread until the last of any concurrent callers leaves."""
    with _lock:
        _callers.append(_set_threads([1] * len(_pools())))
    try:
        yield
    finally:
        with _lock:
            _set_threads(_callers.pop())


def map_threads(
    function: Callable[[Item], Result], items: Sequence[Item], work_each: float, title: str
) -> list[Result]:
    """Return ``function`` of each item, found on the kernels' threads."""
    results: list[Any] = [None] * len(items)

    def task(block: slice) -> None:
        results[block] = map(function, items[block])

    run_blocks(task, len(items), work_each, title)
    return results


def _set_threads(counts: list[int]) -> list[int]:
    before = [pool.num_threads for pool in _pools()]
    for pool, count in zip(_pools(), counts, strict=True):
        pool.set_num_threads(count)
    return before


@cache
def _pools() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers
