"""Conditions such as "precision >= 50%"."""

import math
import re
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal
from typing import cast

from reportgen.errors import ConfigError, suggestion
from reportgen.stats.metrics import AREAS, METRIC
from reportgen.stats.objective import Comparison, Condition
from reportgen.values import NUMBER

_CONDITION = re.compile(rf"([^<>=]+?) ?(>=|<=|>|<) ?({NUMBER.pattern}) ?(%?)", re.ASCII)


def _plain(text: object) -> str:
    return re.sub(r"[ -]", "_", str(text).strip().lower())


def metric_name(text: object, others: Collection[str] = ()) -> str:
    """A metric's first name, from any of its names. `others` are allowed as well."""
    if (name := _plain(text)) in METRIC:
        return METRIC[name].name
    if found := [other for other in others if _plain(other) == name]:
        return found[0]
    if name in AREAS:
        fix = "Set conditions on a metric of the point, such as recall or precision."
        raise ConfigError((), f"{name} belongs to a whole curve, not to a threshold", fix)
    raise ConfigError((), f"unknown metric {text!r}", suggestion(name, [*METRIC, *others]))


def tidied(text: object) -> str:
    return " ".join(str(text)[:200].replace("≥", ">=").replace("≤", "<=").replace("−", "-").split())


def parse_condition(text: object) -> Condition:
    """A name that is no metric's stays as it was typed, until `named` is given the attributes."""
    match = _CONDITION.fullmatch(tidied(text))
    if not match or not math.isfinite(float(match[3])):
        fix = 'Write one metric, one of >= > <= < and a number, such as "recall >= 0.9" or "recall >= 90%".'
        raise ConfigError((), f"cannot read the condition {text!r}", fix)
    target, _, name = match[1].rpartition(".")
    bound = float(Decimal(repr(float(match[3]))) / 100) if match[4] else float(match[3])
    if _plain(name) not in (*METRIC, *AREAS):
        return Condition(match[1], cast(Comparison, match[2]), bound)
    name = metric_name(name, AREAS)
    if bound > 1 and (name in AREAS or METRIC[name].unit != "number"):
        raise ConfigError((), f"{name} is never above 1", f"For a percentage, write {match[3]}%.")
    return Condition(name, cast(Comparison, match[2]), bound, target.strip() or None)


def named(condition: Condition, attributes: Collection[str], others: Collection[str] = ()) -> Condition:
    """On a metric, one of the `attributes` or one of the `others`, and clearly so."""
    for attribute in attributes:
        is_metric = _plain(attribute) in (*METRIC, *others)
        if condition.target is None and is_metric and metric_name(attribute, others) == condition.name:
            cause = f"{attribute!r} is both a metric and an attribute"
            raise ConfigError((), cause, "Give the attribute another name, such as price.")
    if "." in condition.name and _plain(condition.name) not in map(_plain, attributes):
        metric_name(condition.name.rpartition(".")[2], others)
    return replace(condition, name=metric_name(condition.name, [*others, *attributes]))
