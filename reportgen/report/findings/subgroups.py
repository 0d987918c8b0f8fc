"""Subgroups that do worse than the rest, beyond what chance and the number of subgroups explain."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.results.evaluation import Evaluation
from reportgen.results.performance import TINY, Performance
from reportgen.results.provenance import Finding
from reportgen.stats.chance import LEVEL, two_sided_p
from reportgen.stats.metrics import METRIC, metric_label
from reportgen.wording import decimal, percent, series


class _RateTotals(NamedTuple):
    """Of one class in some subgroups."""

    size: float  # effective
    flagged: float
    cases: float


class _AucTotals(NamedTuple):
    """Of some subgroups' AUCs, each weighted by its rows."""

    rows: float
    auc: float
    variance: float


def weak_slices(evaluation: Evaluation) -> Iterator[Finding]:
    slices, z = evaluation.decision.subject.slices, evaluation.bootstrap.z
    level = LEVEL / max(3 * sum(map(len, slices.values())), 1)  # Bonferroni, for two rates and the AUC
    for column, values in slices.items():
        subgroups, weak = list(values.values()), []
        positives = _sums_of_others([_positives(subgroup) for subgroup in subgroups])
        negatives = _sums_of_others([_negatives(subgroup) for subgroup in subgroups])
        aucs = _sums_of_others([_auc_totals(subgroup, z) for subgroup in subgroups])
        for at, (name, own) in enumerate(values.items()):
            if fault := (
                _worse_rate(own, "recall", own.overall.sizes.positives, _RateTotals(*positives[at]), level)
                or _worse_rate(own, "fpr", own.overall.sizes.negatives, _RateTotals(*negatives[at]), level)
                or _worse_auc(own, _AucTotals(*aucs[at]), level, z)
            ):
                weak.append(f"{column} is {name} ({fault})")
        if weak:
            yield Finding("weak_slice", f"The rule does clearly worse where {series(weak, most=3, comma='; ')}.")


def _sums_of_others(rows: Sequence[tuple[float, ...]]) -> list[list[float]]:
    """For each row, those before it plus those after. The total less the row would lose digits beside a heavy one."""
    table = np.array(rows, float)
    sums = np.zeros_like(table)
    sums[1:] += table[:-1].cumsum(axis=0)
    sums[:-1] += table[:0:-1].cumsum(axis=0)[::-1]
    return list(sums.tolist())


def _positives(subgroup: Performance) -> _RateTotals:
    counts = subgroup.overall.point.counts
    return _RateTotals(
        subgroup.overall.sizes.positives, float(counts.tp + counts.reviewed_pos), float(counts.positives)
    )


def _negatives(subgroup: Performance) -> _RateTotals:
    counts = subgroup.overall.point.counts
    return _RateTotals(subgroup.overall.sizes.negatives, float(counts.fp), float(counts.negatives))


def _auc_totals(subgroup: Performance, z: float) -> _AucTotals:
    """With the standard error that its interval implies. Zeros if its AUC cannot be judged."""
    auc, rows = subgroup.overall.auc, subgroup.rows
    if auc.low is None or subgroup.is_tiny:
        return _AucTotals(0, 0, 0)
    error = ((auc.high or 0) - auc.low) / (2 * z)
    return _AucTotals(rows, rows * (auc.value or 0), (rows * error) ** 2)


def _worse_rate(own: Performance, name: str, own_size: float, rest: _RateTotals, level: float) -> str:
    """The two-proportion z-test, with Yates's correction."""
    if min(rest.size, own_size) < TINY:
        return ""
    rate, elsewhere = own.overall.point.value(name), rest.flagged / rest.cases
    both = (rate * own_size + elsewhere * rest.size) / (own_size + rest.size)
    inverse_size = 1 / own_size + 1 / rest.size
    spread, worse = math.sqrt(max(both * (1 - both), 0) * inverse_size), METRIC[name].sign * (elsewhere - rate)
    matters = worse > 0.05 or worse > 0.5 * min(elsewhere, 1 - elsewhere)
    if matters and spread and two_sided_p(max(worse - inverse_size / 2, 0) / spread) < level:
        return f"{metric_label(name)} {percent(rate, 0)} against {percent(elsewhere, 0)} elsewhere"
    return ""


def _worse_auc(own: Performance, rest: _AucTotals, level: float, z: float) -> str:
    """A z-test against the mean of the others."""
    here = _auc_totals(own, z)
    if not (here.rows and rest.rows):
        return ""
    elsewhere = rest.auc / rest.rows
    spread = math.sqrt(here.variance / here.rows**2 + rest.variance / rest.rows**2)
    worse = elsewhere - (own.overall.auc.value or 0)
    if worse > 0.02 and spread and two_sided_p(worse / spread) < level:
        return f"AUC {decimal(own.overall.auc.value, 2)} against {decimal(elsewhere, 2)} elsewhere"
    return ""
