"""One setting's sample, scored."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from reportgen.results.model import Estimate, Outcome, Setting, Several, Subset
from reportgen.sources.sample import Sample
from reportgen.stats.areas import Areas, areas_of
from reportgen.stats.arrays import Ints
from reportgen.stats.chance import Evidence, contributions, mann_whitney, robust_evidence
from reportgen.stats.choice import choose
from reportgen.stats.metrics import Counts
from reportgen.stats.point import Cutoff, Point
from reportgen.stats.rule import Rule
from reportgen.stats.several import auc_under, balanced_mass, confusion_of
from reportgen.stats.target import Target
from reportgen.stats.thresholds import trace_of


@dataclass(frozen=True, eq=False)
class Method:
    rule: Rule
    trace_size: int  # none are traced at zero
    excluded: Ints | None = None  # rows that some setting lacks, by key


def setting_of(sample: Sample, method: Method, flipped: bool = False) -> Setting:
    targets = sample.targets(flipped)
    areas = {name: areas_of(target.curve) for name, target in targets.items()}
    outcomes = {name: _outcome(target, areas[name], sample, method) for name, target in targets.items()}
    cutoffs = {name: outcome.choice.point for name, outcome in outcomes.items()}
    folds = sample.split_by("fold") if "fold" in sample.columns else {}
    by_fold = [{name: target.take(rows) for name, target in targets.items()} for rows in folds.values()]
    return Setting(
        params=sample.params,
        column=sample.name,
        flipped=flipped,
        n_dropped=sample.dropped,
        z=_evidence(sample, targets, areas, list(zip(folds.values(), by_fold, strict=True))).z,
        auc=Estimate(fmean(each.auc for each in areas.values())),
        average_precision=Estimate(fmean(each.average_precision for each in areas.values())),
        outcomes=outcomes,
        folds={name: subset_of(own, cutoffs, method) for name, own in zip(folds, by_fold, strict=True)},
        several=_several(sample, targets, areas) if sample.is_several else None,
    )


def _outcome(target: Target, areas: Areas, sample: Sample, method: Method) -> Outcome:
    curve = target.curve
    return Outcome(
        n_pos=len(curve.pos.scores),
        n_neg=len(curve.neg.scores),
        auc=Estimate(areas.auc),
        average_precision=Estimate(areas.average_precision),
        choice=choose(curve, method.rule, sample.answers),
        two_scores=curve.has_two_scores,
        trace=trace_of(curve, method.trace_size) if method.trace_size and not sample.is_several else None,
    )


def subset_of(targets: Mapping[str, Target], cutoffs: Mapping[str, Cutoff], method: Method) -> Subset:
    """A fixed rule on some of the rows. With several classes, the counts are summed over them."""
    counts = Counts(*np.sum([target.counts(cutoffs[name]) for name, target in targets.items()], axis=0, dtype=float))
    aucs = [areas_of(target.curve).auc for target in targets.values() if target.has_both_classes]
    first = next(iter(targets))
    positives = sum(int(np.count_nonzero(target.positive)) for target in targets.values())
    return Subset(
        n_pos=positives,
        n_neg=len(targets[first].positive) - positives,
        auc=Estimate(fmean(aucs) if aucs else None),
        point=Point.of(cutoffs[first], counts, method.rule.stakes),
    )


def _evidence(
    sample: Sample,
    targets: Mapping[str, Target],
    areas: Mapping[str, Areas],
    folds: list[tuple[Ints, dict[str, Target]]],
) -> Evidence:
    """Taken within folds, unless none has both classes, as when each fold is one row."""
    within = [(rows, target) for rows, own in folds for target in own.values() if target.has_both_classes]
    if sample.is_plain and not sample.is_several:
        curves = [(target.curve, areas_of(target.curve)) for _, target in within]
        pooled = [(target.curve, areas[name]) for name, target in targets.items()]
        return sum((mann_whitney(*each) for each in curves or pooled), start=Evidence())
    by_row = np.zeros(len(sample))
    for rows, target in within or [(np.arange(len(sample)), target) for target in targets.values()]:
        by_row[rows] += contributions(target)
    return robust_evidence(by_row, sample.columns.get("group"))


def _several(sample: Sample, targets: Mapping[str, Target], areas: Mapping[str, Areas]) -> Several:
    first = next(iter(targets.values()))
    balanced = balanced_mass(sample.truth, first.mass)
    sizes = [target.curve.pos.total for target in targets.values()]
    return Several(
        classes=sample.classes,
        auc_weighted=Estimate(fmean([each.auc for each in areas.values()], sizes)),
        auc_hand_till=Estimate(fmean(auc_under(target, balanced) for target in targets.values())),
        confusion=confusion_of(sample.truth, sample.scores, sample.weights, first.lower),
    )
