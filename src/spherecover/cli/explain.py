"""``spherecover explain``."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from spherecover.cli.account import describe_dataset
from spherecover.cli.fitting import fit
from spherecover.cli.options import Method, MethodOption, Source, reads_table
from spherecover.cli.terminal import counted, say
from spherecover.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from spherecover.estimators.answers import Explanation, Part
    from spherecover.tables.table import Table

_MOST = 6


@reads_table
def explain(
    source: Source,
    rows: Annotated[
        list[int],
        typer.Option("--row", metavar="NUMBER", help="As a spreadsheet numbers it. Repeatable."),
    ],
    method: MethodOption = Method.COVER,
) -> None:
    """Show why a row gets its label.

    Lists the rows, covers or chain behind the answer, and the columns that weighed most.
    """
    dataset = source.read()
    positions = [_position(row, dataset.table) for row in rows]
    explanations = fit(method, source, dataset).explain(rows=positions)
    say(*describe_dataset(source.path, dataset))
    for position, explanation in zip(positions, explanations, strict=True):
        print("", *_describe(explanation, position, dataset.table), sep="\n")


def _position(row: int, table: "Table") -> int:
    if row not in table.rows:
        raise InputError(
            f"Row {row} holds no data. As a spreadsheet numbers them, the table's rows run from "
            f"{table.rows[0]} to {table.rows[-1]}."
        )
    return int(table.rows.searchsorted(row))


def _describe(explanation: "Explanation", position: int, table: "Table") -> Iterator[str]:
    from spherecover.workflow.text import shown, text_table

    label, confidence, status, rival, score, parts, columns = explanation
    answer = "as given" if status == "given" else f"with confidence {confidence:.2f} ({status})"
    yield f"Row {table.rows[position]} is {shown(label)}, {answer}."
    if rival is None:
        yield "No other class has a label."
        return
    yield f"Evidence for {shown(label)} (+) and for its nearest rival, {shown(rival)} (-):"
    yield ""
    terms = [(_source(p, table), p.label, f"{p.contribution:+.3f}") for p in parts[:_MOST]]
    if rest := parts[_MOST:]:
        weight = sum(part.contribution for part in rest)
        terms.append((counted(len(rest), "smaller term"), None, f"{weight:+.3f}"))
    total = ("total", None, f"{score:+.3f}")
    yield from text_table(("Evidence", "Class", "Weight"), [*terms, total], left=2)
    yield ""
    cells = table.cells[position]
    weighed = [
        (
            name,
            _value(cells[name]),
            label if share > 0 else rival,
            f"{abs(share):.0%}",
        )
        for name, share in list(columns.items())[:_MOST]
        if abs(share) >= 0.005
    ]
    yield from text_table(("Column", "Value", "Speaks for", "Share"), weighed, left=3)


def _value(cell: "pl.Series") -> str:
    from spherecover.columns.spelling import MISSING, fold_cell
    from spherecover.tables.table import as_text

    text = as_text(cell).item() or ""
    return "missing" if fold_cell(text) in MISSING else text.strip()


def _source(part: "Part", table: "Table") -> str:
    rows = [str(table.rows[row]) for row in part.rows]
    match part.kind:
        case "chain":
            return "chain to row " + " > ".join(
                rows if len(rows) < 4 else [rows[0], "...", rows[-1]]
            )
        case "graph":
            return "labels spread by neighbours"
        case "mixture":
            return "the shapes of the classes"
        case "unit" if rows:
            return f"likeness to row {rows[0]}"
        case "other units":
            return "likeness to other rows"
        case _:
            return f"nearest {part.kind}, around row {rows[0]}" if rows else part.kind
