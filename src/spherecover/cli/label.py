"""``spherecover label``."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from spherecover.cli.account import describe_answers, describe_columns, describe_dataset
from spherecover.cli.fitting import fit
from spherecover.cli.options import Method, MethodOption, MinConfidence, Output, Source, reads_table
from spherecover.cli.terminal import say


@reads_table
def label(
    source: Source,
    output: Output = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the model, for predict (.npz).")
    ] = None,
    min_confidence: MinConfidence = 0.0,
    method: MethodOption = Method.COVER,
) -> None:
    """Fill in the missing labels of a table.

    Writes every row and column back, and adds predicted, confidence and status.
    """
    from spherecover.atomic import atomic_write
    from spherecover.tables.prediction import Tally
    from spherecover.tables.writer import check_room, table_writer, with_answers

    source.protect(output, save)
    tally = Tally()
    with ExitStack() as outputs:
        model_file = outputs.enter_context(atomic_write(save)) if save else None
        write = outputs.enter_context(table_writer(output))
        dataset = source.read()
        check_room(dataset.table, output)
        model = fit(method, source, dataset)
        if model_file:
            model.save(model_file)
        write([tally.count(with_answers(dataset.table, model.decisions_, min_confidence))])
    say(
        *describe_dataset(source.path, dataset),
        *describe_columns(model.schema_),
        *describe_answers(tally, min_confidence, output),
    )
