"""The map: one task's files become a small summary of each setting."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.evaluation.effects import FPR_GRID
from reportgen.evaluation.measures import EvaluationOptions, Measured
from reportgen.evaluation.outcomes import replicated, setting_of
from reportgen.results.provenance import Finding, Input, Skipped
from reportgen.results.setting import Setting
from reportgen.sources.plan import skip_or_raise
from reportgen.sources.recipe import Recipe
from reportgen.sources.sample import Coverage
from reportgen.sources.task import Task
from reportgen.stats.chance import above_chance
from reportgen.stats.replicates import Replicates


@dataclass(frozen=True, eq=False)
class Scored:
    setting: Setting
    replicates: Replicates | None
    peaks: list[float]  # its best merit under each of the usual rules
    heights: Floats  # its recall along the common grid of false alarm rates


@dataclass(frozen=True, eq=False)
class Summary:
    source: str
    classes: tuple[str, ...]
    is_iid: bool
    given: Scored
    twin: Scored | None  # made whenever it may be wanted: that depends on how many settings there are
    coverage: Coverage
    incomplete: Ints  # the keys of its own rows with no label or no score
    notes: tuple[Finding, ...]
    dates: list[str]

    @property
    def setting(self) -> Setting:
        return self.given.setting


@dataclass(frozen=True, eq=False)
class Batch:
    summaries: list[Summary]
    skipped: list[Skipped]
    inputs: list[Input]


def summarise(task: Task, method: EvaluationOptions) -> Batch:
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


def _summary(recipe: Recipe, method: EvaluationOptions) -> Summary:
    sample = recipe.sample(method.excluded)
    choosing, entry = sample.choosing, recipe.layout.entry
    given = _scored(Measured(choosing, method))
    may_flip = entry.direction == "auto" and not method.objective.fixed and entry.knn is None
    twin = _scored(Measured(choosing, method, flipped=True)) if may_flip and above_chance(-given.setting.z) else None
    return Summary(
        sample.source,
        sample.classes,
        sample.is_iid,
        given,
        twin,
        sample.coverage(),
        sample.incomplete,
        sample.notes,
        recipe.dates,
    )


def _scored(measured: Measured) -> Scored:
    setting, method = setting_of(measured), measured.method
    curves, peaks = [each.curve for each in measured.targets.values()], next(iter(measured.areas.values())).peaks
    heights = np.add.reduce([curve.heights(FPR_GRID) for curve in curves]) / len(curves)
    return Scored(setting, replicated(measured, setting) if method.replicated else None, peaks, heights)
