"""Fill in the labels of a table from a few labelled rows.

The public names load on first use, so that importing the package, and ``spherecover --help``,
pay for neither numba nor scikit-learn. Type checkers, editors and the manual read the imports.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from spherecover.distributed import label_folder as label_folder
    from spherecover.distributed import label_frame as label_frame
    from spherecover.distributed import local_cluster as local_cluster
    from spherecover.distributed import predict_folder as predict_folder
    from spherecover.distributed import predict_frame as predict_frame
    from spherecover.errors import InputError as InputError
    from spherecover.estimators.cml import CMLClassifier as CMLClassifier
    from spherecover.estimators.cover import CoverClassifier as CoverClassifier
    from spherecover.estimators.hbcml import HBCMLClassifier as HBCMLClassifier
    from spherecover.estimators.loading import load as load
    from spherecover.kernels.neighbors import nearest_neighbors as nearest_neighbors
    from spherecover.tables.prediction import predict_file as predict_file
    from spherecover.tables.reader import read_table as read_table
    from spherecover.workflow.evaluation import evaluate as evaluate
    from spherecover.workflow.folds import LabeledKFold as LabeledKFold
    from spherecover.workflow.suggestion import suggest as suggest
    from spherecover.workflow.summary import summarize as summarize
else:
    _HOMES = {
        "CMLClassifier": "estimators.cml",
        "CoverClassifier": "estimators.cover",
        "HBCMLClassifier": "estimators.hbcml",
        "InputError": "errors",
        "LabeledKFold": "workflow.folds",
        "evaluate": "workflow.evaluation",
        "label_folder": "distributed",
        "label_frame": "distributed",
        "load": "estimators.loading",
        "local_cluster": "distributed",
        "nearest_neighbors": "kernels.neighbors",
        "predict_file": "tables.prediction",
        "predict_folder": "distributed",
        "predict_frame": "distributed",
        "read_table": "tables.reader",
        "suggest": "workflow.suggestion",
        "summarize": "workflow.summary",
    }
    # `import *` and help() fetch every listed name, and must work without the dask extra.
    __all__ = [name for name, home in _HOMES.items() if home != "distributed"]

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__():
        return [*globals(), *__all__]
