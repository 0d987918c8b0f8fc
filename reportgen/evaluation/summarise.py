"""The first pass: one task's files become a small summary of each setting."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.deploy.policy import Cutoff, Policy
from reportgen.errors import InputError
from reportgen.evaluation.effects import FPR_GRID
from reportgen.evaluation.measures import EvaluationOptions, Measures
from reportgen.results.performance import Performance
from reportgen.results.provenance import Input, Skipped
from reportgen.results.setting import MulticlassSummary, Setting, SettingId
from reportgen.sources.candidate import Candidate
from reportgen.sources.plan import skip_or_raise
from reportgen.sources.predictions import Coverage, Predictions
from reportgen.sources.rows import CHOOSE
from reportgen.sources.task import Task
from reportgen.stats.chance import RankStatistic, above_chance, contributions, mann_whitney, robust_rank_statistic
from reportgen.stats.choice import Choice
from reportgen.stats.influence import auc_influence
from reportgen.stats.multiclass import balanced_mass, top_class_confusion
from reportgen.stats.objective import Objective
from reportgen.stats.replicates import Replicates, bootstrap_choice, macro_average
from reportgen.stats.thresholds import Trace, trace_curve

_COARSE = 24  # landmarks to a class, for the curves that are only background


@dataclass(frozen=True, eq=False)
class Summary:
    setting: Setting
    cautious: Setting | None  # the same under the cautious objective, if there is one
    coverage: Coverage
    incomplete: Ints  # the keys of its own rows with no label or no score
    replicates: Replicates | None
    peaks: list[float]  # its best merit under each of the usual objectives
    heights: Floats  # its recall along the common grid of false alarm rates
    traces: dict[str, Trace]


@dataclass(frozen=True, eq=False)
class Batch:
    summaries: list[Summary]
    skipped: list[Skipped]


def summarise(task: Task, options: EvaluationOptions) -> tuple[Batch, list[Input]]:
    try:
        candidates, inputs = task.open()
    except InputError as error:
        return Batch([], [skip_or_raise(task.layout.entry, task.params, error)]), []
    batch = Batch([], [])
    for candidate in candidates:
        try:
            batch.summaries.extend(_with_twin(candidate, options))
        except InputError as error:
            batch.skipped.append(skip_or_raise(task.layout.entry, candidate.id.params, error))
    return batch, inputs


def _with_twin(candidate: Candidate, options: EvaluationOptions) -> list[Summary]:
    """The twin is made whenever it may be wanted: that depends on how many settings there are."""
    predictions, entry = candidate.load(options.excluded), candidate.layout.entry
    given = _summary(candidate.id, predictions, options)
    if entry.direction != "auto" or options.objective.fixed or entry.knn or not above_chance(-given.setting.z):
        return [given]
    return [given, _summary(replace(candidate.id, flipped=True), predictions.flipped(), options)]


def _summary(setting_id: SettingId, predictions: Predictions, options: EvaluationOptions) -> Summary:
    measures = Measures(predictions.part(CHOOSE), options)
    curves = {name: measures.targets[name].curve for name in measures.areas}
    chosen = {name: measures.choose(name, options.objective) for name in curves}
    setting = _setting(setting_id, measures, {name: choice for name, (choice, _) in chosen.items()})
    is_traced = options.keep_curves and len(curves) == 1
    return Summary(
        setting=setting,
        cautious=_chosen_again(setting, measures, options.cautious) if options.cautious else None,
        coverage=predictions.coverage(),
        incomplete=predictions.incomplete,
        replicates=_replicates(measures, chosen) if options.replicated else None,
        peaks=next(iter(measures.areas.values())).peaks,
        heights=np.add.reduce([curve.heights(FPR_GRID) for curve in curves.values()]) / len(curves),
        traces={name: trace_curve(curve, _COARSE) for name, curve in curves.items() if is_traced},
    )


def _setting(setting_id: SettingId, measures: Measures, choices: Mapping[str, Choice]) -> Setting:
    predictions = measures.predictions
    curves = {name: measures.targets[name].curve for name in measures.areas}
    policy, performance, shortfalls = _outcome(measures, choices)
    fold_rows = {} if predictions.fields.folds is None else predictions.rows_by(predictions.fields.folds)
    folds = {name: measures.take(rows) for name, rows in fold_rows.items()}
    return Setting(
        id=setting_id,
        provenance=predictions.provenance,
        policy=policy,
        performance=performance,
        shortfalls=shortfalls,
        ties=sum(choice.ties for choice in choices.values()),
        z=_rank_statistic(measures, [(fold_rows[name], fold) for name, fold in folds.items() if fold.areas]).z,
        partial_auc=fmean(areas.partial_auc for areas in measures.areas.values()),
        has_two_scores=all(curve.has_two_scores for curve in curves.values()),
        is_iid=predictions.is_iid,
        is_weighted=predictions.fields.weights is not None,
        folds={name: fold.assess(policy, curves) for name, fold in folds.items()},
        multiclass=_multiclass(measures) if len(curves) > 1 else None,
    )


def _chosen_again(setting: Setting, measures: Measures, objective: Objective) -> Setting:
    """At its best point under another objective. Only that point is reported, so its folds are not scored."""
    choices = {name: measures.choose(name, objective)[0] for name in measures.areas}
    policy, performance, shortfalls = _outcome(measures, choices)
    return replace(setting, policy=policy, performance=performance, shortfalls=shortfalls, ties=0, folds={})


def _outcome(measures: Measures, choices: Mapping[str, Choice]) -> tuple[Policy, Performance, dict[str, float]]:
    """The policy that these choices make, how it does, and by how much any of them falls short."""
    cutoffs = {
        name: choices[name].point.bare() if name in choices else _unchosen(measures) for name in measures.targets
    }
    performance = measures.performance({name: choice.point for name, choice in choices.items()})
    return (
        Policy(cutoffs),
        performance,
        {name: choice.shortfall for name, choice in choices.items() if choice.shortfall},
    )


def _unchosen(measures: Measures) -> Cutoff:
    """A class with no rows has no threshold to choose, so it gets the fixed one or is never flagged."""
    fixed = measures.options.objective.fixed or Cutoff("none", None, ">=")
    return replace(fixed, direction=measures.predictions.direction)


def _replicates(measures: Measures, chosen: Mapping[str, tuple[Choice, Objective]]) -> Replicates:
    bootstrap, blocks = measures.options.bootstrap, measures.blocks
    return macro_average(
        [
            bootstrap_choice(measures.targets[name], choice.point, measures.areas[name], objective, bootstrap, blocks)
            for name, (choice, objective) in chosen.items()
        ]
    )


def _rank_statistic(whole: Measures, folds: list[tuple[Ints | slice, Measures]]) -> RankStatistic:
    """Stratified by fold, unless none has both classes, as when each fold is one row."""
    strata = folds or [(slice(None), whole)]
    parts = [(rows, own.targets[name], areas) for rows, own in strata for name, areas in own.areas.items()]
    if whole.predictions.is_iid and len(whole.targets) == 1:
        return sum((mann_whitney(target.curve, areas) for _, target, areas in parts), start=RankStatistic())
    by_row = np.zeros(len(whole.predictions))
    for rows, target, _ in parts:
        by_row[rows] += contributions(target)
    by_row /= abs(by_row).max() or 1  # or the squares of very small weights would vanish
    return robust_rank_statistic(by_row, whole.predictions.fields.groups)


def _multiclass(measures: Measures) -> MulticlassSummary:
    predictions, targets = measures.predictions, {name: measures.targets[name] for name in measures.areas}
    weights = predictions.fields.weights
    balanced = balanced_mass(predictions.truth, np.ones(len(predictions)) if weights is None else weights)
    pair_aucs, influence = [], np.zeros(len(predictions))
    for target in targets.values():
        auc, own = auc_influence(target, balanced)
        pair_aucs.append(auc)
        influence += own / len(targets)
    return MulticlassSummary(
        auc_weighted=measures.mean_auc({name: target.curve.pos.total for name, target in targets.items()}),
        auc_hand_till=measures.estimate(fmean(pair_aucs), influence),
        confusion=top_class_confusion(predictions.truth, predictions.scores, weights, predictions.direction),
    )
