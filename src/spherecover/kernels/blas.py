"""Keep BLAS on one thread while ours are at work.

NumPy and SciPy each bring a pool whose idle threads spin, and so take the cores from the kernels
and from each other. Work is split by ``run_blocks`` instead, which also obeys ``n_jobs``.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock, get_ident
from typing import Any

import scipy.linalg  # noqa: F401  (loads its BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

# The limit is the whole process's, so its callers share it.
_lock = Lock()
_callers: list[int] = []  # their threads
_earlier: list[int] = []  # the pools' counts before the first of them came


@contextmanager
def serial_blas() -> Iterator[None]:
    """Limit BLAS to one thread until the last of any concurrent callers leaves."""
    with _lock:
        counts = _set_threads([1] * len(_pools()))
        if not _callers:
            _earlier[:] = counts
        _callers.append(get_ident())
    try:
        yield
    finally:
        with _lock:
            _leave(get_ident())


def _leave(thread: int) -> None:
    _callers.remove(thread)
    if not _callers:
        _set_threads(_earlier)


def _after_fork() -> None:
    """The other threads do not exist in a child, and so would never leave."""
    for thread in [thread for thread in _callers if thread != get_ident()]:
        _leave(thread)
    _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_after_fork
    )


def _set_threads(counts: list[int]) -> list[int]:
    before = [pool.num_threads for pool in _pools()]
    for pool, count in zip(_pools(), counts, strict=True):
        pool.set_num_threads(count)
    return before


@cache
def _pools() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers
