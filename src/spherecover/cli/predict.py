"""``spherecover predict``."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from spherecover.cli.account import describe_answers, describe_file
from spherecover.cli.cluster import Cluster, Scheduler, Workers, predict_on_cluster
from spherecover.cli.options import (
    Encoding,
    MinConfidence,
    Output,
    Sheet,
    TablePath,
    refuse_overwriting,
)
from spherecover.cli.terminal import say


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from label --save.")],
    path: TablePath,
    output: Output = None,
    min_confidence: MinConfidence = 0.0,
    sheet: Sheet = None,
    encoding: Encoding = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Label new rows with a saved model.

    Writes every row and column back, and adds predicted, confidence and status.
    """
    if (cluster := Cluster(workers, scheduler)).takes(path):
        return predict_on_cluster(cluster, model, path, output, min_confidence, sheet, encoding)

    from spherecover.estimators.loading import load
    from spherecover.progress import show_progress
    from spherecover.tables.prediction import predict_file

    refuse_overwriting([model, path], (output,))
    with show_progress(output is not None or not sys.stdout.isatty()):  # not in among the rows
        tally = predict_file(
            load(model), path, output, min_confidence=min_confidence, sheet=sheet, encoding=encoding
        )
    say(
        describe_file(path, tally.statuses.total(), tally.layout, tally.note_rows),
        *describe_answers(tally, min_confidence, output),
    )
