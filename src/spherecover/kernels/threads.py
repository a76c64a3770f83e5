"""How many threads the kernels use."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_n_jobs: ContextVar[int | None] = ContextVar("n_jobs", default=None)


@contextmanager
def use_threads(n_jobs: int | None) -> Iterator[None]:
    """Set the thread count of the kernels that run inside this block."""
    token = _n_jobs.set(n_jobs)
    try:
        yield
    finally:
        _n_jobs.reset(token)
