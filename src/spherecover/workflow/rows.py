"""The user's table and labels, in the forms that an estimator takes."""

from typing import Any

import numpy as np

from spherecover.columns.frames import as_table, is_frame
from spherecover.columns.leaks import only_where_labeled
from spherecover.columns.scaling import apply_scaling, standard_scaling
from spherecover.columns.schema import learn_and_encode
from spherecover.estimators.boundary import check_lengths
from spherecover.kernels.blas import serial_blas


@serial_blas()
def scaled_rows(
    X: Any, n_labels: int | None, scale: bool | str, columns: dict[Any, str] | None
) -> tuple[np.ndarray, np.ndarray]:
    """Encode and scale a table as the default classifier does, which takes no label.

    Also return the share of each row's columns that have a value.
    """
    schema, matrix = learn_and_encode(X, kinds=columns, scale=scale)
    if n_labels is not None:
        check_lengths(len(matrix), n_labels)
    firsts = np.unique(schema.owners, return_index=True)[1]  # one feature of each column
    known = 1 - np.isnan(matrix)[:, firsts].mean(axis=1)
    return apply_scaling(standard_scaling(matrix, schema), matrix), known


def giveaways(X: Any, codes: np.ndarray) -> dict[Any, str]:
    """Return, as ``columns`` to ignore, those that are filled only beside a label."""
    frame: Any = as_table(X) if is_frame(X) else ()
    names = only_where_labeled(frame, codes >= 0) if len(frame) == len(codes) else []
    return dict.fromkeys(names, "ignore")


def with_blanks(classes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return the labels of these codes, masked where the code is -1."""
    return np.ma.masked_array(classes[codes], codes < 0)
