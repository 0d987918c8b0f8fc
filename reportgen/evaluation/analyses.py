"""What the second pass can ask of a setting's rows. Each gives something small."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.deploy.policy import Policy
from reportgen.evaluation.second_pass import Reread, Rival
from reportgen.results.decision import Assessment
from reportgen.sources.files import changed
from reportgen.stats.calibration import Calibration, calibration_curve
from reportgen.stats.influence import paired_p
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.stats.thresholds import Trace, trace_curve

_FINE, _FINE_FOR_A_CLASS = 400, 120  # landmarks to a class, which keep a drawn curve within a pixel


def assess_rule(rows: Reread, policy: Policy) -> Assessment:
    judging, known, slices = rows.judging, rows.choosing.areas, {}
    for column, tags in judging.predictions.fields.slices.items():
        slices[column] = {
            name: judging.take(own).assess(policy, known) for name, own in judging.predictions.rows_by(tags).items()
        }
    held_out = rows.held_out.assess(policy, known) if rows.held_out else None
    return Assessment(rows.setting, policy, rows.choosing.assess(policy, known), held_out, slices)


def block_counts(rows: Reread, policy: Policy) -> dict[str, Floats]:
    """For each target that has both classes: the four counts in each of the bootstrap's blocks."""
    judging = rows.judging
    return {
        name: judging.targets[name].block_counts(flagged, judging.blocks)
        for name, flagged in judging.flags(policy).items()
        if judging.targets[name].has_both_classes
    }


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
    targets = rows.choosing.targets
    size = _FINE if len(targets) == 1 else _FINE_FOR_A_CLASS
    return {name: trace_curve(targets[name].curve, size) for name in names}


def best_point(rows: Reread, objective: Objective) -> Point:
    (name,) = rows.choosing.targets
    return rows.choosing.choose(name, objective)[0].point


def calibration(rows: Reread) -> Calibration | None:
    target, *others = rows.judging.targets.values()
    options, groups = rows.judging.options, rows.judging.predictions.fields.groups
    return None if others else calibration_curve(target, options.objective.metric_params, options.bootstrap, groups)
