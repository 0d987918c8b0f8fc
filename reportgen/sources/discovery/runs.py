"""The runs of a sweep: each a source of predictions with its parameters, or the reason that it has none."""

import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace

from reportgen.config.grid import Grid
from reportgen.errors import InputError, listing
from reportgen.results.provenance import Moment, Trial
from reportgen.sources.files import File, Source
from reportgen.sources.parameters import allowed_by
from reportgen.sources.patterns import Reading
from reportgen.values import Params, Value, params_key, value_key


@dataclass(frozen=True)
class Run:
    name: str
    params: Params
    source: Source | InputError
    spelling: Reading = field(default_factory=dict)  # its parameters as its path writes them
    logged: Params = field(default_factory=dict)  # with those that do not vary, which must reach no output
    metrics: Params = field(default_factory=dict)  # that a tracking store has of it
    id: str = ""  # in a tracking store
    dates: dict[str, Moment] = field(default_factory=dict)  # its values of the parameters that go by `latest`
    beside: File | None = None  # its file of parameters
    written: float | None = None  # when, if its store knows that better than its file does
    trial: Trial | None = None  # if it was recorded

    def setting(self, pooled: Collection[str]) -> Hashable:
        """Equal for runs that differ only in these parameters."""
        return params_key({name: value for name, value in self.params.items() if name not in pooled})


def allowed_runs(grid: Grid, runs: Sequence[Run]) -> list[Run]:
    return [replace(run, params=params) for params, run in allowed_by(grid, ((run.params, run) for run in runs))]


def named_by_what_varies(runs: Sequence[Run], grid: Grid, keep: Collection[str], ignore: Collection[str]) -> list[Run]:
    """The runs that the grid allows, with only the parameters that tell them apart, and those to `keep`."""
    names = [name for name in dict.fromkeys(name for run in runs for name in run.params) if name not in ignore]
    runs = allowed_runs(grid, [replace(run, params={name: run.params.get(name) for name in names}) for run in runs])
    whole = [run for run in runs if not isinstance(run.source, InputError)]
    names = [name for name in names if name in keep or len({value_key(run.params[name]) for run in whole}) > 1]
    meant = [name for name in names if name in keep or not all(_is_bookkeeping(run.params[name]) for run in whole)]
    if len({params_key({name: run.params[name] for name in meant}) for run in whole}) > 1:
        names = meant
    return [replace(run, params={name: run.params[name] for name in names}, logged=run.params) for run in runs]


def without_attributes(runs: list[Run], names: Collection[str]) -> list[Run]:
    """A logged price or latency is no part of a setting's name, unless nothing else tells the runs apart."""
    if not names:
        return runs
    bare = [replace(run, params={key: own for key, own in run.params.items() if key not in names}) for run in runs]
    return bare if count_settings(bare) == count_settings(runs) else runs


def count_settings(runs: Sequence[Run]) -> int:
    return len({params_key(run.params) for run in runs})


def _is_bookkeeping(value: Value) -> bool:
    """An absolute path or a time of day differs from run to run, but is not a choice."""
    return isinstance(value, str) and bool(re.match(r"/|~/|[A-Za-z]:[\\/]|\d{4}-\d\d-\d\d[T _]\d\d", value))


def refuse_twins(runs: Sequence[Run], place: str) -> None:
    seen: dict[object, Run] = {}
    for run in (run for run in runs if not isinstance(run.source, InputError)):
        if (rival := seen.setdefault(params_key(run.params), run)) is not run:
            one, other = (listing([getattr(own.source, "name", "")]) for own in (rival, run))
            cause = f"{one} and {other} stand for the same setting"
            raise InputError(place, cause, "Remove one, or put a {name} in `path` where their names differ.")


class PassedOver(InputError):
    """A run that is left out as a matter of course, whatever `on_error` says."""
