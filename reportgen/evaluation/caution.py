"""How wide a margin the conditions need in this sweep, and how likely a rule is to meet them on new data."""

import math
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.results.decision import Assessment
from reportgen.results.performance import Performance
from reportgen.results.setting import Setting
from reportgen.stats.intervals import Optimism
from reportgen.stats.margin import Margin, margin_for, risk_of_breaking
from reportgen.stats.objective import Objective

# Wilson's continuity correction already allows for some of the optimism. benchmarks/promises.py checks these.
_BIAS_FACTOR = 0.9
_UNRESAMPLED_BIAS = 0.3  # times the expected best of so many normal errors
CHALLENGER = 2.0  # times the bias: of many nights' new rules, it is the luckiest that beat the rule in use
NEGLIGIBLE_RISK = 1e-3
_DISAGREEMENT = 1.645  # standard errors
_GROWTH = 1.1 ** np.arange(1, 98)  # up to about ten thousand times the rows


def selection_bias(best: Setting, optimism: Optimism | None, objective: Objective, settings: int) -> float:
    """The optimism in each target's tightest condition, in standard errors. Without resamples it is a rule of thumb."""
    if optimism is None:
        return _UNRESAMPLED_BIAS * math.sqrt(2 * math.log(settings))
    biases = []
    for part in best.performance.judged(objective).values():
        (counts, sizes, own), tightest = part, part.slacks.argmin()
        moved = np.subtract(own.observed_gaps(optimism.corrected(counts, _BIAS_FACTOR)), own.observed_gaps(counts))
        error = own.standard_errors(counts, sizes)[tightest]
        biases.append(moved[tightest] / error if error > 0 else 0)
    return max(float(np.nan_to_num(biases or [0]).mean()), 0.0)


def with_margin(objective: Objective, risk: float, bias: float, best: Setting) -> Objective:
    """Such that a point which meets it has no more than this risk of breaking a condition."""
    return replace(objective, margin=Margin(margin_for(risk, bias, [*slacks(best.performance, objective).values()])))


def slacks(performance: Performance, objective: Objective) -> dict[str, Floats]:
    """For each part that has conditions, by condition."""
    return {name: part.slacks for name, part in performance.judged(objective).items()}


def breaking_risk(rule: Assessment, bias: float, objective: Objective) -> float | None:
    """From all its rows: those that it was chosen on, less the bias, and any held out."""
    if not objective.conditions:
        return None
    found = {name: own - bias for name, own in slacks(rule.observed, objective).items()}
    if held_out := rule.held_out:
        share = held_out.rows / (held_out.rows + rule.observed.rows)
        for name, own in slacks(held_out, objective).items():
            found[name] = _pooled(found[name], own, share) if name in found else own
    return risk_of_breaking(np.concatenate([[], *found.values()]))


def is_as_safe(new: Assessment, bias: float, risk_in_use: float | None, objective: Objective) -> bool:
    return (breaking_risk(new, CHALLENGER * bias, objective) or 0) <= max(risk_in_use or 0, NEGLIGIBLE_RISK)


def _pooled(choosing: Floats, held_out: Floats, held_out_share: float) -> Floats:
    """Two slacks as one, by Stouffer's method. Held-out rows that are clearly worse than the others count alone."""
    ours, theirs = math.sqrt(1 - held_out_share), math.sqrt(held_out_share)
    is_contradicted = choosing * theirs - held_out * ours > _DISAGREEMENT
    return np.where(is_contradicted, held_out, choosing * ours + held_out * theirs)


def rows_needed(setting: Setting, objective: Objective) -> int | None:
    """How many more rows like these would let this setting's point meet the objective's margin."""
    assert objective.margin is not None
    z, parts = objective.margin.z, setting.performance.judged(objective).values()

    def holds(growth: float) -> bool:
        gaps = (replace(own, margin=Margin(z, sizes.times(growth))).gaps(counts) for counts, sizes, own in parts)
        return all(gap <= 0 for own in gaps for gap in own)

    if setting.performance.has_constant(objective) or (growth := next(filter(holds, _GROWTH), None)) is None:
        return None
    more: int = math.ceil(setting.performance.rows * (growth - 1))
    step = int(10 ** max(len(str(more)) - 2, 0))
    return math.ceil(more / step) * step
