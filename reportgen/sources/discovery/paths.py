"""Runs found by a path with {parameters} and stars in it."""

import posixpath
from dataclasses import replace
from pathlib import Path

from reportgen.config.grid import Grid, refuse_past_limit
from reportgen.config.load import Origin
from reportgen.config.predictions import PredictionsConfig
from reportgen.errors import InputError
from reportgen.sources.discovery.neighbours import cleaned, defaults_in, params_in
from reportgen.sources.discovery.runs import Run, allowed_runs, named_by_what_varies, refuse_twins
from reportgen.sources.discovery.web import find_on_web
from reportgen.sources.files import File, find, refuse_parts_of_tables
from reportgen.sources.patterns import Pattern, Reading, listed_keys, read_values
from reportgen.sources.storage import is_http


def runs_by_path(entry: PredictionsConfig, grid: Grid, origin: Origin) -> list[Run]:
    path, folder = normal_path(entry.path or ""), origin.folder
    runs = [_run(name, reading, File.named_in(origin, name)) for name, reading in _matches(path, grid, folder).items()]
    refuse_parts_of_tables(folder, [run.name for run in runs])
    runs = allowed_runs(grid, runs) if entry.params_from is None else _with_neighbours(runs, entry, path, grid, origin)
    refuse_twins(runs, entry.path or "")
    return runs


def normal_path(path: str) -> str:
    """Forward slashes, as a config written on Windows may not have."""
    path = path.strip().replace("\\", "/")
    scheme, mark, rest = path.rpartition("://")
    return (
        scheme + mark + posixpath.normpath(posixpath.expanduser(rest))
        if rest and not scheme.startswith("http")
        else path
    )


def _matches(path: str, grid: Grid, folder: Path) -> dict[str, Reading]:
    pattern, listed = Pattern.parse(path, is_path=True), listed_keys(grid)
    names = find_on_web(pattern, grid) if is_http(path) else find(folder, pattern)
    refuse_past_limit(0 if listed else len(names))
    return {name: reading for name in names if (reading := pattern.match(name, listed, name)) is not None}


def _run(name: str, reading: Reading, source: File | InputError) -> Run:
    return Run(name, read_values(reading), source, reading)


def _with_neighbours(runs: list[Run], entry: PredictionsConfig, path: str, grid: Grid, origin: Origin) -> list[Run]:
    beside = Pattern.parse(normal_path(entry.params_from or ""))

    def params_file(run: Run) -> File:
        return File.named_in(
            origin, normal_path(posixpath.join(posixpath.dirname(run.name), beside.fill(run.spelling)))
        )

    def completed(run: Run) -> Run:
        own = {name: value for name, value in run.params.items() if name not in beside.names}  # those only pair files
        try:
            return replace(run, params=own | cleaned(params_in(params_file(run)), origin), beside=params_file(run))
        except InputError as error:
            return replace(run, params=own, source=error)

    # A folder with parameters but no predictions is a run that broke.
    parent, file = posixpath.split(path)
    occupied = {posixpath.dirname(run.name) for run in runs}
    for name, reading in _matches(parent, grid, origin.folder).items():
        error = InputError(
            origin.shown(f"{name}/{file}"), "this run has no predictions", "Run it again, or set `on_error: skip`."
        )
        run = _run(f"{name}/{file}", reading, error)
        if name not in occupied and params_file(run).exists():
            runs.append(run)
    keep = {*grid, *entry.fold, *Pattern.parse(path, is_path=True).names}
    runs = [completed(run) for run in runs]
    names = {name for run in runs for name in run.params}
    runs = [
        replace(run, params=run.params | cleaned(defaults_in(params_file(run), names - run.params.keys()), origin))
        for run in runs
    ]
    return named_by_what_varies(runs, grid, keep, entry.ignore_params)
