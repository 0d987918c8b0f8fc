"""A second look at the few settings that the report dwells on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.deploy.policy import Cutoff
from reportgen.evaluation.measures import EvaluationOptions, Measured
from reportgen.evaluation.sweep import Sweep
from reportgen.evaluation.workers import Job, Workers
from reportgen.lazy import Once
from reportgen.results.model import Detail
from reportgen.results.provenance import Input
from reportgen.results.setting import Setting, Subset
from reportgen.sources.files import changed
from reportgen.sources.recipe import Recipe
from reportgen.sources.sample import Sample
from reportgen.sources.task import Task
from reportgen.stats.calibration import calibration_curve
from reportgen.stats.choice import choose
from reportgen.stats.influence import paired_p
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.stats.thresholds import Trace, trace_curve
from reportgen.values import Params, params_key

_FINE, _FINE_FOR_A_CLASS = 400, 120  # landmarks to a class, which keep a drawn curve within a pixel


class Pick(NamedTuple):
    """Which setting of a task."""

    params: Params
    flipped: bool

    @classmethod
    def of(cls, setting: Setting) -> "Pick":
        return cls(setting.params, setting.flipped)


@dataclass(frozen=True)
class Reference:
    """The winner, for paired tests. Each process reads it once."""

    task: Task
    pick: Pick
    _once: Once[tuple[Floats, list[Input]]] = field(default_factory=Once, repr=False, compare=False)

    def influence(self, method: EvaluationOptions) -> tuple[Floats, list[Input]]:
        def read() -> tuple[Floats, list[Input]]:
            recipes, inputs = _recipes(self.task, [self.pick])
            sample = recipes[0].sample(method.excluded).choosing.in_key_order()
            return _influence(Measured(sample, method, self.pick.flipped)), inputs

        return self._once.get(None, read)


@dataclass
class Brief:
    """What is wanted of one setting."""

    traced: Sequence[str] = ()  # classes
    auc_lead: float | None = None  # over the winner, if the two are to be tested
    objectives: Sequence[Objective] = ()  # other ways of choosing its threshold
    shipped: Mapping[str, Point] | None = None  # the recommended rule, if this is the winner
    in_use: Mapping[str, Cutoff] | None = None  # the baseline, if this is its setting
    is_compared: bool = False  # those two rules, with each other


@dataclass(frozen=True, eq=False)
class Look:
    traces: dict[str, Trace]
    p: float | None
    picks: list[Point]
    detail: Detail | None
    in_use: Subset | None
    block_counts: dict[str, Floats]  # of the "shipped" rule and the one "in_use"


@dataclass(frozen=True, eq=False)
class Looks:
    looks: list[Look]
    inputs: list[Input]


def look_at(briefs: Mapping[Setting, Brief], winner: Setting, sweep: Sweep, workers: Workers) -> dict[Setting, Look]:
    by_task = defaultdict(list)
    for setting in briefs:
        by_task[sweep.entries[setting].task].append(setting)
    reference, jobs = Reference(sweep.entries[winner].task, Pick.of(winner)), []
    for task, settings in by_task.items():
        wanted = [(Pick.of(each), briefs[each]) for each in settings]
        tasks = [task, reference.task] if any(brief.auc_lead is not None for _, brief in wanted) else [task]
        call = partial(_looks, method=sweep.method, wanted=wanted, reference=reference)
        jobs.append(Job(call, tasks, (sweep.method, wanted, reference.pick), Looks))
    found = workers.run("Comparing", jobs)
    for altered in {each for own in found for each in own.inputs} - set(sweep.inputs):
        raise changed(altered.path)
    return {
        setting: look
        for settings, own in zip(by_task.values(), found, strict=True)
        for setting, look in zip(settings, own.looks, strict=True)
    }


def with_traces(setting: Setting, traces: Mapping[str, Trace]) -> Setting:
    outcomes = {name: replace(each, trace=traces.get(name, each.trace)) for name, each in setting.outcomes.items()}
    return replace(setting, outcomes=outcomes)


def _recipes(task: Task, picks: Sequence[Pick]) -> tuple[list[Recipe], list[Input]]:
    recipes, inputs = task.open()
    by_params = {params_key(recipe.params): recipe for recipe in recipes}
    if any(params_key(pick.params) not in by_params for pick in picks):
        raise changed(task.sources[0].name)
    return [by_params[params_key(pick.params)] for pick in picks], inputs


def _looks(task: Task, method: EvaluationOptions, wanted: Sequence[tuple[Pick, Brief]], reference: Reference) -> Looks:
    recipes, inputs = _recipes(task, [pick for pick, _ in wanted])
    winner, more = (
        reference.influence(method) if any(brief.auc_lead is not None for _, brief in wanted) else (np.empty(0), [])
    )
    samples = (recipe.sample(method.excluded) for recipe in recipes)
    return Looks(
        [_look(sample, method, *each, winner) for sample, each in zip(samples, wanted, strict=True)], inputs + more
    )


def _look(whole: Sample, method: EvaluationOptions, pick: Pick, brief: Brief, winner_influence: Floats) -> Look:
    sample = whole.choosing if brief.auc_lead is None else whole.choosing.in_key_order()
    measured, size = Measured(sample, method, pick.flipped), _FINE_FOR_A_CLASS if sample.is_several else _FINE
    targets, p = measured.targets, None
    if brief.auc_lead is not None:
        if len(winner_influence) != len(sample):
            raise changed(sample.source)
        p = paired_p(brief.auc_lead, measured.sampling.variance(_influence(measured) - winner_influence))
    # With a split, a rule is judged on the rows that had no say in it.
    held_out, objectives = whole.confirming, {"shipped": brief.shipped, "in_use": brief.in_use}
    judged = measured if sample is whole else replace(measured, sample=whole if held_out is None else held_out)
    return Look(
        traces={name: trace_curve(targets[name].curve, size) for name in brief.traced if name in targets},
        p=p,
        picks=[
            choose(
                next(iter(targets.values())).curve,
                replace(objective, fixed=Cutoff("answers", None, ">=")) if sample.answers else objective,
            ).point
            for objective in brief.objectives
        ],
        detail=_detail(whole, measured, judged, brief.shipped) if brief.shipped else None,
        in_use=judged.subset(brief.in_use) if brief.in_use else None,
        block_counts={
            name: judged.block_counts(objective)
            for name, objective in objectives.items()
            if objective and brief.is_compared
        },
    )


def _influence(measured: Measured) -> Floats:
    mean: Floats = np.mean(list(measured.influences.values()), axis=0)
    return mean


def _detail(whole: Sample, chosen_on: Measured, judged: Measured, shipped: Mapping[str, Point]) -> Detail:
    sample, slices = judged.sample, {}
    for column in [] if sample.is_several else sample.slices:
        slices[column] = {
            name: judged.take(rows).subset(shipped) for name, rows in sample.split_by(f"slice {column}").items()
        }
    wants_views = judged.method.drawn and not sample.is_several
    return Detail(
        confirmed=None if sample is whole else judged.subset(shipped),
        slices=slices,
        calibration=calibration_curve(next(iter(chosen_on.targets.values())), judged.method.objective.metric_params)
        if wants_views
        else None,
        shared_units=whole.units_in_both_parts(),
    )
