"""The config's keys."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, Field, ValidationInfo, WrapValidator, field_validator, model_validator

from reportgen.config.conditions import named
from reportgen.config.gates import Gate, Gates, named_gate
from reportgen.config.grid import Grid, fewest_settings, refuse_past_limit
from reportgen.config.output import Output
from reportgen.config.points import PointsConfig
from reportgen.config.predictions import PredictionsConfig, require_distinct_names
from reportgen.config.recommend import Recommend
from reportgen.config.scheduling import Notify, PathOrBaseline
from reportgen.config.section import ConfigSection, Share, Text, as_list, as_word
from reportgen.errors import ConfigError
from reportgen.stats.objective import Objective
from reportgen.stats.resampling import Bootstrap
from reportgen.values import folded

Item = TypeVar("Item")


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


def _each_named(
    name: Callable[[Item, list[str]], Item], items: Sequence[Item], info: ValidationInfo, *key: str
) -> tuple[Item, ...]:
    """Conditions or gates, which may be on the attributes that every model has."""
    models = [entry.attributes for entry in info.data.get("predictions", ())]
    shared = [attribute for own in models[:1] for attribute in own if all(attribute in other for other in models)]
    attributes, found = [*shared, *(info.context or {}).get("attributes", ())], []
    for index, item in enumerate(items):
        try:
            found.append(name(item, attributes))
        except ConfigError as error:
            raise ConfigError((*key, index), error.cause, error.fix) from None
    return tuple(found)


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
            key: ranks.get(folded(str(value)), value) if as_word(key) in ("threshold", "review") else value
            for key, value in given.items()
        }

    @field_validator("recommend")
    @classmethod
    def _named_conditions(cls, recommend: Recommend, info: ValidationInfo) -> Recommend:
        conditions = _each_named(named, recommend.subject_to, info, "subject_to")
        return recommend.model_copy(update={"subject_to": conditions}) if conditions else recommend

    @field_validator("gates")
    @classmethod
    def _named_gates(cls, gates: tuple[Gate, ...], info: ValidationInfo) -> tuple[Gate, ...]:
        return _each_named(named_gate, gates, info)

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
    def objective(self) -> Objective:
        baseline = self.baseline
        return self.recommend.objective(bool(baseline and (baseline.threshold is not None or baseline.thresholds)))

    @property
    def required_chance(self) -> float | None:
        """With which the conditions must hold on new data."""
        margin = self.statistics.confidence if self.recommend.margin is True else self.recommend.margin
        return margin if margin and self.objective.conditions else None

    def require_inputs(self) -> Self:
        """A config on its own must say what to read. Arrays come with one that does not."""
        if not self.predictions and (not self.points or self.gates or self.baseline):
            raise ConfigError((), "the key 'predictions' is missing", "Add it, with `path`, `label` and `score`.")
        return self
