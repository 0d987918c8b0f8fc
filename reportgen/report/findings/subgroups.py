"""Subgroups that do worse than the rest, beyond what chance and the number of subgroups explain."""

import math
from collections.abc import Iterator, Sequence

from reportgen.results.evaluation import Evaluation
from reportgen.results.performance import TINY, Performance
from reportgen.results.provenance import Finding
from reportgen.stats.chance import LEVEL, two_sided_p
from reportgen.stats.metrics import METRIC, metric_label
from reportgen.wording import decimal, percent, series


def weak_slices(evaluation: Evaluation) -> Iterator[Finding]:
    slices = evaluation.decision.subject.slices
    level = LEVEL / max(3 * sum(map(len, slices.values())), 1)  # Bonferroni, for two rates and the AUC
    for column, values in slices.items():
        weak = []
        for name, own in values.items():
            others = [other for other in values.values() if other is not own]
            if fault := _worse_rate(own, others, level) or _worse_auc(own, others, level, evaluation.bootstrap.z):
                weak.append(f"{column} is {name} ({fault})")
        if weak:
            yield Finding("weak_slice", f"The rule does clearly worse where {series(weak, most=3, comma='; ')}.")


def _worse_rate(own: Performance, others: Sequence[Performance], level: float) -> str:
    """The two-proportion z-test, with Yates's correction."""
    rest = [other.overall for other in others]
    for name, flagged, side in (("recall", "tp", "positives"), ("fpr", "fp", "negatives")):
        rate, own_size = own.overall.point.value(name), getattr(own.overall.sizes, side)
        size = sum(getattr(other.sizes, side) for other in rest)
        if min(size, own_size) >= TINY:
            counts = [other.point.counts for other in rest]
            elsewhere = sum(getattr(one, flagged) for one in counts) / sum(getattr(one, side) for one in counts)
            both, inverse_size = (rate * own_size + elsewhere * size) / (own_size + size), 1 / own_size + 1 / size
            spread, worse = math.sqrt(max(both * (1 - both), 0) * inverse_size), METRIC[name].sign * (elsewhere - rate)
            matters = worse > 0.05 or worse > 0.5 * min(elsewhere, 1 - elsewhere)
            if matters and spread and two_sided_p(max(worse - inverse_size / 2, 0) / spread) < level:
                return f"{metric_label(name)} {percent(rate, 0)} against {percent(elsewhere, 0)} elsewhere"
    return ""


def _worse_auc(own: Performance, others: Sequence[Performance], level: float, z: float) -> str:
    """A z-test against the mean of the others, with the standard errors that their intervals imply."""

    def error(part: Performance) -> float:
        return ((part.overall.auc.high or 0) - (part.overall.auc.low or 0)) / (2 * z)

    rated = [other for other in others if other.overall.auc.low is not None and not other.is_tiny]
    if not rated or own.overall.auc.low is None or own.is_tiny:
        return ""
    rows = sum(other.rows for other in rated)
    elsewhere = sum(other.rows / rows * (other.overall.auc.value or 0) for other in rated)
    spread = math.hypot(error(own), *(other.rows / rows * error(other) for other in rated))
    worse = elsewhere - (own.overall.auc.value or 0)
    if worse > 0.02 and spread and two_sided_p(worse / spread) < level:
        return f"AUC {decimal(own.overall.auc.value, 2)} against {decimal(elsewhere, 2)} elsewhere"
    return ""
