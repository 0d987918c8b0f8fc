"""Findings about how far a rule can be trusted."""

from collections.abc import Iterator

from reportgen.report.words import class_word, conditions_in_words, gap_in_words, mention
from reportgen.results.evaluation import Evaluation
from reportgen.results.provenance import Finding
from reportgen.results.setting import Setting
from reportgen.stats.metrics import metric_label
from reportgen.wording import chance, count, plural, series


def conditions(evaluation: Evaluation) -> Iterator[Finding]:
    decision = evaluation.decision
    if decision.expected.chance is not None and (evaluation.status != "infeasible" or decision.action == "keep"):
        objective = evaluation.objective
        which = "the rule in use" if decision.action == "keep" else "it"
        bare = [own for own in objective.conditions if not own.target and not objective.is_of_the_matrix(own.name)]
        every = f" in every {class_word(evaluation)}" if evaluation.subject.multiclass and bare else ""
        every += (
            " that has rows"
            if every and len(decision.subject.policy.cutoffs) > len(decision.subject.observed.by_target)
            else ""
        )
        wanted = series(
            [
                *(own.in_words for own in objective.conditions if own not in bare),
                *filter(None, [conditions_in_words(bare) + every]),
            ]
        )
        text = f"The chance that {which} has {wanted} on new data is {chance(decision.expected.chance)}."
        text += " That weighs all the rows, not only the held-out ones." if decision.subject.held_out else ""
        yield Finding(
            "conditions", text, prominent=next(iter(decision.reasons), None) != "unproven" or decision.action == "keep"
        )


def caution(evaluation: Evaluation) -> Iterator[Finding]:
    if evaluation.caution is None:
        return
    best, cautious, objective = evaluation.caution.best, evaluation.caution.cautious, evaluation.objective
    more = (
        f"about {count(rows)} more rows that do as well as these"
        if (rows := evaluation.caution.more_rows)
        else "a better model or a looser condition"
    )

    def price(guarded: Setting) -> str:
        name = objective.metric.name if guarded.id == best.id else objective.by  # no threshold changes an area
        values = (evaluation.numbers.spoken(name, setting.performance.mean(name)) for setting in (best, guarded))
        return f"{metric_label(name)} here from {' to '.join(values)}"

    is_best = (evaluation.best.id, evaluation.best.policy) == (best.id, best.policy)
    needed_no_margin = (
        is_best if objective.margin else evaluation.config.required_chance and not evaluation.decision.new.held_out
    )
    if "unproven" in evaluation.decision.reasons and not objective.margin:
        text = f"No point meets the conditions with the chance required. That would take {more}, or a lower `margin`."
        yield Finding("unproven", text, prominent=False)
    elif needed_no_margin:
        yield Finding("margin", "The best point has room to spare, so the margin costs nothing.")
    elif objective.margin:
        why = "Being as safe as the rule in use" if evaluation.caution.is_challenge else "The safety margin"
        yield Finding("margin", f"{why} takes {price(evaluation.best)}.")
    elif evaluation.config.required_chance:
        yield Finding("margin", "The rows that it was chosen on could not vouch for it, but all the rows together do.")
    elif cautious is None:
        yield Finding("no_cautious_point", f"No point can be vouched for on new data. That would take {more}.")
    elif (cautious.id, cautious.policy) == (best.id, best.policy):
        yield Finding("cautious_point", "This point meets the conditions with room to spare, so caution costs nothing.")
    else:
        text = f"Being confident of the conditions (`margin: true`) would take {price(cautious)}."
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
    elif held_out and evaluation.status != "infeasible" and (unmet := held_out.unmet(evaluation.objective)):
        text = f"On the held-out data the rule falls short of {conditions_in_words(unmet)}, but that could be luck."
        yield Finding("held_out_shortfall", text)


def rivals(evaluation: Evaluation) -> Iterator[Finding]:
    if (
        evaluation.decision.action == "ship"
        and evaluation.winner is evaluation.best
        and (close := evaluation.indistinguishable)
    ):
        by, gaps = evaluation.objective.by, {own: evaluation.standings[own.id].could_trail_by or 0 for own in close}
        safest = min(gaps, key=gaps.__getitem__)
        name = mention(evaluation, safest.id)
        worse = f"up to {gap_in_words(by, gaps[safest])} worse on {metric_label(by)}"
        if not gaps[safest]:  # as when both are perfect, which leaves no spread to go by
            text = f"This data cannot tell the best setting from {name}, which does just as well on it."
        elif len(close) == 1:
            text = f"This data cannot tell the best setting from {name}, which could still be {worse}."
        else:
            text = f"This data cannot tell the best setting from {len(close):,} others. The closest, {name}, could "
            text += f"still be {worse}, and the furthest {gap_in_words(by, max(gaps.values()))}."
        yield Finding("close_rivals", text)
