"""One setting's sample, scored."""

from dataclasses import replace
from statistics import fmean

import numpy as np

from reportgen.arrays import Ints
from reportgen.deploy.policy import Cutoff
from reportgen.evaluation.measures import Measured
from reportgen.results.setting import MulticlassSummary, Outcome, Setting
from reportgen.stats.chance import RankStatistic, contributions, mann_whitney, robust_rank_statistic
from reportgen.stats.choice import choose
from reportgen.stats.influence import auc_influence
from reportgen.stats.intervals import Estimate, precision_area_estimate
from reportgen.stats.multiclass import balanced_mass, top_class_confusion
from reportgen.stats.objective import Objective
from reportgen.stats.replicates import Replicates, bootstrap_choice, macro_average
from reportgen.stats.thresholds import trace_curve

_COARSE = 24  # landmarks to a class, for the curves that are only background


def setting_of(measured: Measured) -> Setting:
    sample = measured.sample
    outcomes = {name: _outcome(measured, name) for name in measured.targets}
    cutoffs = {name: outcome.choice.point for name, outcome in outcomes.items()}
    folds = sample.split_by("fold") if "fold" in sample.columns else {}
    by_fold = [(rows, measured.take(rows)) for rows in folds.values()]
    first, *others = outcomes.values()
    return Setting(
        params=sample.params,
        column=sample.name,
        flipped=measured.flipped,
        n_dropped=sample.dropped,
        z=_evidence(measured, by_fold).z,
        auc=measured.mean_auc() if others else first.auc,
        average_precision=Estimate(fmean(each.average_precision for each in measured.areas.values()))
        if others
        else first.average_precision,
        partial_auc=fmean(each.partial_auc for each in measured.areas.values()),
        outcomes=outcomes,
        folds={name: own.subset(cutoffs) for name, (_, own) in zip(folds, by_fold, strict=True)},
        several=_several(measured) if sample.is_several else None,
    )


def replicated(measured: Measured, setting: Setting) -> Replicates:
    bootstrap = measured.method.bootstrap
    return macro_average(
        [
            bootstrap_choice(
                target,
                setting.outcomes[name].choice.point,
                measured.areas[name],
                objective_for(measured, name),
                bootstrap,
                measured.blocks,
            )
            for name, target in measured.targets.items()
        ]
    )


def objective_for(measured: Measured, name: str) -> Objective:
    """The rule, with any margin fitted to the size of this class."""
    objective = measured.method.objective
    if measured.sample.answers:
        objective = replace(objective, fixed=Cutoff("answers", None, ">="))
    return (
        objective
        if objective.margin is None
        else replace(objective, margin=replace(objective.margin, sizes=measured.sizes[name]))
    )


def _outcome(measured: Measured, name: str) -> Outcome:
    curve, sizes, method = measured.targets[name].curve, measured.sizes[name], measured.method
    choice = choose(curve, objective_for(measured, name))
    return Outcome(
        n_pos=len(curve.pos.scores),
        n_neg=len(curve.neg.scores),
        sizes=measured.sizes_at(name, (choice.point.value("recall"), choice.point.value("fpr"))),
        auc=measured.auc_of(name),
        average_precision=precision_area_estimate(
            measured.areas[name].average_precision, sizes.positives, method.bootstrap
        ),
        choice=choice,
        two_scores=curve.has_two_scores,
        trace=trace_curve(curve, _COARSE) if method.drawn and not measured.sample.is_several else None,
    )


def _evidence(whole: Measured, folds: list[tuple[Ints, Measured]]) -> RankStatistic:
    """Taken within folds, unless none has both classes, as when each fold is one row."""
    sample = whole.sample
    strata: list[tuple[Ints | slice, Measured]] = [(rows, own) for rows, own in folds if own.areas]
    parts = [
        (rows, own.targets[name], areas)
        for rows, own in strata or [(slice(None), whole)]
        for name, areas in own.areas.items()
    ]
    if sample.is_iid and not sample.is_several:
        return sum((mann_whitney(target.curve, areas) for _, target, areas in parts), start=RankStatistic())
    by_row = np.zeros(len(sample))
    for rows, target, _ in parts:
        by_row[rows] += contributions(target)
    return robust_rank_statistic(by_row, sample.columns.get("group"))


def _several(measured: Measured) -> MulticlassSummary:
    sample, targets = measured.sample, measured.targets
    first = next(iter(targets.values()))
    balanced = balanced_mass(sample.truth, first.mass)
    pair_aucs, influence = [], np.zeros(len(sample))
    for target in targets.values():
        auc, own = auc_influence(target, balanced)
        pair_aucs.append(auc)
        influence += own / len(targets)
    return MulticlassSummary(
        classes=sample.classes,
        auc_weighted=measured.mean_auc({name: target.curve.pos.total for name, target in targets.items()}),
        auc_hand_till=measured.estimate(fmean(pair_aucs), influence),
        confusion=top_class_confusion(sample.truth, sample.scores, sample.weights, first.direction),
    )
