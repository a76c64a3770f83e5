"""A Dask frame in, a Dask frame out."""

from typing import TYPE_CHECKING, Any

import pandas as pd
from dask.delayed import delayed
from sklearn.utils.validation import check_is_fitted

from spherecover.distributed.census import Target
from spherecover.distributed.cluster import shipped
from spherecover.distributed.fitting import fit_partitions
from spherecover.distributed.labeling import label_partition
from spherecover.distributed.partitions import FramePartition
from spherecover.errors import InputError
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.estimators.cover import CoverClassifier
from spherecover.progress import show_progress
from spherecover.tables.writer import added_names

if TYPE_CHECKING:
    from dask.dataframe import DataFrame


def label_frame(
    model: CoverClassifier, frame: "DataFrame", target: str, *, min_confidence: float = 0.0
) -> "DataFrame":
    """Fit a model to a Dask frame, and return the frame with its labels filled in.

    The fit runs now, and reads the frame two or three times. The result is lazy.

    Parameters
    ----------
    model : CoverClassifier
        It is fitted in place. Like a loaded model, it keeps no answers for the fitted rows.
    frame : dask.dataframe.DataFrame of shape (n_rows, n_columns)
    target : str
        The column of labels, which are cleaned as by ``read_table``.
    min_confidence : float, default=0
        A less confident label is left blank.

    Returns
    -------
    dask.dataframe.DataFrame of shape (n_rows, n_columns + 3)
        With ``predicted``, ``confidence`` and ``status``. Given labels are kept.
    """
    _check_frame(frame)
    partitions = [delayed(FramePartition)(part, i) for i, part in enumerate(frame.to_delayed())]
    with show_progress(model.verbose):
        census = fit_partitions(model, partitions, str(target))
    return _map(model, frame, census.target, min_confidence)


def predict_frame(
    model: BaseCoverClassifier, frame: "DataFrame", *, min_confidence: float = 0.0
) -> "DataFrame":
    """Return a lazy Dask frame with a fitted model's answers added, as in ``label_frame``."""
    _check_frame(frame)
    return _map(model, frame, None, min_confidence)


def _check_frame(frame: Any) -> None:
    if not hasattr(frame, "map_partitions") or getattr(frame, "ndim", 0) != 2:
        raise InputError(f"This takes a Dask frame, not a {type(frame).__name__}.")


def _map(
    model: BaseCoverClassifier, frame: "DataFrame", target: Target | None, min_confidence: float
) -> "DataFrame":
    check_is_fitted(model)
    dtypes = pd.array(model.classes_).dtype, "float64", "string"  # nullable, for min_confidence
    added = dict(zip(added_names(map(str, frame.columns)), dtypes, strict=True))
    meta = frame._meta.assign(**{name: pd.Series(dtype=dtype) for name, dtype in added.items()})
    return frame.map_partitions(_answer, shipped(model), target, min_confidence, added, meta=meta)


def _answer(
    frame: pd.DataFrame,
    model: BaseCoverClassifier,
    target: Target | None,
    min_confidence: float,
    added: dict[str, Any],
    partition_info: Any = None,
) -> pd.DataFrame:
    answers: Any = [[]] * len(added)
    if len(frame):
        partition = FramePartition(frame, partition_info["number"])
        cells = label_partition(model, partition, target, min_confidence).cells
        answers = [cells[name].to_pandas(use_pyarrow_extension_array=True) for name in added]
    columns = map(pd.array, answers, added.values())
    return frame.assign(**dict(zip(added, columns, strict=True)))
