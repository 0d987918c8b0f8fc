"""Parameters from a file beside the predictions: YAML, JSON or Hydra's list of overrides."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.config.document import read_yaml
from reportgen.errors import InputError
from reportgen.sources.files import File
from reportgen.values import Params, Value, parse_value

_SECRET = re.compile(
    r"(?:^|[._-])(?:password|passwd|secret|credentials?|api_?key|access_?key|(?:auth|access|api|hf)_?token)s?$", re.I
)


def params_in(file: File) -> Params:
    match read_yaml(file.content(), file.name).data:
        case None:
            return {}
        case dict(mapping):
            return flat_params(mapping)
        case list(overrides) if all(isinstance(override, str) for override in overrides):
            pairs = (override.partition("=") for override in overrides)
            return flat_params(
                {name.lstrip("+~"): None if name[:1] == "~" else text.strip("'\"") for name, _, text in pairs}
            )
    raise InputError(file.name, "this holds no parameters", "Save them as `name: value`, or as Hydra's `name=value`.")


def flat_params(mapping: Mapping[str, Any]) -> Params:
    """Nested names joined by dots, less any credentials that were logged with them."""
    return {name: value for name, value in _flat(mapping, "") if not _SECRET.search(name)}


def _flat(mapping: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Value]]:
    for name, value in mapping.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, parse_value(str(value).replace("'", "") if isinstance(value, list) else value)
