"""Gates such as "auc >= 0.8", "baseline.recall >= 60%", "f1 >= baseline.f1 - 0.01" and "age_days <= 2"."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, PlainValidator

from reportgen.config.conditions import metric_name, named, parse_condition, tidied
from reportgen.config.section import as_list
from reportgen.errors import ConfigError
from reportgen.stats.metrics import AREAS, METRIC
from reportgen.stats.objective import Condition
from reportgen.values import NUMBER

_AGE, _BASELINE = "age_days", "baseline."
_FACTOR = rf"(?![+-]){NUMBER.pattern}"
_RELATIVE = re.compile(
    rf"(?P<left>[^<>]+?[<>]=?) ?(?:(?P<before>{_FACTOR}) ?\* ?)?baseline\.(?P<name>(?:[^<>*]+?\.)??[a-z]\w*)"
    rf"(?: ?\* ?(?P<after>{_FACTOR}))?(?: ?(?P<sign>[+-]) ?(?P<offset>{_FACTOR} ?%?))?",
    re.ASCII | re.IGNORECASE,
)


class Gate(NamedTuple):
    text: str
    subject: Literal["new", "in_use", "age"]
    condition: Condition
    factor: float | None = None  # so many times the figure of the rule in use is added to the bound

    @property
    def needs_baseline(self) -> bool:
        return self.subject == "in_use" or self.factor is not None

    @property
    def is_on_metric(self) -> bool:
        """Or on an area, and not on an attribute or the data's age."""
        return self.condition.name in (*METRIC, *AREAS)


def parse_gate(given: Any) -> Gate:
    text = str(given).strip()
    if re.search(r"[<>].*[a-z]{2}", tidied(text), re.IGNORECASE):  # a name on the right
        return _relative(text)
    if tidied(text).lower().startswith(_BASELINE):
        return Gate(text, "in_use", parse_condition(tidied(text)[len(_BASELINE) :]))
    condition = parse_condition(text)
    return Gate(text, "age" if re.fullmatch("age[_ -]days", condition.name, re.IGNORECASE) else "new", condition)


def named_gate(gate: Gate, attributes: Collection[str]) -> Gate:
    others = [*AREAS, *([] if gate.needs_baseline else [_AGE])]
    return gate._replace(condition=named(gate.condition, attributes, others))


def _relative(text: str) -> Gate:
    fix = 'Compare a metric with a number, or with the same metric of the rule in use: "f1 >= baseline.f1 - 0.01".'
    if not (match := _RELATIVE.fullmatch(tidied(text))):
        raise ConfigError((), f"cannot read the gate {text!r}", fix)
    condition = parse_condition(f"{match['left']} {match['offset'] or 0}")
    if match["name"].lower() in (*METRIC, *AREAS):
        metric_name(condition.name, AREAS)  # a slip on the left gets a suggestion
    right = parse_condition(f"{match['name']} > 0")
    if (right.name, right.target) != (condition.name, condition.target):
        raise ConfigError((), f"the gate {text!r} compares two different metrics", fix)
    offset = -condition.bound if match["sign"] == "-" else condition.bound
    return Gate(text, "new", replace(condition, bound=offset), float(match["before"] or 1) * float(match["after"] or 1))


Gates = Annotated[
    tuple[Annotated[Gate, PlainValidator(parse_gate)], ...],
    BeforeValidator(as_list, json_schema_input_type=str | list[str]),
]
