"""Every setting's summary, on rows that they share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from reportgen.config.grid import recent_axes
from reportgen.config.model import Config
from reportgen.errors import ConfigError, InputError
from reportgen.evaluation.measures import EvaluationOptions
from reportgen.evaluation.same_rows import require_same_classes, require_same_rows, rows_to_exclude
from reportgen.evaluation.summarise import Batch, Scored, Summary, summarise
from reportgen.evaluation.workers import Job, Workers
from reportgen.results.provenance import Input, Skipped
from reportgen.results.setting import Setting
from reportgen.sources.plan import Model
from reportgen.sources.task import Task
from reportgen.stats.chance import above_chance


class Entry(NamedTuple):
    scored: Scored
    summary: Summary
    task: Task


@dataclass(frozen=True)
class Sweep:
    method: EvaluationOptions
    found: list[tuple[Summary, Task]]  # in grid order
    skipped: list[Skipped]
    inputs: list[Input]

    @property
    def summaries(self) -> list[Summary]:
        return [summary for summary, _ in self.found]

    @cached_property
    def entries(self) -> dict[Setting, Entry]:
        """The settings, then the twins of those that are clearly worse than chance."""
        given = [Entry(each.given, each, task) for each, task in self.found]
        twins = [Entry(each.twin, each, task) for each, task in self.found if each.twin]
        kept = [twin for twin in twins if above_chance(twin.scored.setting.z, len(given))]
        return {entry.scored.setting: entry for entry in (*given, *kept)}


def sweep_of(config: Config, models: Sequence[Model], method: EvaluationOptions, workers: Workers) -> Sweep:
    sweep = _once(models, method, workers)
    require_same_classes(sweep.summaries)
    if all(entry.same_rows for entry in config.predictions):
        if method.excluded is None and (excluded := rows_to_exclude(sweep.summaries)) is not None:
            sweep = _once(models, replace(method, excluded=excluded), workers)
        require_same_rows(sweep.summaries)
    _require_grid_used(config, sweep)
    return sweep


def _once(models: Sequence[Model], method: EvaluationOptions, workers: Workers) -> Sweep:
    batches = workers.run(
        "Scoring",
        [Job(partial(summarise, method=method), [task], method, Batch) for model in models for task in model.tasks],
    )
    sweep = Sweep(method, [], [], list(dict.fromkeys(each for batch in batches for each in batch.inputs)))
    remaining = iter(batches)
    for model in models:
        own = [(next(remaining), task) for task in model.tasks]
        found = [(summary, task) for batch, task in own for summary in batch.summaries]
        skipped = [each for batch, _ in own for each in batch.skipped]
        lacking = model.lacking([summary.setting.params for summary, _ in found], skipped)
        sweep.skipped.extend([*model.skipped, *skipped, *lacking])
        sweep.found.extend(sorted(found, key=lambda pair: model.position(pair[0].setting.params)))
    if not sweep.summaries:
        first = next(each for each in sweep.skipped if each.broken)
        raise InputError(first.place, first.cause, f"{first.fix} No other setting could be read either.")
    return sweep


def _require_grid_used(config: Config, sweep: Sweep) -> None:
    pooled = {*(entry.fold for entry in config.predictions), *recent_axes(config.grid)}
    for name in config.grid if not sweep.skipped else ():
        if name not in pooled and not any(name in summary.setting.params for summary in sweep.summaries):
            cause = f"no model uses the parameter {name!r}, and no file has a column of that name"
            raise ConfigError(("grid", name), cause, f"Put {{{name}}} in a `path` or `score`, or remove it.")
