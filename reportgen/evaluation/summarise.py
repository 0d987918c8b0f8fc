"""The map: one task's files become a small summary of each setting."""

from dataclasses import dataclass

from reportgen.results.model import Estimate, Input, Outcome, Setting
from reportgen.sources.labels import POSITIVE
from reportgen.sources.sample import Coverage
from reportgen.sources.task import Recipe, Task
from reportgen.stats.areas import areas_of
from reportgen.stats.arrays import Ints
from reportgen.stats.chance import above_chance, mann_whitney
from reportgen.stats.choice import choose
from reportgen.stats.curve import Curve
from reportgen.stats.rule import Rule
from reportgen.stats.thresholds import trace_of


@dataclass(frozen=True, eq=False)
class Method:
    rule: Rule
    trace_size: int  # none are traced at zero
    excluded: Ints | None = None  # rows that some setting lacks, by key


@dataclass(frozen=True, eq=False)
class Summary:
    source: str
    classes: tuple[str, ...]
    setting: Setting
    twin: Setting | None  # made whenever it may be wanted: that depends on how many settings there are
    coverage: Coverage
    incomplete: Ints  # the keys of its own rows with no label or no score


@dataclass(frozen=True, eq=False)
class Batch:
    summaries: list[Summary]
    inputs: list[Input]


def summarise(task: Task, method: Method) -> Batch:
    recipes, inputs = task.open()
    return Batch([_summary(recipe, method) for recipe in recipes], inputs)


def _summary(recipe: Recipe, method: Method) -> Summary:
    entry = recipe.entry
    sample = recipe.sample(method.excluded)
    coverage = sample.coverage()

    def setting(flipped: bool) -> Setting:
        curve = Curve.of(sample.truth == POSITIVE, sample.scores[0], lower=flipped or entry.direction == "lower")
        areas = areas_of(curve)
        outcome = Outcome(
            len(curve.pos.scores),
            len(curve.neg.scores),
            Estimate(areas.auc),
            Estimate(areas.average_precision),
            choose(curve, method.rule, answers=entry.predicted is not None),
            trace_of(curve, method.trace_size) if method.trace_size else None,
        )
        z = mann_whitney(curve, areas).z
        return Setting(
            sample.params, recipe.variant.columns[0].name, flipped, sample.dropped, z, curve.has_two_scores, outcome
        )

    given = setting(flipped=False)
    may_flip = entry.direction == "auto" and method.rule.threshold is None
    twin = setting(flipped=True) if may_flip and above_chance(-given.z) else None
    return Summary(sample.source, sample.classes, given, twin, coverage, sample.incomplete)
