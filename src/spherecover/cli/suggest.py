"""``spherecover suggest``."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import spherecover
from spherecover.cli.account import describe_dataset
from spherecover.cli.fitting import settings
from spherecover.cli.options import Output, Source, reads_table
from spherecover.cli.terminal import counted, say
from spherecover.errors import InputError


@reads_table
def suggest(
    source: Source,
    n: Annotated[
        int, typer.Option("-n", metavar="COUNT", min=1, help="How many rows to ask for.")
    ] = 20,
    output: Output = None,
) -> None:
    """Pick the rows that are most worth labelling next.

    Writes them, best first, with their row numbers and an empty target. Fill that in, and pass the
    file to any command with --labels. The table needs no labels yet, nor the target column.
    """
    from spherecover.tables.label_files import questions
    from spherecover.tables.writer import table_writer

    source.protect(output)
    if output and output.is_file() and _holds_labels(output, source.target):
        raise InputError(
            f"{output} holds labels, which would be lost. Pass it with --labels, and write this "
            "round to a new file."
        )
    with table_writer(output) as write:
        dataset = source.read(new_target=True)
        table, X, y, _, skipped, _ = dataset
        with table.naming_rows():
            rows = spherecover.suggest(X, y, n, exclude=skipped, **settings(source, dataset))
        if not len(rows):
            raise InputError("Every row has a label or is marked skip, so none is left to ask.")
        write([questions(table, y.name, rows)])
    say(*describe_dataset(source.path, dataset))
    if y.name not in table.cells and not source.labels:
        say(f"The table has no column {y.name!r}, so this starts from no labels.")
    files = [*(source.labels or ()), output or "FILE"]
    say(
        f"Picked {counted(len(rows), 'row')} to label, best first.",
        f"Fill in {y.name!r}, or type skip. Then run suggest or label with",
        "  " + " ".join(f"--labels {shlex.quote(str(file))}" for file in files),
    )


def _holds_labels(path: Path, target: str) -> bool:
    from spherecover.tables.reader import read_dataset

    try:
        return read_dataset(path, target, unlabeled="").y.count() > 0
    except InputError:  # it is no such table
        return False
