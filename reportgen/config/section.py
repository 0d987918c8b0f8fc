"""What every part of the config has in common."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from reportgen.errors import ConfigError, suggestion
from reportgen.values import NUMBER, is_number, parse_value


class ConfigSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        """Keys may be in any case, and one left empty takes its default."""
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        tidy: dict[str, Any] = {}
        for key, value in given.items():
            name = str(key).strip().lower()
            if name not in known:
                raise ConfigError((key,), f"unknown key {key!r}", suggestion(name, known))
            if name in tidy:
                raise ConfigError((key,), f"the key {name!r} is given twice", "Remove one of them.")
            tidy[name] = value
        return {name: value for name, value in tidy.items() if value is not None}

    def exactly_one(self, *keys: str) -> None:
        given = [key for key in keys if getattr(self, key) is not None]
        if not given:
            others = " or ".join(f"`{key}`" for key in keys[1:])
            raise ConfigError((), f"the key {keys[0]!r} is missing", f"Add it, or {others} in its place.")
        if len(given) > 1:
            raise ConfigError((given[1],), f"`{given[0]}` and `{given[1]}` exclude each other", "Keep one.")


def as_text(given: Any) -> Any:
    if isinstance(given, dict) and list(given.values()) == [None]:
        (name,) = given
        raise ConfigError((), f"YAML reads {{{name}}} as a mapping", f'Put it in quotes: "{{{name}}}".')
    return given if isinstance(given, dict | list | tuple) else str(given)


def as_list(given: Any) -> Any:
    given = given.tolist() if hasattr(given, "tolist") else given  # NumPy and pandas, from Python
    return list(given) if isinstance(given, list | tuple | range) else [given]


def as_word(given: Any) -> Any:
    return given.strip().lower() if isinstance(given, str) else given


def from_percent(given: Any) -> Any:
    is_percent = isinstance(given, str) and given.endswith("%") and NUMBER.fullmatch(given[:-1].strip())
    return float(given[:-1]) / 100 if is_percent else given


def _number_or_name(given: Any) -> float | str:
    if isinstance(given, bool) or not isinstance(text := as_text(given), str) or not text.strip():
        raise ConfigError((), "this is neither a number nor the name of a column", "Give one of those.")
    return float(text) if is_number(parse_value(text)) else text


Share = Annotated[float, Field(gt=0, lt=1), BeforeValidator(from_percent)]
NumberOrName = Annotated[float | str, PlainValidator(_number_or_name, json_schema_input_type=float | str)]
Scalar = str | float | bool
Text = Annotated[str, BeforeValidator(as_text, json_schema_input_type=Scalar)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(as_list, json_schema_input_type=Scalar | list[Scalar])]
Word = BeforeValidator(as_word)
