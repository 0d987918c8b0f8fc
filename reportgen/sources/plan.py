"""From a config to the tasks that read its files."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache

from reportgen.config.grid import Grid, absent, axes_as_found, listed_axes, recent_axes, refuse_past_limit
from reportgen.config.load import Origin
from reportgen.config.model import Config
from reportgen.config.predictions import PredictionsConfig, require_distinct_names
from reportgen.config.recommend import Recommend
from reportgen.errors import ConfigError, InputError, suggestion
from reportgen.lazy import Once
from reportgen.recording import FOLD
from reportgen.results.provenance import Skipped
from reportgen.results.setting import SettingId
from reportgen.sources.discovery.dates import newest, newest_date
from reportgen.sources.discovery.paths import normal_path, runs_by_path
from reportgen.sources.discovery.runs import PassedOver, Run, without_attributes
from reportgen.sources.files import File, Shared, Source
from reportgen.sources.layout import Layout
from reportgen.sources.patterns import Pattern
from reportgen.sources.scoring.base import Scorer
from reportgen.sources.scoring.choose import scorer_for
from reportgen.sources.scoring.columns import Columns
from reportgen.sources.scoring.knn import Neighbours
from reportgen.sources.tables.table import Form, Need
from reportgen.sources.task import Piece, Task
from reportgen.values import (
    Params,
    Value,
    ascending,
    label_key,
    params_key,
    parse_value,
    plain_value,
    setting_name,
    spelling,
    value_key,
)


@dataclass(frozen=True)
class Model:
    """One entry of `predictions`."""

    layout: Layout
    skipped: list[Skipped]
    runs: dict[Task, Run]  # of pooled runs, the first
    files: list[File]  # every one that it reads or would have, with those of labels and parameters
    dated: float | None = None  # the newest date in its files' names or parameters

    @property
    def tasks(self) -> list[Task]:
        return list(self.runs)

    def in_order(self, found: Iterable[SettingId]) -> list[SettingId]:
        """As the grid lists them, with `auto` values ascending."""
        settings, grid = list(found), self.layout.grid
        listed = axes_as_found(listed_axes(grid, grid), [setting.params for setting in settings])
        places = {name: {value_key(value): at for at, value in enumerate(axis)} for name, axis in listed.items()}

        def place(name: str, value: Value) -> object:
            return ascending(places[name][value_key(value)] if name in places else value)

        return sorted(settings, key=lambda setting: [place(*pair) for pair in setting.params.items()])

    def lacking(self, found: Sequence[Params], skipped: Sequence[Skipped]) -> list[Skipped]:
        """The listed combinations of values that never turned up, if they may be skipped."""
        names = [name for name in (found[0] if found else self.layout.grid) if name not in self.layout.repeats]
        broken = [params_key(run.params) for run in (*self.skipped, *skipped) if run.broken]
        lacking = []
        for params in absent(listed_axes(self.layout.grid, names), found):
            if not any(key <= params_key(params) or params_key(params) <= key for key in broken):
                cause = f"no rows of {self.tasks[0].pieces[0].source.name} have {setting_name(params)}"
                error = ConfigError(("grid",), cause, "List only values that the data has, or write auto.")
                lacking.append(skip_or_raise(self.layout.entry, params, error))
        return lacking


def skip_or_raise(entry: PredictionsConfig, params: Params, error: InputError) -> Skipped:
    if entry.on_error == "stop" and not isinstance(error, PassedOver):
        raise error
    return Skipped(params, error.place, error.cause, error.fix, broken=not isinstance(error, PassedOver))


def plan_models(config: Config, origin: Origin) -> list[Model]:
    grid, entries = _chosen_models(config)
    found, dated = {}, {}
    for index, entry in entries.items():
        entries[index] = _pooling_dates(entry, grid | entry.grid)
        with _at_entry(index):
            found[index], dated[index] = _runs(entries[index], grid | entry.grid, origin)
        entries[index] = _pooling_recorded_folds(entries[index], found[index])
    refuse_past_limit(sum(map(len, found.values())))
    models = []
    for index, runs in found.items():
        with _at_entry(index):
            layout = _layout(
                entries[index], grid, runs, config.recommend, origin, has_rivals=len(config.predictions) > 1
            )
            models.append(replace(_model(layout, runs, origin, is_alone=len(found) == 1), dated=dated[index]))
    return models


def plan_sources(
    sources: Sequence[tuple[PredictionsConfig, Source]], recommend: Recommend, origin: Origin
) -> list[Model]:
    """A model for each source that needs no finding."""
    require_distinct_names([entry for entry, _ in sources])
    models = []
    for entry, source in sources:
        runs = [Run(source.name, {}, source)]
        models.append(
            _model(
                _layout(entry, {}, runs, recommend, origin, has_rivals=False), runs, origin, is_alone=len(sources) == 1
            )
        )
    return models


def _chosen_models(config: Config) -> tuple[Grid, dict[int, PredictionsConfig]]:
    """`model` in the top grid picks among named models."""
    entries = dict(enumerate(config.predictions))
    wanted = listed_axes(config.grid, ["model"]).get("model")
    if wanted is None or entries[0].name is None:
        return config.grid, entries
    by_name = {spelling(parse_value(entry.name)): (index, entry) for index, entry in entries.items()}
    for name in wanted:
        if spelling(name) not in by_name:
            raise ConfigError(
                ("grid", "model"), f"no model is named {name!r}", suggestion(str(name), map(str, by_name))
            )
    grid = {name: axis for name, axis in config.grid.items() if name != "model"}
    return grid, dict(by_name[spelling(name)] for name in wanted)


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


@contextmanager
def _at_entry(index: int) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        key = error.key if error.key[:1] == ("grid",) else ("predictions", index, *error.key)
        raise ConfigError(key, error.cause, error.fix) from None


def _runs(entry: PredictionsConfig, grid: Grid, origin: Origin) -> tuple[list[Run], float | None]:
    """With the newest date in their parameters, among those that are passed over too."""
    if entry.mlflow:
        from reportgen.sources.discovery.mlflow import runs_in_mlflow

        runs = runs_in_mlflow(entry, entry.mlflow, grid, origin)
    elif entry.recorded:
        from reportgen.sources.discovery.recorded import recorded_runs

        runs = recorded_runs(entry, grid, origin)
    else:
        runs = runs_by_path(entry, grid, origin)
    pattern, form = Pattern.parse(entry.path or "", is_path=True), Form(entry.columns, entry.sheet, entry.records)
    runs = [
        replace(run, source=replace(run.source, form=form)) if isinstance(run.source, File) else run for run in runs
    ]
    runs = without_attributes(runs, set(entry.attribute_sources) - {*grid, *pattern.names})
    known = [run.logged | run.params for run in runs]
    dated = newest_date(grid, {name: [own.get(name) for own in known] for name in set().union(*known)}, are_by_run=True)
    for name, recent in recent_axes(grid).items():
        if runs and name in runs[0].params:
            has_labels = cache(lambda labels: labels is None or File.at(origin.folder, labels).exists())
            labelled = (run.params[name] for run in runs if has_labels(_labels_name(entry, run)))
            grid[name] = tuple(moments := newest(name, recent, labelled))
            runs = [
                replace(run, dates=run.dates | {str(date): moments[date]})
                for run in runs
                if (date := run.params[name]) in moments
            ]
    listed = listed_axes(grid, _run_names(entry, runs))
    refuse_past_limit(math.prod(map(len, listed.values())))
    for params in absent(listed, [run.params for run in runs]):
        if params.keys() <= set(pattern.names):
            fix = "Check `path`, which is relative to the config" + (", and `grid`." if params else ".")
            error = InputError(origin.shown(pattern.fill(params)), "no such file", fix)
        else:
            error = ConfigError(("grid",), f"no run has {setting_name(params)}", "List only values that were run.")
        runs.append(Run(error.place, params, error))
    folds = {name: axis for name, axis in listed.items() if name in entry.fold}
    return runs + list(_absent_folds(entry, runs, folds, origin)), dated


def _absent_folds(
    entry: PredictionsConfig, runs: Sequence[Run], folds: dict[str, tuple[Value, ...]], origin: Origin
) -> Iterator[Run]:
    """Where the values to pool are listed, every setting must have each."""
    if not folds:
        return
    by_setting = defaultdict(list)
    for run in runs:
        by_setting[params_key({name: value for name, value in run.params.items() if name not in folds})].append(run)
    for own in filter(lambda own: own[0].spelling, by_setting.values()):
        for fold in absent(folds, [run.params for run in own]):
            name = Pattern.parse(entry.path or "", is_path=True).fill(own[0].spelling | fold)
            yield Run(
                name,
                own[0].params | fold,
                InputError(origin.shown(name), "no such file", "Run it again, or mend `grid`."),
            )


def _run_names(entry: PredictionsConfig, runs: Sequence[Run]) -> list[str]:
    """The parameters that differ from file to file."""
    named = list(dict.fromkeys(name for run in runs for name in run.params))
    return (
        named
        if runs and entry.params_from
        else list(dict.fromkeys([*Pattern.parse(entry.path or "", is_path=True).names, *named]))
    )


def _layout(
    entry: PredictionsConfig,
    shared_grid: Grid,
    runs: Sequence[Run],
    recommend: Recommend,
    origin: Origin,
    has_rivals: bool,
) -> Layout:
    grid, of_runs = shared_grid | entry.grid, _run_names(entry, runs)
    scorer = scorer_for(entry, {*of_runs, *listed_axes(grid, grid)})
    bound = [*of_runs, *scorer.names]
    stacked = tuple(name for name in grid if name not in bound)
    is_bare = isinstance(scorer, Columns) and not any(scorer.pattern.literals)
    if is_bare and set(scorer.names) - {*grid, *of_runs}:
        raise ConfigError(("score",), f"any column fits {{{scorer.names[0]}}}", "List the columns under `grid`.")
    if entry.knn and set(entry.fold) & {*of_runs, *grid}:
        raise ConfigError(("fold",), "`knn` needs its folds in one table", "Name a column that is not under `grid`.")
    standing = [name for name in dict.fromkeys([*entry.row_keys, recommend.per or ""]) if name in of_runs]
    as_columns = _standing_in(entry, scorer, standing, runs, origin)
    if entry.knn and as_columns:
        raise ConfigError(("knn",), f"`knn` needs {as_columns[0]!r} to be a column", "Save the rows in one table.")
    grid |= {name: "auto" for name in bound if name not in grid}
    if entry.name is not None:
        if "model" in grid:
            raise ConfigError(("name",), "`name` makes the parameter `model`, which is in use", "Rename that one.")
        grid = {"model": "auto", **grid}
    optional = tuple(name for name in stacked if name not in entry.grid and has_rivals)
    refuse_past_limit(math.prod(map(len, listed_axes(grid, grid.keys() - optional).values())))
    if isinstance(scorer, Neighbours):
        whole = [run for run in runs if not isinstance(run.source, InputError)]
        scorer.check(grid | {name: tuple({run.params[name] for run in whole}) for name in of_runs})
    return Layout(entry, scorer, grid, stacked, optional, as_columns, recommend.per, recommend.costs.formulas)


def _standing_in(
    entry: PredictionsConfig, scorer: Scorer, names: list[str], runs: Sequence[Run], origin: Origin
) -> tuple[str, ...]:
    """Those of these parameters that are not also columns, going by the first run that can be read."""
    wanted = tuple(Need(name, "text", required=False) for name in names)
    for run in runs if names else ():
        if isinstance(run.source, File):
            with suppress(InputError):
                tables = [run.source.read((*scorer.needs, *wanted))[0]]
                tables += [
                    own.read((Need(entry.label_column, "label"), *wanted))[0]
                    for own in _label_files(entry, [run], origin)
                    if own
                ]
                return tuple(name for name in names if not any(table.has(name) for table in tables))
    return tuple(names)


def _model(layout: Layout, runs: Sequence[Run], origin: Origin, is_alone: bool) -> Model:
    entry = layout.entry
    own: Params = {} if entry.name is None else {"model": _model_name(entry.name)}
    across = [*layout.pooled, *layout.as_columns]  # a setting has a file for each value of these
    runs = [run for run in runs if _is_in_split(run, layout)]
    by_setting: dict[object, list[tuple[Run, Piece]]] = defaultdict(list)
    skipped, spoilt = [], set()
    labels = _label_files(entry, runs, origin)
    for run, label_file in zip(runs, labels, strict=True):
        setting = params_key({name: value for name, value in run.params.items() if name not in across})
        if isinstance(run.source, InputError):
            left_out = skip_or_raise(entry, own | run.params, run.source)
            skipped.append(replace(left_out, trial=run.trial.name) if run.trial else left_out)
            if run.params.keys() & across and skipped[-1].broken:
                spoilt.add(setting)  # short of a fold, it is not on the same rows as the others
        else:
            logged = {name: (run.metrics | run.logged).get(name) for name in entry.attribute_sources}
            by_setting[setting].append((run, Piece(run.source, own | run.params, run.dates, label_file, logged)))
    # The leaders are looked at again. One file can stay in memory for that, where many would pile up.
    keep = len(by_setting) == 1 and (is_alone or entry.knn is not None)
    tasks = {}
    for group in (group for setting, group in by_setting.items() if setting not in spoilt):
        folds, pieces = zip(
            *sorted(group, key=lambda pair: [ascending(pair[0].params.get(name)) for name in across]), strict=True
        )
        tasks[Task(layout, pieces, Once(keep))] = folds[0]
    sources = [*(own.source if isinstance(own, Shared) else own for own in labels), *(run.beside for run in runs)]
    files = [file for file in (*sources, *(run.source for run in runs)) if isinstance(file, File)]
    return Model(layout, skipped, tasks, files)


def _model_name(name: str) -> Value:
    """A number only if it reads the same as one."""
    value = plain_value(parse_value(name))
    return value if str(value) == name else name


def _is_in_split(run: Run, layout: Layout) -> bool:
    """Files of other parts, such as the training rows, need not be read."""
    split = layout.entry.split
    if split is None or split.column not in layout.as_columns or split.column not in run.params:
        return True
    return label_key(str(run.params[split.column])) in map(label_key, (*split.choose, *split.confirm))


def _labels_name(entry: PredictionsConfig, run: Run) -> str | None:
    if entry.labels_from is None:
        return None
    return Pattern.parse(normal_path(entry.labels_from)).fill({**run.params, **run.spelling})


def _label_files(entry: PredictionsConfig, runs: Sequence[Run], origin: Origin) -> Sequence[Source | None]:
    names = [_labels_name(entry, run) for run in runs]
    files = {name: File.named_in(origin, name, Form(entry.labels_columns)) for name in filter(None, names)}
    shared: dict[str | None, Source] = {
        name: Shared(file) if len(files) < len(runs) else file for name, file in files.items()
    }
    return [shared.get(name) for name in names]
