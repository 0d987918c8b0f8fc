"""What each parameter does, and which settings behave alike."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.results.model import Effect, Similarity
from reportgen.results.setting import Setting
from reportgen.stats.distances import distances
from reportgen.values import ascending, params_key, value_key

FPR_GRID = (np.arange(200) + 0.5) / 200
_NEGLIGIBLE = 0.001


def curve_similarity(names: list[str], heights: Sequence[Floats]) -> Similarity:
    """Root mean square and mean absolute gaps in recall; the second is the area between the curves."""
    curves, steps = np.array(heights), len(FPR_GRID)
    return Similarity(
        names, distances(curves, curves, "euclidean") / steps**0.5, distances(curves, curves, "manhattan") / steps
    )


def parameter_effects(ranked: Sequence[Setting], by: str) -> list[Effect]:
    """The parameters that vary, the one that matters most first."""
    winner = ranked[0]
    effects = []
    for name in winner.params:
        having = [each for each in ranked if name in each.params and each.flipped == winner.flipped]
        best: dict[object, Setting] = {}
        lines = defaultdict(list)  # settings that differ in this parameter alone
        for setting in having:
            best.setdefault(value_key(setting.params[name]), setting)
            lines[params_key({other: value for other, value in setting.params.items() if other != name})].append(
                setting
            )
        if len(best) > 1:
            held = next(iter(lines.values()))
            shown = _along(name, held if len(held) > 1 else best.values())
            compared = [line for line in lines.values() if len(line) > 1]
            is_idle = bool(compared) and all(_is_flat(line, by) for line in compared)
            effects.append(Effect(name, shown, len(held) > 1, _spread(shown, by), is_idle))
    return sorted(effects, key=lambda effect: -effect.spread)


def _along(name: str, settings: Iterable[Setting]) -> list[Setting]:
    return sorted(settings, key=lambda each: ascending(each.params[name]))


def _spread(settings: Sequence[Setting], measure: str) -> float:
    values = [value for each in settings if (value := each.value(measure)) is not None]
    return max(values) - min(values) if values else 0.0


def _is_flat(line: Sequence[Setting], by: str) -> bool:
    scale = abs(line[0].value(by) or 0) if by in ("cost", "lr_positive", "lr_negative") else 1
    room = min(1, 20 * (1 - (line[0].auc.value or 0)))  # close to perfect, a thousandth is a lot
    return _spread(line, "auc") <= _NEGLIGIBLE * room and _spread(line, by) <= 2 * _NEGLIGIBLE * scale
