"""A rule as it is saved: with where it came from, and what to expect of it."""

from reportgen.config.load import Origin
from reportgen.deploy.rule import Rule
from reportgen.evaluation.sweep import Sweep
from reportgen.results.decision import Assessment
from reportgen.results.history import FOLLOWED
from reportgen.results.performance import ExpectedPerformance
from reportgen.sources.files import File


def deployable(rule: Assessment, expected: ExpectedPerformance, sweep: Sweep, origin: Origin) -> Rule:
    provenance, run = sweep.summaries[rule.setting].setting.provenance, sweep.runs[rule.setting]
    file = origin.hidden(provenance.source) if isinstance(run.source, File) else ""
    source = {key: value for key, value in {"file": file, "run": run.id, "label": provenance.label}.items() if value}
    objective, point = sweep.options.objective, rule.performance.overall.point
    names = [objective.metric.name, *(condition.name for condition in objective.conditions), *FOLLOWED, "flag_rate"]
    outlook = {
        "basis": expected.basis,
        "counts": {"tp": point.tp, "fp": point.fp, "fn": point.fn, "tn": point.tn},
        **{name: expected.metrics[name]._asdict() for name in names},
    }
    return Rule.of(rule.setting.params, source, rule.policy, provenance.transform, outlook)
