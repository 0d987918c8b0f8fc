"""A second look at the few settings that the report dwells on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from reportgen.evaluation.measures import Measured, Method
from reportgen.evaluation.workers import Workers
from reportgen.lazy import Once
from reportgen.results.model import Detail, Setting
from reportgen.sources.sample import Sample
from reportgen.sources.task import Task
from reportgen.stats.arrays import Floats
from reportgen.stats.calibration import calibration_of
from reportgen.stats.choice import choose
from reportgen.stats.influence import paired_p
from reportgen.stats.point import Point
from reportgen.stats.rule import Rule
from reportgen.stats.thresholds import Trace, trace_of
from reportgen.values import Key, params_key

_FINE, _FINE_FOR_A_CLASS = 400, 120  # landmarks to a class, which keep a drawn curve within a pixel


@dataclass(frozen=True)
class Pick:
    """Which setting of a task."""

    params: frozenset[tuple[str, Key]]
    flipped: bool

    @classmethod
    def of(cls, setting: Setting) -> "Pick":
        return cls(params_key(setting.params), setting.flipped)


@dataclass(frozen=True)
class Reference:
    """The winner, for paired tests. Each process reads it once."""

    task: Task
    pick: Pick
    _once: Once[Floats] = field(default_factory=Once, repr=False, compare=False)

    def influence(self, method: Method) -> Floats:
        def read() -> Floats:
            sample = _samples(self.task, [self.pick], method)[0].choosing
            return _influence(Measured(sample.in_key_order(), method, self.pick.flipped))

        return self._once.get(None, read)


@dataclass
class Brief:
    """What is wanted of one setting."""

    traced: Sequence[str] = ()  # classes
    auc_lead: float | None = None  # over the winner, if the two are to be tested
    rules: Sequence[Rule] = ()  # other ways of choosing its threshold
    shipped: Mapping[str, Point] | None = None  # the recommended rule, if this is the winner


@dataclass(frozen=True, eq=False)
class Look:
    traces: dict[str, Trace]
    p: float | None
    picks: list[Point]
    detail: Detail | None


def look_at(
    briefs: Mapping[Setting, Brief], winner: Setting, tasks: Mapping[Setting, Task], method: Method, workers: Workers
) -> dict[Setting, Look]:
    by_task = defaultdict(list)
    for setting in briefs:
        by_task[tasks[setting]].append(setting)
    reference = Reference(tasks[winner], Pick.of(winner))
    jobs = [
        partial(_looks, task, method, [(Pick.of(each), briefs[each]) for each in own], reference)
        for task, own in by_task.items()
    ]
    found = workers.run("Comparing", jobs)
    return {
        setting: look
        for own, looks in zip(by_task.values(), found, strict=True)
        for setting, look in zip(own, looks, strict=True)
    }


def with_traces(setting: Setting, traces: Mapping[str, Trace]) -> Setting:
    outcomes = {name: replace(each, trace=traces.get(name, each.trace)) for name, each in setting.outcomes.items()}
    return replace(setting, outcomes=outcomes)


def _samples(task: Task, picks: Sequence[Pick], method: Method) -> list[Sample]:
    recipes = {params_key(recipe.params): recipe for recipe in task.open().recipes}
    return [recipes[pick.params].sample(method.excluded) for pick in picks]


def _looks(task: Task, method: Method, wanted: Sequence[tuple[Pick, Brief]], reference: Reference) -> list[Look]:
    samples = _samples(task, [pick for pick, _ in wanted], method)
    return [
        _look(sample, method, pick, brief, reference) for sample, (pick, brief) in zip(samples, wanted, strict=True)
    ]


def _look(whole: Sample, method: Method, pick: Pick, brief: Brief, reference: Reference) -> Look:
    sample = whole.choosing if brief.auc_lead is None else whole.choosing.in_key_order()
    measured, size = Measured(sample, method, pick.flipped), _FINE_FOR_A_CLASS if sample.is_several else _FINE
    targets, p = measured.targets, None
    if brief.auc_lead is not None:
        p = paired_p(brief.auc_lead, measured.dependence.variance(_influence(measured) - reference.influence(method)))
    return Look(
        traces={name: trace_of(targets[name].curve, size) for name in brief.traced if name in targets},
        p=p,
        picks=[choose(next(iter(targets.values())).curve, rule, sample.answers).point for rule in brief.rules],
        detail=_detail(whole, measured, brief.shipped) if brief.shipped else None,
    )


def _influence(measured: Measured) -> Floats:
    mean: Floats = np.mean(list(measured.influences.values()), axis=0)
    return mean


def _detail(whole: Sample, chosen_on: Measured, shipped: Mapping[str, Point]) -> Detail:
    """With a split, the rule is judged on the rows that had no say in it."""
    held_out = whole.confirming
    judged = chosen_on if held_out is None else replace(chosen_on, sample=held_out)
    sample, slices = judged.sample, {}
    for column in [] if sample.is_several else sample.slices:
        slices[column] = {
            name: judged.take(rows).subset(shipped) for name, rows in sample.split_by(f"slice {column}").items()
        }
    wants_views = judged.method.drawn and not sample.is_several
    return Detail(
        confirmed=None if held_out is None else judged.subset(shipped),
        slices=slices,
        calibration=calibration_of(next(iter(chosen_on.targets.values())), judged.method.rule.stakes)
        if wants_views
        else None,
        shared_units=whole.units_in_both_parts(),
    )
