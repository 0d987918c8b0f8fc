"""Libraries that only some features need."""

from importlib import import_module
from types import ModuleType

from reportgen.errors import ReportgenError


def imported(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise ReportgenError(
            f'This needs the package {module}. Install it with `pip install ".[{extra}]"` in reportgen\'s folder.'
        ) from None
