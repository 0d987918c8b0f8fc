"""From a sweep of classifier predictions to a report that says which setting and threshold to ship."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from reportgen.errors import InputError, ReportgenError
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.api import Results, Roc, evaluate, evaluate_scores, render, roc
    from reportgen.deploy.rule import Rule, load_rule
    from reportgen.recording.search import record_search
    from reportgen.recording.trials import record

__version__ = VERSION
__all__ = [
    "InputError", "ReportgenError", "Results", "Roc", "Rule",
    "evaluate", "evaluate_scores", "load_rule", "record", "record_search", "render", "roc",
]  # fmt: skip
_MODULES = {
    "Rule": "deploy.rule",
    "load_rule": "deploy.rule",
    "record": "recording.trials",
    "record_search": "recording.search",
}


def __getattr__(name: str) -> object:
    """Loads a name on first use, so that importing the package costs nothing and a rule needs only NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    if name == "record_search" and not find_spec("sklearn"):
        raise ImportError("record_search needs scikit-learn. Install it with `pip install scikit-learn`.")
    return getattr(import_module(f"reportgen.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
