"""Conditions such as "precision >= 50%"."""

import math
import re
from collections.abc import Collection
from decimal import Decimal
from typing import cast

from reportgen.errors import ConfigError, suggestion
from reportgen.stats.metrics import AREAS, METRIC
from reportgen.stats.objective import Comparison, Condition
from reportgen.values import NUMBER

_CONDITION = re.compile(rf"([\w. -]+?) ?(>=|<=|>|<) ?({NUMBER.pattern}) ?(%?)", re.ASCII)


def metric_name(text: object, others: Collection[str] = ()) -> str:
    """A metric's first name, from any of its names. `others` are allowed as well."""
    name = re.sub(r"[ -]", "_", str(text).strip().lower())
    if name in METRIC:
        return METRIC[name].name
    if name in others:
        return name
    if name in AREAS:
        fix = "Set conditions on a metric of the point, such as recall or precision."
        raise ConfigError((), f"{name} belongs to a whole curve, not to a threshold", fix)
    raise ConfigError((), f"unknown metric {text!r}", suggestion(name, [*METRIC, *others]))


def tidied(text: object) -> str:
    return " ".join(str(text)[:200].replace("≥", ">=").replace("≤", "<=").replace("−", "-").split())


def parse_condition(text: object, others: Collection[str] = ()) -> Condition:
    match = _CONDITION.fullmatch(tidied(text))
    if not match or not math.isfinite(float(match[3])):
        fix = 'Write one metric, one of >= > <= < and a number, such as "recall >= 0.9" or "recall >= 90%".'
        raise ConfigError((), f"cannot read the condition {text!r}", fix)
    name, bound = metric_name(match[1], others), float(match[3])
    if match[4]:
        bound = float(Decimal(repr(bound)) / 100)
    measured = name.rpartition(".")[2]
    if bound > 1 and (measured in AREAS or (measured in METRIC and METRIC[measured].unit != "number")):
        raise ConfigError((), f"{name} is never above 1", f"For a percentage, write {match[3]}%.")
    return Condition(name, cast(Comparison, match[2]), bound)
