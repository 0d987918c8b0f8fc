"""One entry of `predictions`, with its runs put together into tasks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from reportgen.config.grid import absent, axes_as_found, listed_axes
from reportgen.config.load import Origin
from reportgen.config.predictions import PredictionsConfig
from reportgen.errors import ConfigError, InputError
from reportgen.lazy import Once
from reportgen.results.provenance import Skipped
from reportgen.results.setting import SettingId
from reportgen.sources.discovery.entry import Found, label_files
from reportgen.sources.discovery.runs import PassedOver, Run
from reportgen.sources.files import File, Shared
from reportgen.sources.layout import Layout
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
    value_key,
)


@dataclass(frozen=True)
class Model:
    """One entry of `predictions`."""

    layout: Layout
    skipped: list[Skipped]
    runs: dict[Task, Run]  # of pooled runs, the first
    files: list[File]  # every one that it reads or would have, with those of labels and parameters
    dated: float | None  # the newest date in its files' names or parameters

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


def build_model(layout: Layout, found: Found, origin: Origin, is_alone: bool) -> Model:
    entry = layout.entry
    own: Params = {} if entry.name is None else {"model": _model_name(entry.name)}
    across = [*layout.pooled, *layout.as_columns]  # a setting has a file for each value of these
    runs = [run for run in found.runs if _is_in_split(run, layout)]
    by_setting: dict[object, list[tuple[Run, Piece]]] = defaultdict(list)
    skipped, spoilt = [], set()
    labels = label_files(entry, runs, origin)
    for run, label_file in zip(runs, labels, strict=True):
        setting = run.setting(across)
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
        group.sort(key=lambda pair: [ascending(pair[0].params.get(name)) for name in across])
        folds, pieces = zip(*group, strict=True)
        tasks[Task(layout, pieces, Once(keep))] = folds[0]
    sources = [*(own.source if isinstance(own, Shared) else own for own in labels), *(run.beside for run in runs)]
    files = [file for file in (*sources, *(run.source for run in runs)) if isinstance(file, File)]
    return Model(layout, skipped, tasks, files, found.dated)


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
