"""From tasks to an evaluation."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from reportgen.config.model import Config
from reportgen.evaluation.findings import findings_of
from reportgen.evaluation.leaders import traced
from reportgen.evaluation.outcomes import Method
from reportgen.evaluation.ranking import rank, status_of
from reportgen.evaluation.sweep import sweep_of
from reportgen.evaluation.workers import Workers
from reportgen.results.model import Evaluation, Run
from reportgen.sources.plan import Model

_COARSE = 32  # landmarks to a class, for the curves that are only background


def evaluate(config: Config, models: Sequence[Model], workers: Workers, drawn: bool = True) -> Evaluation:
    """Without `drawn`, leaves out the work that only figures need."""
    started, clock = datetime.now(UTC), time.perf_counter()
    sweep = sweep_of(config, models, Method(config.recommend.rule, _COARSE if drawn else 0), workers)
    tasks, rule = sweep.settings(), sweep.method.rule
    ranked, tied = rank(list(tasks), rule)
    finer = traced(ranked, tasks, sweep.method, workers) if drawn else {}
    settings, ranked, tied = ([finer.get(each, each) for each in group] for group in (tasks, ranked, tied))
    evaluation = Evaluation(
        config=config,
        rule=rule,
        classes=next(iter(sweep.summaries)).classes,
        settings=settings,
        ranked=ranked,
        tied=tied,
        skipped=sweep.skipped,
        status=status_of(ranked, len(sweep.summaries)),
        run=Run(started, time.perf_counter() - clock, sweep.inputs),
    )
    notes = {
        note.kind: note
        for summary in sweep.summaries
        if summary.setting.params == ranked[0].params
        for note in summary.notes
    }
    return replace(evaluation, findings=(*findings_of(evaluation), *notes.values()))
