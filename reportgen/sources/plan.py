"""From a config to the tasks that read its files."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from reportgen.config.grid import Grid, listed_axes, refuse_past_limit
from reportgen.config.load import Origin
from reportgen.config.model import Config
from reportgen.config.predictions import PredictionsConfig, require_distinct_names
from reportgen.config.recommend import Recommend
from reportgen.errors import ConfigError, InputError, suggestion
from reportgen.sources.discovery.entry import Found, find_runs, label_files, run_parameters
from reportgen.sources.discovery.runs import Run
from reportgen.sources.files import File, Source
from reportgen.sources.layout import Layout
from reportgen.sources.model import Model, build_model
from reportgen.sources.scoring.base import Scorer
from reportgen.sources.scoring.choose import scorer_for
from reportgen.sources.scoring.columns import Columns
from reportgen.sources.scoring.knn import Neighbours
from reportgen.sources.tables.table import Need
from reportgen.values import parse_value, spelling


def plan_models(config: Config, origin: Origin) -> list[Model]:
    grid, entries = _chosen_models(config)
    by_index = {}
    for index, entry in entries.items():
        with _at_entry(index):
            by_index[index] = find_runs(entry, grid | entry.grid, origin)
    refuse_past_limit(sum(len(found.runs) for found in by_index.values()))
    models = []
    for index, found in by_index.items():
        with _at_entry(index):
            layout = _layout(found, grid, config.recommend, origin, has_rivals=len(config.predictions) > 1)
            models.append(build_model(layout, found, origin, is_alone=len(entries) == 1))
    return models


def plan_sources(
    sources: Sequence[tuple[PredictionsConfig, Source]], recommend: Recommend, origin: Origin
) -> list[Model]:
    """A model for each source that needs no finding."""
    require_distinct_names([entry for entry, _ in sources])
    models = []
    for entry, source in sources:
        found = Found(entry, [Run(source.name, {}, source)], dated=None)
        layout = _layout(found, {}, recommend, origin, has_rivals=False)
        models.append(build_model(layout, found, origin, is_alone=len(sources) == 1))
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


@contextmanager
def _at_entry(index: int) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        key = error.key if error.key[:1] == ("grid",) else ("predictions", index, *error.key)
        raise ConfigError(key, error.cause, error.fix) from None


def _layout(found: Found, shared_grid: Grid, recommend: Recommend, origin: Origin, has_rivals: bool) -> Layout:
    entry, runs = found.entry, found.runs
    grid, of_runs = shared_grid | entry.grid, run_parameters(entry, runs)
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
    if not names:
        return ()
    wanted = tuple(Need(name, "text", required=False) for name in names)
    for run in runs:
        if isinstance(run.source, File):
            with suppress(InputError):
                tables = [run.source.read((*scorer.needs, *wanted))[0]]
                tables += [
                    own.read((Need(entry.label_column, "label"), *wanted))[0]
                    for own in label_files(entry, [run], origin)
                    if own
                ]
                return tuple(name for name in names if not any(table.has(name) for table in tables))
    return tuple(names)
