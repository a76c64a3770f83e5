"""A fitted model applied to a file, block by block."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from spherecover.tables.blocks import FilePath, read_blocks
from spherecover.tables.body import data_rows
from spherecover.tables.table import Layout, Table
from spherecover.tables.writer import table_writer, with_answers

if TYPE_CHECKING:
    from spherecover.estimators.base import BaseCoverClassifier


@dataclass
class Tally:
    """What was written.

    Attributes
    ----------
    statuses : Counter
        Rows by status.
    withheld : int
        Rows left blank for their low confidence.
    layout : Layout
        Of the input.
    note_rows : int
        Rows of units, totals and footnotes that got no answer.
    """

    statuses: Counter[str] = field(default_factory=Counter)
    withheld: int = 0
    layout: Layout = field(default_factory=lambda: Layout({}))
    note_rows: int = 0

    def count(self, answered: Table) -> Table:
        """Add a block that has its answers, and pass it on."""
        predicted, _, status = answered.cells[:, -3:]
        self.statuses.update(dict(status.value_counts().iter_rows()))
        self.withheld += predicted.null_count()
        self.note_rows += answered.note_rows
        self.layout = answered.layout
        return answered


def predict_file(
    model: "BaseCoverClassifier",
    path: FilePath,
    output: FilePath | None,
    *,
    min_confidence: float = 0.0,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Tally:
    """Write a file's rows to ``output`` with ``predicted``, ``confidence`` and ``status`` added.

    CSV and Parquet pass through in blocks, in memory that does not grow with the file.

    Parameters
    ----------
    model : fitted classifier
    path : path
        The new rows. The model's column names find the header.
    output : path or None
        Its extension sets the format. None is standard output.
    min_confidence : float, default=0
        A less confident label is left blank.
    sheet, encoding : str, optional
        As for ``read_table``.

    Returns
    -------
    Tally
    """
    tally = Tally()
    wanted = getattr(model, "feature_names_in_", ())

    def answered() -> Iterator[Table]:
        for block in data_rows(read_blocks(path, wanted, sheet, encoding)):
            with block.naming_rows():
                decisions = model.decide(block.cells)
            yield tally.count(with_answers(block, decisions, min_confidence))

    with table_writer(output) as write:
        write(answered())
    return tally
