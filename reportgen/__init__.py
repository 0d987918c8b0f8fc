"""From a sweep of classifier predictions to a report that says which setting and threshold to ship."""

from importlib import import_module
from typing import TYPE_CHECKING

from reportgen.errors import InputError, ReportgenError
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.api import Results, Roc, evaluate, evaluate_scores, render, roc
    from reportgen.deploy.rule import Rule, load_rule

__version__ = VERSION
__all__ = [
    "InputError", "ReportgenError", "Results", "Roc", "Rule",
    "evaluate", "evaluate_scores", "load_rule", "render", "roc",
]  # fmt: skip


def __getattr__(name: str) -> object:
    """Loads a name on first use, so that importing the package costs nothing and a rule needs only NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    return getattr(import_module("reportgen.deploy.rule" if name in ("Rule", "load_rule") else "reportgen.api"), name)


def __dir__() -> list[str]:
    return __all__
