"""Findings about the rule in use, and about earlier runs."""

from collections.abc import Iterator, Sequence

from reportgen.report.policies import rule_name
from reportgen.report.words import conditions_in_words
from reportgen.results.decision import Assessment
from reportgen.results.evaluation import Evaluation
from reportgen.results.history import Past, Record
from reportgen.results.provenance import Finding
from reportgen.values import folded
from reportgen.wording import decimal, sentences, series


def baseline(evaluation: Evaluation) -> Iterator[Finding]:
    decision, in_use = evaluation.decision, evaluation.decision.in_use
    if "baseline_missing" in decision.reasons:
        yield Finding("baseline_missing", "The rule in use is not in today’s data, so nothing was compared with it.")
    elif decision.action == "keep":
        yield Finding("keep_baseline", f"On today’s data {_rates(evaluation, 'the best new rule', decision.new)}")
    elif in_use:
        broken = decision.reasons.get("baseline_breaks_condition")
        verdict = f"It clearly does not have {conditions_in_words(broken)}." if broken else ""
        kind = "clearly_better" if "clearly_better" in decision.reasons else "baseline"
        yield Finding(kind, sentences(f"On today’s data {_rates(evaluation, 'the rule in use', in_use)}", verdict))


def _rates(evaluation: Evaluation, which: str, rule: Assessment) -> str:
    recall, fpr, right, reviewed = (
        evaluation.numbers.rounded(name, rule.performance.mean(name))
        for name in ("recall", "fpr", "accuracy", "review_rate")
    )
    rates = f"is right on {right} of its answers" if rule.policy.is_top else f"catches {recall} and falsely flags {fpr}"
    rates += f", with {reviewed} of cases reviewed" if evaluation.objective.metric_params.review else ""
    name = rule_name(evaluation, rule.setting, rule.policy.overall)
    return f"{which}, {name}, {rates}."


def other_label(evaluation: Evaluation) -> Iterator[Finding]:
    """The column may have been renamed since the rule was saved, or this may be the wrong rule."""
    saved, today = evaluation.saved_rule, evaluation.subject.provenance.label
    if saved and "file" in saved.source and folded(label := str(saved.source.get("label", today))) != folded(today):
        text = f"The rule in use was made to predict the column “{label}”. Check that “{today}” means the same."
        yield Finding("baseline_label", text)


def no_baseline(evaluation: Evaluation, earlier: Sequence[Record]) -> Iterator[Finding]:
    if earlier and not evaluation.config.baseline:
        yield Finding(
            "no_baseline",
            "No rule in use is named, so none is being watched. If you have deployed one, keep a copy of its "
            "rule.json, and add `baseline: deployed/rule.json` to the config.",
        )


def drift(trend: Sequence[Record]) -> Iterator[Finding]:
    if len(trend) < 2:
        return
    *_, last, today = trend
    if (last.auc.low or 0) > (today.auc.high or 1) or (today.auc.low or 0) > (last.auc.high or 1):
        way = "fell" if (today.auc.value or 0) < (last.auc.value or 0) else "rose"
        change = f"{way} from {decimal(last.auc.value)} to {decimal(today.auc.value)}"
        yield Finding("drift", f"The best new rule’s AUC {change} since {last.day}, by more than chance would explain.")
    if today.settings < last.settings:
        yield Finding("fewer_settings", f"The number of settings fell from {last.settings:,} to {today.settings:,}.")


def unread(past: Past) -> Iterator[Finding]:
    if past.damaged:
        yield Finding("damaged_record", f"Damaged, and left out of the history: {series(past.damaged, most=3)}.", False)
    if past.later:
        text = f"Written by a later reportgen, and left out of the history: {series(past.later, most=3)}."
        yield Finding("later_record", text, False)
