"""Which settings may be chosen, which is best, and how the others stand beside it."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import ConfigError, listing, suggestion
from reportgen.evaluation.sweep import Sweep
from reportgen.results.setting import PairedTest, Setting, SettingId, Standing
from reportgen.stats.chance import above_chance
from reportgen.stats.choice import leading, narrowed
from reportgen.stats.influence import holm
from reportgen.stats.objective import TOLERANCE, Objective
from reportgen.stats.selection import Selection
from reportgen.values import Value, as_found, value_key


def eligible(sweep: Sweep, among: Mapping[str, Sequence[Value]]) -> list[Setting]:
    """The settings that `recommend.among` allows, in grid order. A value that none has is a mistake."""
    params = {setting: sweep.all_params(setting) for setting in sweep.summaries}
    known = [*params.values(), *(run.params for run in sweep.skipped)]
    for name, values in among.items():
        found = {value_key(own[name]): own[name] for own in known if name in own}
        if not found:
            names = [name for setting in params for name in setting.params]
            fix = suggestion(name, names) if names else "Remove it: there is only one setting."
            raise ConfigError(("recommend", "among", name), f"no setting has a parameter {name!r}", fix)
        values = as_found(values, found.values())
        if absent := [value for value in values if value_key(value) not in found]:
            fix = f"Use some of {listing(found.values())}."
            raise ConfigError(("recommend", "among", name), f"no setting has {name}={absent[0]}", fix)
        keys = set(map(value_key, values))
        params = {setting: own for setting, own in params.items() if name in own and value_key(own[name]) in keys}
    if sweep.options.objective.flipped and not (
        params := {setting: own for setting, own in params.items() if setting.flipped}
    ):
        cause = "no setting that is allowed does clearly worse than chance, so none was flipped"
        raise ConfigError(("recommend", "flipped"), cause, "Remove it.")
    if not params:
        fix = "Allow more values, or mend the runs that were left out."
        raise ConfigError(("recommend", "among"), "no setting that could be read has all of these values", fix)
    return [sweep.summaries[setting].setting for setting in params]


def rank(settings: Sequence[Setting], objective: Objective) -> tuple[list[Setting], list[Setting]]:
    """The settings best first, and those that tie with the first on the objective."""

    def values(value: Callable[[Setting], float | None]) -> Floats:
        return np.array([value(setting) for setting in settings], dtype=float)

    shortfall = values(lambda setting: setting.shortfall)
    merit = objective.sign * values(lambda setting: setting.performance.mean(objective.by))
    distance = "review_rate" if objective.metric_params.review else "corner_distance"
    tie_breaks = [
        values(lambda setting: setting.performance.mean(distance)),
        values(lambda setting: setting.point.tp + setting.point.fp),
        -values(lambda setting: setting.auc.value),
    ]
    tied = leading(shortfall, merit)
    winner = narrowed(tied, [cost.take for cost in tie_breaks])[0]
    order = np.lexsort([cost.round(12) for cost in (*tie_breaks[::-1], -merit)] + [shortfall])
    ranked = [settings[winner], *(settings[at] for at in order if at != winner)]
    return ranked, [settings[at] for at in tied if at != winner]


def preferred_first(contenders: list[Setting], objective: Objective) -> list[Setting]:
    """Of settings that are best first: with the one that `prefer` takes in front."""
    prefer, best = objective.prefer, contenders[0]
    if prefer is None:
        return contenders
    if all(setting.number(prefer.name) is None for setting in contenders):
        known = {
            name for own in contenders for name in (*own.attributes, *own.id.params) if own.number(name) is not None
        }
        fix = suggestion(prefer.name, sorted(known)) if known else "Add it under `attributes`."
        raise ConfigError(("recommend", "prefer"), f"no attribute or numeric parameter is named {prefer.name!r}", fix)
    if best.shortfall:
        return contenders

    def loss(setting: Setting) -> float:
        return objective.sign * (
            (best.performance.mean(objective.by) or 0) - (setting.performance.mean(objective.by) or 0)
        )

    close = [own for own in contenders if not own.shortfall and loss(own) <= prefer.within + TOLERANCE]
    winner = min(close, key=lambda setting: prefer.price(setting.number(prefer.name)))
    return [winner, *(setting for setting in contenders if setting is not winner)]


def beats_chance(contenders: Sequence[Setting]) -> bool:
    """Whether any does, with Bonferroni's allowance."""
    tests = sum(not setting.id.flipped for setting in contenders)
    return any(above_chance(setting.z, tests) for setting in contenders)


def standings(
    ranked: Sequence[Setting],
    winner: Setting,
    allowed: Sequence[Setting],
    selection: Selection | None,
    p_values: Mapping[Setting, float | None],
) -> dict[SettingId, Standing]:
    """`selection` was among the `allowed` settings, and `p_values` are of paired tests against the winner."""
    tested = {setting: p for setting, p in p_values.items() if p is not None}
    tests = {
        setting: PairedTest((setting.auc.value or 0.0) - (winner.auc.value or 0.0), p, adjusted)
        for (setting, p), adjusted in zip(tested.items(), holm(list(tested.values()), len(ranked) - 1), strict=True)
    }
    win_rates = dict(zip(allowed, selection.win_rates.tolist(), strict=True)) if selection else {}
    trails = dict(zip(allowed, selection.could_trail_by, strict=True)) if selection else {}
    close = {setting: by for setting, by in trails.items() if setting is not winner and not setting.shortfall}
    return {
        setting.id: Standing(place, win_rates.get(setting), close.get(setting), tests.get(setting))
        for place, setting in enumerate(ranked, 1)
    }
