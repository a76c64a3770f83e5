"""Starting a cluster on this machine, and running tasks on whichever one there is."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any
from unittest.mock import patch

import dask
from dask.delayed import Delayed, delayed
from distributed import Client, KilledWorker, LocalCluster, as_completed, get_client

from spherecover.errors import InputError
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.progress import stage


@contextmanager
def local_cluster(workers: int | None = None) -> Iterator[Client]:
    """Start single-threaded worker processes, one a core by default, and yield their client.

    The cluster listens on 127.0.0.1 alone, and has no dashboard.
    """
    settings = {
        "distributed.nanny.pre-spawn-environ.POLARS_MAX_THREADS": 1,
        # Dask has the allocator return memory at once, and each work array then faults in afresh.
        "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    }
    # Dask writes the workers' limits to our own environment, where they would hold every later
    # fit to one thread, so it is put back.
    with dask.config.set(settings), patch.dict(os.environ):
        cluster = LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",  # the scheduler serves HTTP even with no dashboard
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        )
    with cluster, Client(cluster) as client:
        yield client


def join_cluster(address: str) -> Client:
    """Connect to a running scheduler."""
    try:
        return Client(address)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address!r}: {error}") from None


def run(tasks: Sequence[Delayed], title: str) -> list[Any]:
    """Return the tasks' results, from the current client or else from Dask's threads."""
    with stage(title, len(tasks)) as advance:
        try:
            client = get_client()
        except ValueError:
            return list(dask.compute(*tasks))
        futures, results = client.compute(list(tasks)), {}
        try:
            for future, result in as_completed(futures, with_results=True):
                results[future.key] = result
                advance(1)
            return [results[future.key] for future in futures]
        except KilledWorker:
            raise InputError(
                "Workers keep dying on one partition, most likely for lack of memory. "
                "Use fewer workers, or smaller partitions."
            ) from None
        finally:
            client.cancel(futures)


def shipped(model: BaseCoverClassifier) -> Delayed:
    """Put the model in the graph once. It takes one thread: Dask runs a task on each."""
    return delayed(copy(model).set_params(n_jobs=1, verbose=False), traverse=False)
