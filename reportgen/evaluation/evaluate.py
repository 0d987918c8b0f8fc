"""From tasks to an evaluation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from xxhash import xxh3_64_hexdigest

from reportgen.config.model import Config
from reportgen.errors import ConfigError
from reportgen.evaluation.baseline import InUse, baseline_of, rule_in_use
from reportgen.evaluation.caution import deciding_sweep
from reportgen.evaluation.effects import curve_similarity, parameter_effects
from reportgen.evaluation.findings import changes, findings_of
from reportgen.evaluation.leaders import Brief, Look, look_at, with_traces
from reportgen.evaluation.measures import USUAL_OBJECTIVES
from reportgen.evaluation.ranking import rank, status_of
from reportgen.evaluation.sweep import Sweep
from reportgen.evaluation.trust import auc_lead, outlook_of, standings_of
from reportgen.evaluation.workers import Workers
from reportgen.results.history import Past
from reportgen.results.model import Alternative, Detail, Evaluation
from reportgen.results.provenance import Input
from reportgen.results.setting import Setting
from reportgen.sources.plan import Model
from reportgen.stats.objective import Objective
from reportgen.stats.selection import Selection, bootstrap_selection
from reportgen.values import ascending

LEADERS = 10


def evaluate(
    config: Config, models: Sequence[Model], workers: Workers, drawn: bool, past: Past
) -> tuple[Evaluation, list[Input]]:
    sweep, caution = deciding_sweep(config, models, workers, drawn)
    objective, bootstrap, entries = sweep.method.objective, sweep.method.bootstrap, sweep.entries
    ranked, tied = rank(list(entries), objective)
    winner, leaders = ranked[0], ranked[:LEADERS]
    if winner.several and objective.metric_params.prevalence:
        fix = "Name one class under `positive`, or remove it."
        raise ConfigError(("recommend", "prevalence"), "one prevalence cannot stand for several classes", fix)

    fingerprint = _fingerprint(config, sweep)
    earlier = past.before(fingerprint)
    in_use = rule_in_use(config, earlier, list(entries), any(each.broken for each in sweep.skipped))
    briefs = _briefs(sweep, ranked, in_use)
    looks = look_at(briefs, winner, sweep, workers)
    selection = _selection(sweep, winner)
    final = _completed(list(entries), winner, looks, selection)

    detail = (looks[winner].detail if winner in looks else None) or Detail(None, {}, None, 0)
    corrected, held_out = (None, None) if winner.several else (selection, detail.confirmed)
    evaluation = Evaluation(
        config=config,
        objective=objective,
        bootstrap=bootstrap,
        classes=sweep.summaries[0].classes,
        settings=list(final.values()),
        ranked=[final[each] for each in ranked],
        tied=[final[each] for each in tied],
        skipped=sweep.skipped,
        status=status_of(ranked, len(sweep.found)),
        is_iid=all(summary.is_iid for summary in sweep.summaries),
        expected=outlook_of(winner.point, winner.outcome.sizes, objective, bootstrap, corrected) if corrected else None,
        held_out=outlook_of(held_out.point, held_out.sizes, objective, bootstrap) if held_out else None,
        threshold_range=corrected.threshold_range if corrected else None,
        caution=caution,
        detail=detail,
        alternatives=[
            Alternative(other.by, final[each], point)
            for each, brief in briefs.items()
            for other, point in zip(brief.objectives, looks[each].picks, strict=True)
        ],
        similarity=curve_similarity(
            [each.name for each in leaders], [entries[each].scored.heights for each in leaders]
        ),
        effects=parameter_effects([final[each] for each in ranked], objective.by),
        period=_period(entries[winner].summary.dates),
        fingerprint=fingerprint,
        earlier=earlier,
        baseline=baseline_of(in_use, winner, looks, selection, sweep.method) if in_use else None,
    )
    findings = (*findings_of(evaluation), *dict.fromkeys(entries[winner].summary.notes), *changes.unread(past))
    return replace(evaluation, findings=findings), sweep.inputs


def _fingerprint(config: Config, sweep: Sweep) -> str:
    """Equal for runs on the same inputs and config, wherever their reports go."""
    asked = [value for key, value in config if key not in ("output", "notify")]
    hashes, names = [each.hash for each in sweep.inputs], [each.name for each in sweep.entries]
    return xxh3_64_hexdigest(ascii((asked, hashes, names, sweep.summaries[0].dates)).encode())


def _period(dates: Sequence[str]) -> str:
    ordered = sorted(dates, key=ascending)
    return " to ".join(dict.fromkeys(ordered[:1] + ordered[-1:]))


def _briefs(sweep: Sweep, ranked: Sequence[Setting], in_use: InUse | None) -> Mapping[Setting, Brief]:
    method, winner, entries = sweep.method, ranked[0], sweep.entries
    briefs: dict[Setting, Brief] = defaultdict(Brief)
    if method.drawn or in_use or entries[winner].task.layout.has_subsets:
        briefs[winner].shipped = winner.points
    if in_use and in_use.setting:
        briefs[in_use.setting].in_use = in_use.cutoffs
        briefs[in_use.setting].is_compared = briefs[winner].is_compared = method.replicated and not winner.shortfall
    if method.replicated and not winner.shortfall:
        for leader in ranked[1 : LEADERS + 1]:
            if entries[leader].summary.coverage.pairs_with(entries[winner].summary.coverage):
                briefs[leader].auc_lead = auc_lead(leader, winner)
    if method.drawn:
        for leader in ranked[: 3 if winner.several else LEADERS]:
            briefs[leader].traced = winner.drawn_classes if winner.several else list(leader.outcomes)
        peaks = np.round([entries[each].scored.peaks for each in ranked], 12)
        for metric, at in zip(USUAL_OBJECTIVES, peaks.argmax(axis=0), strict=False):  # several classes have none
            briefs[ranked[at]].objectives = [
                *briefs[ranked[at]].objectives,
                Objective(metric.name, metric_params=method.objective.metric_params),
            ]
    return dict(briefs)


def _selection(sweep: Sweep, winner: Setting) -> Selection | None:
    replicates = [entry.scored.replicates for entry in sweep.entries.values() if entry.scored.replicates]
    if winner.shortfall or not replicates:
        return None
    return bootstrap_selection(replicates, list(sweep.entries).index(winner), sweep.method.bootstrap)


def _completed(
    settings: Sequence[Setting], winner: Setting, looks: Mapping[Setting, Look], selection: Selection | None
) -> dict[Setting, Setting]:
    """Each setting, and the same with what was learnt of it after the sweep."""
    traced = {each: with_traces(each, looks[each].traces) if each in looks else each for each in settings}
    if selection is None:
        return traced
    standings = standings_of(settings, winner, looks, selection)
    return {each: replace(traced[each], standing=standing) for each, standing in zip(settings, standings, strict=True)}
