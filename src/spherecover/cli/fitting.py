"""The step that the fitting commands share: read the table, build the estimator, fit it."""

from typing import TYPE_CHECKING, Any

import spherecover
from spherecover.cli.options import Method, Source
from spherecover.errors import InputError

if TYPE_CHECKING:
    from spherecover.estimators.base import BaseCoverClassifier
    from spherecover.tables.reader import Dataset

_ESTIMATORS: dict[Method, tuple[str, dict[str, str]]] = {
    Method.COVER: ("CoverClassifier", {}),
    Method.HBCML: ("HBCMLClassifier", {}),
    Method.CML: ("CMLClassifier", {"fallback": "boundary"}),
    Method.CML_CENTER: ("CMLClassifier", {"fallback": "center"}),
}


def settings(source: Source, dataset: "Dataset") -> dict[str, Any]:
    """Return ``columns`` and ``unlabeled``, for an estimator or a function of the workflow."""
    # Reading has blanked the marker that the user named, so a -1 that is left is a class.
    unlabeled = "auto" if source.unlabeled is None else None
    return {"columns": dataset.columns or None, "unlabeled": unlabeled}


def build_estimator(method: Method, source: Source, dataset: "Dataset") -> "BaseCoverClassifier":
    """Return the unfitted estimator that ``--method`` names."""
    name, parameters = _ESTIMATORS[method]
    return getattr(spherecover, name)(**parameters, **settings(source, dataset))


def fit(method: Method, source: Source, dataset: "Dataset") -> "BaseCoverClassifier":
    """Fit on every row of the table."""
    from spherecover.progress import stage

    if not dataset.y.count():
        advice = "`spherecover suggest` picks the rows to label first."
        if source.labels:
            advice = f"Fill in that column of {source.labels[-1]}, and save it."
        raise InputError(f"No row has a label in {dataset.y.name!r}. {advice}")
    with stage("Fitting"), dataset.table.naming_rows():
        return build_estimator(method, source, dataset).fit(dataset.X, dataset.y)
