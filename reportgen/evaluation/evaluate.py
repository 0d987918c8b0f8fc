"""From tasks to an evaluation."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from reportgen.config.model import Config
from reportgen.errors import ConfigError
from reportgen.evaluation.findings import findings_of
from reportgen.evaluation.leaders import LEADERS, fine_traces
from reportgen.evaluation.ranking import rank, status_of
from reportgen.evaluation.same_rows import require_same_rows, rows_to_exclude
from reportgen.evaluation.summarise import Method, Summary, summarise
from reportgen.evaluation.workers import Workers
from reportgen.results.model import Evaluation, Input, Run, Setting
from reportgen.sources.plan import Model
from reportgen.sources.task import Task
from reportgen.stats.chance import above_chance

_COARSE = 32  # landmarks to a class, for the curves that are only background


def evaluate(config: Config, models: Sequence[Model], workers: Workers, drawn: bool = True) -> Evaluation:
    """Without `drawn`, leaves out the work that only figures need."""
    started, clock = datetime.now(UTC), time.perf_counter()
    method = Method(config.recommend.rule, _COARSE if drawn else 0)
    found, inputs = _sweep(models, method, workers)
    if all(entry.same_rows for entry in config.predictions):
        if (excluded := rows_to_exclude(list(found))) is not None:
            method = replace(method, excluded=excluded)
            found, inputs = _sweep(models, method, workers)
        require_same_rows(list(found))
    _require_grid_used(config, list(found))

    tasks = {summary.setting: task for summary, task in found.items()}
    tasks |= {each.twin: task for each, task in found.items() if each.twin and above_chance(each.twin.z, len(found))}
    settings = list(tasks)
    ranked, tied = rank(settings, method.rule)
    if drawn:
        finer = _traced(ranked[:LEADERS], tasks, method, workers)
        settings, ranked, tied = ([finer.get(each, each) for each in group] for group in (settings, ranked, tied))
    run = Run(started, time.perf_counter() - clock, inputs)
    classes = next(iter(found)).classes
    evaluation = Evaluation(config, method.rule, classes, settings, ranked, tied, status_of(ranked, len(found)), run)
    return replace(evaluation, findings=findings_of(evaluation))


def _sweep(models: Sequence[Model], method: Method, workers: Workers) -> tuple[dict[Summary, Task], list[Input]]:
    """Every setting's summary in grid order, with the task that it came from."""
    jobs = [partial(summarise, task, method) for model in models for task in model.tasks]
    batches = workers.run("Scoring", jobs)
    remaining = iter(batches)
    found: dict[Summary, Task] = {}
    for model in models:
        own = [(summary, task) for task in model.tasks for summary in next(remaining).summaries]
        model.require_listed([summary.setting.params for summary, _ in own])
        found |= sorted(own, key=lambda pair: model.position(pair[0].setting.params))
    return found, list(dict.fromkeys(each for batch in batches for each in batch.inputs))


def _require_grid_used(config: Config, summaries: Sequence[Summary]) -> None:
    for name in config.grid:
        if not any(name in summary.setting.params for summary in summaries):
            cause = f"no model uses the parameter {name!r}, and no file has a column of that name"
            raise ConfigError(("grid", name), cause, f"Put {{{name}}} in a `path` or `score`, or remove it.")


def _traced(
    leaders: Sequence[Setting], tasks: dict[Setting, Task], method: Method, workers: Workers
) -> dict[Setting, Setting]:
    by_task = defaultdict(list)
    for leader in leaders:
        by_task[tasks[leader]].append(leader)
    traces = workers.run("Tracing", [partial(fine_traces, task, method, own) for task, own in by_task.items()])
    return {
        setting: replace(setting, outcome=replace(setting.outcome, trace=trace))
        for own, own_traces in zip(by_task.values(), traces, strict=True)
        for setting, trace in zip(own, own_traces, strict=True)
    }
