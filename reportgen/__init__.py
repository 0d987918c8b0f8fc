"""From a sweep of classifier predictions to a report that says which setting and threshold to ship."""

from typing import TYPE_CHECKING

from reportgen.errors import InputError, ReportgenError
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.api import Results, Roc, evaluate, evaluate_scores, render, roc

__version__ = VERSION
__all__ = ["InputError", "ReportgenError", "Results", "Roc", "evaluate", "evaluate_scores", "render", "roc"]


def __getattr__(name: str) -> object:
    """Loads the API on first use, so that importing the package costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    from reportgen import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
