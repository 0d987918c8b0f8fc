"""From tasks to an evaluation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.config.model import Config
from reportgen.errors import ConfigError
from reportgen.evaluation.caution import caution_of, cautious_rule
from reportgen.evaluation.effects import effects_of, similarity_of
from reportgen.evaluation.findings import findings_of
from reportgen.evaluation.leaders import Brief, look_at, with_traces
from reportgen.evaluation.measures import Method
from reportgen.evaluation.ranking import rank, status_of
from reportgen.evaluation.summarise import USUAL_RULES
from reportgen.evaluation.sweep import Sweep, sweep_of
from reportgen.evaluation.trust import auc_lead, outlook_of, paired_tests
from reportgen.evaluation.workers import Workers
from reportgen.results.model import Alternative, Caution, Detail, Evaluation, Input, Setting, Standing
from reportgen.sources.plan import Model
from reportgen.stats.rule import Rule
from reportgen.stats.selection import selection_of

LEADERS = 10


def evaluate(config: Config, models: Sequence[Model], workers: Workers, drawn: bool) -> tuple[Evaluation, list[Input]]:
    sweep, caution = _sweeps(config, models, workers, drawn)
    method, entries = sweep.method, sweep.entries
    rule, design = method.rule, method.design
    ranked, tied = rank(list(entries), rule)
    winner = ranked[0]
    status = status_of(ranked, len(sweep.summaries))
    if winner.several and rule.stakes.prevalence:
        fix = "Name one class under `positive`, or remove it."
        raise ConfigError(("recommend", "prevalence"), "one prevalence cannot stand for several classes", fix)

    briefs = _briefs(sweep, ranked)
    looks = look_at(briefs, winner, {each: entries[each].task for each in (winner, *briefs)}, method, workers)
    detail = (looks[winner].detail if winner in looks else None) or Detail(None, {}, None, 0)
    replicates = [entry.scored.replicates for entry in entries.values() if entry.scored.replicates]
    selection = (
        selection_of(replicates, list(entries).index(winner), design) if replicates and status != "infeasible" else None
    )
    versus = paired_tests(looks, ranked)
    final = {each: with_traces(each, looks[each].traces) if each in looks else each for each in entries}
    if selection:
        standings = zip(final.items(), selection.win_rates.tolist(), selection.level.tolist(), strict=True)
        final = {
            each: replace(new, standing=Standing(rate, level and not each.shortfall, versus.get(each)))
            for (each, new), rate, level in standings
        }

    is_binary, held_out = not winner.several, detail.confirmed
    evaluation = Evaluation(
        config=config,
        rule=rule,
        design=design,
        classes=sweep.summaries[0].classes,
        settings=list(final.values()),
        ranked=[final[each] for each in ranked],
        tied=[final[each] for each in tied],
        skipped=sweep.skipped,
        status=status,
        is_plain=all(summary.is_plain for summary in sweep.summaries),
        expected=outlook_of(winner.point, winner.outcome.sizes, rule, design, selection)
        if selection and is_binary
        else None,
        held_out=outlook_of(held_out.point, held_out.sizes, rule, design) if held_out and is_binary else None,
        threshold_range=selection.threshold_range if selection and is_binary else None,
        caution=caution,
        detail=detail,
        alternatives=[
            Alternative(other.by, final[each], point)
            for each, brief in briefs.items()
            for other, point in zip(brief.rules, looks[each].picks, strict=True)
        ],
        similarity=similarity_of(
            [each.name for each in ranked[:LEADERS]], [entries[each].scored.heights for each in ranked[:LEADERS]]
        ),
        effects=effects_of([final[each] for each in ranked], rule.by),
    )
    return replace(
        evaluation, findings=(*findings_of(evaluation), *dict.fromkeys(entries[winner].summary.notes))
    ), sweep.inputs


def _sweeps(config: Config, models: Sequence[Model], workers: Workers, drawn: bool) -> tuple[Sweep, Caution | None]:
    """The sweep under the rule that decides. Conditions call for a second, whose margin depends on the first."""
    rule, design = config.recommend.rule, config.statistics.design
    deciding = Method(rule, design, drawn, replicated=design.resamples > 0)
    if not rule.conditions:
        return sweep_of(config, models, deciding, workers), None
    aside = replace(deciding, drawn=False, replicated=False)
    first, second = (aside, deciding) if config.recommend.margin else (deciding, aside)
    plain = sweep_of(config, models, first, workers)
    careful = cautious_rule(rule, design, len(plain.entries))
    cautious = sweep_of(config, models, replace(second, rule=careful, excluded=plain.method.excluded), workers)
    (best, *_), _ = rank(list(plain.entries), rule)
    (safest, *_), _ = rank(list(cautious.entries), careful)
    return cautious if config.recommend.margin else plain, caution_of(best, safest, careful)


def _briefs(sweep: Sweep, ranked: Sequence[Setting]) -> Mapping[Setting, Brief]:
    method, winner, entries = sweep.method, ranked[0], sweep.entries
    briefs: dict[Setting, Brief] = defaultdict(Brief)
    if method.drawn or entries[winner].task.layout.has_subsets:
        briefs[winner].shipped = {name: outcome.choice.point for name, outcome in winner.outcomes.items()}
    if method.replicated and not winner.shortfall:
        for leader in ranked[1 : LEADERS + 1]:
            if entries[leader].summary.coverage.pairs_with(entries[winner].summary.coverage):
                briefs[leader].auc_lead = auc_lead(leader, winner)
    if method.drawn:
        for leader in ranked[: 3 if winner.several else LEADERS]:
            briefs[leader].traced = winner.drawn_classes if winner.several else list(leader.outcomes)
        peaks = np.round([entries[each].scored.peaks for each in ranked], 12)
        for metric, at in zip(USUAL_RULES, peaks.argmax(axis=0), strict=False):  # several classes have none
            best = ranked[at]
            briefs[best].rules = [*briefs[best].rules, Rule(metric.name, stakes=method.rule.stakes)]
    return dict(briefs)
