"""Findings about the grid."""

from collections.abc import Iterator

from reportgen.results.model import Evaluation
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
    winner, found = evaluation.winner, []
    for effect in evaluation.effects:
        values = {value for each in evaluation.settings if is_number(value := each.params.get(effect.name))}
        own = winner.params[effect.name]
        is_unlimited = any(each.params.get(effect.name, 0) is None for each in evaluation.settings)  # as in depth: None
        is_on_a_plateau = any(each in evaluation.tied for each in effect.settings)
        if (
            not is_on_a_plateau
            and len(values) > 2
            and is_number(own)
            and effect.spread
            and not (effect.is_idle or is_repeat(effect.name))
        ):
            ordered = sorted(values, key=ascending)
            if own == ordered[0] or (own == ordered[-1] and not is_unlimited):
                found.append(f"{effect.name} at its {'lowest' if own == ordered[0] else 'highest'} ({own})")
    if found and evaluation.status != "no_better_than_chance":
        text = f"The best setting is at the edge of the sweep, with {series(found, most=4)}. A wider one may do better."
        yield Finding("edge_of_grid", text)
