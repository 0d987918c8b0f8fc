"""What the reader should know, in plain words, most important first. Each check looks for one kind of thing."""

from reportgen.evaluation.findings import changes, choice, data, parameters, trust
from reportgen.results.model import Evaluation
from reportgen.results.provenance import Finding

_CHECKS = (
    choice.infeasible,
    choice.direction,
    choice.chance,
    changes.baseline,
    data.skipped,
    changes.drift,
    data.repeats_as_options,
    data.pooling,
    trust.confirmation,
    trust.conditions,
    trust.caution,
    trust.weak_slices,
    choice.trivial,
    choice.rare,
    data.one_point,
    data.perfect,
    data.few,
    data.rows,
    data.empty_classes,
    parameters.edges,
    parameters.idle,
    choice.unused_keys,
    choice.ties,
    trust.rivals,
)


def findings_of(evaluation: Evaluation) -> tuple[Finding, ...]:
    return tuple(finding for check in _CHECKS for finding in check(evaluation))
