"""The keys for runs that nobody watches."""

from os import PathLike
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, WithJsonSchema, WrapValidator, model_validator

from reportgen.config.section import ConfigSection, Scalar, Text, Texts, Word
from reportgen.errors import ConfigError
from reportgen.values import Value, parse_value


def _one_value(given: Any) -> Value:
    if isinstance(given, dict | list | tuple):
        raise ConfigError(
            (), "a parameter needs a plain value here", "Give a number or a word, or quote it as the report has it."
        )
    return parse_value(given)


ParameterValue = Annotated[Value, PlainValidator(_one_value, json_schema_input_type=Scalar | None)]

_NumberOrLevel = Annotated[float, WithJsonSchema({"type": ["number", "string"]})]


class BaselineConfig(ConfigSection):
    rule: Text | None = Field(None, description="The deployed rule.json; `baseline: PATH` is short for this.")
    params: dict[str, ParameterValue] = Field({}, description="The setting in use, in place of `rule`.")
    threshold: _NumberOrLevel | None = Field(None, description="The threshold in use; yes/no answers need none.")
    thresholds: dict[Text, float] = Field({}, description="With several classes, the threshold of each.")
    review: _NumberOrLevel | None = Field(None, description="The review threshold in use, if there is one.")

    @model_validator(mode="after")
    def _named_once(self) -> Self:
        if self.rule is not None and len(self.model_fields_set) > 1:
            raise ConfigError(("rule",), "the file holds the setting and threshold", "Remove the other keys.")
        return self


PathOrBaseline = Annotated[
    BaselineConfig,
    WrapValidator(  # pydantic 2.11.0 cannot write the schema of a BeforeValidator that names this model
        lambda given, validate: validate({"rule": given} if isinstance(given, str | PathLike) else given),
        json_schema_input_type=str | BaselineConfig,
    ),
]


class Notify(ConfigSection):
    urls: Texts = Field(min_length=1, repr=False, description="Apprise URLs, best given as ${VAR}.")
    when: Annotated[Literal["always", "failure", "change"], Word] = Field(
        "always", description="`always`, on `failure` or on `change`."
    )
