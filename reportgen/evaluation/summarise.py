"""The first pass: one task's files become a small summary of each setting."""

from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.evaluation.choosing import Chosen, choose_policy, own_points, replicates
from reportgen.evaluation.effects import FPR_GRID
from reportgen.evaluation.fitting import Problem
from reportgen.evaluation.measures import EvaluationOptions, Measures
from reportgen.results.provenance import Input, Skipped
from reportgen.results.setting import MulticlassSummary, Setting, SettingId
from reportgen.sources.candidate import Candidate
from reportgen.sources.model import skip_or_raise
from reportgen.sources.predictions import Coverage, Predictions
from reportgen.sources.rows import CHOOSE
from reportgen.sources.task import Task
from reportgen.stats.chance import RankStatistic, above_chance, contributions, mann_whitney, robust_rank_statistic
from reportgen.stats.influence import auc_influence, micro_auc_influence
from reportgen.stats.multiclass import balanced_mass, confusion
from reportgen.stats.objective import MATRIX, Objective
from reportgen.stats.replicates import Replicates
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
        fitted = options.fitted_to(Problem(candidate.coding.classes, candidate.coding.is_multilabel))
        try:
            batch.summaries.extend(_with_twin(candidate, fitted))
        except InputError as error:
            batch.skipped.append(skip_or_raise(task.layout.entry, candidate.id.params, error))
    return batch, inputs


def _with_twin(candidate: Candidate, options: EvaluationOptions) -> list[Summary]:
    """The twin is made whenever it may be wanted: that depends on how many settings there are."""
    predictions, entry, objective = candidate.load(options.excluded), candidate.layout.entry, options.objective
    given = _summary(candidate.id, predictions, options)
    is_fixed = (objective.fixed or objective.fixed_by_class or objective.fixed_review) and not objective.flipped
    if entry.direction != "auto" or is_fixed or entry.knn or not above_chance(-given.setting.z):
        return [given]
    return [given, _summary(replace(candidate.id, flipped=True), predictions.flipped(), options)]


def _summary(setting_id: SettingId, predictions: Predictions, options: EvaluationOptions) -> Summary:
    measures = Measures(predictions.part(CHOOSE), options)
    curves = {name: measures.targets[name].curve for name in measures.areas}
    chosen = choose_policy(measures, options.objective)
    setting = _setting(setting_id, measures, chosen, predictions.attributes())
    traces = {}
    if options.keep_curves and options.objective.top:
        traces = {MATRIX: trace_curve(measures.answers.confidence.curve, _COARSE)}
    elif options.keep_curves and not setting.multiclass:
        traces = {name: trace_curve(curve, _COARSE) for name, curve in curves.items()}
    return Summary(
        setting=setting,
        cautious=_chosen_again(setting, measures, options.cautious) if options.cautious else None,
        coverage=predictions.coverage(),
        incomplete=predictions.incomplete,
        replicates=replicates(measures, chosen) if options.replicated else None,
        peaks=next(iter(measures.areas.values())).peaks,
        heights=np.add.reduce([curve.heights(FPR_GRID) for curve in curves.values()]) / len(curves),
        traces=traces,
    )


def _setting(setting_id: SettingId, measures: Measures, chosen: Chosen, attributes: dict[str, float]) -> Setting:
    predictions, areas, objective = measures.predictions, measures.areas, measures.options.objective
    fold_rows = {} if predictions.fields.folds is None else predictions.rows_by(predictions.fields.folds)
    folds = {
        name: Measures(predictions.take(rows).in_own_periods(), measures.options) for name, rows in fold_rows.items()
    }
    gaps = {limit: limit.gap(attributes[limit.name]) / (abs(limit.bound) or 1) for limit in objective.limits}
    return Setting(
        id=setting_id,
        provenance=predictions.provenance,
        policy=chosen.policy,
        performance=chosen.performance,
        shortfalls=chosen.shortfalls,
        ties=chosen.ties,
        z=_rank_statistic(measures, [(fold_rows[name], fold) for name, fold in folds.items() if fold.areas]).z,
        partial_auc=fmean(own.partial_auc for own in areas.values()),
        has_two_scores=all(measures.targets[name].curve.has_two_scores for name in areas),
        is_iid=predictions.is_iid,
        is_weighted=predictions.fields.weights is not None,
        folds={name: fold.assess(chosen.policy, areas) for name, fold in folds.items()},
        multiclass=_multiclass(measures) if len(measures.targets) > 1 else None,
        own_points=own_points(measures) if objective.top else {},
        eer_thresholds={name: own.equal_error.threshold for name, own in areas.items()},
        attributes=attributes,
        excesses=[(limit, gap) for limit, gap in gaps.items() if gap > 0],
    )


def _chosen_again(setting: Setting, measures: Measures, objective: Objective) -> Setting:
    """At its best point under another objective. Only that point is reported, so its folds are not scored."""
    policy, performance, shortfalls, *_ = choose_policy(measures, objective)
    return replace(setting, policy=policy, performance=performance, shortfalls=shortfalls, ties=0, folds={})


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
    return robust_rank_statistic(by_row, whole.groups)


def _multiclass(measures: Measures) -> MulticlassSummary:
    predictions, targets = measures.predictions, {name: measures.targets[name] for name in measures.areas}
    weights = predictions.fields.weights
    summary = MulticlassSummary(
        auc_weighted=measures.mean_auc({name: target.curve.pos.total for name, target in targets.items()}),
        auc_micro=measures.estimate(*micro_auc_influence(list(measures.targets.values()))),
        auc_hand_till=None,
        confusion=None,
    )
    if predictions.provenance.is_multilabel:
        return summary
    balanced = balanced_mass(predictions.truth, predictions.mass)
    pair_aucs, influence = [], np.zeros(len(predictions))
    for target in targets.values():
        auc, own = auc_influence(target, balanced)
        pair_aucs.append(auc)
        influence += own / len(targets)
    return replace(
        summary,
        auc_hand_till=measures.estimate(fmean(pair_aucs), influence),
        confusion=confusion(predictions.truth, measures.answers.top, len(measures.targets), weights),
    )
