"""Findings about the grid."""

from collections.abc import Iterator

from reportgen.results.evaluation import Evaluation
from reportgen.results.provenance import Finding
from reportgen.values import ascending, is_number, is_repeat
from reportgen.wording import series


def idle(evaluation: Evaluation) -> Iterator[Finding]:
    if names := [effect.name for effect in evaluation.effects if effect.is_idle]:
        text = (
            f"Changing {series(names)} makes no difference. Check that it reaches the model, or drop it from the sweep."
        )
        yield Finding("no_effect", text)


def edges(evaluation: Evaluation) -> Iterator[Finding]:
    found = []
    for effect in evaluation.effects:
        name, own = effect.name, evaluation.winner.id.params[effect.name]
        tried = [setting.params[name] for setting in evaluation.settings if name in setting.params]
        numbers = sorted(set(filter(is_number, tried)), key=ascending)
        is_on_a_plateau = any(setting in evaluation.tied for setting in effect.settings)
        is_open = effect.spread and not (effect.is_idle or is_repeat(name) or name in evaluation.config.recommend.among)
        if is_open and not is_on_a_plateau and len(numbers) > 2 and is_number(own):
            if own == numbers[0]:
                found.append(f"{name} at its lowest ({own})")
            elif own == numbers[-1] and None not in tried:  # as in depth: None, which has no limit
                found.append(f"{name} at its highest ({own})")
    if found and evaluation.status != "no_better_than_chance":
        text = f"The best setting is at the edge of the sweep, with {series(found, most=4)}. A wider one may do better."
        yield Finding("edge_of_grid", text)
