"""Split a job into short blocks, and run them on threads made for the call.

A pool that outlives the call would be lost in a fork, and shared by concurrent callers.
"""

import math
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from threading import Thread
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from spherecover.progress import stage

Item = TypeVar("Item")
Result = TypeVar("Result")

# Work is counted in the tile's multiply-adds, of which a core does some 1e11 a second.
WORTH_THREADS = 4e7
WORTH_A_BAR = 1e10  # low, since a job that nests others cannot count their work
BRIEF_BLOCK = 3e8
LONGEST_BLOCK = 2e9  # Ctrl-C is heard between blocks

_n_jobs: ContextVar[int | None] = ContextVar("n_jobs", default=None)
_errors: ContextVar[list[BaseException]] = ContextVar("errors")  # of the outermost job


@contextmanager
def use_threads(n_jobs: int | None) -> Iterator[None]:
    """Set the thread count of the kernels that run inside this block.

    None keeps the count in force, which is at first every usable core. -1 is every usable core,
    -2 all but one, and so on.
    """
    token = _n_jobs.set(n_jobs or _n_jobs.get())
    try:
        yield
    finally:
        _n_jobs.reset(token)


def thread_count() -> int:
    """Return the number of threads that a kernel would use now."""
    n_jobs = _n_jobs.get() or -1
    if n_jobs > 0:
        return n_jobs
    cores, pools = _machine("sklearn" in sys.modules)
    limits = [cores, *(pool.num_threads or cores for pool in pools)]
    with suppress(ValueError):
        limits.append(int(os.environ.get("OMP_NUM_THREADS", "")))
    return max(min(limits) + 1 + n_jobs, 1)


@cache
def _machine(with_sklearn: bool) -> tuple[int, list]:
    """The usable cores, and the native pools whose limit is ours: OpenMP's, or else BLAS's.

    Finding the pools is slow. It is done again only when scikit-learn has brought its OpenMP.
    """
    native = ThreadpoolController()
    return cpu_count(), native.select(user_api="openmp").lib_controllers or native.lib_controllers


def run_blocks(
    task: Callable[[slice], object], count: int, work_each: float, title: str, step: int = 1
) -> None:
    """Call ``task`` on slices that partition ``range(count)`` at multiples of ``step``.

    A task may run blocks of its own, on its share of the threads. An error or Ctrl-C in any thread
    stops them all.
    """
    errors, work = _errors.get([]), count * work_each
    if errors:
        raise errors[0]
    if work < WORTH_THREADS:
        if count:
            task(slice(0, count))
        return
    threads = thread_count()
    # Each thread gets several blocks, to even out their times, unless the blocks would be brief.
    blocks = max(threads * min(math.ceil(work / threads / BRIEF_BLOCK), 4), work / LONGEST_BLOCK)
    size = step * math.ceil(count / blocks / step)
    waiting = deque(slice(start, min(start + size, count)) for start in range(0, count, size))
    workers = min(threads, len(waiting))

    def drain() -> None:
        _errors.set(errors)
        _n_jobs.set(threads // workers)
        try:
            while not errors and (block := _take(waiting)):
                task(block)
                advance(block.stop - block.start)
        except BaseException as error:
            errors.append(error)

    with stage(title, count) if work > WORTH_A_BAR else nullcontext(lambda _: None) as advance:
        helpers = [Thread(target=copy_context().run, args=[drain]) for _ in range(workers - 1)]
        try:
            for helper in helpers:
                helper.start()
            copy_context().run(drain)
            for helper in helpers:
                helper.join()
        except BaseException as error:  # such as Ctrl-C while waiting for a helper
            errors.append(error)
    if errors:
        raise errors[0]


def map_threads(
    function: Callable[[Item], Result], items: Sequence[Item], work_each: float, title: str
) -> list[Result]:
    """Return ``function`` of each item, found by ``run_blocks``."""
    results: list[Any] = [None] * len(items)

    def task(block: slice) -> None:
        results[block] = map(function, items[block])

    run_blocks(task, len(items), work_each, title)
    return results


def _take(waiting: deque[slice]) -> slice | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
