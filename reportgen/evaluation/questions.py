"""Which settings the second pass asks about."""

from collections.abc import Sequence
from concurrent.futures import Future

import numpy as np

from reportgen.deploy.policy import Policy
from reportgen.evaluation import analyses
from reportgen.evaluation.measures import USUAL_OBJECTIVES
from reportgen.evaluation.second_pass import Rival, SecondPass
from reportgen.evaluation.sweep import Sweep
from reportgen.results.decision import Assessment
from reportgen.results.setting import Setting, SettingId
from reportgen.stats.metrics import MetricParams
from reportgen.stats.objective import MATRIX, Objective
from reportgen.stats.point import Point
from reportgen.stats.thresholds import Trace

LEADERS = 10


def ask_assessment(again: SecondPass, sweep: Sweep, setting: Setting, policy: Policy) -> Future[Assessment]:
    objective = sweep.options.objective
    is_plain = objective.metric_params == MetricParams() and "cost" not in objective.asked and not setting.multiclass
    if not is_plain or sweep.tasks[setting.id].layout.has_subsets or policy != setting.policy:
        return again.ask(setting.id, analyses.assess_rule, policy)
    known = Future[Assessment]()  # from the first pass
    known.set_result(Assessment(setting.id, policy, setting.performance, None, {}))
    return known


def ask_paired_tests(
    again: SecondPass, sweep: Sweep, winner: Setting, ranked: Sequence[Setting]
) -> dict[Setting, Future[float | None]]:
    rival, coverage = Rival(winner.id, sweep), sweep.summaries[winner.id].coverage
    return {
        other: again.ask(other.id, analyses.paired_auc_p, (other.auc.value or 0) - (winner.auc.value or 0), rival)
        for other in [setting for setting in ranked if setting is not winner][:LEADERS]
        if sweep.summaries[other.id].coverage.pairs_with(coverage)
    }


def ask_traces(
    again: SecondPass, featured: Sequence[Setting], ranked: Sequence[Setting]
) -> dict[SettingId, Future[dict[str, Trace]]]:
    """Of the leaders and the rules' own settings. Several classes make many curves, so fewer settings have them."""
    weakest = {name for setting in featured for name in setting.weakest}
    traces = {}
    for setting in dict.fromkeys([*featured, *ranked[: 3 if ranked[0].multiclass else LEADERS]]):
        names = [name for name in setting.performance.by_target if name in weakest or not setting.multiclass]
        names += [MATRIX] if setting.policy.is_top else []
        traces[setting.id] = again.ask(setting.id, analyses.fine_traces, names)
    return traces


def ask_alternatives(
    again: SecondPass, sweep: Sweep, contenders: Sequence[Setting]
) -> list[tuple[str, Setting, Future[Point]]]:
    if sweep.options.objective.metric_params.review:
        return []
    peaks = np.round([sweep.summaries[setting.id].peaks for setting in contenders], 12)
    picks = []
    for metric, at in zip(USUAL_OBJECTIVES, peaks.argmax(axis=0), strict=False):  # several classes have no peaks
        objective = Objective(metric.name, metric_params=sweep.options.objective.metric_params)
        picks.append((metric.name, contenders[at], again.ask(contenders[at].id, analyses.best_point, objective)))
    return picks
