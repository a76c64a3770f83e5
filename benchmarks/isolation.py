"""Run a function in a process of its own, so that its peak memory is its own. Linux only."""

import multiprocessing
import re
from pathlib import Path


def in_subprocess(function, *arguments, timeout=None):
    """Return the function's result, or raise ``multiprocessing.TimeoutError``."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["spherecover.estimators.cover", "benchmarks.datasets", "pandas"]
    )
    with context.Pool(1) as pool:
        result = pool.apply_async(function, arguments).get(timeout)
        pool.close()
        pool.join()
    return result


def peak_megabytes():
    """The most memory that this process has held since the last call."""
    kilobytes = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    Path("/proc/self/clear_refs").write_text("5")
    return int(kilobytes) * 1024 / 1e6
