"""The account of a run: how the file was read, and what was written."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from spherecover.cli.terminal import counted

if TYPE_CHECKING:
    from spherecover.columns.schema import Schema
    from spherecover.tables.prediction import Tally
    from spherecover.tables.reader import Dataset
    from spherecover.tables.table import Layout

_MOST_NOTES = 10
_WIDTH = 80
_STATUSES = {
    "given": "had a label",
    "covered": "inside covers of one class",
    "contested": "inside covers of several classes",
    "uncovered": "inside no cover",
}


def describe_file(path: Path, n_rows: int, layout: "Layout", note_rows: int) -> str:
    """Say what was read, with all that is not plain about the file."""
    remarks = [f"sheet {layout.sheet!r}"] if layout.sheet else []
    if layout.dialect and not layout.dialect.encoding.startswith("utf-8"):
        remarks.append(f"encoding {layout.dialect.encoding}")
    if layout.header_row > 1:
        remarks.append(f"header in row {layout.header_row}")
    if note_rows:
        remarks.append(f"{counted(note_rows, 'row')} of units, totals or notes set aside")
    name = "standard input" if path == Path("-") else path.name
    aside = f" ({'; '.join(remarks)})" if remarks else ""
    return f"Read {counted(n_rows, 'row')} from {name}{aside}."


def describe_dataset(path: Path, dataset: "Dataset") -> Iterator[str]:
    """Say what was read, and what was made of the labels."""
    table, labels = dataset.table, dataset.y.drop_nulls()
    yield describe_file(path, len(table.rows), table.layout, table.note_rows)
    yield from describe_labels(labels.name, len(labels), labels.n_unique(), dataset.notes)


def describe_labels(target: str, n_labeled: int, n_classes: int, notes: list[str]) -> Iterator[str]:
    """Count the labels, and say where they were not taken as typed."""
    classes = counted(n_classes, "class", "classes")
    if n_labeled:
        yield f"Labels in {target!r}: {counted(n_labeled, 'row')}, {classes}."
    yield from (f"  {note}" for note in notes[:_MOST_NOTES])
    if len(notes) > _MOST_NOTES:
        yield f"  And {len(notes) - _MOST_NOTES:,} more of the kind."


def describe_columns(schema: "Schema") -> Iterator[str]:
    """Say what each column was taken for, and why any was left out."""
    from spherecover.columns.column import listed

    used: dict[str, list[str]] = defaultdict(list)
    unused: dict[str, list[str]] = defaultdict(list)
    for column in schema.columns:
        (used[column.kind] if column.width else unused[column.reason]).append(column.name)
    yield "Columns (--column and --ignore overrule):"
    for kind, names in used.items():
        yield from _wrapped(f"  {kind:<10}", listed(names))
    yield from (f"  {'not used':<10} {listed(names)}: {why}" for why, names in unused.items())


def _wrapped(lead: str, names: str) -> Iterator[str]:
    """Break a list of quoted names between two of them, never inside one."""
    line = lead
    for name in re.split(r"(?<=['\"],) ", names):
        if len(line) > len(lead) and len(line) + len(name) >= _WIDTH:
            yield line
            line = " " * len(lead)
        line += f" {name}"
    yield line


def describe_answers(tally: "Tally", min_confidence: float, output: Path | None) -> Iterator[str]:
    """Count the rows by status."""
    yield f"Wrote {output}:" if output else "Rows by status:"
    width = len(f"{max(tally.statuses.values()):,}")
    for status, meaning in _STATUSES.items():
        if tally.statuses[status]:
            yield f"  {status:<10} {tally.statuses[status]:>{width},}  {meaning}"
    yield "  (A cover is a ball around labelled rows of one class.)"
    if min_confidence:
        yield f"Left {counted(tally.withheld, 'row')} blank: confidence below {min_confidence:g}."
