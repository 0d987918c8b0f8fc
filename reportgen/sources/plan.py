"""From a config to the tasks that read its files."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reportgen.config.grid import Grid, refuse_past_limit
from reportgen.config.model import Config
from reportgen.config.predictions import Predictions
from reportgen.errors import ConfigError, InputError, listing
from reportgen.sources.files import Source, find_files
from reportgen.sources.patterns import Pattern, listed_keys
from reportgen.sources.scorers import Columns, absent, scorer_for
from reportgen.sources.task import Layout, Task
from reportgen.values import Key, Params, Value, ascending, key_of, name_of, params_key, value_of


@dataclass(frozen=True)
class Model:
    """One entry of `predictions`."""

    layout: Layout
    tasks: list[Task]

    def position(self, params: Params) -> list[object]:
        """Sorts settings as the grid lists them, with `auto` values ascending."""
        places = self._places
        return [places[name][key_of(value)] if name in places else ascending(value) for name, value in params.items()]

    @cached_property
    def _places(self) -> dict[str, dict[Key, int]]:
        listed = _listed(self.layout.grid, list(self.layout.grid))
        return {name: {key_of(value): at for at, value in enumerate(axis)} for name, axis in listed.items()}

    def require_listed(self, found: Sequence[Params]) -> None:
        """Every listed combination of values must have turned up."""
        listed = _listed(self.layout.grid, list(found[0] if found else self.layout.grid))
        if lacking := absent(listed, found):
            cause = f"no rows of {self.tasks[0].source.name} have {name_of(lacking[0])}"
            raise ConfigError(("grid",), cause, "List only values that the data has, or write auto.")


def plan_of(config: Config, folder: Path, in_memory: Mapping[str, Source] | None = None) -> list[Model]:
    """`in_memory` gives the source for a `path` that is not a file."""
    bound = {name for entry in config.predictions for name in _bound_names(entry)}
    models = []
    for index, entry in enumerate(config.predictions):
        layout = _layout(config, index, bound)
        own: Params = {} if entry.name is None else {"model": value_of(entry.name)}
        sources = [(in_memory[entry.path], {})] if in_memory else _files(entry, layout.grid, folder)
        models.append(Model(layout, [Task(layout, source, own | params) for source, params in sources]))
    refuse_past_limit(sum(len(model.tasks) for model in models))
    return models


def _bound_names(entry: Predictions) -> list[str]:
    return [*Pattern.parse(entry.path, is_path=True).names, *scorer_for(entry).names]


def _layout(config: Config, index: int, bound_by_any: set[str]) -> Layout:
    entry = config.predictions[index]
    scorer, bound = scorer_for(entry), _bound_names(entry)
    shared = {name: axis for name, axis in config.grid.items() if name in bound or name not in bound_by_any}
    grid = shared | entry.grid
    stacked = [name for name in grid if name not in bound]
    if isinstance(scorer, Columns) and not any(scorer.pattern.literals) and not set(scorer.names) & set(grid):
        cause, fix = f"any column fits {scorer.pattern.fill({})!r}", "List the columns under `grid`."
        if scorer.names and not set(scorer.names) & set(Pattern.parse(entry.path, is_path=True).names):
            raise ConfigError(("predictions", index, scorer.key), cause, fix)
    grid |= {name: "auto" for name in bound if name not in grid}
    if entry.name is not None:
        if "model" in grid:
            cause = "`name` makes the parameter `model`, which is already in use"
            raise ConfigError(("predictions", index, "name"), cause, "Rename that parameter.")
        grid = {"model": "auto", **grid}
    refuse_past_limit(math.prod(map(len, _listed(grid, list(grid)).values())))
    optional = frozenset(shared.keys() - entry.grid.keys() if len(config.predictions) > 1 else ())
    return Layout.of(entry, scorer, grid, stacked, optional)


def _listed(grid: Grid, names: Sequence[str]) -> dict[str, tuple[Value, ...]]:
    return {name: axis for name in names if isinstance(axis := grid[name], tuple)}


def _files(entry: Predictions, grid: Grid, folder: Path) -> list[tuple[Source, Params]]:
    pattern, listed = Pattern.parse(entry.path, is_path=True), listed_keys(grid)
    found: dict[object, tuple[Source, Params]] = {}
    for file in find_files(folder, pattern):
        if (reading := pattern.match(file.name, listed, file.name)) is not None:
            params = {name: value_of(text) for name, text in reading.items()}
            if (rival := found.setdefault(params_key(params), (file, params))[0]) is not file:
                cause = f"{listing([rival.name])} and {listing([file.name])} stand for the same setting"
                raise InputError(entry.path, cause, "Remove one, or put a {name} where their names differ.")
    if lacking := absent(_listed(grid, pattern.names), [params for _, params in found.values()]):
        more = f", nor for {len(lacking) - 1:,} more settings" if len(lacking) > 1 else ""
        fix = "Check `path`, which is relative to the config" + (", and `grid`." if lacking[0] else ".")
        raise InputError(pattern.fill(lacking[0]), f"no such file{more}", fix)
    return list(found.values())
