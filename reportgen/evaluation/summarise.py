"""The map: one task's files become a small summary of each setting."""

from dataclasses import dataclass

from reportgen.errors import InputError
from reportgen.evaluation.outcomes import Method, setting_of
from reportgen.results.model import Finding, Input, Setting, Skipped
from reportgen.sources.plan import skip_or_raise
from reportgen.sources.recipe import Recipe
from reportgen.sources.sample import Coverage
from reportgen.sources.task import Task
from reportgen.stats.arrays import Ints
from reportgen.stats.chance import above_chance


@dataclass(frozen=True, eq=False)
class Summary:
    source: str
    classes: tuple[str, ...]
    setting: Setting
    twin: Setting | None  # made whenever it may be wanted: that depends on how many settings there are
    coverage: Coverage
    incomplete: Ints  # the keys of its own rows with no label or no score
    notes: tuple[Finding, ...]


@dataclass(frozen=True, eq=False)
class Batch:
    summaries: list[Summary]
    skipped: list[Skipped]
    inputs: list[Input]


def summarise(task: Task, method: Method) -> Batch:
    try:
        recipes, inputs = task.open()
    except InputError as error:
        return Batch([], [skip_or_raise(task.layout.entry, task.params, error)], [])
    batch = Batch([], [], inputs)
    for recipe in recipes:
        try:
            batch.summaries.append(_summary(recipe, method))
        except InputError as error:
            batch.skipped.append(skip_or_raise(task.layout.entry, recipe.params, error))
    return batch


def _summary(recipe: Recipe, method: Method) -> Summary:
    sample = recipe.sample(method.excluded)
    given = setting_of(sample, method)
    may_flip = recipe.layout.entry.direction == "auto" and method.rule.threshold is None
    twin = setting_of(sample, method, flipped=True) if may_flip and above_chance(-given.z) else None
    return Summary(sample.source, sample.classes, given, twin, sample.coverage(), sample.incomplete, sample.notes)
