"""The kernels among threads, forks, other processors and a compile cache that has gone wrong."""

import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from llvmlite.binding import get_host_cpu_features
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_limits

import spherecover
from spherecover import nearest_neighbors
from spherecover.kernels import threads
from spherecover.kernels.threads import map_threads, run_blocks, thread_count, use_threads

import oracles

PACKAGE, TESTS = Path(spherecover.__file__).parent, Path(__file__).parents[1]


def python(code, source=PACKAGE.parent, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA")}
    paths = os.pathsep.join([str(source), str(TESTS)])
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        env=inherited | {"PYTHONPATH": paths} | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done


AGREES_WITH_THE_ORACLES = """
import numpy as np, oracles
from numpy.testing import assert_allclose, assert_array_equal
from spherecover import nearest_neighbors
from spherecover.kernels.units import vote
from spherecover.learning.chain import follow_chains, index_rows
from spherecover.learning.covers import build_covers

for kind, features in [("normal", 120), ("grid", 4), ("duplicates", 3)]:
    rows, new = oracles.sample(kind, 300, features), oracles.sample(kind, 60, features, 1)
    labels, rejected = oracles.noisy_labels(rows), np.full(60, -1)
    for k in (20, 70):  # a scan, and a sweep
        assert_array_equal(nearest_neighbors(rows, new, k), oracles.neighbors(rows, new, k))
    for field, expected in zip(build_covers(rows, labels), oracles.covers(rows, labels)):
        assert_allclose(field, expected, rtol=1e-8, atol=1e-12)
    chains = follow_chains(index_rows(rows, labels), new, rejected)
    assert_array_equal(chains.labels, oracles.chains(rows, labels, new, rejected))
    assert_allclose(vote(new, rows, 3, rows)[0], oracles.fire(new, rows, 3) @ rows, atol=1e-3)
"""


@pytest.mark.parametrize(("cpu", "features"), [("haswell", "+avx,+avx2,+fma"), ("generic", "")])
def test_other_processors_agree_with_the_oracles(cpu, features, tmp_path):
    if features and not get_host_cpu_features().get("avx2"):
        pytest.skip("this machine cannot run AVX2")
    target = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features}
    python(AGREES_WITH_THE_ORACLES, NUMBA_CACHE_DIR=str(tmp_path), **target)


FIRE = """
import numpy as np
from spherecover.kernels.units import fire
from spherecover.progress import show_progress
with show_progress():
    print(round(fire(np.zeros((1, 1)), np.ones((1, 1)), 1).item(), 3))
"""


@pytest.fixture
def install(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "spherecover", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path / "spherecover" / "kernels"


def fire_from(install, **environment):
    """What a unit gives one bandwidth away, and whether the run said that it compiled."""
    done = python(FIRE, install.parents[1], **environment)
    return float(done.stdout), "Compiling" in done.stderr


def test_the_cache_is_used_until_it_is_damaged_or_a_callee_changes(install):
    assert fire_from(install) == (0.736, True)
    for pattern in ("*.nbc", "*.nbi"):
        (path,) = (install / "__pycache__").glob(pattern)
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        assert fire_from(install) == (0.736, True)
    assert fire_from(install) == (0.736, False)

    tile = install / "tile.py"
    tile.write_text(tile.read_text().replace("= rows - point", "= rows * 2 - point"))
    assert fire_from(install) == (0.406, True)


def test_it_runs_with_nowhere_to_write(install):
    blocked = install / "__pycache__"
    blocked.touch()  # a file in a directory's place stops even the superuser
    assert fire_from(install, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (0.736, True)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_after_use_can_search():
    python("""
import os, numpy as np
from spherecover import nearest_neighbors
rows = np.random.default_rng(0).normal(size=(5000, 8))
before = nearest_neighbors(rows, rows, 3)
if not (child := os.fork()):
    os._exit(not np.array_equal(nearest_neighbors(rows, rows, 3), before))
assert os.waitpid(child, 0)[1] == 0
""")


def test_concurrent_callers_get_their_own_answers():
    tables = [oracles.sample("normal", 3000, 8, seed) for seed in range(6)]

    def search(rows):
        return nearest_neighbors(rows, rows, 3)

    with ThreadPoolExecutor(3) as pool:
        assert_array_equal(list(pool.map(search, tables)), [search(rows) for rows in tables])


def test_the_thread_count_follows_n_jobs_and_the_native_limits(monkeypatch):
    usable = thread_count()
    with use_threads(5), use_threads(None):
        assert thread_count() == 5
    with use_threads(-2):
        assert thread_count() == max(usable - 1, 1)
    with threadpool_limits(1):
        assert thread_count() == 1
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert thread_count() == 1


def test_blocks_partition_the_job_and_start_no_threads_of_their_own():
    seen = np.zeros(1000, int)

    def task(block):
        seen[block] += thread_count()

    with use_threads(4):
        run_blocks(task, 1000, threads.WORTH_THREADS, "", step=7)
    assert (seen == 1).all()


@pytest.mark.parametrize("in_caller", [True, False])
def test_an_interruption_in_any_thread_stops_the_job(in_caller):
    caller, started, before = threading.current_thread(), [], threading.active_count()

    def task(block):
        started.append(block)
        if (threading.current_thread() is caller) == in_caller:
            raise KeyboardInterrupt
        time.sleep(0.01)

    with use_threads(2), pytest.raises(KeyboardInterrupt):
        run_blocks(task, 1000, threads.LONGEST_BLOCK, "")
    assert len(started) < 1000
    assert threading.active_count() == before


def test_an_interruption_stops_the_blocks_inside_another_threads_block():
    caller, inner_began, started = threading.current_thread(), threading.Event(), []

    def inner(block):
        started.append(block)
        inner_began.set()
        time.sleep(0.01)

    def outer(_):
        if threading.current_thread() is caller:
            inner_began.wait()
            raise KeyboardInterrupt
        run_blocks(inner, 1000, threads.LONGEST_BLOCK, "")

    with use_threads(2), pytest.raises(KeyboardInterrupt):
        run_blocks(outer, 2, threads.LONGEST_BLOCK, "")
    assert 0 < len(started) < 1000
    run_blocks(inner, 1, 1, "")  # the next job is not held to the last one's error


def test_a_few_blocks_share_the_threads():
    with use_threads(6):
        assert map_threads(lambda _: thread_count(), "ab", threads.LONGEST_BLOCK, "") == [3, 3]
