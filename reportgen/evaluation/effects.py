"""What each parameter does, and which settings behave alike."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.results.effects import Effect, Effects, Scale
from reportgen.results.evaluation import Similarity
from reportgen.results.setting import Setting, SettingId
from reportgen.stats.distances import distances
from reportgen.stats.importance import Factor, importances, trend
from reportgen.stats.objective import Objective
from reportgen.values import Key, ascending, is_number, value_key

FPR_GRID = (np.arange(200) + 0.5) / 200
_NEGLIGIBLE = 0.001
_FEWEST_SCATTERED = 13  # values of a lone parameter; fewer are a grid
_FEWEST_FOR_A_TREND = 8


def curve_similarity(heights: Mapping[SettingId, Floats]) -> Similarity:
    """Root mean square and mean absolute gaps in recall; the second is the area between the curves."""
    curves, steps = np.array(list(heights.values())), len(FPR_GRID)
    return Similarity(
        list(heights),
        distances(curves, curves, "euclidean") / steps**0.5,
        distances(curves, curves, "manhattan") / steps,
    )


def parameter_effects(
    winner: Setting, ranked: Sequence[Setting], objective: Objective, log_scaled: Collection[str]
) -> Effects:
    """Of the parameters that vary. `log_scaled` are those known to have been drawn on a log scale."""
    alike = [setting for setting in dict.fromkeys([winner, *ranked]) if setting.id.flipped == winner.id.flipped]
    factors = {name: _factor(name, alike) for name in dict.fromkeys(name for own in alike for name in own.id.params)}
    factors = {name: factor for name, factor in factors.items() if factor.levels.max() > 0}
    scales = {name: _scale(factor.numbers, name in log_scaled) for name, factor in factors.items()}
    factors |= {
        name: own._replace(numbers=np.log10(own.numbers)) for name, own in factors.items() if scales[name] == "log"
    }
    lines = _lines(factors, alike)
    is_scattered = _are_scattered(factors, lines, len(alike))

    # A nearest miss is not comparable with a point that meets the conditions, but its curve is.
    is_comparable = all(not own.shortfall and _is_finite(own.performance.mean(objective.by)) for own in alike)
    measure, sign = (objective.by, objective.sign) if is_comparable else ("auc", 1)
    outcome = np.array([setting.performance.mean(measure) or 0 for setting in alike], float)
    found = dict(zip(factors, importances(list(factors.values()), outcome), strict=True))
    total = (
        np.nansum([own.variance for own in found.values()]) if any(own.is_clear for own in found.values()) else np.nan
    )

    effects = []
    for name, factor in factors.items():
        share = found[name].variance / total
        effect = Effect(name, None if np.isnan(share) else float(share), found[name].is_clear, scales[name])
        if is_scattered:
            effects.append(_scattered(effect, factor, alike, sign * outcome))
        else:
            effects.append(_on_a_grid(effect, lines[name], alike, objective.by))
    effects.sort(
        key=lambda own: (-(own.importance or 0), -np.nan_to_num(found[own.name].variance) * is_scattered, -own.spread)
    )
    has_too_few = all(np.isnan(own.variance) for own in found.values())
    return Effects(effects, measure, sign, is_scattered, has_too_few)


def _are_scattered(factors: Mapping[str, Factor], lines: Mapping[str, list[list[Setting]]], settings: int) -> bool:
    if len(factors) == 1:
        return all(np.isfinite(factor.numbers).sum() >= _FEWEST_SCATTERED for factor in factors.values())
    neighboured = {setting for own in lines.values() for line in own if len(line) > 1 for setting in line}
    return bool(factors) and len(neighboured) < settings / 2 and settings > 3


def _is_finite(value: float | None) -> bool:
    return value is not None and bool(np.isfinite(value))


def _factor(name: str, settings: Sequence[Setting]) -> Factor:
    codes: dict[Key, int] = {}
    params = [setting.id.params for setting in settings]
    levels = [codes.setdefault(value_key(own[name]), len(codes)) if name in own else -1 for own in params]
    numbers = [own[name] if is_number(own.get(name)) and abs(own[name]) < 1e300 else np.nan for own in params]
    return Factor(np.array(levels), np.array(numbers, float))


def _lines(factors: Mapping[str, Factor], settings: Sequence[Setting]) -> dict[str, list[list[Setting]]]:
    """For each parameter, the groups of settings that differ in it alone."""
    rows = list(zip(*(factor.levels.tolist() for factor in factors.values()), strict=True))
    constants = [frozenset(own.id.params.keys() - factors.keys()) for own in settings]
    lines = {}
    for at, name in enumerate(factors):
        groups = defaultdict(list)
        for setting, row, others in zip(settings, rows, constants, strict=True):
            if row[at] >= 0:
                groups[row[:at], row[at + 1 :], others].append(setting)
        lines[name] = list(groups.values())
    return lines


def _scale(numbers: Floats, is_declared: bool) -> Scale:
    """Log if it was drawn so, or if it spans decades and its median is nearer their middle than the plain one."""
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers) or (low := numbers.min()) <= 0:
        return "linear"
    high, median = numbers.max(), np.sort(numbers)[len(numbers) // 2]
    looks_so = high / 20 > low and (median - low) / (high - low) < 0.25
    return "log" if is_declared or looks_so else "linear"


def _on_a_grid(effect: Effect, lines: Sequence[list[Setting]], settings: Sequence[Setting], by: str) -> Effect:
    """One at a time about the first setting or, if none differs from it in this alone, the best at each value."""
    name, held = effect.name, lines[0] if lines[0][0] is settings[0] else []
    best: dict[Key, Setting] = {}
    for setting in filter(lambda own: name in own.id.params, settings):
        best.setdefault(value_key(setting.id.params[name]), setting)
    shown = sorted(held if len(held) > 1 else best.values(), key=lambda own: ascending(own.id.params[name]))
    compared = [line for line in lines if len(line) > 1]
    is_idle = bool(compared) and all(_is_flat(line, by) for line in compared)
    repeats = sum(map(len, lines)) > len(best)
    return effect._replace(
        settings=shown, is_held=len(held) > 1, repeats=repeats, spread=_spread(shown, by), is_idle=is_idle
    )


def _scattered(effect: Effect, factor: Factor, settings: Sequence[Setting], merit: Floats) -> Effect:
    having = [setting for setting in settings if effect.name in setting.id.params]
    effect = effect._replace(settings=sorted(having, key=lambda own: ascending(own.id.params[effect.name])))
    is_numeric = np.isfinite(factor.numbers)
    places = factor.numbers[is_numeric]
    has_trend = len(places) == len(having) >= _FEWEST_FOR_A_TREND and len(np.unique(places)) > 3
    return effect._replace(trend=trend(places, merit[is_numeric])) if has_trend else effect


def _spread(settings: Sequence[Setting], measure: str) -> float:
    values = [value for setting in settings if (value := setting.performance.mean(measure)) is not None]
    return max(values) - min(values) if values else 0.0


def _is_flat(line: Sequence[Setting], by: str) -> bool:
    scale = abs(line[0].performance.mean(by) or 0) if by in ("cost", "lr_positive", "lr_negative") else 1
    room = min(1, 20 * (1 - (line[0].auc.value or 0)))  # close to perfect, a thousandth is a lot
    return _spread(line, "auc") <= _NEGLIGIBLE * room and _spread(line, by) <= 2 * _NEGLIGIBLE * scale
