"""What "clearly" means: broken, worse or better by more than these rows' luck explains."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.results.decision import Assessment
from reportgen.results.performance import Performance
from reportgen.stats.counts import Counts
from reportgen.stats.intervals import Optimism
from reportgen.stats.margin import Margin
from reportgen.stats.metrics import METRIC
from reportgen.stats.objective import TOLERANCE, Condition, Objective
from reportgen.stats.resampling import Bootstrap, normal_quantile
from reportgen.stats.top import top_merit

_POWER = 0.8


class BlockCounts(NamedTuple):
    """One rule's counts in each of the bootstrap's blocks."""

    sums: Floats  # by field of `Counts`, target and block
    volume: float


def clearly_broken(performance: Performance, objective: Objective, bootstrap: Bootstrap) -> list[Condition]:
    """The conditions that some part breaks even at the kind end of Wilson's bounds."""
    parts, broken = performance.judged(objective).values(), set()
    z = _bonferroni_z(bootstrap, len(parts)) if bootstrap.resamples else 0
    for counts, sizes, own in parts:
        kindest = own.gaps_within(Margin(z, sizes), counts)
        for condition, observed, gaps in zip(own.conditions, own.observed_gaps(counts), kindest, strict=True):
            if np.isnan(observed) or not (gaps <= 0).any():
                broken.add(condition)
    return [condition for condition in objective.conditions if condition in broken]


def is_clearly_worse_held_out(rule: Assessment, optimism: Optimism, objective: Objective, bootstrap: Bootstrap) -> bool:
    """Whether its interval for the AUC, or some part's for Youden's index or the objective, lies wholly lower."""
    if rule.held_out is None:
        return False
    chosen, held_out = rule.observed.overall.auc, rule.held_out.overall.auc
    if chosen.low is not None and held_out.high is not None and held_out.high < chosen.low:
        return True
    watched = [objective.metric.name, *([] if objective.metric_params.review else ["youden"])]
    watching = replace(objective, conditions=tuple(Condition(name, ">=", 0) for name in watched))
    promised, found = rule.observed.judged(watching), rule.held_out.judged(watching)
    z = _bonferroni_z(bootstrap, len(found))
    for name in found.keys() & promised.keys():
        (before, sizes_before, own), (counts, sizes, _) = promised[name], found[name]
        metrics = [METRIC[condition.name] for condition in own.conditions]
        old = Margin(z, sizes_before).outcomes(metrics, optimism.corrected(before), objective.metric_params)
        new = Margin(z, sizes).outcomes(metrics, counts, objective.metric_params)
        if any(
            (metric.sign * now).max() < (metric.sign * then).min()
            for metric, then, now in zip(metrics, old, new, strict=True)
        ):
            return True
    return False


def resampled_gains(
    new: BlockCounts, old: BlockCounts, optimism: Optimism, objective: Objective, bootstrap: Bootstrap
) -> Floats:
    """The new rule's lead on the objective in each resample, by a paired bootstrap, with its optimism taken off."""

    def merit(rule: BlockCounts, optimism: Optimism) -> Floats:
        blocks = rule.sums.shape[2]
        draws = bootstrap.draws(blocks) if bootstrap.resamples else np.ones((1, blocks))
        counts = Counts(*(rule.sums @ draws.T))._replace(volume=rule.volume)
        if objective.top:
            return np.fmax(top_merit(objective, counts, optimism), -np.inf)
        merits: Floats = np.fmax(objective.merit(optimism.corrected(counts)), -np.inf).mean(axis=0)
        return merits

    if not new.sums.size or not old.sums.size:
        return np.full(1, np.nan)
    with np.errstate(invalid="ignore"):  # a resample may lack a class
        # With little to choose the optimism is mere noise, which must not count in the new rule's favour.
        return np.minimum(merit(new, optimism), merit(new, Optimism())) - merit(old, Optimism())


def is_clear_lead(gains: Floats, bootstrap: Bootstrap) -> bool:
    return bool(np.mean(gains > TOLERANCE) > bootstrap.confidence)


def detectable_gain(gains: Floats, bootstrap: Bootstrap) -> float | None:
    """The lead that would show four times in five."""
    spread = float(finite.std()) if len(finite := gains[np.isfinite(gains)]) > 1 else 0.0
    return (normal_quantile(bootstrap.confidence) + normal_quantile(_POWER)) * spread if spread > TOLERANCE else None


def _bonferroni_z(bootstrap: Bootstrap, tests: int) -> float:
    return normal_quantile(1 - (1 - bootstrap.confidence) / 2 / max(tests, 1))
