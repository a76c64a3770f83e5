"""``spherecover evaluate``."""

import json
from typing import Annotated

import typer

import spherecover
from spherecover.cli.account import describe_dataset
from spherecover.cli.fitting import build_estimator, settings
from spherecover.cli.options import Method, Source, reads_table
from spherecover.cli.terminal import say


@reads_table
def evaluate(
    source: Source,
    methods: Annotated[
        list[Method] | None,
        typer.Option("--method", help="The classifier. Repeat it to compare with the first."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """Measure how well the labels are filled in.

    Hides a fifth of the given labels at a time, and compares what comes back.
    """
    dataset = source.read()
    models = {m.value: build_estimator(m, source, dataset) for m in methods or [Method.COVER]}
    with dataset.table.naming_rows():
        found = spherecover.evaluate(models, dataset.X, dataset.y, **settings(source, dataset))
    say(*describe_dataset(source.path, dataset))
    print(json.dumps(found.to_dict(), indent=2, default=str) if as_json else found)
