"""Timing and printing, the same in every benchmark."""

import sys
import time

import numpy as np
from joblib import Parallel, delayed, parallel_config


def best_time(run, repeats=5, budget=3.0):
    """The least seconds of several warm runs, and the last result.

    It pauses first, because the previous contender's idle OpenMP threads still spin. Runs stop
    after ``budget`` seconds, so a slow contender may run once: its warm-up is then negligible.
    """
    time.sleep(0.25)
    times = []
    while len(times) <= repeats and sum(times) < budget:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return min(times), result


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(list(values)))))


def print_table(title, header, rows, style=".3g"):
    """Print a Markdown table. Floats take ``style``, and None leaves a cell empty."""

    def cell(value):
        if isinstance(value, float | np.floating):
            return "" if np.isnan(value) else format(value, style)
        return "" if value is None else str(value)

    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)


def on_all_cores(function, jobs):
    """Return ``function(*job)`` for each job, from one single-threaded process a core."""
    with parallel_config("loky", inner_max_num_threads=1):
        return Parallel(-1)(delayed(function)(*job) for job in jobs)


def asked_parts(*parts):
    """The functions that the command line names, or else all of them."""
    by_name = {part.__name__: part for part in parts}
    return [by_name[name] for name in sys.argv[1:] or by_name]
