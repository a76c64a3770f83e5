"""``spherecover label``."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

import spherecover
from spherecover.cli.account import describe_answers, describe_columns, describe_dataset
from spherecover.cli.cluster import Cluster, Scheduler, Workers, label_on_cluster
from spherecover.cli.fitting import fit
from spherecover.cli.options import Method, MethodOption, MinConfidence, Output, Source, reads_table
from spherecover.cli.summary import describe_summary
from spherecover.cli.terminal import say


@reads_table
def label(
    source: Source,
    output: Output = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the model, for predict (.npz).")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a report, as one offline HTML page.")
    ] = None,
    min_confidence: MinConfidence = 0.0,
    method: MethodOption = Method.COVER,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Fill in the missing labels of a table.

    Writes every row and column back, and adds predicted, confidence and status.
    """
    if (cluster := Cluster(workers, scheduler)).takes(source.path):
        return label_on_cluster(cluster, source, output, save, min_confidence, method, report)

    from spherecover.atomic import atomic_write
    from spherecover.tables.prediction import Tally
    from spherecover.tables.writer import check_room, table_writer, with_answers

    if report:  # a missing extra is found before the work
        from spherecover.report import write_report

    source.protect(output, save, report)
    tally = Tally()
    with ExitStack() as outputs:
        model_file = outputs.enter_context(atomic_write(save)) if save else None
        page = outputs.enter_context(atomic_write(report)) if report else None
        write = outputs.enter_context(table_writer(output))
        dataset = source.read()
        check_room(dataset.table, output)
        model = fit(method, source, dataset)
        if model_file:
            model.save(model_file)
        write([tally.count(with_answers(dataset.table, model.decisions_, min_confidence))])
        summary = spherecover.summarize(model, min_confidence)
        if page:
            write_report(
                model,
                dataset.X,
                page,
                title=f"{dataset.y.name} in {source.path.name}",
                row_numbers=dataset.table.rows,
                min_confidence=min_confidence,
                exclude=dataset.skipped,
            )
    say(
        *describe_dataset(source.path, dataset),
        *describe_columns(model.schema_),
        *describe_answers(tally, min_confidence, output),
        *describe_summary(summary, dataset.table),
        *([f"Saved the model as {save}."] if save else []),
        *([f"Saved the report as {report}."] if report else []),
    )
