"""Parameters in JSON that come back as they were: JSON has no tuples, no infinity and only text for keys."""

import math
from typing import Any

from reportgen.values import Value


def encoded(value: Any) -> Any:
    match value:
        case float() if not math.isfinite(value):
            return {"float": str(value)}
        case tuple():
            return {"tuple": list(map(encoded, value))}
        case dict():
            return {"dict": [[encoded(key), encoded(item)] for key, item in value.items()]}
        case list():
            return list(map(encoded, value))
    return value


def decoded(stored: Any) -> Any:
    """Raises ValueError or TypeError if it is damaged."""
    match stored:
        case {"float": str(text)}:
            return float(text)
        case {"tuple": list(items)}:
            return tuple(map(decoded, items))
        case {"dict": list(pairs)}:
            return {decoded(key): decoded(item) for key, item in pairs}
        case dict():
            raise ValueError("a parameter is of no known kind")
        case list():
            return list(map(decoded, stored))
    return stored


def as_value(stored: Any) -> Value:
    """As one cell of a table: a tuple, list or dict is its text."""
    return repr(decoded(stored)) if isinstance(stored, dict | list) else stored
