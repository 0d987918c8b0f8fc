"""What each parameter does, and which settings behave alike."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.report.figures.grids import heat_map
from reportgen.report.figures.parameters import family_figure, objective_figure
from reportgen.report.figures.style import FULL
from reportgen.report.parts import Paragraph, Part, Picture, Pictures, in_pairs
from reportgen.report.words import mention
from reportgen.results.evaluation import Effect, Evaluation
from reportgen.stats.metrics import metric_label, shown
from reportgen.stats.seriation import leaf_order
from reportgen.values import Key, Value, ascending, value_key
from reportgen.wording import percent, sentence_case, sentences, series, shortened

_MOST_DRAWN, _MOST_CELLS = 6, 50


def parameters(evaluation: Evaluation) -> Iterator[Part]:
    effects = evaluation.effects
    rest = series([effect.name for effect in effects[_MOST_DRAWN:]])
    yield Paragraph(
        sentences(
            "The parameter that matters most comes first." if len(effects) > 1 else "One parameter was varied.",
            "The others are held at the best setting’s values." if len(effects) > 1 and effects[0].is_held else "",
            f"Those that matter least are not drawn: {rest}." if rest else "",
        )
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
    values = series(
        [f"{shown(by, own.performance.mean(by))} at {own.id.params[effect.name]}" for own in effect.settings], most=12
    )
    if all(setting.has_curve and not setting.multiclass for setting in effect.settings):
        alt = f"ROC curves for {len(effect.settings)} values of {name}."
        yield Picture(f"family-{number}", f"Curves by {name}", "", alt, partial(family_figure, evaluation, effect))
    caption = sentences(
        "" if effect.is_held else "No other setting differs in this alone, so each value shows its best setting.",
        "A hollow dot cannot meet the conditions." if any(setting.shortfall for setting in effect.settings) else "",
    )
    title = f"{sentence_case(metric_label(by))} by {name}"
    yield Picture(
        f"objective-{number}", title, caption, f"{title}: {values}.", partial(objective_figure, evaluation, effect)
    )


def _pair(evaluation: Evaluation, first: str, second: str) -> Picture | None:
    """A heat map, if the two parameters form a grid."""
    by, flipped = evaluation.objective.by, evaluation.winner.id.flipped
    having = [own for own in evaluation.ranked if {first, second} <= own.id.params.keys() and own.id.flipped == flipped]
    axes: dict[str, dict[Key, Value]] = {
        name: {value_key(value): value for value in sorted((own.id.params[name] for own in having), key=ascending)}
        for name in (first, second)
    }
    down, across = sorted(axes, key=lambda name: len(axes[name]))
    if len(axes[across]) > _MOST_CELLS or len(axes[down]) * len(axes[across]) > 4 * len(having):
        return None
    rows, columns = ({key: at for at, key in enumerate(axes[name])} for name in (down, across))
    merits, texts = np.full((len(rows), len(columns)), np.nan), [[""] * len(columns) for _ in rows]
    for setting in reversed(having):  # so that the best of a cell is written last
        params, value = setting.id.params, setting.performance.mean(by)
        row, column = cell = rows[value_key(params[down])], columns[value_key(params[across])]
        merits[cell] = np.nan if setting.shortfall else evaluation.objective.sign * (value or 0)
        texts[row][column] = shown(by, value) + ("*" if setting.shortfall else "")
    low, high = np.nanmin(merits, initial=np.inf), np.nanmax(merits, initial=-np.inf)
    darkness = (merits - low) / (high - low) if high > low else merits * 0 + 0.5
    top, side = ((name, list(map(str, axes[name].values()))) for name in (across, down))
    title = f"{sentence_case(metric_label(by))} by {shortened(down, 30)} and {shortened(across, 30)}"
    caption = sentences(
        "Darker is better, and the frame marks the best.",
        "Each cell shows its best setting." if len(evaluation.effects) > 2 else "",
        "An unshaded cell cannot meet the conditions." if any(setting.shortfall for setting in having) else "",
    )
    draw, size = partial(heat_map, darkness, texts, top, side, marked=cell), (FULL, min(40 + 18 * len(rows), 210))
    return Picture("pair", title, caption, f"{title}. The best is {having[0].id.name}.", draw, size)


def similarity(evaluation: Evaluation) -> Iterator[Part]:
    leaders, _, areas = evaluation.similarity
    nearest = [
        f"{mention(evaluation, leaders[at])} ({percent(areas[0, at])})"
        for at in areas[0, 1:].argsort(kind="stable")[:3] + 1
    ]
    words = f"The curves nearest the first setting’s are those of {series(nearest, comma='; ')}."
    yield Paragraph(f"Two settings behave alike when little area lies between their ROC curves. {words}")
    if len(leaders) > 2:
        order = leaf_order(areas)
        ordered = areas[np.ix_(order, order)]
        texts = [
            [percent(area, aligned=True) if row != column else "" for column, area in enumerate(line)]
            for row, line in enumerate(ordered)
        ]
        sides = ("", [f"#{at + 1}" for at in order]), ("", [f"#{at + 1} {leaders[at].name}" for at in order])
        darkness = np.where(np.eye(len(order)), np.nan, 1 - ordered / (ordered.max() or 1))
        draw = partial(heat_map, darkness, texts, *sides)
        title, caption = "The area between the leading curves", "Like stands beside like, and darker is more alike."
        yield Pictures([Picture("similarity", title, caption, words, draw, (FULL, 30 + 14 * len(order)))])
