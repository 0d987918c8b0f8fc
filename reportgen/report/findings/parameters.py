"""Findings about the grid."""

import math
from collections.abc import Iterator

from reportgen.report.words import winner_word
from reportgen.results.effects import Effect
from reportgen.results.evaluation import Evaluation
from reportgen.results.provenance import Finding
from reportgen.values import ascending, is_number, is_repeat
from reportgen.wording import series


def idle(evaluation: Evaluation) -> Iterator[Finding]:
    if names := [evaluation.names.parameter(own.name) for own in evaluation.effects.by_importance if own.is_idle]:
        text = (
            f"Changing {series(names)} makes no difference. Check that it reaches the model, or drop it from the sweep."
        )
        yield Finding("no_effect", text)


def edges(evaluation: Evaluation) -> Iterator[Finding]:
    names, params, is_scattered = evaluation.names, evaluation.winner.id.params, evaluation.effects.is_scattered
    found = []
    for effect in evaluation.effects.by_importance:
        name = effect.name
        if not is_number(params.get(name)) or is_repeat(name) or name in evaluation.config.recommend.among:
            continue
        if end := _end_of_trend(effect, params[name]) if is_scattered else _end_of_grid(effect, evaluation):
            place = f"{'near' if is_scattered else 'at'} its {'highest' if end > 0 else 'lowest'}"
            found.append(f"{names.parameter(name)} {place} ({names.value(name, params[name])})")
    if found and evaluation.winner is evaluation.best and evaluation.status != "no_better_than_chance":
        text = f"The {winner_word(evaluation)} is at the edge of the sweep, with {series(found, most=4)}."
        text += " A wider one may do better."
        yield Finding("edge_of_grid", text)


def _end_of_grid(effect: Effect, evaluation: Evaluation) -> int:
    """-1 if the winner has the lowest value, 1 if the highest, and else 0."""
    own = evaluation.winner.id.params[effect.name]
    tried = [setting.params[effect.name] for setting in evaluation.settings if effect.name in setting.params]
    numbers = sorted(set(filter(is_number, tried)), key=ascending)
    is_on_a_plateau = any(setting in evaluation.tied for setting in effect.settings)
    if not effect.spread or effect.is_idle or is_on_a_plateau or len(numbers) < 3:
        return 0
    return -1 if own == numbers[0] else int(own == numbers[-1] and None not in tried)  # as in depth: None, no limit


def _end_of_trend(effect: Effect, best: float) -> int:
    """Some trial is always at the edge. Only a real trend that is still rising there calls for a wider range."""
    if not effect.trend or not effect.is_clear or not (end := effect.trend.rising_end()):
        return 0
    low, high = effect.trend.x[[0, -1]]
    share = ((math.log10(best) if effect.scale == "log" else best) - low) / (high - low)
    is_bounded = effect.scale == "linear" and (0 <= low < high / 10 if end < 0 else 0.9 < high <= 1 and low >= 0)
    return end if abs(share - (end > 0)) < 0.25 and not is_bounded else 0
