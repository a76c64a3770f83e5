"""A folder of Parquet files in, and one like it out."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from dask.delayed import delayed
from sklearn.utils.validation import check_is_fitted

from spherecover.distributed.census import Target
from spherecover.distributed.cluster import run, shipped
from spherecover.distributed.fitting import fit_partitions
from spherecover.distributed.labeling import label_partition
from spherecover.distributed.partitions import FilePartition, split_folder
from spherecover.errors import InputError
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.estimators.cover import CoverClassifier
from spherecover.progress import show_progress
from spherecover.tables.blocks import FilePath
from spherecover.tables.prediction import Tally
from spherecover.tables.writer import table_writer

_FILE_SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".xlsx")


def label_folder(
    model: CoverClassifier,
    folder: FilePath,
    target: str,
    output: FilePath,
    *,
    min_confidence: float = 0.0,
) -> tuple[Tally, list[str]]:
    """Fit a model to a folder of Parquet files, and write them with their labels filled in.

    Every worker must see both folders under the same paths as the caller.

    Parameters
    ----------
    model : CoverClassifier
        It is fitted in place. Like a loaded model, it keeps no answers for the fitted rows.
    folder : path
        Names that start with ``.`` or ``_`` are passed over.
    target : str
        The column of labels, which are cleaned as by ``read_table``.
    output : path
        A new or empty folder. It appears whole or not at all, with the files under their own
        names, and ``predicted``, ``confidence`` and ``status`` added. Given labels are kept.
    min_confidence : float, default=0
        A less confident label is left blank.

    Returns
    -------
    tally : Tally
        The rows by status.
    notes : list of str
        The spellings that were merged.
    """
    with show_progress(model.verbose), _new_folder(Path(output), Path(folder)) as draft:
        partitions = split_folder(Path(folder))
        census = fit_partitions(model, [delayed(part) for part in partitions], target)
        return _write_all(model, partitions, census.target, min_confidence, draft), census.notes


def predict_folder(
    model: BaseCoverClassifier, folder: FilePath, output: FilePath, *, min_confidence: float = 0.0
) -> Tally:
    """Write a folder's files with a fitted model's answers added, as in ``label_folder``."""
    check_is_fitted(model)
    with show_progress(model.verbose), _new_folder(Path(output), Path(folder)) as draft:
        return _write_all(model, split_folder(Path(folder)), None, min_confidence, draft)


def _write_all(
    model: BaseCoverClassifier,
    partitions: Sequence[FilePartition],
    target: Target | None,
    min_confidence: float,
    draft: Path,
) -> Tally:
    for partition in partitions:  # here, so that no late task brings a failed run's draft back
        (draft / partition.output).parent.mkdir(parents=True, exist_ok=True)
    shared, total = shipped(model), Tally()
    tasks = [delayed(_write)(shared, part, target, min_confidence, draft) for part in partitions]
    for tally in run(tasks, "Labelling"):
        total.statuses += tally.statuses
        total.withheld += tally.withheld
    for leftover in draft.rglob(".*.part"):  # of a worker that was killed while it wrote
        leftover.unlink(missing_ok=True)
    if not all((draft / partition.output).exists() for partition in partitions):
        raise InputError("The workers wrote to another disk. They must share the output folder.")
    return total


def _write(
    model: BaseCoverClassifier,
    partition: FilePartition,
    target: Target | None,
    min_confidence: float,
    draft: Path,
) -> Tally:
    tally = Tally()
    table = tally.count(label_partition(model, partition, target, min_confidence))
    with table_writer(draft / partition.output) as write:
        write([table._replace(cells=table.cells.drop(partition.path_columns()))])
    return tally


@contextmanager
def _new_folder(output: Path, source: Path) -> Iterator[Path]:
    """Yield a hidden folder, which becomes ``output`` once the block ends without an error."""
    final = output.resolve()
    if output.suffix.lower() in _FILE_SUFFIXES:
        raise InputError(f"Cannot write {output}: a folder's rows go to a folder of Parquet files.")
    if final.is_relative_to(source.resolve()):
        raise InputError(f"Cannot write {output}: it would become part of the table in {source}.")
    if final.exists() and not (final.is_dir() and not any(final.iterdir())):
        raise InputError(f"{output} exists already. Remove it, or name a new folder.")
    draft = final.with_name(f".{final.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        draft.mkdir()
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from None
    try:
        if final.exists():
            shutil.copymode(final, draft)
        yield draft
        with suppress(FileNotFoundError):
            final.rmdir()
        draft.rename(final)
    finally:
        with suppress(OSError):  # moved first, out of the reach of tasks that are still running
            shutil.rmtree(draft.rename(draft.with_suffix(".failed")))
