"""What the second pass can ask of a setting's rows. Each gives something small."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.deploy.policy import Cutoff, Policy
from reportgen.evaluation.choosing import choose_cutoff
from reportgen.evaluation.comparisons import BlockCounts
from reportgen.evaluation.measures import Measures
from reportgen.evaluation.second_pass import Reread, Rival
from reportgen.evaluation.workload import workloads
from reportgen.results.decision import Assessment
from reportgen.sources.files import changed
from reportgen.stats.calibration import Calibration, calibration_curve
from reportgen.stats.influence import paired_p
from reportgen.stats.metrics import Costs
from reportgen.stats.objective import MATRIX, Objective
from reportgen.stats.point import Point
from reportgen.stats.thresholds import Trace, trace_curve

_FINE, _FINE_FOR_A_CLASS = 400, 120  # landmarks to a class, which keep a drawn curve within a pixel


def assess_rule(rows: Reread, policy: Policy) -> Assessment:
    judging, known, slices = rows.judging, rows.choosing.areas, {}
    objective = judging.options.objective
    for column, tags in judging.predictions.fields.slices.items():
        slices[column] = {
            name: judging.take(own).assess(policy, known) for name, own in judging.predictions.rows_by(tags).items()
        }
    return Assessment(
        setting=rows.setting,
        policy=policy,
        observed=rows.choosing.assess(policy, known),
        held_out=rows.held_out.assess(policy, known) if rows.held_out else None,
        slices=slices,
        plain_costs=_plain_costs(judging, policy)
        if objective.metric_params.costs != Costs() or "cost" in objective.asked
        else {},
        workload=workloads(rows, policy) if objective.metric_params.per else [],
        classes_given=_classes_given(judging, policy),
    )


def _plain_costs(measures: Measures, policy: Policy) -> dict[str, float]:
    """The mean cost of treating all cases alike, in each way that the policy could."""
    none, every = (Cutoff(kind, None, policy.overall.direction) for kind in ("none", "all"))
    plain = {"flagging nothing": none, "flagging all": every}
    if policy.is_top:
        plain = {"answering all": replace(policy.overall, review=every)} if policy.overall.review else {}
    if measures.metric_params.review:
        plain["reviewing all"] = replace(policy.overall, review=none) if policy.is_top else replace(none, review=every)
    policies = {how: Policy(dict.fromkeys(policy.cutoffs, cutoff)) for how, cutoff in plain.items()}
    return {how: measures.assess(own, measures.areas).mean("cost") or 0.0 for how, own in policies.items()}


def _classes_given(measures: Measures, policy: Policy) -> tuple[float, float] | None:
    if len(policy.cutoffs) == 1 or policy.is_top or measures.predictions.provenance.is_multilabel:
        return None
    given, weights = np.sum([*policy.decide(measures.scores).values()], axis=0), measures.predictions.fields.weights
    return float(np.average(given == 0, weights=weights)), float(np.average(given > 1, weights=weights))


def block_counts(rows: Reread, policy: Policy) -> BlockCounts:
    """Of every class under `top`, and otherwise of each target that has both classes."""
    judging, reviewed = rows.judging, policy.reviews(rows.judging.scores)
    if policy.is_top:
        *sums, volume = judging.answers.counts(reviewed, 1, judging.blocks).at((slice(None), 0))
        return BlockCounts(np.array(np.broadcast_arrays(*sums)), volume)
    by_target = [
        judging.targets[name].block_counts(flagged, reviewed, judging.blocks)[:-1]
        for name, flagged in policy.decide(judging.scores).items()
        if judging.targets[name].has_both_classes
    ]
    return BlockCounts(np.array(by_target).swapaxes(0, 1) if by_target else np.empty(0), judging.predictions.volume)


def shared_groups(rows: Reread) -> int:
    """How many groups have rows in both parts of a split."""
    choosing, judging = rows.choosing.predictions.fields.groups, rows.judging.predictions.fields.groups
    return 0 if rows.held_out is None or choosing is None or judging is None else len(np.intersect1d(choosing, judging))


def paired_auc_p(rows: Reread, difference: float, rival: Rival) -> float | None:
    """DeLong's paired test, or its bootstrap form, of the difference between two AUCs."""
    predictions, (theirs, _), influence = rows.choosing.predictions, rival.read(), rows.influence
    if len(theirs) != len(predictions):
        raise changed(predictions.provenance.source)
    influence[predictions.key_order] -= theirs
    return paired_p(difference, rows.choosing.sampling.variance(influence))


def fine_traces(rows: Reread, names: Sequence[str]) -> dict[str, Trace]:
    measures = rows.choosing
    size = _FINE if len(measures.targets) == 1 else _FINE_FOR_A_CLASS
    targets = {name: measures.answers.confidence if name == MATRIX else measures.targets[name] for name in names}
    return {name: trace_curve(target.curve, size) for name, target in targets.items()}


def best_point(rows: Reread, objective: Objective) -> Point:
    (name,) = rows.choosing.targets
    return choose_cutoff(rows.choosing, name, objective)[0].point


def calibration(rows: Reread) -> Calibration | None:
    target, *others = rows.judging.targets.values()
    options, groups = rows.judging.options, rows.judging.predictions.fields.groups
    return None if others else calibration_curve(target, options.objective.metric_params, options.bootstrap, groups)
