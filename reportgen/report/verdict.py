"""Page one, for someone who has never seen a ROC curve."""

from collections.abc import Sequence

from reportgen.report.banner import explanation, headline, tone_and_label
from reportgen.report.outlook import lead, tiles, tiles_title
from reportgen.report.parts import Check, Verdict
from reportgen.report.words import class_word, is_brief, mention
from reportgen.results.decision import GateResult
from reportgen.results.evaluation import Evaluation
from reportgen.results.provenance import Finding, Provenance
from reportgen.results.setting import SettingId
from reportgen.wording import plural, series, shortened

_MOST_PARAMETERS = 12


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
        tiles_title=tiles_title(evaluation),
        tiles=list(tiles(evaluation)),
        lead=lead(evaluation),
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
        scope.append(
            plural(len(subject.performance.by_target), class_word(evaluation), class_word(evaluation, many=True))
        )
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
    positive = f", where {quoted(provenance.classes[0])} is positive" if provenance.is_binary else ""
    columns_word = "columns" if "{class}" in provenance.label else "column"
    return f"The truth is in the {columns_word} {quoted(provenance.label)}{positive}. {scores}"


def _check(result: GateResult, evaluation: Evaluation) -> Check:
    gate, name, asides = result.gate, result.gate.condition.name, []
    if result.value is None:
        is_infeasible = gate.subject == "new" and evaluation.status == "infeasible"
        asides.append("no point is feasible" if is_infeasible else "it cannot be evaluated")
    else:
        value = round(result.value, 1) if gate.subject == "age" else evaluation.numbers.spoken(name, result.value)
        is_expected = (
            gate.subject == "new"
            and gate.factor is None
            and gate.is_on_metric
            and evaluation.expected.basis == "corrected"
        )
        asides.append(
            f"{'expected' if is_expected else 'is'} {value}"
            + ("" if result.in_use is None else f", against {evaluation.numbers.spoken(name, result.in_use)}")
        )
    if result.is_met and not result.passed:
        asides.append(
            "the scores run backwards" if "flipped" in evaluation.decision.reasons else "no better than chance"
        )
    return Check("Passed" if result.passed else "Failed", f"{gate.text} ({'; '.join(asides)})")
