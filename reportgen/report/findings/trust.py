"""Findings about how far a rule can be trusted."""

from collections.abc import Iterator

from reportgen.report.words import conditions_in_words, mentions, rule_name
from reportgen.results.evaluation import Evaluation
from reportgen.results.provenance import Finding
from reportgen.stats.metrics import metric_label, spoken
from reportgen.wording import chance, count, plural, series


def conditions(evaluation: Evaluation) -> Iterator[Finding]:
    decision = evaluation.decision
    if decision.expected.holds and (evaluation.status != "infeasible" or decision.action == "keep"):
        pairs = zip(evaluation.objective.conditions, decision.expected.holds, strict=True)
        odds = [f"{chance(holds)} for {condition.in_words}" for condition, holds in pairs]
        yield Finding("conditions", f"The chance of meeting the conditions on new data is {series(odds)}.")


def caution(evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.caution is None or evaluation.caution.best.shortfall:
        return
    (best, cautious, more_rows), objective = evaluation.caution, evaluation.objective
    unguarded = rule_name(evaluation, best.id, best.policy.overall)
    if cautious is None:
        more = f"about {count(more_rows)} more rows like these" if more_rows else "a better model or a looser condition"
        lead = f"On this data {unguarded} meets the conditions, but no" if objective.margin else "No"
        yield Finding("no_cautious_point", f"{lead} point can be vouched for on new data. That would take {more}.")
    elif (cautious.id, cautious.policy) == (best.id, best.policy):
        yield Finding("cautious_point", "This point meets the conditions with room to spare, so caution costs nothing.")
    else:
        with_margin, without = (spoken(objective.by, own.performance.mean(objective.by)) for own in (cautious, best))
        cost = f"{metric_label(objective.by)} {with_margin} in place of {without}"
        if objective.margin:
            text = f"This is the cautious point. It has {cost} for {unguarded}, the best on this data."
        else:
            safer = rule_name(evaluation, cautious.id, cautious.policy.overall)
            text = f"Being confident of the conditions would take {safer}, for {cost} (`margin: true`)."
        yield Finding("cautious_point", text)


def leak(evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.shared_groups:
        yield Finding(
            "leaky_split",
            f"Both parts of the split have rows of the same {plural(evaluation.shared_groups, 'group')}, so the "
            "held-out rows are not really new, and may flatter the rule.",
        )


def confirmation(evaluation: Evaluation) -> Iterator[Finding]:
    decision, held_out = evaluation.decision, evaluation.decision.new.held_out
    if broken := decision.reasons.get("not_confirmed"):
        yield Finding("not_confirmed", f"On the held-out data the rule clearly lacks {conditions_in_words(broken)}.")
    elif "not_confirmed" in decision.reasons:
        yield Finding("not_confirmed", "The rule does far worse on the held-out data than luck explains.")
    elif held_out and evaluation.status != "infeasible" and (unmet := held_out.unmet(evaluation.objective.conditions)):
        text = f"On the held-out data the rule falls short of {conditions_in_words(unmet)}, but that could be luck."
        yield Finding("held_out_shortfall", text)


def rivals(evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.decision.action == "ship" and (close := evaluation.indistinguishable):
        yield Finding(
            "close_rivals",
            f"This data cannot tell the best setting from {mentions(evaluation, close, most=2)}. If one of those is "
            "cheaper or simpler, it may well do.",
        )
