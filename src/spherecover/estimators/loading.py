"""Open a saved model, whichever estimator wrote it."""

import os

from spherecover.estimators.archive import open_archive
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.estimators.cml import CMLClassifier
from spherecover.estimators.cover import CoverClassifier
from spherecover.estimators.hbcml import HBCMLClassifier

_ESTIMATORS: dict[str, type[BaseCoverClassifier]] = {
    estimator.__name__: estimator for estimator in (CoverClassifier, CMLClassifier, HBCMLClassifier)
}


def load(path: str | os.PathLike[str]) -> BaseCoverClassifier:
    """Open a model that ``save`` wrote. Loading never runs code from the file.

    Parameters
    ----------
    path : str or path-like

    Returns
    -------
    estimator
        It predicts, decides and explains new rows. What belongs to the fitted rows, such as
        ``transduction_``, is not in the file.

    Raises
    ------
    InputError
        If the file is missing, damaged, of another kind or of a newer version.
    """
    with open_archive(path) as archive:
        return _ESTIMATORS[archive.read("estimator", str)]._from_archive(archive)
