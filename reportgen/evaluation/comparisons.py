"""What "clearly" means: broken, worse or better by more than these rows' luck explains."""

from collections.abc import Mapping

import numpy as np

from reportgen.arrays import Floats
from reportgen.results.decision import Assessment
from reportgen.results.performance import Performance
from reportgen.stats.intervals import Optimism
from reportgen.stats.margin import Margin
from reportgen.stats.metrics import METRIC, Counts
from reportgen.stats.objective import TOLERANCE, Condition, Objective
from reportgen.stats.resampling import Bootstrap, normal_quantile

_POWER = 0.8


def clearly_broken(performance: Performance, objective: Objective, bootstrap: Bootstrap) -> list[Condition]:
    """The conditions that some target breaks even at the kind end of Wilson's bounds."""
    targets, broken = performance.judgeable, set()
    z = _bonferroni_z(bootstrap, len(targets)) if bootstrap.resamples else 0
    for target in targets.values():
        kindest = objective.observed_gaps(Margin(z, target.sizes).scenarios(target.point.counts))
        for condition, gaps in zip(objective.conditions, kindest, strict=True):
            if target.value(condition.name) is None or not (gaps <= 0).any():
                broken.add(condition)
    return [condition for condition in objective.conditions if condition in broken]


def is_clearly_worse_held_out(rule: Assessment, optimism: Optimism, objective: Objective, bootstrap: Bootstrap) -> bool:
    """Whether its interval for the AUC, or some target's for Youden's index or the objective, lies wholly lower."""
    if rule.held_out is None:
        return False
    chosen, held_out, targets = rule.observed.overall.auc, rule.held_out.overall.auc, rule.held_out.judgeable
    if chosen.low is not None and held_out.high is not None and held_out.high < chosen.low:
        return True
    z = _bonferroni_z(bootstrap, len(targets))
    for name in targets.keys() & rule.observed.by_target.keys():
        before, target = rule.observed.by_target[name], targets[name]
        promised = Margin(z, before.sizes).scenarios(optimism.corrected(before.point.counts))
        found = Margin(z, target.sizes).scenarios(target.point.counts)
        for metric in (METRIC["youden"], objective.metric):
            old, new = (metric.sign * metric.of(counts, objective.metric_params) for counts in (promised, found))
            if new.max() < old.min():
                return True
    return False


def lead_on_objective(
    new: Mapping[str, Floats], old: Mapping[str, Floats], optimism: Optimism, objective: Objective, bootstrap: Bootstrap
) -> tuple[bool, float | None]:
    """Whether the new rule clearly leads, and the gain that would show four times in five.

    It is a one-sided paired bootstrap of the two rules' counts by block, with the optimism taken off the new one.
    """

    def merit(by_target: Mapping[str, Floats], optimism: Optimism) -> Floats:
        blocks = np.array(list(by_target.values()))
        draws = bootstrap.draws(blocks.shape[2]) if bootstrap.resamples else np.ones((1, blocks.shape[2]))
        counts = optimism.corrected(Counts(*np.moveaxis(blocks @ draws.T, 1, 0)))
        merits: Floats = np.fmax(objective.merit(counts), -np.inf).mean(axis=0)
        return merits

    if not new or not old:
        return False, None
    with np.errstate(invalid="ignore"):  # a resample may lack a class
        # With little to choose the optimism is mere noise, which must not count in the new rule's favour.
        gains = np.minimum(merit(new, optimism), merit(new, Optimism())) - merit(old, Optimism())
    spread = float(finite.std()) if len(finite := gains[np.isfinite(gains)]) > 1 else 0.0
    reach = normal_quantile(bootstrap.confidence) + normal_quantile(_POWER)
    return bool(np.mean(gains > TOLERANCE) > bootstrap.confidence), reach * spread if spread > TOLERANCE else None


def _bonferroni_z(bootstrap: Bootstrap, tests: int) -> float:
    return normal_quantile(1 - (1 - bootstrap.confidence) / 2 / max(tests, 1))
