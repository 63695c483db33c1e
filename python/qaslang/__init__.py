"""Models between metric spaces, as scikit-learn estimators that compile to C libraries."""

from ._handle import QasError, QasWarning
from ._model import Model, load
from ._native import VERSION as __version__

__all__ = ["Model", "QasError", "QasWarning", "__version__", "load"]
