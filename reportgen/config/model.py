"""The config's keys."""

from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    WrapValidator,
    field_validator,
    model_validator,
)

from reportgen.config.conditions import metric_name, parse_condition
from reportgen.config.gates import Gates
from reportgen.config.grid import Grid, fewest_settings, refuse_past_limit
from reportgen.config.output import Output
from reportgen.config.points import PointsConfig
from reportgen.config.predictions import PredictionsConfig, require_distinct_names
from reportgen.config.scheduling import Notify, ParameterValue, PathOrBaseline
from reportgen.config.section import ConfigSection, Scalar, Text, as_list, as_word
from reportgen.deploy.policy import Cutoff
from reportgen.errors import ConfigError
from reportgen.stats.metrics import AREAS, METRIC, MetricParams
from reportgen.stats.objective import Condition, Objective
from reportgen.stats.resampling import Bootstrap
from reportgen.values import NUMBER, folded


def _from_percent(given: Any) -> Any:
    is_percent = isinstance(given, str) and given.endswith("%") and NUMBER.fullmatch(given[:-1].strip())
    return float(given[:-1]) / 100 if is_percent else given


def _margin(given: Any) -> bool | float:
    with suppress(ValidationError):
        return TypeAdapter(bool).validate_python(given)
    with suppress(TypeError, ValueError):
        if 0.5 <= (chance := float(_from_percent(given))) < 1:
            return chance
    fix = "Give a chance from 50% to under 100%, or true, or false to go by these rows alone."
    raise ConfigError((), f"{given!r} is not a margin", fix)


def _says_where(entry: PredictionsConfig) -> PredictionsConfig:
    entry.exactly_one("path", "mlflow", "recorded")
    return entry


def _entries(given: Any) -> Any:
    """Each model's settings add to the others', so many large grids are refused before any is written out."""
    entries = as_list(given)
    keys = (pair for entry in entries if isinstance(entry, dict) for pair in entry.items())
    sizes = [fewest_settings(value) for key, value in keys if as_word(key) == "grid"]
    refuse_past_limit(sum(sizes) if len(sizes) > 1 else 0, ())
    return entries


Share = Annotated[float, Field(gt=0, lt=1), BeforeValidator(_from_percent)]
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


class Costs(ConfigSection):
    fp: float = Field(1, ge=0, description="The cost of a false alarm.")
    fn: float = Field(1, ge=0, description="The cost of a miss.")


class Recommend(ConfigSection):
    by: MetricName = Field("corner_distance", description="The metric to make best.")
    subject_to: Conditions = Field((), description='Conditions to meet, such as "specificity >= 0.9".')
    among: dict[str, Values] = Field({}, description="Choose only among the settings with these parameter values.")
    threshold: float | None = Field(None, description="Fix the threshold, and choose only the setting.")
    beta: float = Field(1, gt=0, le=1e6, description="For fbeta: how much more recall counts than precision.")
    costs: Costs = Field(default_factory=dict, validate_default=True, description="For cost.")
    prevalence: Share | None = Field(None, description="The share of positives where the rule will be used.")
    margin: Annotated[bool | float, PlainValidator(_margin, json_schema_input_type=bool | float | str)] = Field(
        0.8, description="The chance with which the conditions must hold on new data; true for `confidence`, or false."
    )

    @property
    def objective(self) -> Objective:
        metric_params = MetricParams(self.beta, self.costs.fp, self.costs.fn, self.prevalence)
        fixed = None if self.threshold is None else Cutoff("threshold", self.threshold, ">=")
        return Objective(self.by, self.subject_to, metric_params, fixed=fixed)


class Statistics(ConfigSection):
    confidence: Share = Field(0.95, ge=0.5, le=0.999, description="The level of every interval.")
    resamples: int = Field(1000, ge=0, le=100_000, description="0 skips resampling and paired tests.")
    seed: int = Field(0, ge=0, description="The same seed gives the same result.")
    partial_fpr: float = Field(0.1, gt=0, le=1, description="The false alarm rate that the partial AUC runs to.")

    @property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.confidence, self.resamples, self.seed, self.partial_fpr)


class Config(ConfigSection):
    title: Text = Field("", description="The report's title.")
    notes: Text = Field("", description="Shown under the title.")
    grid: Grid = Field({}, description="The parameters and their values.")
    predictions: Annotated[
        tuple[Annotated[PredictionsConfig, AfterValidator(_says_where)], ...],
        WrapValidator(  # pydantic 2.11.0 cannot write the schema of a BeforeValidator that names this model
            lambda given, validate: validate(_entries(given)),
            json_schema_input_type=PredictionsConfig | list[PredictionsConfig],
        ),
    ] = Field((), description="The prediction files of one model, or a list of models.")
    points: PointsConfig | None = Field(None, description="Points to measure distances between.")
    recommend: Recommend = Field(default_factory=dict, validate_default=True, description="How to choose.")
    statistics: Statistics = Field(default_factory=dict, validate_default=True, description="Intervals and tests.")
    baseline: PathOrBaseline | None = Field(
        None, description="The rule in use: its rule.json, or its setting and threshold."
    )
    gates: Gates = Field((), description='Checks that set the exit code, such as "auc >= 0.8".')
    notify: Notify | None = Field(None, description="Where to send the summary.")
    output: Output = Field(default_factory=dict, validate_default=True, description="What to write.")

    @field_validator("recommend", "baseline", mode="before")
    @classmethod
    def _level_as_threshold(cls, given: Any, info: ValidationInfo) -> Any:
        """Where the scores are ordered words, a threshold is one of them."""
        levels = (entry.levels for entry in info.data.get("predictions", ()))
        ranks = {folded(level): rank for own in levels for rank, level in enumerate(own, 1)}
        if not ranks or not isinstance(given, dict):
            return given
        return {
            key: ranks.get(folded(str(value)), value) if as_word(key) == "threshold" else value
            for key, value in given.items()
        }

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require_distinct_names(self.predictions)
        for index, gate in enumerate(self.gates):
            if gate.needs_baseline and self.baseline is None:
                cause = (
                    "this gate is on the rule in use, and `baseline` names none (it is never taken from the history)"
                )
                fix = "Copy rule.json from the report whose rule you deployed, and add `baseline: deployed/rule.json`."
                raise ConfigError(("gates", index), cause, fix)
        return self

    @property
    def required_chance(self) -> float | None:
        """With which the conditions must hold on new data."""
        margin = self.statistics.confidence if self.recommend.margin is True else self.recommend.margin
        return margin if margin and self.recommend.subject_to else None

    def require_inputs(self) -> Self:
        """A config on its own must say what to read. Arrays come with one that does not."""
        if not self.predictions and (not self.points or self.gates or self.baseline):
            raise ConfigError((), "the key 'predictions' is missing", "Add it, with `path`, `label` and `score`.")
        return self
