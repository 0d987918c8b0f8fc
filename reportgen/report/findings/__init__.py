"""What the reader should know, in plain words, most important first. Each check looks for one kind of thing."""

from collections.abc import Callable, Iterable

from reportgen.report.findings import changes, choice, data, parameters, subgroups, trust
from reportgen.results.evaluation import Evaluation
from reportgen.results.history import Past, Record
from reportgen.results.provenance import Finding

Checker = Callable[[Evaluation], Iterable[Finding]]


def find_all(evaluation: Evaluation, past: Past, today: Record) -> list[Finding]:
    def of_new_rule(*checks: Checker) -> list[Finding]:
        """These step aside when page one is about the rule in use."""
        findings = [finding for check in checks for finding in check(evaluation)]
        if evaluation.decision.action != "keep":
            return findings
        return [Finding(finding.kind, f"About the best new rule: {finding.text}", False) for finding in findings]

    def of_report(*checks: Checker) -> list[Finding]:
        return [finding for check in checks for finding in check(evaluation)]

    return [
        *of_new_rule(choice.infeasible),
        *of_report(choice.direction),
        *of_new_rule(choice.chance),
        *of_report(changes.baseline, changes.other_label, data.skipped),
        *changes.drift(past.trend(today)),
        *changes.no_baseline(evaluation, past.before(today)),
        *of_report(data.repeats_as_options, data.pooling, trust.leak),
        *of_new_rule(trust.confirmation),
        *of_report(trust.conditions),
        *of_new_rule(trust.caution, choice.preference),
        *of_report(subgroups.weak_slices, choice.never_given, data.weight_as_cost),
        *of_report(choice.trivial, choice.rare),
        *of_report(data.one_point, data.perfect, data.few, data.rows, data.empty_classes),
        *of_new_rule(parameters.edges),
        *of_report(parameters.idle, choice.unused_keys),
        *of_new_rule(choice.ties, trust.rivals),
        *of_report(data.derived_score),
        *dict.fromkeys(evaluation.subject.provenance.notes),
        *changes.unread(past),
    ]
