"""Parameters from a file beside the predictions: YAML, JSON or Hydra's list of overrides."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from reportgen.config.document import read_yaml
from reportgen.config.load import Origin
from reportgen.errors import InputError
from reportgen.redaction import is_secret
from reportgen.sources.files import File
from reportgen.values import Params, Value, parse_value

_OVERRIDES, _COMPOSED = "overrides.yaml", "config.yaml"  # side by side in a Hydra run's .hydra folder
_DROPPED = "(dropped)"


def params_in(file: File) -> Params:
    match read_yaml(file.content(), file.name).data:
        case None:
            return {}
        case dict(mapping):
            return flat_params(mapping)
        case list(overrides) if all(isinstance(override, str) for override in overrides):
            return dict(map(_override, overrides))
    raise InputError(file.name, "this holds no parameters", "Save them as `name: value`, or as Hydra's `name=value`.")


def defaults_in(file: File, names: Collection[str]) -> Params:
    """What a Hydra run used for these parameters, which other runs override and it does not."""
    if not names or file.real_name != _OVERRIDES:
        return {}
    found: Params = {}
    with suppress(InputError):
        found |= params_in(file.beside(_COMPOSED))
        settings = params_in(file.beside("hydra.yaml"))  # only this says which option of a config group was chosen
        found |= {name: settings[key] for name in names if (key := f"hydra.runtime.choices.{name}") in settings}
    return {name: found[name] for name in names if name in found}


def _override(override: str) -> tuple[str, Value]:
    name, _, text = override.partition("=")
    if name.startswith("~"):
        return name[1:], _DROPPED
    is_quoted = len(text) > 1 and text[0] == text[-1] in "'\""
    return name.lstrip("+"), text[1:-1] if is_quoted else parse_value(text)


def cleaned(params: Params, origin: Origin) -> Params:
    """Less the secrets that were logged with them. Nothing later need look for any."""
    return {
        origin.variables.cleaned(name): origin.variables.cleaned(value) if isinstance(value, str) else value
        for name, value in params.items()
        if not is_secret(name, value)
    }


def flat_params(mapping: Mapping[str, Any]) -> Params:
    """Nested names joined by dots."""
    return dict(_flat(mapping, ""))


def _flat(mapping: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Value]]:
    for name, value in mapping.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, parse_value(str(value).replace("'", "") if isinstance(value, list) else value)
