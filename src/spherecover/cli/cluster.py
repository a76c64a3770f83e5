"""``label`` and ``predict`` on a folder of Parquet files, which Dask works through."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

import spherecover
from spherecover.atomic import atomic_write
from spherecover.cli.account import describe_answers, describe_columns, describe_labels
from spherecover.cli.options import Method, Source
from spherecover.cli.terminal import counted, say
from spherecover.errors import InputError

Workers = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="For a folder: local processes. Default: one a core."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="For a folder: join this Dask cluster.")
]

_START_METHOD = "distributed.worker.multiprocessing-method"
_CAN_FORK = os.name == "posix"
# Neither polars nor the system libraries of macOS are safe to use after a fork.
_PRELOADED = ["distributed", "numba", "sklearn.base"] if sys.platform == "linux" else []


class Cluster(NamedTuple):
    """Where the work on a folder is to run."""

    workers: int | None
    scheduler: str | None

    def takes(self, path: Path) -> bool:
        """Whether ``path`` is a folder. The options make no sense without one."""
        if self.workers and self.scheduler:
            raise InputError("--workers starts a cluster, and --scheduler joins one. Give one.")
        if (self.workers or self.scheduler) and not path.is_dir():
            raise InputError(
                f"--workers and --scheduler take a folder of Parquet files, and {path} is none."
            )
        return path.is_dir()

    def prepare(self) -> None:
        """Start the process that local workers are forked from. Call it before any slow import.

        It loads their libraries while this one loads its own, and once for all of them.
        """
        if self.scheduler or not _CAN_FORK:
            return
        from multiprocessing import forkserver, resource_tracker

        os.environ["PYTHONSAFEPATH"] = "1"  # or it would import from the current folder
        forkserver.set_forkserver_preload(_PRELOADED)
        resource_tracker.ensure_running()  # its start lifts the mask, so it goes first
        # The workers inherit the mask: they leave Ctrl-C to this process, and print no traceback.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            forkserver.ensure_running()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Start or join the cluster."""
        import dask

        from spherecover.distributed.cluster import join_cluster, local_cluster

        method = "forkserver" if _CAN_FORK else "spawn"
        with ExitStack() as stack:
            if self.scheduler:
                stack.enter_context(join_cluster(self.scheduler))
            else:
                stack.enter_context(dask.config.set({_START_METHOD: method}))
                with _holding_interrupts():  # Dask cannot close a cluster that is half started
                    stack.enter_context(local_cluster(self.workers))
            yield


@contextmanager
def _holding_interrupts() -> Iterator[None]:
    """Put off Ctrl-C until the block ends."""
    heard = []
    previous = signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
    if heard:
        signal.raise_signal(signal.SIGINT)


def label_on_cluster(
    cluster: Cluster,
    source: Source,
    output: Path | None,
    save: Path | None,
    min_confidence: float,
    method: Method,
    report: Path | None,
) -> None:
    """Run ``label`` on a folder."""
    _refuse(report=report, labels=source.labels, sheet=source.sheet, encoding=source.encoding)
    if method != Method.COVER:
        raise InputError(f"--method {method} works on a single file, and not on a folder.")
    output = _required(output)
    if save and any(save.resolve().is_relative_to(p.resolve()) for p in (source.path, output)):
        raise InputError(f"{save} would lie among the Parquet files. Save the model elsewhere.")
    cluster.prepare()
    from spherecover.distributed import label_folder

    model = spherecover.CoverClassifier(
        columns=source.kinds() or None,
        unlabeled="auto" if source.unlabeled is None else source.unlabeled,
        n_jobs=cluster.workers,
    )
    with atomic_write(save) if save else nullcontext() as model_file, cluster.running():
        tally, notes = label_folder(
            model, source.path, source.target, output, min_confidence=min_confidence
        )
        if model_file:
            model.save(model_file)
    say(
        f"Read {counted(tally.statuses.total(), 'row')} from {source.path}.",
        *describe_labels(source.target, tally.statuses["given"], len(model.classes_), notes),
        *describe_columns(model.schema_),
        *describe_answers(tally, min_confidence, output),
    )


def predict_on_cluster(
    cluster: Cluster,
    model: Path,
    folder: Path,
    output: Path | None,
    min_confidence: float,
    sheet: str | None,
    encoding: str | None,
) -> None:
    """Run ``predict`` on a folder."""
    _refuse(sheet=sheet, encoding=encoding)
    output = _required(output)
    cluster.prepare()
    from spherecover.distributed import predict_folder
    from spherecover.progress import show_progress

    fitted = spherecover.load(model)
    with show_progress(), cluster.running():
        tally = predict_folder(fitted, folder, output, min_confidence=min_confidence)
    say(
        f"Read {counted(tally.statuses.total(), 'row')} from {folder}.",
        *describe_answers(tally, min_confidence, output),
    )


def _refuse(**options: object) -> None:
    for option, value in options.items():
        if value:
            raise InputError(f"--{option} works on a single file, and not on a folder.")


def _required(output: Path | None) -> Path:
    if output is None or output == Path("-"):
        raise InputError("A folder's rows go to a new folder. Name it with -o.")
    return output
