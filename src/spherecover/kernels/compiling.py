"""Compile a kernel on first use, and keep it in a cache that cannot break a run."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, NullCache
from numba.core.compiler_lock import global_compiler_lock as _lock

from spherecover.progress import announce

# Kernels allocate nothing, so they do without numba's reference counts, which are slow both to
# compile and to run.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SMALL = 1 << 20  # values in an array that is cheaper to widen than to compile a second kernel for

_announce_once = cache(announce)

# A fork waits for another thread's compilation, or the child would wait for it for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls. It runs without the GIL."""
    dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    try:
        dispatcher._cache = _Cache(function)
    except (RuntimeError, OSError):  # there is no writable directory
        dispatcher._cache = _NoCache()
    return dispatcher


def subroutine(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call."""
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return numba.njit(**options)(function)


def frozen(array: np.ndarray, dtype: type) -> np.ndarray:
    """Return a read-only, C-ordered view or copy: numba compiles anew for each kind of array."""
    array = np.ascontiguousarray(array, dtype)
    view = array.view() if array.flags.aligned else array.copy()
    view.flags.writeable = False
    return view


def as_rows(rows: np.ndarray) -> np.ndarray:
    """Return the rows ``frozen`` as float64. Large float32 arrays stay float32."""
    return frozen(
        rows, np.float32 if rows.dtype == np.float32 and rows.size > _SMALL else np.float64
    )


class _Cache(FunctionCache):
    """numba's cache, but a damaged entry is a miss, and so is any change to this package."""

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        return *super()._index_key(sig, codegen), _source_digest()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # The public method first imports all of numba's compiler, which a hit does not need.
            compiled = self._load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            compiled = None
            with suppress(OSError):
                self.flush()
        # Processes that fill the cache at once can leave one signature's code under another's name.
        if compiled is not None and compiled.signature.args == tuple(sig):
            return compiled
        _announce_once("Compiling for this processor. It takes a few seconds, the first time only.")
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


class _NoCache(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce_once("Compiling. To do it only once, set NUMBA_CACHE_DIR to a writable folder.")


@cache
def _source_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
