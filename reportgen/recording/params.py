"""A setting's parameters as plain Python values, with no secrets. Any other object becomes its text."""

import inspect
import os
import re
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from reportgen.redaction import is_secret, redacted
from reportgen.values import ascending


def storable(params: Mapping[Any, Any]) -> dict[Any, Any]:
    return {_plain(name): _plain(value) for name, value in params.items() if not is_secret(str(name), value)}


def checksums(params: Mapping[Any, Any]) -> dict[str, int]:
    """For the parameters whose stored form may not tell two values apart. They are too short to give a secret away."""
    stored = storable(params)
    whole = {name: _in_full(value) for name, value in params.items()}
    return {
        str(name): zlib.crc32(repr(own).encode()) & 0xFFFF
        for name, own in whole.items()
        if name not in stored or repr(own) != repr(stored[name])
    }


def _in_full(value: Any) -> Any:
    """With its secrets, and with all that an estimator's text leaves out."""
    if isinstance(value, Mapping):
        return _in_order({_plain(key): _in_full(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_in_full, value))
    if hasattr(value, "get_params") and not inspect.isclass(value):
        return type(value).__name__, _in_full(value.get_params(deep=False))
    return str.__str__(value) if isinstance(value, str) else _plain(value)


def _in_order(mapping: dict[Any, Any]) -> dict[Any, Any]:
    """Equal dicts are one value, in whichever order they were built."""
    return dict(sorted(mapping.items(), key=lambda item: ascending(str(item[0]))))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, Mapping):
        return _in_order(storable(value))
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_plain, value))
    return redacted(str.__str__(value) if isinstance(value, str) else _text(value))


def _text(value: Any) -> str:
    """The same in every process, and different for objects that differ."""
    if inspect.isfunction(value) and "<" in value.__qualname__:  # a lambda or a closure: its name does not tell it
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        code = value.__code__.co_code, value.__code__.co_consts, value.__code__.co_names, value.__defaults__, held
        return f"{value.__name__.strip('<>')} {zlib.crc32(_without_addresses(code).encode()):08x}"
    if inspect.isroutine(value) or inspect.isclass(value):
        return str(getattr(value, "__qualname__", value))
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(repr(_plain(item)) for item in value)) + "}"
    if isinstance(value, os.PathLike):
        return str(value)
    if not (text := _without_addresses(value)).endswith(" object>"):
        return text
    fields = {name: own for name, own in getattr(value, "__dict__", {}).items() if not name.startswith("_")}
    listed = ", ".join(f"{name}={_without_addresses(own)}" for name, own in fields.items() if not is_secret(name, own))
    return f"{type(value).__name__}({listed})"


def _without_addresses(value: Any) -> str:
    return " ".join(re.sub(r' at 0x[0-9A-Fa-f]+(, file "[^"]*", line \d+)?', "", repr(value)).split())
