"""The keys for runs that nobody watches."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field, PlainValidator

from reportgen.config.conditions import parse_condition
from reportgen.config.section import ConfigSection, Scalar, Text, Texts, Word, as_list
from reportgen.stats.metrics import AREAS, METRIC
from reportgen.stats.objective import Condition
from reportgen.values import Value, parse_value

OF_BASELINE, AGE = "baseline.", "age_days"
_GATED = [*AREAS, AGE, *(OF_BASELINE + name for name in (*METRIC, "auc"))]


class Gate(NamedTuple):
    text: str
    condition: Condition


def _gate(text: Any) -> Gate:
    return Gate(str(text).strip(), parse_condition(text, _GATED))


Gates = Annotated[
    tuple[Annotated[Gate, PlainValidator(_gate)], ...], BeforeValidator(as_list, json_schema_input_type=str | list[str])
]


class BaselineConfig(ConfigSection):
    params: dict[str, Annotated[Value, PlainValidator(parse_value, json_schema_input_type=Scalar | None)]] = Field(
        {}, description="The setting in use."
    )
    threshold: float | None = Field(None, description="The threshold in use; yes/no answers need none.")
    thresholds: dict[Text, float] = Field({}, description="With several classes, the threshold of each.")


class Notify(ConfigSection):
    urls: Texts = Field(min_length=1, repr=False, description="Apprise URLs, best given as ${VAR}.")
    when: Annotated[Literal["always", "failure", "change"], Word] = Field(
        "always", description="`always`, on `failure` or on `change`."
    )
