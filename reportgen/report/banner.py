"""The decision in words: one instruction, and why."""

from reportgen.report.findings.choice import mostly_false_alarms, treated_alike
from reportgen.report.parts import Tone
from reportgen.report.policies import instruction, rule_name
from reportgen.report.words import (
    best_in_words,
    class_name,
    class_nouns,
    conditions_in_words,
    data_name,
    gap_in_words,
    spoken_setting,
)
from reportgen.results.decision import Reason
from reportgen.results.evaluation import Evaluation
from reportgen.stats.metrics import AREAS
from reportgen.stats.objective import MATRIX
from reportgen.wording import chance, count, percent, plural, sentence_case, sentences, series, shortened

_CHECK_THE_DATA = "The rule in use has failed, so check the data before replacing it."
_ROUNDING = 0.005
_NEXT_STEPS: dict[Reason, str] = {
    "no_better_than_chance": "Gather more rows, or improve the model.",
    "age_days": "Find out why no new predictions have arrived.",
    "baseline_missing": "Restore its predictions, and run again.",
    "infeasible": "Relax `subject_to`, or improve the model.",
    "not_confirmed": "Find out how the two parts of the data differ.",
    "gate_failed": "Improve the model, or relax the gate.",
}


def headline(evaluation: Evaluation) -> str:
    decision = evaluation.decision
    params, policy = spoken_setting(evaluation, decision.subject.setting), instruction(evaluation, decision.subject)
    if decision.action == "keep":
        return f"Keep the rule in use{f' ({params})' if params else ''}: {policy}."
    if decision.action == "hold":
        reason = next(iter(decision.reasons))
        warning = _CHECK_THE_DATA if decision.in_use_failed else ""
        also = _fault(evaluation, "infeasible") if evaluation.status == "infeasible" and reason != "infeasible" else ""
        return sentences("Do not ship yet.", _fault(evaluation, reason), also, _next_step(evaluation, reason), warning)
    order = f"use {params}, and {policy}." if params else f"{policy}."
    return f"{_CHECK_THE_DATA} If the data is right, {order}" if decision.in_use_failed else sentence_case(order)


def tone_and_label(evaluation: Evaluation) -> tuple[Tone, str]:
    decision = evaluation.decision
    if decision.action == "hold":
        is_failure = evaluation.status == "infeasible" or not all(gate.passed for gate in decision.gates)
        return "bad" if is_failure else "warning", "On hold"
    if decision.action == "keep":
        if "not_clearly_better" in decision.reasons:
            if (decision.expected.risk or 0) > 0.5:
                return "warning", "No change, but the rule in use may well break a condition"
            caveat = _caveat(evaluation)
            return ("warning", f"No change, but {caveat}") if caveat else ("good", "No need to redeploy")
        return "bad" if decision.exit_code else "warning", "No change: no new rule is fit to ship"
    if "baseline_gate_failed" in decision.reasons:
        return "bad", "The rule in use failed a gate"
    if decision.in_use_failed:
        return "warning", "The rule in use breaks a condition"
    if (evaluation.expected.chance or 0) < (evaluation.config.required_chance or 0) - _ROUNDING:
        return "warning", "Recommendation, but the conditions are less sure than required"
    caveat = _caveat(evaluation)
    return ("warning", f"Recommendation, but {caveat}") if caveat else ("good", "Recommendation")


def _caveat(evaluation: Evaluation) -> str:
    alike, alarms = treated_alike(evaluation), mostly_false_alarms(evaluation)
    if not alike and not alarms:
        return ""
    caveat = "the rule treats all cases alike" if alike else "most flags will be false alarms"
    which = series(list(map(class_name, alike or alarms)), most=2)
    return f"for {which} {caveat}" if evaluation.subject.multiclass else caveat


def explanation(evaluation: Evaluation) -> str:
    decision = evaluation.decision
    new = rule_name(evaluation, decision.new.setting, decision.new.policy.overall)
    if decision.action == "hold":
        which = "the nearest miss" if evaluation.status == "infeasible" else "the best rule tried"
        return f"The figures below are for {which}: {new}."
    if decision.action == "ship":
        better = "It is clearly better than the rule in use." if "clearly_better" in decision.reasons else ""
        if "preferred" in decision.reasons and (prefer := evaluation.objective.prefer):
            than = "lower" if prefer.end == "lowest" else "higher"
            better = f"It has a {than} {prefer.name} than the rule in use, and is not clearly worse than that allows."
        same = "It is the very rule in use, so deploying it again will mend nothing." if decision.is_unchanged else ""
        return sentences(_how_chosen(evaluation), better, same)
    if "not_clearly_better" not in decision.reasons:
        return sentences(*(_fault(evaluation, reason) for reason in decision.reasons))
    if decision.is_unchanged:
        return "Choosing afresh gives the very same rule."
    contest, metric = decision.contest, evaluation.objective.metric
    if contest and contest.leads:
        return f"The best new rule, {new}, gains on {metric.label}, but is less likely to meet the conditions."
    assert decision.in_use is not None
    ours, theirs = (rule.performance.mean(metric.name) for rule in (decision.new, decision.in_use))
    if ours is not None and theirs is not None and metric.sign * ours < metric.sign * theirs:
        figures = " against ".join(evaluation.numbers.spoken(metric.name, own) for own in (ours, theirs))
        return f"The best new rule, {new}, does worse on {data_name(decision.new)}: {metric.label} of {figures}."
    gain = contest and contest.detectable_gain
    reach = (
        f"These rows could have shown a gain in {metric.label} of about {gap_in_words(metric.name, gain)}."
        if gain
        else ""
    )
    return sentences(f"The best new rule, {new}, is not clearly better.", reach)


def _how_chosen(evaluation: Evaluation) -> str:
    objective = evaluation.objective
    prefer = objective.prefer
    is_limited = evaluation.n_tried < evaluation.n_settings
    settings = plural(evaluation.n_tried, "setting") if evaluation.n_tried > 1 else ""
    settings = f"the {settings} allowed" if settings and is_limited else settings
    thresholds = "all thresholds" + (" of the one setting allowed" if is_limited and not settings else "")
    if not settings and not evaluation.chose_threshold:
        return f"This was the only rule {'allowed' if is_limited else 'tried'}."
    wanted = conditions_in_words([*objective.conditions, *objective.limits])
    conditions = (f" with {wanted}" if wanted else "") + (", allowing a safety margin" if objective.margin else "")
    best = best_in_words(objective.by)
    if settings and prefer:
        what = prefer.name if prefer.name in evaluation.winner.attributes else f"value of {prefer.name}"
        close = f"within {gap_in_words(objective.by, prefer.within)} of" if prefer.within else "with"
        first = f"Of {settings}, this has the {prefer.end} {what} among those {close} {best}"
    elif settings and (objective.by in AREAS or not evaluation.chose_threshold):
        first = f"Of {settings}, this has {best}"
    else:
        tried = series([*filter(None, [settings]), thresholds])
        return f"Of {tried}, this gives {best_in_words(objective.metric.name)}{conditions}."
    if not evaluation.chose_threshold:
        return f"{first}{conditions}."
    return f"{first}. Of its thresholds, this gives {best_in_words(objective.metric.name)}{conditions}."


def _fault(evaluation: Evaluation, reason: Reason) -> str:
    decision, objective = evaluation.decision, evaluation.objective
    match reason:
        case "no_better_than_chance":
            return "No better than chance: nothing that could be chosen clearly beats a coin flip."
        case "flipped":
            params = spoken_setting(evaluation, decision.new.setting)
            turned = f"the rule would {instruction(evaluation, decision.new)}"
            return f"The scores win only when flipped: {f'with {params}, ' if params else ''}{turned}."
        case "age_days":
            age = next(result.value for result in decision.gates if result.gate.subject == "age")
            return "The age of the data cannot be told." if age is None else f"The data is {age:.1f} days old."
        case "baseline_missing":
            name = shortened(evaluation.names.params(evaluation.baseline_params or {}, " = "), 60)
            return f"The rule in use{f' ({name})' if name else ''} could not be checked, because its run is broken."
        case "infeasible":
            wanted = conditions_in_words([*objective.conditions, *objective.limits])
            tried = "setting and threshold" if evaluation.chose_threshold else "setting"
            return f"No {tried} gives {wanted or f'a defined {objective.metric.label}'}."
        case "unproven":
            wanted = conditions_in_words(objective.conditions)
            if decision.new.observed.has_constant(objective):
                return f"The best new rule has {wanted} only by treating all cases alike."
            required = percent(evaluation.config.required_chance)
            odds = f"{chance(evaluation.expected.chance or 0)}, short of the {required} required"
            odds += _least_sure_class(evaluation)
            if objective.margin:
                return f"The held-out data puts the best new rule’s chance of {wanted} at {odds}."
            return f"The best new rule has {wanted} on these rows, but its chance of that on new data is {odds}."
        case "not_confirmed" if broken := decision.reasons[reason]:
            return f"On the held-out data the best new rule clearly lacks {conditions_in_words(broken)}."
        case "not_confirmed":
            return "The best new rule does not hold up on the held-out data."
    failed = [result.gate.text for result in decision.gates if result.gate.subject == "new" and not result.is_met]
    return f"The best new rule fails the {'gate' if len(failed) == 1 else 'gates'} {series(failed, most=2)}."


def _least_sure_class(evaluation: Evaluation) -> str:
    parts = evaluation.decision.new.performance.judged(evaluation.objective)
    name = min(parts, key=lambda name: parts[name].slacks.min(), default=MATRIX)
    return f" (the least sure is {class_name(name)})" if len(parts) > 1 and name != MATRIX else ""


def _next_step(evaluation: Evaluation, reason: Reason) -> str:
    if reason == "flipped":
        meaning = f"low scores do mean {class_nouns(evaluation).positive}"
        return f"If {meaning}, confirm it with `direction: lower`; if not, check `positive`."
    if reason == "unproven":
        more = evaluation.caution and evaluation.caution.more_rows
        remedy = "Improve the model or relax `subject_to`"
        remedy = f"Label about {count(more)} more rows (enough if they do as well as these)" if more else remedy
        remedy = "Ask for a higher `margin`" if evaluation.objective.margin else remedy
        return f"{remedy}, or accept it with `margin: false`."
    if reason == "not_confirmed" and evaluation.decision.reasons[reason] and not evaluation.config.required_chance:
        return "Ask for room to spare with `margin: 80%`, or find out how the two parts of the data differ."
    if reason == "infeasible" and not evaluation.config.recommend.subject_to:
        return "Change `by` or `threshold`."
    return _NEXT_STEPS[reason]
