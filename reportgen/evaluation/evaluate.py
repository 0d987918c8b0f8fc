"""The method: score every setting, choose, repeat the choice on resamples, look again at a few, and decide."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace

import numpy as np

from reportgen.config.load import Origin
from reportgen.config.model import Config
from reportgen.deploy.policy import Policy
from reportgen.errors import ConfigError
from reportgen.evaluation import analyses
from reportgen.evaluation.baseline import find_setting, policy_in_use, read_saved_rule
from reportgen.evaluation.caution import price_of_caution
from reportgen.evaluation.comparisons import is_clearly_better
from reportgen.evaluation.decide import decide, find_doubts, find_faults
from reportgen.evaluation.effects import curve_similarity, parameter_effects
from reportgen.evaluation.expectation import corrected_performance, expected_performance
from reportgen.evaluation.gates import check_gates
from reportgen.evaluation.measures import USUAL_OBJECTIVES, EvaluationOptions
from reportgen.evaluation.ranking import eligible, rank, standings
from reportgen.evaluation.saving import deployable
from reportgen.evaluation.second_pass import Rival, SecondPass
from reportgen.evaluation.sweep import Sweep, require_grid_used, score_sweep
from reportgen.evaluation.workers import Workers
from reportgen.results.decision import Assessment, Decision
from reportgen.results.evaluation import Alternative, Caution, Evaluation
from reportgen.results.setting import Setting, SettingId
from reportgen.sources.files import changed
from reportgen.sources.plan import Model
from reportgen.stats.intervals import Optimism
from reportgen.stats.margin import Margin
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.stats.selection import Selection, bootstrap_selection
from reportgen.stats.thresholds import Trace

LEADERS = 10


def evaluate(
    models: Sequence[Model], config: Config, origin: Origin, workers: Workers, keep_curves: bool
) -> Evaluation:
    baseline = config.baseline
    saved_rule, rule_inputs = read_saved_rule(baseline, origin)
    sweep, caution = _first_pass(models, config, workers, keep_curves)
    objective, bootstrap, settings = sweep.options.objective, sweep.options.bootstrap, sweep.settings

    allowed = eligible(sweep, config.recommend.among)
    contenders, tied = rank(allowed, objective)
    ranked = contenders if len(allowed) == len(settings) else rank(list(settings.values()), objective)[0]
    winner, doubts = contenders[0], find_doubts(contenders)
    selection = _repeat_choice(sweep, allowed, winner)
    optimism = selection.optimism if selection else Optimism()

    rules = [(winner, winner.policy)]  # the new one, and then the one in use
    if baseline and (current := find_setting(baseline, saved_rule, sweep, origin)):
        rules.append((current, policy_in_use(baseline, saved_rule, current)))
    are_compared = len(rules) > 1 and not winner.shortfall and not winner.id.flipped

    again = SecondPass(sweep)
    assessments = [_ask_assessment(again, sweep, setting, policy) for setting, policy in rules]
    blocks = [again.ask(setting.id, analyses.block_counts, policy) for setting, policy in rules if are_compared]
    leak = again.ask(winner.id, analyses.shared_groups) if sweep.tasks[winner.id].layout.entry.split else None
    p_values = _ask_paired_tests(again, sweep, winner, ranked) if selection else {}
    traces = _ask_traces(again, [setting for setting, _ in rules], ranked) if keep_curves else {}
    picks = _ask_alternatives(again, sweep, contenders) if keep_curves else []
    calibrations = {setting.id: again.ask(setting.id, analyses.calibration) for setting, _ in rules if keep_curves}
    again.run(workers)

    new, in_use = assessments[0].result(), assessments[1].result() if len(rules) > 1 else None
    corrected = corrected_performance(new.observed, optimism, objective, bootstrap) if selection else None
    expected = expected_performance(new, corrected, objective, bootstrap)
    is_better = None
    if are_compared:
        flattery = Optimism() if new.held_out else optimism
        is_better = is_clearly_better(blocks[0].result(), blocks[1].result(), flattery, objective, bootstrap)
    new_rule = None if winner.shortfall else deployable(new, expected, sweep, origin)

    gates = check_gates(config, None if winner.shortfall else new, in_use, models, bool(doubts))
    faults = doubts | find_faults(config, new, in_use, bool(winner.shortfall), gates, optimism)
    action, reasons = decide(faults, in_use is not None, bool(is_better))
    decision = Decision(
        action, reasons, gates, new, in_use, is_better, expected, new_rule if action == "ship" else None
    )
    if action == "keep" and in_use:
        kept = expected_performance(in_use, None, objective, bootstrap, is_fixed=True)
        decision = replace(decision, expected=kept, rule=saved_rule or deployable(in_use, kept, sweep, origin))

    leaders = [sweep.summaries[setting.id] for setting in ranked[:LEADERS]]
    return Evaluation(
        config=config,
        objective=objective,
        bootstrap=bootstrap,
        inputs=[*sweep.inputs, *rule_inputs],
        skipped=[replace(run, place=origin.hidden(run.place), cause=origin.hidden(run.cause)) for run in sweep.skipped],
        settings=settings,
        standings=standings(ranked, winner, allowed, selection, {other: p.result() for other, p in p_values.items()}),
        contenders=contenders,
        tied=tied,
        threshold_range=selection.threshold_range if selection and corrected else None,
        caution=caution,
        decision=decision,
        expected=expected,
        corrected=corrected,
        new_rule=new_rule,
        saved_rule=saved_rule,
        shared_groups=leak.result() if leak else 0,
        traces={setting: summary.traces for setting, summary in sweep.summaries.items() if keep_curves}
        | {setting: fine.result() for setting, fine in traces.items()},
        calibration=calibrations[decision.subject.setting].result() if keep_curves else None,
        alternatives=[Alternative(by, setting, point.result()) for by, setting, point in picks],
        similarity=curve_similarity({leader.setting.id: leader.heights for leader in leaders}),
        effects=parameter_effects(winner, ranked, objective.by),
    )


def _first_pass(
    models: Sequence[Model], config: Config, workers: Workers, keep_curves: bool
) -> tuple[Sweep, Caution | None]:
    """Conditions call for a second sweep, whose margin depends on how many settings the first one found."""
    objective, bootstrap, among = config.recommend.objective, config.statistics.bootstrap, config.recommend.among
    deciding = EvaluationOptions(objective, bootstrap, keep_curves, replicated=bootstrap.resamples > 0)
    aside = replace(deciding, keep_curves=False, replicated=False)
    has_margin = bool(objective.conditions) and config.recommend.margin
    plain = score_sweep(models, aside if has_margin else deciding, workers)
    require_grid_used(config.grid, models, plain)
    if objective.metric_params.prevalence and any(setting.multiclass for setting in plain.settings.values()):
        fix = "Name one class under `positive`, or remove it."
        raise ConfigError(("recommend", "prevalence"), "one prevalence cannot stand for several classes", fix)
    if not objective.conditions:
        return plain, None

    allowed = eligible(plain, among)
    z = bootstrap.strict_z(len(allowed) * len(objective.conditions))
    careful = replace(objective, margin=Margin(z))
    options = replace(deciding if has_margin else aside, objective=careful, excluded=plain.options.excluded)
    cautious = score_sweep(models, options, workers)
    if altered := set(cautious.inputs) - set(plain.inputs):
        raise changed(min(altered).path)
    (best, *_), _ = rank(allowed, objective)
    (safest, *_), _ = rank(eligible(cautious, among), careful)
    return cautious if has_margin else plain, price_of_caution(best, safest, objective, z)


def _repeat_choice(sweep: Sweep, allowed: list[Setting], winner: Setting) -> Selection | None:
    replicates = list(filter(None, (sweep.summaries[setting.id].replicates for setting in allowed)))
    if winner.shortfall or not replicates:
        return None
    return bootstrap_selection(replicates, allowed.index(winner), sweep.options.bootstrap)


def _ask_assessment(again: SecondPass, sweep: Sweep, setting: Setting, policy: Policy) -> Future[Assessment]:
    if sweep.tasks[setting.id].layout.has_subsets or policy != setting.policy:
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
        traces[setting.id] = again.ask(setting.id, analyses.fine_traces, names)
    return traces


def _ask_alternatives(
    again: SecondPass, sweep: Sweep, contenders: Sequence[Setting]
) -> list[tuple[str, Setting, Future[Point]]]:
    peaks = np.round([sweep.summaries[setting.id].peaks for setting in contenders], 12)
    picks = []
    for metric, at in zip(USUAL_OBJECTIVES, peaks.argmax(axis=0), strict=False):  # several classes have no peaks
        objective = Objective(metric.name, metric_params=sweep.options.objective.metric_params)
        picks.append((metric.name, contenders[at], again.ask(contenders[at].id, analyses.best_point, objective)))
    return picks
