"""What each parameter does, and which settings behave alike."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.report.figures.grids import heat_map
from reportgen.report.figures.parameters import family_figure, objective_figure
from reportgen.report.figures.style import FULL
from reportgen.report.parts import Paragraph, Part, Picture, Pictures, in_pairs
from reportgen.results.model import Effect, Evaluation
from reportgen.stats.clusters import leaf_order
from reportgen.stats.metrics import metric_label, shown
from reportgen.values import Key, Value, ascending, value_key
from reportgen.wording import percent, sentence_case, series, shortened

_MOST_DRAWN, _MOST_CELLS = 6, 50


def parameters(evaluation: Evaluation) -> Iterator[Part]:
    effects = evaluation.effects
    if not effects:
        return
    held = " The others are held at the recommended values." if len(effects) > 1 and effects[0].is_held else ""
    rest = series([effect.name for effect in effects[_MOST_DRAWN:]])
    yield Paragraph(
        ("The parameter that matters most comes first." if len(effects) > 1 else "One parameter was varied.")
        + held
        + (f" Those that matter least are not drawn: {rest}." if rest else "")
    )
    yield from in_pairs(
        [
            picture
            for number, effect in enumerate(effects[:_MOST_DRAWN])
            for picture in _pictures(evaluation, effect, number)
        ]
    )
    if len(effects) > 1 and (picture := _pair(evaluation, effects[0].name, effects[1].name)):
        yield Pictures([picture])


def _pictures(evaluation: Evaluation, effect: Effect, number: int) -> Iterator[Picture]:
    by, name = evaluation.objective.by, shortened(effect.name, 30)
    values = series([f"{shown(by, each.value(by))} at {each.params[effect.name]}" for each in effect.settings], most=12)
    basis = "" if effect.is_held else "No other setting differs in this alone, so each value shows its best setting. "
    if all(each.outcome.trace and each.point.kind != "answers" and not each.several for each in effect.settings):
        alt = f"ROC curves for {len(effect.settings)} values of {name}."
        yield Picture(f"family-{number}", f"Curves by {name}", "", alt, partial(family_figure, evaluation, effect))
    caption = basis + "A hollow dot cannot meet the conditions." * any(each.shortfall for each in effect.settings)
    title = f"{sentence_case(metric_label(by))} by {name}"
    yield Picture(
        f"objective-{number}", title, caption, f"{title}: {values}.", partial(objective_figure, evaluation, effect)
    )


def _pair(evaluation: Evaluation, first: str, second: str) -> Picture | None:
    """A heat map, if the two parameters form a grid."""
    by, winner = evaluation.objective.by, evaluation.winner
    having = [
        each for each in evaluation.ranked if {first, second} <= each.params.keys() and each.flipped == winner.flipped
    ]
    axes: dict[str, dict[Key, Value]] = {
        name: {value_key(value): value for value in sorted((each.params[name] for each in having), key=ascending)}
        for name in (first, second)
    }
    down, across = sorted(axes, key=lambda name: len(axes[name]))
    if len(axes[across]) > _MOST_CELLS or len(axes[down]) * len(axes[across]) > 4 * len(having):
        return None
    rows, columns = ({key: at for at, key in enumerate(axes[name])} for name in (down, across))
    merits, texts = np.full((len(rows), len(columns)), np.nan), [[""] * len(columns) for _ in rows]
    for each in reversed(having):  # so that the best of a cell is written last
        row, column = cell = rows[value_key(each.params[down])], columns[value_key(each.params[across])]
        merits[cell] = np.nan if each.shortfall else evaluation.objective.sign * (each.value(by) or 0)
        texts[row][column] = shown(by, each.value(by)) + "*" * bool(each.shortfall)
    low, high = np.nanmin(merits, initial=np.inf), np.nanmax(merits, initial=-np.inf)
    darkness = (merits - low) / (high - low) if high > low else merits * 0 + 0.5
    sides = [(name, list(map(str, axes[name].values()))) for name in (across, down)]
    title = f"{sentence_case(metric_label(by))} by {shortened(down, 30)} and {shortened(across, 30)}"
    caption = "Darker is better, and the frame marks the best."
    caption += " Each cell shows its best setting." * (len(evaluation.effects) > 2)
    caption += " An unshaded cell cannot meet the conditions." * any(each.shortfall for each in having)
    draw = partial(heat_map, darkness, texts, sides[0], sides[1], marked=cell)
    return Picture(
        "pair", title, caption, f"{title}. The best is {winner.name}.", draw, (FULL, min(40 + 18 * len(rows), 210))
    )


def similarity(evaluation: Evaluation) -> Iterator[Part]:
    names, _, areas = evaluation.similarity
    if len(names) < 2:
        return
    nearest = [
        f"{evaluation.mention(evaluation.ranked[at])} ({percent(areas[0, at])})"
        for at in areas[0, 1:].argsort(kind="stable")[:3] + 1
    ]
    words = f"The curves nearest the first setting’s are those of {series(nearest, comma='; ')}."
    yield Paragraph(f"Two settings behave alike when little area lies between their ROC curves. {words}")
    if len(names) > 2:
        order = leaf_order(areas)
        ordered = areas[np.ix_(order, order)]
        texts = [
            [percent(area, aligned=True) if row != column else "" for column, area in enumerate(line)]
            for row, line in enumerate(ordered)
        ]
        sides = ("", [f"#{at + 1}" for at in order]), ("", [f"#{at + 1} {names[at]}" for at in order])
        darkness = np.where(np.eye(len(order)), np.nan, 1 - ordered / (ordered.max() or 1))
        draw = partial(heat_map, darkness, texts, *sides)
        caption = "Like stands beside like, and darker is more alike."
        yield Pictures(
            [
                Picture(
                    "similarity",
                    "The area between the leading curves",
                    caption,
                    words,
                    draw,
                    (FULL, 30 + 14 * len(order)),
                )
            ]
        )
