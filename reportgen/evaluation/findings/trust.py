"""Findings about how far the recommendation can be trusted."""

import math
from collections.abc import Iterator

from reportgen.results.model import Evaluation
from reportgen.results.nouns import threshold_text
from reportgen.results.provenance import Finding
from reportgen.results.setting import TINY, Setting, Subset
from reportgen.stats.chance import LEVEL, two_sided_p
from reportgen.stats.metrics import METRIC, metric_label, spoken
from reportgen.wording import chance, count, decimal, percent, plural, series


def conditions(evaluation: Evaluation) -> Iterator[Finding]:
    outlook, objective = evaluation.outlook, evaluation.objective
    if outlook and objective.conditions and evaluation.status != "infeasible":
        odds = [
            f"{chance(holds)} for {each.in_words}"
            for each, holds in zip(objective.conditions, outlook.holds, strict=True)
        ]
        yield Finding("conditions", f"The chance of meeting the conditions on new data is {series(odds)}.")


def caution(evaluation: Evaluation) -> Iterator[Finding]:
    found, by = evaluation.caution, evaluation.objective.by
    if found is None or found.best.shortfall:
        return

    def described(setting: Setting) -> str:
        at = "other thresholds" if setting.several else threshold_text(setting.point)
        return f"{evaluation.mention(setting)} at {at}" if setting.params else at

    if found.cautious is None:
        more = (
            f"about {count(found.more_rows)} more rows like these"
            if found.more_rows
            else "a better model or a looser condition"
        )
        lead = (
            f"On this data {described(found.best)} meets the conditions, but no"
            if evaluation.objective.margin
            else "No"
        )
        yield Finding("no_cautious_point", f"{lead} point can be vouched for on new data. That would take {more}.")
    elif found.cautious.name == found.best.name and all(
        found.cautious.value(name) == found.best.value(name) for name in ("recall", "fpr")
    ):
        yield Finding("cautious_point", "This point meets the conditions with room to spare, so caution costs nothing.")
    else:
        cost = (
            f"{metric_label(by)} {spoken(by, found.cautious.value(by))} in place of {spoken(by, found.best.value(by))}"
        )
        if evaluation.objective.margin:
            text = f"This is the cautious point. It has {cost} for {described(found.best)}, the best on this data."
        else:
            text = f"To be confident of the conditions, use {described(found.cautious)}, for {cost} (`margin: true`)."
        yield Finding("cautious_point", text)


def confirmation(evaluation: Evaluation) -> Iterator[Finding]:
    detail = evaluation.detail
    if detail.shared_units:
        yield Finding(
            "leaky_split",
            f"Both parts of the split have rows of the same {plural(detail.shared_units, 'group')}, so the held-out "
            "rows are not really new, and may flatter the rule.",
        )
    if detail.confirmed and evaluation.status != "infeasible":
        if unmet := [
            c.in_words
            for c in evaluation.objective.conditions
            if not all(c.gap(p.value(c.name)) <= 0 for p in detail.confirmed.points)
        ]:
            yield Finding("not_confirmed", f"On the held-out data the rule does not have {series(unmet)}.")
        elif _collapses(evaluation, detail.confirmed):
            text = "The rule does far worse on the held-out data than luck explains. Find out how the two parts differ."
            yield Finding("not_confirmed", text)


def _collapses(evaluation: Evaluation, confirmed: Subset) -> bool:
    if evaluation.held_out and evaluation.expected:
        return (evaluation.held_out.metrics["youden"].high or 0) < (evaluation.expected.metrics["youden"].low or 0)
    return (confirmed.auc.high or 1) < (evaluation.winner.auc.low or 0)


def rivals(evaluation: Evaluation) -> Iterator[Finding]:
    level, standing = evaluation.level, evaluation.winner.standing
    if standing and level and evaluation.status == "ok":
        yield Finding(
            "close_rivals",
            f"This data cannot tell the best setting from {evaluation.mentions(level, most=2)}. If one of those is "
            "cheaper or simpler, it may well do.",
        )


def weak_slices(evaluation: Evaluation) -> Iterator[Finding]:
    slices = evaluation.detail.slices
    tests = 3 * sum(map(len, slices.values()))
    for column, values in slices.items():
        faults = {
            name: _fault(subset, [each for each in values.values() if each is not subset], evaluation, tests)
            for name, subset in values.items()
        }
        if weak := [f"{column} is {name} ({fault})" for name, fault in faults.items() if fault]:
            yield Finding("weak_slice", f"The rule does clearly worse where {series(weak, most=3, comma='; ')}.")


def _fault(subset: Subset, others: list[Subset], evaluation: Evaluation, tests: int) -> str:
    """How this subgroup is worse than the rest, beyond what chance and the number of subgroups explain."""
    for name, side, flagged, total in (("recall", 0, "tp", "positives"), ("fpr", 1, "fp", "negatives")):
        own, own_size, size = subset.point.value(name), subset.sizes[side], sum(each.sizes[side] for each in others)
        if min(size, own_size) >= TINY:
            rest = sum(getattr(each.point, flagged) for each in others) / sum(
                getattr(each.point.counts, total) for each in others
            )
            both = (own * own_size + rest * size) / (own_size + size)
            spread = math.sqrt(max(both * (1 - both), 0) * (1 / own_size + 1 / size))
            worse = METRIC[name].sign * (rest - own)
            matters = worse > 0.05 or worse > 0.5 * min(rest, 1 - rest)
            if (
                matters
                and spread
                and two_sided_p(max(worse - (1 / own_size + 1 / size) / 2, 0) / spread) * tests < LEVEL
            ):
                return f"{metric_label(name)} {percent(own, 0)} against {percent(rest, 0)} elsewhere"
    rated = [each for each in (subset, *others) if each.auc.low is not None and not each.is_tiny]
    if len(rated) > 1 and rated[0] is subset:
        errors = [((each.auc.high or 0) - (each.auc.low or 0)) / (2 * evaluation.bootstrap.z) for each in rated]
        shares = [each.rows / sum(other.rows for other in rated[1:]) for each in rated[1:]]
        rest = sum(share * (each.auc.value or 0) for share, each in zip(shares, rated[1:], strict=True))
        spread = math.hypot(errors[0], *(share * error for share, error in zip(shares, errors[1:], strict=True)))
        worse = rest - (subset.auc.value or 0)
        if worse > 0.02 and spread and two_sided_p(worse / spread) * tests < LEVEL:
            return f"AUC {decimal(subset.auc.value, 2)} against {decimal(rest, 2)} elsewhere"
    return ""
