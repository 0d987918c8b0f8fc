"""The `recommend` key: what a good rule is."""

import math
import re
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, TypeAdapter, ValidationError, model_validator

from reportgen.config.conditions import metric_name, parse_condition
from reportgen.config.scheduling import ParameterValue
from reportgen.config.section import ConfigSection, NumberOrName, Scalar, Share, Text, Word, as_list, from_percent
from reportgen.deploy.formula import parse_formula
from reportgen.deploy.policy import Cutoff
from reportgen.errors import ConfigError
from reportgen.stats.metrics import AREAS, METRIC, Costs, MetricParams
from reportgen.stats.objective import Condition, Objective, Preference
from reportgen.values import is_number, parse_value

_INFINITY = re.compile(r"[+-]?\.?inf", re.IGNORECASE)


def _margin(given: Any) -> bool | float:
    with suppress(ValidationError):
        return TypeAdapter(bool).validate_python(given)
    with suppress(TypeError, ValueError):
        if 0.5 <= (chance := float(from_percent(given))) < 1:
            return chance
    fix = "Give a chance from 50% to under 100%, or true, or false to go by these rows alone."
    raise ConfigError((), f"{given!r} is not a margin", fix)


def _threshold(given: Any) -> float:
    if not (is_number(parse_value(given)) or _INFINITY.fullmatch(str(given))):
        raise ConfigError((), f"{given!r} is not a threshold", "Give a number, or .inf or -.inf to flag none or all.")
    return float(str(given).lower().replace(".inf", "inf"))


def _review(given: Any) -> bool | float:
    if is_number(parse_value(given)) or _INFINITY.fullmatch(str(given)):
        return _threshold(given)
    with suppress(ValidationError):
        return TypeAdapter(bool).validate_python(given)
    raise ConfigError((), f"{given!r} is neither true nor a threshold", "Write `review: true` to have one chosen.")


Threshold = Annotated[float, PlainValidator(_threshold, json_schema_input_type=float | str)]  # text for a level
MetricName = Annotated[
    str,
    PlainValidator(lambda text: metric_name(text, AREAS), json_schema_input_type=Literal[*METRIC, *AREAS]),
]
Values = Annotated[
    tuple[ParameterValue, ...],
    BeforeValidator(as_list, json_schema_input_type=Scalar | list[Scalar | None] | None),
    Field(min_length=1),
]
Conditions = Annotated[
    tuple[Annotated[Condition, PlainValidator(lambda text: parse_condition(text))], ...],
    BeforeValidator(as_list, json_schema_input_type=str | list[str]),
]


class CostsConfig(ConfigSection):
    fp: NumberOrName = Field(1, description="The cost of a false alarm: a number, or a formula of columns.")
    fn: NumberOrName = Field(1, description="The cost of a miss.")
    tp: NumberOrName = Field(0, description="The cost of a catch; a gain is negative.")
    tn: NumberOrName = Field(0, description="The cost of rightly leaving a case alone.")
    review: NumberOrName = Field(0, description="The cost of a review, on top of that of the right answer.")

    @property
    def formulas(self) -> dict[str, str]:
        return {key: cost for key, cost in self if isinstance(cost, str)}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for key, cost in self:
            if isinstance(cost, str):
                try:
                    parse_formula(cost)
                except ConfigError as error:
                    raise ConfigError((key,), error.cause, error.fix) from None
            elif cost < 0 and key not in ("tp", "tn"):
                fix = "Give it as 0 or more. What a right answer earns goes under `tp` or `tn`, as a negative cost."
                raise ConfigError((key,), "a mistake or a review cannot earn", fix)
        return self


class Prefer(ConfigSection):
    lowest: Text | None = Field(None, description="The attribute, or numeric parameter, to have least of.")
    highest: Text | None = Field(None, description="Or the one to have most of.")
    within: Annotated[float, BeforeValidator(from_percent)] = Field(
        0, ge=0, description="How much of the objective may be given up for it."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.exactly_one("lowest", "highest")
        return self

    @property
    def preference(self) -> Preference:
        return Preference(self.lowest or self.highest or "", "lowest" if self.lowest else "highest", self.within)


class Recommend(ConfigSection):
    by: MetricName | None = Field(None, description="The metric to make best; by default the corner distance.")
    subject_to: Conditions = Field((), description='Conditions to meet, such as "specificity >= 0.9".')
    among: dict[str, Values] = Field({}, description="Choose only among the settings with these parameter values.")
    threshold: Threshold | None = Field(None, description="Fix the threshold, and choose only the setting.")
    thresholds: dict[Text, Threshold] = Field({}, description="The same, for some or all of several classes.")
    flipped: bool = Field(False, description="Choose among the flipped twins of the settings that run backwards.")
    predict: Annotated[Literal["top", "each"], Word] | None = Field(
        None, description="With several classes: the `top` one for each case, or a threshold for `each` class."
    )
    review: Annotated[bool | float, PlainValidator(_review, json_schema_input_type=bool | float)] = Field(
        False, description="Send unsure cases to a person. A number fixes the threshold for that."
    )
    per: Text | None = Field(None, description="The column, or parameter, of periods that flags are counted in.")
    prefer: Prefer | None = Field(None, description="Which to take among settings that are about as good.")
    beta: float = Field(1, gt=0, le=1e6, description="For fbeta: how much more recall counts than precision.")
    costs: CostsConfig = Field(default_factory=dict, validate_default=True, description="For cost.")
    prevalence: Share | None = Field(None, description="The share of positives where the rule will be used.")
    margin: Annotated[bool | float, PlainValidator(_margin, json_schema_input_type=bool | float | str)] = Field(
        0.8, description="The chance with which the conditions must hold on new data; true for `confidence`, or false."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.predict == "top" and (self.threshold is not None or self.thresholds):
            raise ConfigError(("threshold",), "`top` uses no threshold", "Remove it, or set `predict: each`.")
        if "review" in self.costs.model_fields_set and self.review is False:
            raise ConfigError(("costs", "review"), "nothing is reviewed", "Set `review: true`, or remove this cost.")
        return self

    def objective(self, has_thresholds_in_use: bool) -> Objective:
        """As far as it can be told without the data. `evaluation.fitting` settles the rest."""
        conditions = tuple(condition for condition in self.subject_to if condition.name in METRIC)
        has_review, formulas = self.review is not False, self.costs.formulas
        asks_for_thresholds = (
            has_thresholds_in_use or self.threshold is not None or self.thresholds or (conditions and not has_review)
        )
        costs = Costs(**{key: math.nan if key in formulas else cost for key, cost in self.costs})
        return Objective(
            by=self.by or "",
            conditions=conditions,
            metric_params=MetricParams(self.beta, costs, self.prevalence, bool(formulas), has_review, self.per or ""),
            fixed=None if self.threshold is None else Cutoff("threshold", self.threshold, ">="),
            fixed_by_class={name: Cutoff("threshold", own, ">=") for name, own in self.thresholds.items()},
            flipped=self.flipped,
            fixed_review=None if isinstance(self.review, bool) else Cutoff("threshold", self.review, ">="),
            is_review_priced="review" in self.costs.model_fields_set,
            top=self.predict == "top" if self.predict or asks_for_thresholds else None,
            limits=tuple(condition for condition in self.subject_to if condition.name not in METRIC),
            prefer=self.prefer.preference if self.prefer else None,
        )
