"""The last pass, for one partition."""

import numpy as np

from spherecover.distributed.census import Target
from spherecover.distributed.partitions import Partition, naming
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.tables.table import Table
from spherecover.tables.writer import with_answers


def label_partition(
    model: BaseCoverClassifier, partition: Partition, target: Target | None, min_confidence: float
) -> Table:
    """Return the rows with the model's answers. With a ``target``, given labels are kept."""
    with naming(partition.name):
        table = partition.table()
        column, codes = target.split(partition) if target else (None, np.zeros(0, int))
        with table.naming_rows():
            decisions = model.decide(table.cells.drop(column or []))
    given = np.flatnonzero(codes >= 0)
    decisions.label[given] = model.classes_[codes[given]]
    decisions.confidence[given], decisions.status[given] = 1, "given"
    return with_answers(table, decisions, min_confidence)
