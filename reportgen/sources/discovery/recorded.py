"""Runs that `record` or `record_search` saved, perhaps while more are still being saved."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from reportgen.config.grid import Grid, refuse_past_limit
from reportgen.config.load import Origin
from reportgen.config.predictions import PredictionsConfig
from reportgen.deploy.exact import as_value
from reportgen.errors import ConfigError, InputError, listing
from reportgen.recording import FOLD, SCORES
from reportgen.recording.folder import About
from reportgen.redaction import HIDDEN
from reportgen.results.provenance import Input, Trial
from reportgen.sources.discovery.paths import normal_path
from reportgen.sources.discovery.runs import PassedOver, Run, allowed_runs, count_settings
from reportgen.sources.files import File, find
from reportgen.sources.patterns import Pattern, literal
from reportgen.sources.storage import Stamp
from reportgen.values import Key, Params, Value, ascending, params_key, value_key
from reportgen.wording import plural

_KEPT_IN_ALL = 1 << 28  # bytes


@dataclass(frozen=True)
class _Snapshot(File):
    """A file as it was when it was found, so that recording it again cannot disturb the report."""

    data: bytes = field(default=b"", repr=False, compare=False)
    then: Stamp = field(default=Stamp(None, 0, None), repr=False, compare=False)

    def content(self) -> bytes:
        return self.data

    def stamp(self) -> Stamp:
        return self.then

    def is_folder(self) -> bool:
        return False

    def hashed(self) -> list[Input]:
        return [self.as_input(self.data)]


class _Stored(NamedTuple):
    """A parameter's value as it is stored."""

    name: str
    json: str
    checksum: int


def recorded_runs(entry: PredictionsConfig, grid: Grid, origin: Origin) -> list[Run]:
    folder = normal_path(entry.recorded or ".")
    found = sorted(_read(folder, origin), key=lambda pair: (_trial_number(pair[1]), ascending(pair[1].fold)))
    if not found:
        raise InputError(
            origin.shown(folder), "nothing has been recorded here", "Check `recorded`, or wait for a trial."
        )
    params, last_round = _tabled([about for _, about in found]), max(about.round for _, about in found)
    runs = [_run(file, about, own, last_round, origin) for (file, about), own in zip(found, params, strict=True)]
    runs = allowed_runs(grid, runs)
    runs = _without_shared_params(runs, {*grid, *entry.fold}, entry.ignore_params)
    scored = list(filter(_has_scores, runs))
    if count_settings(scored) < len(scored):
        cause = "without these parameters, several recorded settings are the same"
        raise ConfigError(("ignore_params",), cause, "To pool them as repeats, list them under `fold` instead.")
    runs = list(_complete(runs, {FOLD, *entry.fold}))
    if runs and not any(map(_has_scores, runs)):
        raise InputError(origin.shown(folder), "no setting has scores", f"The first was {runs[0].source}")
    return runs


def _read(folder: str, origin: Origin) -> Iterator[tuple[File, About]]:
    pattern = Pattern.parse(normal_path(f"{literal(folder)}/{SCORES}/*.npz"), is_path=True)
    names, room = find(origin.folder, pattern), _KEPT_IN_ALL
    refuse_past_limit(len({name.rpartition("-")[0] for name in names}))
    for name in names:
        file = File.named_in(origin, name)
        stamp, data = file.stamp(), file.content()
        room -= len(data)
        yield (
            _Snapshot(file.name, file.location, data=data, then=stamp) if room > 0 else file,
            About.read(data, file.name),
        )


def _trial_number(about: About) -> int:
    return int(about.source.get("trial", about.source.get("index", -1)) or 0)


def _stored_params(about: About) -> list[_Stored]:
    """A parameter that was withheld as a secret has only its checksum."""
    stored = about.params | {name: HIDDEN for name in about.checksums if name not in about.params}
    return [_Stored(name, json.dumps(value), about.checksums.get(name, 0)) for name, value in stored.items()]


def _tabled(recorded: Sequence[About]) -> list[Params]:
    """The parameters of each. Values that differ in Python, as 1 and 1.0 do, must differ in a table too."""
    stored = list(map(_stored_params, recorded))
    values: dict[_Stored, Value] = {}
    seen: Counter[tuple[str, Key]] = Counter()
    for param in sorted({param for own in stored for param in own}):
        value = as_value(json.loads(param.json))
        seen[key := (param.name, value_key(value))] += 1
        mark = seen[key] if isinstance(value, str) else type(value).__name__
        values[param] = value if seen[key] == 1 else f"{value} ({mark})"
    values = {param: value for param, value in values.items() if value != HIDDEN or seen[param.name, HIDDEN] > 1}
    return [{param.name: values[param] for param in own if param in values} for own in stored]


def _run(file: File, about: About, params: Params, last_round: int, origin: Origin) -> Run:
    exact = {name: stored for name, stored in about.params.items() if stored != params.get(name)}
    trial = Trial(about.source, params, exact, about.log_scaled)
    source: File | InputError = file
    if about.round < last_round:
        source = _Dropped(trial.name or file.name, "the search dropped it before its last round", "")
    elif about.failure:
        source = PassedOver(trial.name or file.name, f"its fit failed ({origin.hidden(about.failure)})", "")
    folds = {} if about.fold is None else {FOLD: about.fold}
    return Run(file.name, params | folds, source, logged=params, trial=trial)


class _Dropped(PassedOver):
    """From an earlier round of a halving search, which used fewer rows or trees."""


def _without_shared_params(runs: Sequence[Run], keep: Collection[str], ignore: Collection[str]) -> list[Run]:
    """A parameter that only some trials have stays absent from the others. A lone setting keeps them all."""
    shared = frozenset.intersection(*(params_key(run.logged) for run in runs)) if runs else frozenset()
    is_alone = all(len(run.logged) == len(shared) for run in runs)
    dropped = {*ignore, *(name for name, _ in shared if not is_alone and name not in keep)}
    return [replace(run, params={name: own for name, own in run.params.items() if name not in dropped}) for run in runs]


def _complete(runs: Sequence[Run], pooled: Collection[str]) -> Iterator[Run]:
    """The runs of the settings that have every fold that the fullest has, and one with the reason for each other."""
    by_setting: dict[object, list[Run]] = defaultdict(list)
    for run in runs:
        by_setting[run.setting(pooled)].append(run)

    def folds(own: Sequence[Run]) -> dict[object, str]:
        scored = ({name: run.params[name] for name in pooled if name in run.params} for run in own if _has_scores(run))
        return {params_key(fold): " / ".join(map(str, fold.values())) for fold in scored}

    fullest = max(map(folds, by_setting.values()), key=len, default={})
    for own in by_setting.values():
        has = folds(own)
        if has and fullest.keys() <= has.keys():
            yield from filter(_has_scores, own)
            continue
        lacking = [name for key, name in fullest.items() if key not in has]
        reasons = [run.source for run in own if isinstance(run.source, InputError)]
        reasons = [reason for reason in reasons if not (has and isinstance(reason, _Dropped))]
        cause = f"it lacks {plural(len(lacking), 'fold')} ({listing(lacking, most=5)}), as if pruned or still running"
        place = (own[0].trial and own[0].trial.name) or own[0].name
        params = {name: value for name, value in own[0].params.items() if name not in pooled}
        yield replace(own[0], params=params, source=reasons[-1] if reasons else PassedOver(place, cause, ""))


def _has_scores(run: Run) -> bool:
    return isinstance(run.source, File)
