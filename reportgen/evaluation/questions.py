"""What the second pass asks, and of which settings."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from reportgen.deploy.policy import Policy
from reportgen.evaluation import analyses
from reportgen.evaluation.comparisons import BlockCounts
from reportgen.evaluation.measures import USUAL_OBJECTIVES
from reportgen.evaluation.second_pass import Rival, SecondPass
from reportgen.evaluation.sweep import Sweep
from reportgen.evaluation.workers import Workers
from reportgen.results.decision import Assessment
from reportgen.results.evaluation import Alternative
from reportgen.results.setting import Setting, SettingId
from reportgen.stats.calibration import Calibration
from reportgen.stats.metrics import MetricParams
from reportgen.stats.objective import MATRIX, Objective
from reportgen.stats.point import Point
from reportgen.stats.thresholds import Trace

LEADERS = 10


class SecondLook(NamedTuple):
    assessments: list[Assessment]  # of each rule
    block_counts: list[BlockCounts]  # the same, if there are two that can be compared
    shared_groups: int
    p_values: dict[Setting, float | None]
    traces: dict[SettingId, dict[str, Trace]]
    alternatives: list[Alternative]
    calibrations: dict[SettingId, Calibration | None]


def look_again(
    sweep: Sweep,
    rules: Sequence[tuple[Setting, Policy]],
    ranked: Sequence[Setting],
    contenders: Sequence[Setting],
    was_resampled: bool,
    workers: Workers,
) -> SecondLook:
    """`rules` are the new one, and then any that is in use."""
    again, settings, keep_curves = SecondPass(sweep), [setting for setting, _ in rules], sweep.options.keep_curves
    winner, is_calibrated = settings[0], keep_curves or sweep.options.bootstrap.resamples > 0
    are_compared = len(rules) > 1 and not winner.shortfall and not winner.id.flipped
    assessments = [_ask_assessment(again, sweep, setting, policy) for setting, policy in rules]
    blocks = [again.ask(setting.id, analyses.block_counts, policy) for setting, policy in rules if are_compared]
    leak = again.ask(winner.id, analyses.shared_groups) if sweep.tasks[winner.id].layout.entry.split else None
    p_values = _ask_paired_tests(again, sweep, winner, ranked) if was_resampled else {}
    traces = _ask_traces(again, settings, ranked) if keep_curves else {}
    picks = _ask_alternatives(again, sweep, contenders) if keep_curves else []
    calibrated = [setting.id for setting in settings if is_calibrated and not setting.multiclass]
    calibrations = {setting: again.ask(setting, analyses.calibration) for setting in calibrated}
    again.run(workers)
    return SecondLook(
        assessments=[assessment.result() for assessment in assessments],
        block_counts=[counts.result() for counts in blocks],
        shared_groups=leak.result() if leak else 0,
        p_values={other: p.result() for other, p in p_values.items()},
        traces={setting: fine.result() for setting, fine in traces.items()},
        alternatives=[Alternative(by, setting, point.result()) for by, setting, point in picks],
        calibrations={setting: found.result() for setting, found in calibrations.items()},
    )


def _ask_assessment(again: SecondPass, sweep: Sweep, setting: Setting, policy: Policy) -> Future[Assessment]:
    objective = sweep.options.objective
    is_plain = objective.metric_params == MetricParams() and "cost" not in objective.asked and not setting.multiclass
    if not is_plain or sweep.tasks[setting.id].layout.has_subsets or policy != setting.policy:
        return again.ask(setting.id, analyses.assess_rule, policy)
    known = Future[Assessment]()  # from the first pass
    known.set_result(Assessment(setting.id, policy, setting.performance, None, {}))
    return known


def _ask_paired_tests(
    again: SecondPass, sweep: Sweep, winner: Setting, ranked: Sequence[Setting]
) -> dict[Setting, Future[float | None]]:
    rival, coverage = Rival(winner.id, sweep), sweep.summaries[winner.id].coverage
    return {
        other: again.ask(other.id, analyses.paired_auc_p, (other.auc.value or 0) - (winner.auc.value or 0), rival)
        for other in [setting for setting in ranked if setting is not winner][:LEADERS]
        if sweep.summaries[other.id].coverage.pairs_with(coverage)
    }


def _ask_traces(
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


def _ask_alternatives(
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
