"""What every part of the config has in common."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from reportgen.errors import ConfigError, suggestion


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


Scalar = str | float | bool
Text = Annotated[str, BeforeValidator(as_text, json_schema_input_type=Scalar)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(as_list, json_schema_input_type=Scalar | list[Scalar])]
Word = BeforeValidator(as_word)
