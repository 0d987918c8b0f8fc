"""What each parameter does, and which settings behave alike."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.report.figures.grids import heat_map
from reportgen.report.figures.parameters import MOST_COLOURED, coloured_figure, family_figure, objective_figure
from reportgen.report.figures.style import FULL
from reportgen.report.main_picture import ALL_NAMED_UP_TO
from reportgen.report.parts import Paragraph, Part, Picture, Pictures, in_pairs
from reportgen.report.words import curve_label, mention, winner_word
from reportgen.results.effects import Effect
from reportgen.results.evaluation import Evaluation
from reportgen.stats.metrics import metric_label
from reportgen.stats.seriation import leaf_order
from reportgen.values import Key, Value, ascending, is_number, value_key
from reportgen.wording import percent, plural, sentence_case, sentences, series, shortened

_MOST_DRAWN, _MOST_CELLS = 6, 50
_ALIKE = 0.01  # of area between two curves; a map of settings that are all further apart shows no families
_HELD = "In each chart the others are as in the {winner}."
_NOT_HELD = "No other setting differs in this alone, so each value shows the setting that ranks first with it."
_SCATTERED = "In the small charts each dot is one setting, and an orange line is the trend."


def parameters(evaluation: Evaluation) -> Iterator[Part]:
    effects, names = evaluation.effects, evaluation.names
    drawable = [effect for effect in effects.by_importance if evaluation.winner in effect.settings]
    drawn = drawable[:_MOST_DRAWN]
    rest = series([names.parameter(effect.name) for effect in effects.by_importance if effect not in drawn])
    how = _SCATTERED if effects.is_scattered else _HELD if len(drawable) > 1 and drawn[0].is_held else ""
    yield Paragraph(
        sentences(
            _importance(evaluation), how.format(winner=winner_word(evaluation)), f"Not drawn: {rest}." if rest else ""
        )
    )
    if drawn and _has_curves(drawn[0]) and _is_best_coloured(evaluation, drawn[0]):
        yield Pictures([_coloured(evaluation, drawn[0])])
    pair = _pair(evaluation, drawn[0].name, drawn[1].name) if len(drawn) > 1 and not effects.is_scattered else None
    pictures = [picture for at, effect in enumerate(drawn) for picture in _pictures(evaluation, effect, at)]
    if pair and len(effects.names) == 2 and all(effect.repeats and _has_curves(effect) for effect in drawn):
        pictures = pictures[::2]  # the heat map has every value that the others would draw
    yield from in_pairs(pictures)
    if pair:
        yield Pictures([pair])


def _importance(evaluation: Evaluation) -> str:
    effects, names = evaluation.effects, evaluation.names
    measure, (first, *others) = metric_label(effects.measure), effects.by_importance
    if not others:
        return "One parameter was varied."
    if first.importance is None and not effects.is_scattered and first.is_held:
        return "The parameter that changes the result most comes first."
    if first.importance is None:
        settings = plural(evaluation.n_settings, "setting")
        if effects.has_too_few:
            return f"With {settings}, there are too few trials to tell which parameter matters most."
        return f"No parameter’s effect on {measure} stands out: {settings} are too few to tell one from noise."
    clear = [
        f"{names.parameter(own.name)} {_share(own.importance or 0)}" for own in effects.by_importance if own.is_clear
    ]
    unclear = [names.parameter(effect.name) for effect in effects.by_importance if not effect.is_clear]
    return sentences(
        f"The parameter that matters most is {names.parameter(first.name)}.",
        f"Of the change in {measure} that the parameters explain, the shares are: {series(clear)}.",
        f"Allowing for that, no effect can be told for {series(unclear)}." if unclear else "",
    )


def _share(importance: float) -> str:
    return "under 1%" if importance < 0.01 else "over 99%" if importance > 0.99 else percent(importance, 0)


def _has_curves(effect: Effect) -> bool:
    return all(setting.has_curve and not setting.multiclass for setting in effect.settings)


def _is_best_coloured(evaluation: Evaluation, first: Effect) -> bool:
    """Where its values are too many for page one to name, and none recurs to make a family of."""
    return evaluation.effects.is_scattered or (not first.repeats and len(first.settings) > ALL_NAMED_UP_TO)


def _coloured(evaluation: Evaluation, effect: Effect) -> Picture:
    name, count = evaluation.names.parameter(effect.name), len(effect.settings)
    low, high = (evaluation.names.value(effect.name, effect.settings[at].id.params[effect.name]) for at in (0, -1))
    which = "Each line is one setting" if count <= MOST_COLOURED else f"These are {MOST_COLOURED} of {count:,} settings"
    is_ordered = all(is_number(setting.id.params[effect.name]) for setting in effect.settings)
    colours = (
        f"from orange where {name} is {low} to blue where it is {high}" if is_ordered else f"in a colour for its {name}"
    )
    caption = f"{which}, {colours}. The thickest is the {winner_word(evaluation)}."
    title, draw = f"The curves, coloured by {name}", partial(coloured_figure, evaluation, effect)
    return Picture("coloured", title, caption, f"{title}. {caption}", draw, (FULL, 250))


def _pictures(evaluation: Evaluation, effect: Effect, number: int) -> Iterator[Picture]:
    effects, names, objective = evaluation.effects, evaluation.names, evaluation.objective
    by, sign = (effects.measure, effects.sign) if effects.is_scattered else (objective.by, objective.sign)
    name = shortened(names.parameter(effect.name), 30)
    values = [
        f"{evaluation.numbers.shown(by, own.performance.mean(by))} at "
        + names.value(effect.name, own.id.params[effect.name])
        for own in effect.settings
    ]
    if effect.repeats and _has_curves(effect):
        alt = f"ROC curves for {len(effect.settings)} values of {name}."
        yield Picture(f"family-{number}", f"Curves by {name}", "", alt, partial(family_figure, evaluation, effect))
    caption = sentences(
        "" if effect.is_held or effects.is_scattered else _NOT_HELD,
        "A hollow dot cannot meet the conditions." if any(setting.shortfall for setting in effect.settings) else "",
    )
    title = f"{sentence_case(metric_label(by))} by {name}"
    draw = partial(objective_figure, evaluation, effect, by, sign)
    yield Picture(f"objective-{number}", title, caption, f"{title}: {series(values, most=12)}.", draw)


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
        texts[row][column] = evaluation.numbers.shown(by, value) + ("*" if setting.shortfall else "")
    low, high = np.nanmin(merits, initial=np.inf), np.nanmax(merits, initial=-np.inf)
    darkness = (merits - low) / (high - low) if high > low else merits * 0 + 0.5
    names = evaluation.names
    top, side = (
        (names.parameter(name), [names.value(name, own) for own in axes[name].values()]) for name in (across, down)
    )
    title = f"{sentence_case(metric_label(by))} by {shortened(side[0], 30)} and {shortened(top[0], 30)}"
    first = "nearest miss" if having[0].shortfall else "best"
    caption = sentences(
        f"Darker is better, and the frame marks the {first}.",
        "Each cell shows the setting that ranks first in it." if len(evaluation.effects.names) > 2 else "",
        "An unshaded cell cannot meet the conditions." if any(setting.shortfall for setting in having) else "",
    )
    draw, size = partial(heat_map, darkness, texts, top, side, marked=cell), (FULL, min(40 + 18 * len(rows), 210))
    return Picture("pair", title, caption, f"{title}. The {first} is {names.setting(having[0].id)}.", draw, size)


def similarity(evaluation: Evaluation) -> Iterator[Part]:
    leaders, _, areas = evaluation.similarity
    nearest = [
        f"{mention(evaluation, leaders[at])} ({percent(areas[0, at])})"
        for at in areas[0, 1:].argsort(kind="stable")[:3] + 1
    ]
    words = f"The curves nearest the first setting’s are those of {series(nearest, comma='; ')}."
    yield Paragraph(f"Two settings behave alike when little area lies between their ROC curves. {words}")
    if len(leaders) > 2 and areas[np.triu_indices(len(leaders), 1)].min() < _ALIKE:
        order = leaf_order(areas)
        ordered = areas[np.ix_(order, order)]
        texts = [
            [percent(area, aligned=True) if row != column else "" for column, area in enumerate(line)]
            for row, line in enumerate(ordered)
        ]
        sides = (
            ("", [f"#{at + 1}" for at in order]),
            ("", [curve_label(evaluation, leaders[at], most=34) for at in order]),
        )
        darkness = np.where(np.eye(len(order)), np.nan, 1 - ordered / (ordered.max() or 1))
        draw = partial(heat_map, darkness, texts, *sides)
        title, caption = "The area between the leading curves", "Like stands beside like, and darker is more alike."
        yield Pictures([Picture("similarity", title, caption, words, draw, (FULL, 30 + 14 * len(order)))])
