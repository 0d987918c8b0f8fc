"""How wide a margin the conditions need in this sweep, and how likely a rule is to meet them on new data."""

import math
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.results.decision import Assessment
from reportgen.results.performance import Performance
from reportgen.results.setting import Setting
from reportgen.stats.intervals import EffectiveSizes, Optimism
from reportgen.stats.margin import Margin, margin_for, risk_of_breaking
from reportgen.stats.objective import Objective

# Wilson's continuity correction already allows for some of the optimism. benchmarks/promises.py checks these.
_BIAS_FACTOR = 0.9
_UNRESAMPLED_BIAS = 0.3  # times the expected best of so many normal errors
CHALLENGER = 2.0  # times the bias: of many nights' new rules, it is the luckiest that beat the rule in use
_NEGLIGIBLE_RISK = 1e-3
_DISAGREEMENT = 1.645  # standard errors
_GROWTH = 1.1 ** np.arange(1, 98)  # up to about ten thousand times the rows


def selection_bias(best: Setting, optimism: Optimism | None, objective: Objective, settings: int) -> float:
    """The optimism in each target's tightest condition, in standard errors. Without resamples it is a rule of thumb."""
    if optimism is None:
        return _UNRESAMPLED_BIAS * math.sqrt(2 * math.log(settings))
    biases = []
    for target, own in zip(best.performance.by_target.values(), slacks(best.performance, objective), strict=True):
        counts, tightest = target.point.counts, own.argmin()
        moved = np.subtract(
            objective.observed_gaps(optimism.corrected(counts, _BIAS_FACTOR)), objective.observed_gaps(counts)
        )
        error = objective.standard_errors(counts, target.sizes)[tightest]
        biases.append(moved[tightest] / error if error > 0 else 0)
    return max(float(np.nan_to_num(biases).mean()), 0.0)


def with_margin(objective: Objective, risk: float, bias: float, best: Setting) -> Objective:
    """Such that a point which meets it has no more than this risk of breaking a condition."""
    return replace(objective, margin=Margin(margin_for(risk, bias, slacks(best.performance, objective))))


def slacks(performance: Performance, objective: Objective) -> Floats:
    """By target and condition."""
    return np.array([objective.slacks(target.point.counts, target.sizes) for target in performance.judgeable.values()])


def breaking_risk(rule: Assessment, bias: float, objective: Objective) -> float | None:
    """From all its rows: those that it was chosen on, less the bias, and any held out."""
    if not objective.conditions:
        return None
    found = dict(zip(rule.observed.judgeable, slacks(rule.observed, objective) - bias, strict=True))
    if held_out := rule.held_out:
        share = held_out.rows / (held_out.rows + rule.observed.rows)
        for name, own in zip(held_out.judgeable, slacks(held_out, objective), strict=True):
            found[name] = _pooled(found[name], own, share) if name in found else own
    return risk_of_breaking(np.array(list(found.values())))


def is_as_safe(new: Assessment, bias: float, risk_in_use: float | None, objective: Objective) -> bool:
    return (breaking_risk(new, CHALLENGER * bias, objective) or 0) <= max(risk_in_use or 0, _NEGLIGIBLE_RISK)


def _pooled(choosing: Floats, held_out: Floats, held_out_share: float) -> Floats:
    """Two slacks as one, by Stouffer's method. Held-out rows that are clearly worse than the others count alone."""
    ours, theirs = math.sqrt(1 - held_out_share), math.sqrt(held_out_share)
    is_contradicted = choosing * theirs - held_out * ours > _DISAGREEMENT
    return np.where(is_contradicted, held_out, choosing * ours + held_out * theirs)


def rows_needed(setting: Setting, objective: Objective) -> int | None:
    """How many more rows like these would let this setting's point meet the objective's margin."""
    assert objective.margin is not None
    z = objective.margin.z

    def holds(growth: float) -> bool:
        for target in setting.performance.by_target.values():
            margin = Margin(z, EffectiveSizes(*(size * growth for size in target.sizes)))
            if not all(gap <= 0 for gap in replace(objective, margin=margin).gaps(target.point.counts)):
                return False
        return True

    if setting.performance.has_constant or (growth := next(filter(holds, _GROWTH), None)) is None:
        return None
    more: int = math.ceil(setting.performance.rows * (growth - 1))
    step = int(10 ** max(len(str(more)) - 2, 0))
    return math.ceil(more / step) * step
