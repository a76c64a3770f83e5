"""Fill in the labels of a table from a few labelled rows.

The public names load on first use, so that importing the package, and ``spherecover --help``,
pay for neither numba nor scikit-learn.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "CMLClassifier": "estimators.cml",
    "CoverClassifier": "estimators.cover",
    "HBCMLClassifier": "estimators.hbcml",
    "InputError": "errors",
    "LabeledKFold": "workflow.folds",
    "evaluate": "workflow.evaluation",
    "load": "estimators.loading",
    "nearest_neighbors": "kernels.neighbors",
    "read_table": "tables.reader",
    "suggest": "workflow.suggestion",
    "summarize": "workflow.summary",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
