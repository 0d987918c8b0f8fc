"""Every setting's summary, on rows that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from reportgen.errors import ConfigError, InputError
from reportgen.evaluation.fitting import Problem
from reportgen.evaluation.measures import EvaluationOptions
from reportgen.evaluation.same_rows import Period, require_same_classes, require_same_rows, rows_to_exclude
from reportgen.evaluation.summarise import Batch, Summary, summarise
from reportgen.evaluation.workers import Job, Workers
from reportgen.results.provenance import Input, Skipped
from reportgen.results.setting import Setting, SettingId
from reportgen.sources.discovery.runs import Run
from reportgen.sources.model import Model, skip_or_raise
from reportgen.sources.task import Task
from reportgen.stats.chance import above_chance
from reportgen.values import Params


@dataclass(frozen=True)
class Sweep:
    options: EvaluationOptions
    summaries: dict[SettingId, Summary]  # in grid order, then the twins of those that are clearly worse than chance
    tasks: dict[SettingId, Task]
    runs: dict[SettingId, Run]
    skipped: list[Skipped]
    inputs: list[Input]

    @property
    def settings(self) -> dict[SettingId, Setting]:
        return {setting: summary.setting for setting, summary in self.summaries.items()}

    @property
    def problem(self) -> Problem:
        provenance = next(iter(self.summaries.values())).setting.provenance
        return Problem(provenance.classes, provenance.is_multilabel)

    def all_params(self, setting: SettingId) -> Params:
        """With those that its run logged, which are in its name only while they vary."""
        return self.runs[setting].logged | setting.params


def score_sweep(models: Sequence[Model], options: EvaluationOptions, workers: Workers) -> Sweep:
    """One pass over the files, or two if one setting lacks rows that the others must then drop too."""
    sweep = _score_once(models, options, workers)
    require_same_classes(_untwinned(sweep))
    if all(model.layout.entry.same_rows for model in models):
        if options.excluded is None and (excluded := rows_to_exclude(_untwinned(sweep))) is not None:
            sweep = _score_once(models, replace(options, excluded=excluded), workers)
        require_same_rows(_untwinned(sweep))
    return replace(sweep, options=sweep.options.fitted_to(sweep.problem))


def require_grid_used(grid: Mapping[str, object], models: Sequence[Model], sweep: Sweep) -> None:
    used = {name for setting in sweep.summaries for name in setting.params}
    used |= {name for model in models for name in model.layout.repeats if name}
    if (unused := [name for name in grid if name not in used]) and not sweep.skipped:
        cause = f"no model uses the parameter {unused[0]!r}, and no file has a column of that name"
        raise ConfigError(("grid", unused[0]), cause, f"Put {{{unused[0]}}} in a `path` or `score`, or remove it.")


def _untwinned(sweep: Sweep) -> list[Summary]:
    return [summary for setting, summary in sweep.summaries.items() if not setting.flipped]


def _score_once(models: Sequence[Model], options: EvaluationOptions, workers: Workers) -> Sweep:
    jobs = [
        Job(partial(summarise, options=options), [task], options, Batch) for model in models for task in model.tasks
    ]
    done = workers.run("Scoring", jobs)
    sweep = Sweep(options, {}, {}, {}, [], list(dict.fromkeys(read for _, inputs in done for read in inputs)))
    remaining = (batch for batch, _ in done)
    period = Period.of([summary.setting.provenance for batch, _ in done for summary in batch.summaries])
    for model in models:
        own = [(next(remaining), task) for task in model.tasks]
        found = {summary.setting.id: (summary, task) for batch, task in own for summary in batch.summaries}
        skipped = [run for batch, _ in own for run in batch.skipped]
        lacking = model.lacking([setting.params for setting in found], skipped)
        sweep.skipped.extend([*model.skipped, *skipped, *lacking])
        for setting in model.in_order(found):
            summary, task = found[setting]
            if error := period.lack_in(summary.setting.provenance):
                sweep.skipped.extend(
                    [] if setting.flipped else [skip_or_raise(model.layout.entry, setting.params, error)]
                )
            else:
                sweep.summaries[setting], sweep.tasks[setting], sweep.runs[setting] = summary, task, model.runs[task]
    if not sweep.summaries:
        first = next(run for run in sweep.skipped if run.broken)
        raise InputError(first.place, first.cause, f"{first.fix} No other setting could be read either.")
    twins = {setting: sweep.summaries.pop(setting) for setting in list(sweep.summaries) if setting.flipped}
    tests = len(sweep.summaries)
    sweep.summaries.update({setting: twin for setting, twin in twins.items() if above_chance(twin.setting.z, tests)})
    return sweep
