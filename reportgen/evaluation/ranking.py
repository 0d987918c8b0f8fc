"""The reduce: which setting is best."""

from collections.abc import Callable, Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.results.model import Status
from reportgen.results.setting import Setting
from reportgen.stats.chance import above_chance
from reportgen.stats.choice import leading, narrowed
from reportgen.stats.objective import Objective


def rank(settings: Sequence[Setting], objective: Objective) -> tuple[list[Setting], list[Setting]]:
    """The settings best first, and those that tie with the first on the objective."""

    def each(value: Callable[[Setting], float | None]) -> Floats:
        return np.array([value(setting) for setting in settings], dtype=float)

    shortfall = each(lambda setting: setting.shortfall)
    merit = objective.sign * each(lambda setting: setting.value(objective.by))
    tie_breaks = [
        each(lambda setting: setting.value("corner_distance")),
        each(lambda setting: sum(point.tp + point.fp for point in setting.points.values())),
        -each(lambda setting: setting.value("auc")),
    ]
    tied = leading(shortfall, merit)
    winner = narrowed(tied, [cost.take for cost in tie_breaks])[0]
    order = np.lexsort([cost.round(12) for cost in (*tie_breaks[::-1], -merit)] + [shortfall])
    ranked = [settings[winner], *(settings[at] for at in order if at != winner)]
    return ranked, [settings[at] for at in tied if at != winner]


def status_of(ranked: Sequence[Setting], tried: int) -> Status:
    if ranked[0].shortfall:
        return "infeasible"
    return "ok" if any(above_chance(setting.z, tried) for setting in ranked) else "no_better_than_chance"
