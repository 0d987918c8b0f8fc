"""A rule as it is saved: with where it came from, and what to expect of it."""

from pathlib import PurePath

from reportgen.config.load import Origin
from reportgen.deploy.policy import Policy
from reportgen.deploy.rule import Rule
from reportgen.evaluation.sweep import Sweep
from reportgen.results.decision import Assessment
from reportgen.results.history import FOLLOWED
from reportgen.results.performance import ExpectedPerformance
from reportgen.results.provenance import Provenance, Trial
from reportgen.results.setting import SettingId
from reportgen.sources.files import File
from reportgen.values import Json


def saved_name(provenance: Provenance, origin: Origin) -> str:
    """Rules are committed, so the name of a file tells nothing of the machine that it is on."""
    path = PurePath(name := provenance.source)
    if not path.is_absolute():
        return name
    return path.relative_to(origin.folder).as_posix() if path.is_relative_to(origin.folder) else path.name


def as_rule(setting: SettingId, policy: Policy, outlook: Json, sweep: Sweep, origin: Origin) -> Rule:
    provenance, run = sweep.summaries[setting].setting.provenance, sweep.runs[setting]
    file = saved_name(provenance, origin) if isinstance(run.source, File) else ""
    source = {key: value for key, value in {"file": file, "run": run.id, "label": provenance.label}.items() if value}
    trial, pooled = run.trial or Trial({}, {}, {}, []), sweep.tasks[setting].layout.repeats
    params = setting.params | {name: value for name, value in trial.params.items() if name not in pooled}
    return Rule.of(params, trial.exact, source | trial.source, policy, provenance.transform, outlook)


def deployable(rule: Assessment, expected: ExpectedPerformance, sweep: Sweep, origin: Origin) -> Rule:
    objective, point = sweep.options.objective, rule.performance.overall.point
    asked = [objective.metric.name, *(condition.name for condition in objective.conditions)]
    names = [*asked, *objective.headline_metrics, *FOLLOWED, "flag_rate"]
    reviewed = {"reviewed": point.reviewed_pos + (0 if objective.top else point.reviewed_neg)} if point.review else {}
    outlook = {
        "basis": expected.basis,
        "counts": {"tp": point.tp, "fp": point.fp, "fn": point.fn, "tn": point.tn, **reviewed},
        "chance": expected.chance,
        **{name: expected.metrics[name]._asdict() for name in names},
    }
    return as_rule(rule.setting, rule.policy, outlook, sweep, origin)
