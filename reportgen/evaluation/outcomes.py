"""One setting's sample, scored."""

from dataclasses import replace
from statistics import fmean

import numpy as np

from reportgen.evaluation.measures import Measured
from reportgen.results.setting import Outcome, Setting, Several
from reportgen.stats.arrays import Ints
from reportgen.stats.chance import Evidence, contributions, mann_whitney, robust_evidence
from reportgen.stats.choice import choose
from reportgen.stats.influence import influence_of
from reportgen.stats.intervals import Estimate, precision_area_estimate
from reportgen.stats.replicates import Replicates, mean_of, replicates_of
from reportgen.stats.rule import Rule
from reportgen.stats.several import balanced_mass, confusion_of
from reportgen.stats.thresholds import trace_of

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
    design = measured.method.design
    return mean_of(
        [
            replicates_of(
                target,
                setting.outcomes[name].choice.point,
                measured.areas[name],
                rule_for(measured, name),
                design,
                measured.blocks,
            )
            for name, target in measured.targets.items()
        ]
    )


def rule_for(measured: Measured, name: str) -> Rule:
    """The rule, with any margin fitted to the size of this class."""
    rule = measured.method.rule
    return rule if rule.margin is None else replace(rule, margin=replace(rule.margin, sizes=measured.sizes[name]))


def _outcome(measured: Measured, name: str) -> Outcome:
    curve, sizes, method = measured.targets[name].curve, measured.sizes[name], measured.method
    choice = choose(curve, rule_for(measured, name), measured.sample.answers)
    return Outcome(
        n_pos=len(curve.pos.scores),
        n_neg=len(curve.neg.scores),
        sizes=measured.sizes_at(name, choice.point.rates),
        auc=measured.auc_of(name),
        average_precision=precision_area_estimate(
            measured.areas[name].average_precision, sizes.positives, method.design
        ),
        choice=choice,
        two_scores=curve.has_two_scores,
        trace=trace_of(curve, _COARSE) if method.drawn and not measured.sample.is_several else None,
    )


def _evidence(whole: Measured, folds: list[tuple[Ints, Measured]]) -> Evidence:
    """Taken within folds, unless none has both classes, as when each fold is one row."""
    sample = whole.sample
    strata: list[tuple[Ints | slice, Measured]] = [(rows, own) for rows, own in folds if own.areas]
    parts = [
        (rows, own.targets[name], areas)
        for rows, own in strata or [(slice(None), whole)]
        for name, areas in own.areas.items()
    ]
    if sample.is_plain and not sample.is_several:
        return sum((mann_whitney(target.curve, areas) for _, target, areas in parts), start=Evidence())
    by_row = np.zeros(len(sample))
    for rows, target, _ in parts:
        by_row[rows] += contributions(target)
    return robust_evidence(by_row, sample.columns.get("group"))


def _several(measured: Measured) -> Several:
    sample, targets = measured.sample, measured.targets
    first = next(iter(targets.values()))
    balanced = balanced_mass(sample.truth, first.mass)
    pair_aucs, influence = [], np.zeros(len(sample))
    for target in targets.values():
        auc, own = influence_of(target, balanced)
        pair_aucs.append(auc)
        influence += own / len(targets)
    return Several(
        classes=sample.classes,
        auc_weighted=measured.mean_auc({name: target.curve.pos.total for name, target in targets.items()}),
        auc_hand_till=measured.estimate(fmean(pair_aucs), influence),
        confusion=confusion_of(sample.truth, sample.scores, sample.weights, first.lower),
    )
