"""The runs of one entry of `predictions`, wherever they are kept, and the files of their labels."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from reportgen.config.grid import Grid, absent, listed_axes, recent_axes, refuse_past_limit
from reportgen.config.load import Origin
from reportgen.config.predictions import PredictionsConfig
from reportgen.errors import ConfigError, InputError
from reportgen.recording import FOLD
from reportgen.sources.discovery.dates import newest, newest_date
from reportgen.sources.discovery.paths import normal_path, runs_by_path
from reportgen.sources.discovery.runs import Run, without_attributes
from reportgen.sources.files import File, Shared, Source
from reportgen.sources.patterns import Pattern
from reportgen.sources.tables.table import Form
from reportgen.values import Value, setting_name


class Found(NamedTuple):
    entry: PredictionsConfig  # with any dates and recorded folds under `fold`
    runs: list[Run]  # those that the grid lists and nothing has are here too, each with its error
    dated: float | None  # the newest date in their parameters, among those that are passed over too


def find_runs(entry: PredictionsConfig, grid: Grid, origin: Origin) -> Found:
    entry = _pooling_dates(entry, grid)
    runs = _with_form(_stored_runs(entry, grid, origin), Form(entry.columns, entry.sheet, entry.records))
    runs = without_attributes(runs, set(entry.attribute_sources) - {*grid, *_path_pattern(entry).names})
    known = [run.logged | run.params for run in runs]
    dated = newest_date(grid, {name: [own.get(name) for own in known] for name in set().union(*known)}, are_by_run=True)
    runs, grid = _newest_only(entry, runs, grid, origin)
    listed = listed_axes(grid, run_parameters(entry, runs))
    refuse_past_limit(math.prod(map(len, listed.values())))
    runs += _absent_runs(entry, runs, listed, origin)
    runs += _absent_folds(entry, runs, listed, origin)
    return Found(_pooling_recorded_folds(entry, runs), runs, dated)


def run_parameters(entry: PredictionsConfig, runs: Sequence[Run]) -> list[str]:
    """The parameters that differ from file to file."""
    in_path = [] if runs and entry.params_from else _path_pattern(entry).names
    return list(dict.fromkeys([*in_path, *(name for run in runs for name in run.params)]))


def label_files(entry: PredictionsConfig, runs: Sequence[Run], origin: Origin) -> Sequence[Source | None]:
    names = [_labels_name(entry, run) for run in runs]
    files = {name: File.named_in(origin, name, Form(entry.labels_columns)) for name in filter(None, names)}
    shared: dict[str | None, Source] = {
        name: Shared(file) if len(files) < len(runs) else file for name, file in files.items()
    }
    return [shared.get(name) for name in names]


def _labels_name(entry: PredictionsConfig, run: Run) -> str | None:
    if entry.labels_from is None:
        return None
    return Pattern.parse(normal_path(entry.labels_from)).fill({**run.params, **run.spelling})


def _path_pattern(entry: PredictionsConfig) -> Pattern:
    return Pattern.parse(entry.path or "", is_path=True)


def _stored_runs(entry: PredictionsConfig, grid: Grid, origin: Origin) -> list[Run]:
    if entry.mlflow:
        from reportgen.sources.discovery.mlflow import runs_in_mlflow

        return runs_in_mlflow(entry, entry.mlflow, grid, origin)
    if entry.recorded:
        from reportgen.sources.discovery.recorded import recorded_runs

        return recorded_runs(entry, grid, origin)
    return runs_by_path(entry, grid, origin)


def _with_form(runs: list[Run], form: Form) -> list[Run]:
    if form == Form():
        return runs
    return [
        replace(run, source=replace(run.source, form=form)) if isinstance(run.source, File) else run for run in runs
    ]


def _pooling_dates(entry: PredictionsConfig, grid: Grid) -> PredictionsConfig:
    """Several dates are repeats, never options to choose from."""
    for name, recent in recent_axes(grid).items():
        if recent.last > 1 and name not in entry.fold:
            entry = entry.model_copy(update={"fold": (name, *entry.fold)})
    return entry


def _pooling_recorded_folds(entry: PredictionsConfig, runs: Sequence[Run]) -> PredictionsConfig:
    if FOLD not in entry.fold and any(run.trial and FOLD in run.params for run in runs):
        return entry.model_copy(update={"fold": (*entry.fold, FOLD)})
    return entry


def _newest_only(entry: PredictionsConfig, runs: list[Run], grid: Grid, origin: Origin) -> tuple[list[Run], Grid]:
    """The runs of the newest dates that have labels, and the grid with those dates listed."""
    has_labels = cache(lambda labels: labels is None or File.at(origin.folder, labels).exists())
    for name, recent in recent_axes(grid).items():
        if runs and name in runs[0].params:
            moments = newest(name, recent, (run.params[name] for run in runs if has_labels(_labels_name(entry, run))))
            grid = grid | {name: tuple(moments)}
            runs = [
                replace(run, dates=run.dates | {str(date): moments[date]})
                for run in runs
                if (date := run.params[name]) in moments
            ]
    return runs, grid


def _absent_runs(
    entry: PredictionsConfig, runs: Sequence[Run], listed: dict[str, tuple[Value, ...]], origin: Origin
) -> list[Run]:
    pattern, lacking = _path_pattern(entry), []
    for params in absent(listed, [run.params for run in runs]):
        if params.keys() <= set(pattern.names):
            fix = "Check `path`, which is relative to the config" + (", and `grid`." if params else ".")
            error = InputError(origin.shown(pattern.fill(params)), "no such file", fix)
        else:
            error = ConfigError(("grid",), f"no run has {setting_name(params)}", "List only values that were run.")
        lacking.append(Run(error.place, params, error))
    return lacking


def _absent_folds(
    entry: PredictionsConfig, runs: Sequence[Run], listed: dict[str, tuple[Value, ...]], origin: Origin
) -> list[Run]:
    """Where the values to pool are listed, every setting must have each."""
    folds = {name: axis for name, axis in listed.items() if name in entry.fold}
    if not folds:
        return []
    by_setting, lacking = defaultdict(list), []
    for run in runs:
        by_setting[run.setting(folds)].append(run)
    for own in (own for own in by_setting.values() if own[0].spelling):
        for fold in absent(folds, [run.params for run in own]):
            name = _path_pattern(entry).fill(own[0].spelling | fold)
            error = InputError(origin.shown(name), "no such file", "Run it again, or mend `grid`.")
            lacking.append(Run(name, own[0].params | fold, error))
    return lacking
