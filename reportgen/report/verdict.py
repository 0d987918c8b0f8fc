"""Page one, for someone who has never seen a ROC curve."""

from collections.abc import Sequence
from functools import partial

from reportgen.report.banner import explanation, headline, tone_and_label
from reportgen.report.parts import Check, Tile, Verdict
from reportgen.report.words import Nouns, class_name, class_nouns, data_name, in_counts, is_brief, mention
from reportgen.results.decision import GateResult
from reportgen.results.evaluation import Evaluation
from reportgen.results.provenance import Finding, Provenance
from reportgen.results.setting import SettingId
from reportgen.stats.metrics import spoken
from reportgen.wording import decimal, percent, plural, sentences, series, shortened

_MOST_PARAMETERS = 12
_GRADES = ((0.95, "very high"), (0.8, "high"), (0.5, "moderate"), (0.0, "low"))
_CLASS_FIGURES = {
    "recall": ("Catches", "of a class, on average"),
    "fpr": ("Falsely flags", "of the other cases"),
    "precision": ("A flag is right", "of the time"),
    "auc": ("AUC", "where 1 is perfect"),
}


def word_verdict(evaluation: Evaluation, findings: Sequence[Finding]) -> Verdict:
    config, decision = evaluation.config, evaluation.decision
    (tone, label), subject = tone_and_label(evaluation), decision.subject.setting
    return Verdict(
        title=config.title or "Which setting and threshold to ship",
        notes=config.notes,
        scope=_scope(evaluation),
        tone=tone,
        label=label,
        headline=headline(evaluation),
        reason=explanation(evaluation),
        tiles_title=_tiles_title(evaluation),
        tiles=_tiles(evaluation),
        lead=_lead(evaluation),
        action=decision.action,
        columns=_columns(evaluation.subject.provenance),
        parameters=[] if is_brief(evaluation, subject) else _parameters(evaluation, subject),
        parameters_note=_parameters_note(evaluation, subject),
        findings=[finding.text for finding in findings if finding.prominent],
        all_findings=[finding.text for finding in findings],
        gates=[_check(gate, evaluation) for gate in decision.gates],
    )


def _scope(evaluation: Evaluation) -> str:
    subject, scope = evaluation.subject, [f"Covers {evaluation.period}"] if evaluation.period else []
    scope += [plural(evaluation.n_settings, "setting"), plural(subject.performance.rows, "case")]
    if subject.multiclass:
        scope.append(plural(len(subject.performance.by_target), "class", "classes"))
    if subject.folds:
        scope.append(plural(len(subject.folds), "fold"))
    return " · ".join(scope)


def _parameters(evaluation: Evaluation, setting: SettingId) -> list[tuple[str, str]]:
    names, params = evaluation.names, setting.params
    order = [name for name in dict.fromkeys([*evaluation.effects.names, *params]) if name in params]
    return [(names.parameter(name), names.value(name, params[name])) for name in order[:_MOST_PARAMETERS]]


def _parameters_note(evaluation: Evaluation, setting: SettingId) -> str:
    if is_brief(evaluation, setting):
        return ""
    which, file = mention(evaluation, setting), "rule.json" if evaluation.decision.rule else "settings.csv"
    if len(setting.params) > _MOST_PARAMETERS:
        return f"{_MOST_PARAMETERS} of the {len(setting.params)} parameters of {which}; {file} has them all, exactly"
    exactly = "" if evaluation.names.are_exact(setting.params) else f"; {file} has the exact values"
    return f"The parameters of {which}{exactly}"


def _columns(provenance: Provenance) -> str:
    """What was taken for what, so that a wrong column cannot hide."""

    def quoted(*names: str) -> str:
        return series([f"“{shortened(name, 60)}”" for name in names if name], most=3)

    transform, columns = provenance.transform, provenance.transform.used_columns
    place = f"{'column' if len(columns) == 1 else 'columns'} {quoted(*columns)}"
    scores = {
        "answers": f"The answers are in the {place}.",
        "formula": f"The score is {quoted(transform.formula)}.",
        "vote": "The score is the vote of the nearest neighbours.",
    }.get(transform.kind, f"The scores {'come from' if transform.method else 'are in'} the {place}.")
    positive = f", where {quoted(provenance.classes[0])} is positive" if len(provenance.classes) == 2 else ""
    return f"The truth is in the column {quoted(provenance.label)}{positive}. {scores}"


def _check(result: GateResult, evaluation: Evaluation) -> Check:
    gate, name, asides = result.gate, result.gate.condition.name, []
    if result.value is None:
        is_infeasible = gate.subject == "new" and evaluation.status == "infeasible"
        asides.append("no point is feasible" if is_infeasible else "it cannot be evaluated")
    else:
        value = round(result.value, 1) if gate.subject == "age" else spoken(name, result.value)
        is_expected = gate.subject == "new" and gate.factor is None and evaluation.expected.basis == "corrected"
        asides.append(
            f"{'expected' if is_expected else 'is'} {value}"
            + ("" if result.in_use is None else f", against {spoken(name, result.in_use)}")
        )
    if result.is_met and not result.passed:
        asides.append(
            "the scores run backwards" if "flipped" in evaluation.decision.reasons else "no better than chance"
        )
    return Check("Passed" if result.passed else "Failed", f"{gate.text} ({'; '.join(asides)})")


def _tiles_title(evaluation: Evaluation) -> str:
    decision, share = evaluation.decision, evaluation.objective.metric_params.prevalence
    held_out = plural(decision.subject.performance.rows, "held-out case")
    title = {
        "held_out": f"On {held_out} that had no say in the choice",
        "fixed": "The rule in use, on today’s data",
        "corrected": "What to expect on new data",
        "observed": "On this data (new data may give less)",
    }[decision.expected.basis]
    if decision.action == "keep" and decision.subject.held_out:
        title = f"The rule in use, on {held_out}"
    return title + (f", if {percent(share, 6)} of cases were {class_nouns(evaluation).positive}" if share else "")


def _tiles(evaluation: Evaluation) -> list[Tile]:
    decision, nouns, tiles = evaluation.decision, class_nouns(evaluation), []
    where = {"held_out": "where chosen", "corrected": "on this data"}.get(decision.expected.basis)
    figures = {
        "recall": ("Catches (recall)", f"of {nouns.positives}"),
        "fpr": ("Falsely flags", f"of {nouns.negatives}"),
        "precision": ("A flag is right (precision)", "of the time"),
        "flag_rate": ("Flags", "of all cases"),
    }
    for name, (label, detail) in (_CLASS_FIGURES if evaluation.subject.multiclass else figures).items():
        value, low, high = decision.expected.metrics[name]
        digits = int(low is not None and high is not None and high - low < 0.03)
        show = decimal if name == "auc" else partial(percent, digits=digits)
        interval = "" if low is None else f"likely {show(low)} to {show(high)}"
        observed = f"{show(decision.new.observed.mean(name))} {where}" if where and decision.action != "keep" else ""
        tiles.append(Tile(label, show(value), detail, interval, observed))
    return tiles


def _lead(evaluation: Evaluation) -> str:
    rule, expected, subject = evaluation.decision.subject, evaluation.decision.expected, evaluation.subject
    is_corrected = expected.basis == "corrected" and evaluation.had_a_choice
    if subject.multiclass:
        held_out = rule.held_out.judgeable if rule.held_out else {}
        name = min(held_out, key=lambda name: held_out[name].point.value("youden"), default=subject.weakest_first[0])
        grade, which, nouns = "", f"The weakest is {class_name(name)}.", Nouns.of(name)
    else:
        (name,), which, nouns = rule.performance.by_target, "", class_nouns(evaluation)
        grade = _graded(expected.metrics["recall"].value, expected.metrics["precision"].value)
    return sentences(
        grade,
        "The best of many tries looks better than it is, and these figures allow for that." if is_corrected else "",
        "" if expected.basis == "observed" else f"“Likely” means {percent(evaluation.bootstrap.confidence)} sure.",
        which,
        in_counts(rule.performance.by_target[name].point, nouns, data_name(rule)),
        "These counts are weighted." if subject.is_weighted else "",
    )


def _graded(recall: float | None, precision: float | None) -> str:
    if recall is None or precision is None:
        return ""
    first, second = (next(grade for least, grade in _GRADES if value >= least - 1e-12) for value in (recall, precision))
    return f"That is {first} recall and {second} precision."
