"""From a config to the tasks that read its files."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from reportgen.config.grid import Grid, absent, listed_axes, recent_axes, refuse_past_limit
from reportgen.config.model import Config
from reportgen.config.predictions import PredictionsConfig
from reportgen.errors import ConfigError, InputError, suggestion
from reportgen.lazy import Once
from reportgen.results.provenance import Skipped
from reportgen.sources.discovery.dates import newest
from reportgen.sources.discovery.paths import normal_path, runs_by_path
from reportgen.sources.discovery.runs import PassedOver, Run
from reportgen.sources.files import File, Shared, Source
from reportgen.sources.layout import Layout
from reportgen.sources.patterns import Pattern, is_listed, listed_keys
from reportgen.sources.scoring.choose import scorer_for
from reportgen.sources.scoring.columns import Columns
from reportgen.sources.task import Piece, Task
from reportgen.values import Key, Params, Value, ascending, params_key, parse_value, setting_name, value_key


@dataclass(frozen=True)
class Model:
    """One entry of `predictions`."""

    layout: Layout
    tasks: list[Task]
    skipped: list[Skipped]

    def position(self, params: Params) -> list[object]:
        """Sorts settings as the grid lists them, with `auto` values ascending."""
        places = self._places
        return [
            places[name][value_key(value)] if name in places else ascending(value) for name, value in params.items()
        ]

    @cached_property
    def _places(self) -> dict[str, dict[Key, int]]:
        listed = listed_axes(self.layout.grid, self.layout.grid)
        return {name: {value_key(value): at for at, value in enumerate(axis)} for name, axis in listed.items()}

    def lacking(self, found: Sequence[Params], skipped: Sequence[Skipped]) -> list[Skipped]:
        """The listed combinations of values that never turned up, if they may be skipped."""
        names = [name for name in (found[0] if found else self.layout.grid) if name not in self.layout.repeats]
        broken = [params_key(each.params) for each in (*self.skipped, *skipped) if each.broken]
        lacking = []
        for params in absent(listed_axes(self.layout.grid, names), found):
            if not any(each <= params_key(params) or params_key(params) <= each for each in broken):
                cause = f"no rows of {self.tasks[0].pieces[0].source.name} have {setting_name(params)}"
                error = ConfigError(("grid",), cause, "List only values that the data has, or write auto.")
                lacking.append(skip_or_raise(self.layout.entry, params, error))
        return lacking


def skip_or_raise(entry: PredictionsConfig, params: Params, error: InputError) -> Skipped:
    if entry.on_error == "stop" and not isinstance(error, PassedOver):
        raise error
    return Skipped(params, error.place, error.cause, error.fix, broken=not isinstance(error, PassedOver))


def plan_models(config: Config, folder: Path, in_memory: Mapping[str, Source] | None = None) -> list[Model]:
    """`in_memory` gives the source for a `path` that is not a file."""
    config, entries = _chosen_models(config)
    entries = [(index, _pooling_dates(entry, config.grid | entry.grid)) for index, entry in entries]
    found = []
    for index, entry in entries:
        with _at_entry(index):
            found.append(_runs(entry, config, folder, in_memory))
    refuse_past_limit(sum(map(len, found)))
    models = []
    for (index, entry), runs in zip(entries, found, strict=True):
        with _at_entry(index):
            models.append(_model(_layout(entry, config, runs), runs, folder, is_alone=len(found) == 1))
    return models


def _chosen_models(config: Config) -> tuple[Config, list[tuple[int, PredictionsConfig]]]:
    """`model` in the top grid picks among named models."""
    entries = list(enumerate(config.predictions))
    wanted = listed_axes(config.grid, ["model"]).get("model")
    if wanted is None or entries[0][1].name is None:
        return config, entries
    by_name = {value_key(parse_value(entry.name)): (index, entry) for index, entry in entries}
    for name in wanted:
        if value_key(name) not in by_name:
            raise ConfigError(
                ("grid", "model"), f"no model is named {name!r}", suggestion(str(name), map(str, by_name))
            )
    grid = {name: axis for name, axis in config.grid.items() if name != "model"}
    return config.model_copy(update={"grid": grid}), [by_name[value_key(name)] for name in wanted]


def _pooling_dates(entry: PredictionsConfig, grid: Grid) -> PredictionsConfig:
    """Several dates are repeats, never options to choose from."""
    for name, recent in recent_axes(grid).items():
        if recent.last > 1 and entry.fold not in (None, name):
            raise ConfigError(("grid", name), "several dates are pooled as folds", f"Set `fold: {name}`.")
        entry = entry.model_copy(update={"fold": name}) if recent.last > 1 else entry
    return entry


@contextmanager
def _at_entry(index: int) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        key = error.key if error.key[:1] == ("grid",) else ("predictions", index, *error.key)
        raise ConfigError(key, error.cause, error.fix) from None


def _runs(entry: PredictionsConfig, config: Config, folder: Path, in_memory: Mapping[str, Source] | None) -> list[Run]:
    grid, path = config.grid | entry.grid, entry.path or ""
    if in_memory:
        return [Run(path, {}, in_memory[path])]
    if entry.mlflow:
        from reportgen.sources.discovery.mlflow import runs_in_mlflow

        runs = runs_in_mlflow(entry, entry.mlflow, grid, folder)
    else:
        runs = runs_by_path(entry, grid, folder)
    pattern = Pattern.parse(path, is_path=True)
    for name, recent in recent_axes(grid).items():
        if runs and name in runs[0].params:
            has_labels = cache(lambda labels: labels is None or File.at(folder, labels).exists())
            grid[name] = newest(
                name, recent, (run.params[name] for run in runs if has_labels(_labels_name(entry, run)))
            )
            runs = [run for run in runs if is_listed(run.params, listed_keys({name: grid[name]}))]
    listed = listed_axes(grid, _run_names(entry, runs))
    refuse_past_limit(math.prod(map(len, listed.values())))
    for params in absent(listed, [run.params for run in runs]):
        if params.keys() <= set(pattern.names):
            fix = "Check `path`, which is relative to the config" + (", and `grid`." if params else ".")
            error = InputError(pattern.fill(params), "no such file", fix)
        else:
            error = ConfigError(("grid",), f"no run has {setting_name(params)}", "List only values that were run.")
        runs.append(Run(error.place, params, error))
    return runs + list(_absent_folds(entry, runs, {name: axis for name, axis in listed.items() if name == entry.fold}))


def _absent_folds(entry: PredictionsConfig, runs: Sequence[Run], folds: dict[str, tuple[Value, ...]]) -> Iterator[Run]:
    """Where the values to pool are listed, every setting must have each."""
    by_setting = defaultdict(list)
    for run in runs if folds else ():
        by_setting[params_key({name: value for name, value in run.params.items() if name not in folds})].append(run)
    for own in by_setting.values():
        for fold in absent(folds, [run.params for run in own]) if own[0].spelling else ():
            name = Pattern.parse(entry.path or "", is_path=True).fill(own[0].spelling | fold)
            yield Run(name, own[0].params | fold, InputError(name, "no such file", "Run it again, or mend `grid`."))


def _run_names(entry: PredictionsConfig, runs: Sequence[Run]) -> list[str]:
    """The parameters that differ from file to file."""
    named = list(dict.fromkeys(name for run in runs for name in run.params))
    return (
        named
        if runs and entry.params_from
        else list(dict.fromkeys([*Pattern.parse(entry.path or "", is_path=True).names, *named]))
    )


def _layout(entry: PredictionsConfig, config: Config, runs: Sequence[Run]) -> Layout:
    grid, of_runs = config.grid | entry.grid, _run_names(entry, runs)
    scorer = scorer_for(entry, {*of_runs, *listed_axes(grid, grid)})
    bound = [*of_runs, *scorer.names]
    stacked = tuple(name for name in grid if name not in bound)
    is_bare = isinstance(scorer, Columns) and not any(scorer.pattern.literals)
    if is_bare and set(scorer.names) - {*grid, *of_runs}:
        raise ConfigError(("score",), f"any column fits {{{scorer.names[0]}}}", "List the columns under `grid`.")
    if entry.knn and entry.fold in (*of_runs, *grid):
        raise ConfigError(("fold",), "`knn` needs its folds in one table", "Name a column that is not under `grid`.")
    grid |= {name: "auto" for name in bound if name not in grid}
    if entry.name is not None:
        if "model" in grid:
            raise ConfigError(("name",), "`name` makes the parameter `model`, which is in use", "Rename that one.")
        grid = {"model": "auto", **grid}
    optional = tuple(name for name in stacked if name not in entry.grid and len(config.predictions) > 1)
    refuse_past_limit(math.prod(map(len, listed_axes(grid, grid.keys() - optional).values())))
    return Layout(entry, scorer, grid, stacked, optional)


def _model(layout: Layout, runs: Sequence[Run], folder: Path, is_alone: bool) -> Model:
    entry = layout.entry
    own: Params = (
        {}
        if entry.name is None
        else {"model": value if str(value := parse_value(entry.name)) == entry.name else entry.name}
    )
    labels = _label_files(entry, runs, folder)
    pieces: dict[frozenset[tuple[str, Key]], list[Piece]] = defaultdict(list)
    skipped, spoilt = [], set()
    for run, label_file in zip(runs, labels, strict=True):
        setting = params_key({name: value for name, value in run.params.items() if name != layout.pooled})
        if isinstance(run.source, InputError):
            skipped.append(skip_or_raise(entry, own | run.params, run.source))
            if layout.pooled in run.params and skipped[-1].broken:
                spoilt.add(setting)  # short of a fold, it is not on the same rows as the others
        else:
            pieces[setting].append(Piece(run.source, own | run.params, label_file))
    # The leaders are looked at again. One file can stay in memory for that, where many would pile up.
    keep = len(pieces) == 1 and (is_alone or entry.knn is not None)
    tasks = [
        Task(layout, sorted(group, key=lambda piece: ascending(piece.params.get(layout.pooled or ""))), Once(keep))
        for setting, group in pieces.items()
        if setting not in spoilt
    ]
    return Model(layout, tasks, skipped)


def _labels_name(entry: PredictionsConfig, run: Run) -> str | None:
    if entry.labels_from is None:
        return None
    return Pattern.parse(normal_path(entry.labels_from)).fill({**run.params, **run.spelling})


def _label_files(entry: PredictionsConfig, runs: Sequence[Run], folder: Path) -> Sequence[Source | None]:
    names = [_labels_name(entry, run) for run in runs]
    files = {name: File.at(folder, name) for name in filter(None, names)}
    shared: dict[str | None, Source] = {
        name: Shared(file) if len(files) < len(runs) else file for name, file in files.items()
    }
    return [shared.get(name) for name in names]
