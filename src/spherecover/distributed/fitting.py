"""Fit an ordinary model to a bounded sample, and its vote to every labelled row."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import polars as pl
from dask.delayed import Delayed, delayed

from spherecover.columns.column import CellError
from spherecover.distributed.census import Census, Target, take_census
from spherecover.distributed.cluster import run, shipped
from spherecover.distributed.partitions import Partition, naming
from spherecover.errors import InputError
from spherecover.estimators.cover import CoverClassifier
from spherecover.kernels.blas import serial_blas
from spherecover.kernels.threads import use_threads
from spherecover.learning.training import GRAPH_ROWS
from spherecover.learning.vote import NormalEquations, as_targets, normal_equations
from spherecover.tables.table import Table
from spherecover.workflow.rows import with_blanks

SAMPLE_ROWS = GRAPH_ROWS  # at most this many labelled rows, and as many unlabelled ones
SAMPLE_BYTES = 1 << 29  # of either kind
FEWEST_A_CLASS = 10

_Piece = tuple[str, Table, np.ndarray]  # a partition's name, its sampled rows and their codes


def fit_partitions(model: CoverClassifier, partitions: Sequence[Delayed], target: str) -> Census:
    """Fit the model in place. Like a loaded one, it keeps no answers for the fitted rows."""
    if not isinstance(model, CoverClassifier):
        raise InputError("Only CoverClassifier (--method cover) can be fitted on a cluster.")
    census = take_census(partitions, target, model.unlabeled)
    sizes = census.counts.sum(axis=0)
    quotas = _quotas(sizes, min(SAMPLE_ROWS, int(SAMPLE_BYTES / census.row_bytes)))
    drawn = zip(partitions, _draw(census.counts, quotas, model._seed()), strict=True)
    tasks = [delayed(_take)(part, census.target, ranks) for part, ranks in drawn if len(ranks)]
    _fit_sample(model, census.target.classes, run(tasks, "Sampling"))
    model._forget_rows()
    if (quotas[1:] < sizes[1:]).any():  # the sample left labels out
        labeled = list(compress(partitions, census.counts[:, 1:].sum(axis=1)))
        model._refit_vote(_add_up(model, labeled, census.target))
    return census


def _quotas(sizes: np.ndarray, most: int) -> np.ndarray:
    """How many rows to take: unlabelled ones, then of each class, in proportion."""
    share = most / sizes[1:].sum()
    blanks = most if share >= 1 else most // 4  # too few for a graph, which the vote would undo
    wanted = np.append(blanks, np.maximum(np.ceil(share * sizes[1:]), FEWEST_A_CLASS))
    return np.minimum(wanted.astype(np.int64), sizes)


def _draw(counts: np.ndarray, quotas: np.ndarray, seed: int) -> list[np.ndarray]:
    """For each partition, the ranks of its chosen rows when it is sorted by class.

    The draw is over the whole table, so where the partitions are cut changes nothing.
    """
    rng = np.random.default_rng(seed)
    class_starts, owners, ranks = counts.cumsum(axis=1) - counts, [], []
    for column, starts, quota in zip(counts.T, class_starts.T, quotas, strict=True):
        chosen, ends = rng.choice(column.sum(), quota, replace=False), column.cumsum()
        owner = ends.searchsorted(chosen, "right")
        owners.append(owner)
        ranks.append(chosen - (ends - column)[owner] + starts[owner])
    owner = np.concatenate(owners)
    cuts = np.bincount(owner, minlength=len(counts)).cumsum()[:-1]
    return np.split(np.concatenate(ranks)[owner.argsort()], cuts)


def _take(partition: Partition, target: Target, ranks: np.ndarray) -> _Piece:
    with naming(partition.name):
        column, codes = target.split(partition)
        rows = np.sort(codes.argsort(kind="stable")[ranks])
        table = partition.table(rows)
    return partition.name, table._replace(cells=table.cells.drop(column)), codes[rows]


def _fit_sample(model: CoverClassifier, classes: np.ndarray, pieces: list[_Piece]) -> None:
    names, tables, codes = zip(*pieces, strict=True)
    with naming("the partitions as one table"):
        X = pl.concat([table.cells for table in tables], how="diagonal_relaxed")
    try:
        model.fit(X, with_blanks(classes, np.concatenate(codes)))
    except CellError as error:
        origins = [(name, row) for name, t in zip(names, tables, strict=True) for row in t.rows]
        name, row = origins[error.row]
        with naming(name):
            raise error.renumbered(row) from None


def _add_up(
    model: CoverClassifier, partitions: Sequence[Delayed], target: Target
) -> NormalEquations:
    """Add pairwise, so that no machine gathers every partition's equations."""
    shared = shipped(model)
    terms = [delayed(_equations)(shared, part, target) for part in partitions]
    while len(terms) > 1:
        terms = [delayed(_add)(*terms[i : i + 2]) for i in range(0, len(terms), 2)]
    return run(terms, "Fitting the vote")[0]


def _equations(model: CoverClassifier, partition: Partition, target: Target) -> NormalEquations:
    with naming(partition.name), use_threads(1), serial_blas():
        column, codes = target.split(partition)
        table = partition.table(np.flatnonzero(codes >= 0))
        with table.naming_rows():
            points = model.embed(table.cells.drop(column))
        targets = as_targets(codes[codes >= 0], len(target.classes))
        return normal_equations(model._vote.units, model._vote.bandwidth, points, targets)


def _add(*terms: NormalEquations) -> NormalEquations:
    return NormalEquations._make(map(sum, zip(*terms, strict=True)))
