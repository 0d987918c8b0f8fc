"""A setting's best policy: a threshold for each target, a review zone, or the top class."""

from collections.abc import Callable
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from reportgen.deploy.policy import Cutoff, Policy
from reportgen.errors import ConfigError
from reportgen.evaluation.measures import Measures
from reportgen.results.performance import Performance
from reportgen.stats.block_tallies import area_influence, block_tallies
from reportgen.stats.choice import Choice, choose
from reportgen.stats.margin import Margin
from reportgen.stats.metrics import AREAS
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.stats.replicates import Replicates, bootstrap_choice, macro_average
from reportgen.stats.top import TopChoice
from reportgen.stats.zone import choose_zone

# What weighted or grouped rows are worth depends on the threshold, so it is judged again where that falls.
_SIZE_ROUNDS = 3


class Chosen(NamedTuple):
    policy: Policy  # the best or, if the conditions cannot be met, the nearest miss
    performance: Performance
    shortfalls: dict[str, float]
    ties: int
    repeat: Callable[[], Replicates]  # the same choice, on every resample


def choose_policy(measures: Measures, objective: Objective) -> Chosen:
    for at, condition in enumerate(objective.conditions):
        if condition.target and condition.target not in measures.areas:
            cause = f"{condition} cannot be checked without rows both of {condition.target!r} and of the rest"
            raise ConfigError(("recommend", "subject_to", at), cause, "Add such rows, or remove the condition.")
    return (_top_class if objective.top else _thresholds)(measures, objective)


def replicates(measures: Measures, chosen: Chosen) -> Replicates:
    objective, found = measures.options.objective, chosen.repeat()
    if objective.by not in AREAS:
        return found
    area = fmean(getattr(areas, objective.by) for areas in measures.areas.values())
    merit = objective.sign * found.areas(objective.by, area, measures.options.bootstrap)
    return replace(found, merit=np.where(found.feasible, merit, found.merit).astype(np.float32))


def choose_cutoff(measures: Measures, name: str, objective: Objective) -> tuple[Choice, Objective]:
    """A target's best point, and the objective as it was fitted to that target."""
    curve, objective = measures.targets[name].curve, objective.on(name)
    search = choose_zone if objective.metric_params.review else choose
    if measures.predictions.provenance.transform.kind == "answers":  # they leave no threshold to choose
        answers = Cutoff("answers", None, measures.predictions.direction)
        objective = replace(objective, fixed=answers, fixed_review=answers)
    if objective.margin is None:
        return search(curve, objective), objective
    sizes, z = measures.sizes[name], objective.margin.z
    for _ in range(_SIZE_ROUNDS):
        fitted = replace(objective, margin=Margin(z, sizes))
        choice = search(curve, fitted)
        if (smaller := sizes.least(measures.sizes_at(name, choice.point))) == sizes:
            break
        sizes = smaller
    return choice, fitted


def own_points(measures: Measures) -> dict[str, Point]:
    """Where each class would stand with a threshold of its own."""
    objective = measures.options.objective
    metric_params = replace(objective.metric_params, review=False, costs_by_row=False)
    has_meaning = objective.by not in ("accuracy", "cost") and not objective.metric_params.review
    alone = Objective(objective.by if has_meaning else "corner_distance", metric_params=metric_params)
    return {name: choose(measures.targets[name].curve, alone).point for name in measures.areas}


def _thresholds(measures: Measures, objective: Objective) -> Chosen:
    found = {name: choose_cutoff(measures, name, objective) for name in measures.areas}
    choices = {name: choice for name, (choice, _) in found.items()}
    # A class with no rows has no threshold to choose, so it gets the fixed one or is never flagged.
    given = {
        name: objective.on(name).fixed or Cutoff("none", None, ">=")
        for name in measures.targets.keys() - choices.keys()
    }
    cutoffs = {name: own.facing(measures.predictions.direction) for name, own in given.items()}
    cutoffs |= {name: choice.point.bare() for name, choice in choices.items()}

    def repeat() -> Replicates:
        bootstrap, blocks = measures.options.bootstrap, measures.blocks.coarse
        return macro_average(
            [
                bootstrap_choice(measures.targets[name], choice.point, fitted, bootstrap, blocks)
                for name, (choice, fitted) in found.items()
            ]
        )

    return Chosen(
        Policy({name: cutoffs[name] for name in measures.targets}),
        measures.performance({name: choice.point for name, choice in choices.items()}),
        {name: choice.shortfall for name, choice in choices.items() if choice.shortfall},
        sum(choice.ties for choice in choices.values()),
        repeat,
    )


def _top_class(measures: Measures, objective: Objective) -> Chosen:
    def assessed(cutoff: Cutoff) -> tuple[Policy, Performance]:
        return (policy := Policy(dict.fromkeys(measures.targets, cutoff))), measures.assess(policy, measures.areas)

    policy, performance = assessed(Cutoff("top", None, measures.predictions.direction))
    sizes = {name: part.sizes for name, part in performance.judged(objective).items()}
    for _ in range(_SIZE_ROUNDS):
        search = TopChoice(measures.answers, objective, sizes)
        cutoff, shortfalls, ties = search.choose()
        policy, performance = (policy, performance) if cutoff == policy.overall else assessed(cutoff)
        smaller = {name: sizes[name].least(part.sizes) for name, part in performance.judged(objective).items()}
        if objective.margin is None or smaller == sizes:
            break
        sizes = smaller

    def repeat() -> Replicates:
        targets, blocks = [measures.targets[name] for name in measures.areas], measures.blocks.coarse
        marks = 24 if objective.by in AREAS else 8
        tallies = (block_tallies(own, own.curve.landmarks(marks)[::-1], blocks) for own in targets)
        influence = np.mean([area_influence(own, objective.metric_params) for own in tallies], axis=0)
        return search.replicates(cutoff, influence, measures.options.bootstrap, blocks)

    return Chosen(policy, performance, shortfalls, ties, repeat)
