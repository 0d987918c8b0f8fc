"""What each parameter does, and which settings behave alike."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.results.evaluation import Effect, Similarity
from reportgen.results.setting import Setting, SettingId
from reportgen.stats.distances import distances
from reportgen.values import Key, ascending, params_key, value_key

FPR_GRID = (np.arange(200) + 0.5) / 200
_NEGLIGIBLE = 0.001


def curve_similarity(heights: Mapping[SettingId, Floats]) -> Similarity:
    """Root mean square and mean absolute gaps in recall; the second is the area between the curves."""
    curves, steps = np.array(list(heights.values())), len(FPR_GRID)
    return Similarity(
        list(heights),
        distances(curves, curves, "euclidean") / steps**0.5,
        distances(curves, curves, "manhattan") / steps,
    )


def parameter_effects(winner: Setting, ranked: Sequence[Setting], by: str) -> list[Effect]:
    """The parameters that vary, one at a time about the winner, the one that matters most first."""
    alike = [setting for setting in dict.fromkeys([winner, *ranked]) if setting.id.flipped == winner.id.flipped]
    effects = []
    for name in winner.id.params:
        best: dict[Key, Setting] = {}
        lines = defaultdict(list)  # settings that differ in this parameter alone
        for setting in alike:
            if name in (params := setting.id.params):
                best.setdefault(value_key(params[name]), setting)
                lines[params_key(params | {name: None})].append(setting)
        if len(best) > 1:
            held = next(iter(lines.values()))
            shown = sorted(held if len(held) > 1 else best.values(), key=lambda one: ascending(one.id.params[name]))
            compared = [line for line in lines.values() if len(line) > 1]
            is_idle = bool(compared) and all(_is_flat(line, by) for line in compared)
            effects.append(Effect(name, shown, len(held) > 1, _spread(shown, by), is_idle))
    return sorted(effects, key=lambda effect: -effect.spread)


def _spread(settings: Sequence[Setting], measure: str) -> float:
    values = [value for setting in settings if (value := setting.performance.mean(measure)) is not None]
    return max(values) - min(values) if values else 0.0


def _is_flat(line: Sequence[Setting], by: str) -> bool:
    scale = abs(line[0].performance.mean(by) or 0) if by in ("cost", "lr_positive", "lr_negative") else 1
    room = min(1, 20 * (1 - (line[0].auc.value or 0)))  # close to perfect, a thousandth is a lot
    return _spread(line, "auc") <= _NEGLIGIBLE * room and _spread(line, by) <= 2 * _NEGLIGIBLE * scale
