"""Every setting at its own best threshold."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from reportgen.report.figures.typeface import text_width
from reportgen.report.parts import Order, Paragraph, Part, Row, TextTable
from reportgen.report.policies import threshold_text
from reportgen.report.words import best_in_words, class_word, headings, is_brief, rescaling
from reportgen.results.evaluation import Evaluation
from reportgen.results.numbers import Numbers
from reportgen.results.setting import Setting, Standing
from reportgen.stats.chance import LEVEL
from reportgen.stats.metrics import metric_label, sign_of
from reportgen.values import ascending
from reportgen.wording import joints, percent, sentences, series

_PRINTED, _LEADERS = 20, 10
# In points, on paper: a table less its rank; less its threshold and AUC too; one measure; and the three tests.
_WHOLE_ROOM, _ROOM, _MEASURE, _CONTEST = 470, 340, 38, 98


class _Column(NamedTuple):
    cells: list[str]
    order: Order


def ranking(evaluation: Evaluation) -> Iterator[Part]:
    ranked, objective, winner, numbers = evaluation.ranked, evaluation.objective, evaluation.winner, evaluation.numbers
    yield Paragraph(_introduction(evaluation))
    usual = [objective.by, *objective.headline_metrics, "recall", *([] if objective.top else ["fpr"]), "precision"]
    attributes = list(winner.attributes)[:2]
    measures = [name for name in dict.fromkeys(usual) if name != "auc"][: 4 - len(attributes) // 2]
    is_contest = evaluation.standings[winner.id].win_rate is not None and len(ranked) > 1
    wide = len(measures) + len(attributes) + objective.metric_params.review
    named, unshown = _naming_columns(evaluation, _ROOM - _MEASURE * wide - _CONTEST * is_contest)

    def measured(name: str, values: list[float | None], sign: int) -> _Column:
        return _Column([numbers.shown(name, value) for value in values], Order.of(values, sign < 0))

    allowed, standings = set(evaluation.contenders), list(evaluation.standings.values())
    marks = (_mark(setting, standing, setting in allowed) for setting, standing in zip(ranked, standings, strict=True))
    columns = [
        ("#", _Column([f"{rank}{mark}" for rank, mark in enumerate(marks, 1)], Order.of(range(len(ranked))))),
        *named.items(),
    ]
    if (
        len({setting.point.kind for setting in ranked} - {"top", "per_class", "answers"})
        or objective.metric_params.review
    ):
        thresholds = [threshold_text(setting.point, setting.levels).replace(", ", ",\n") for setting in ranked]
        cuts = [(setting.point.review if objective.top else setting.point) for setting in ranked]
        columns.append(("Threshold", _Column(thresholds, Order.of([cut and cut.boundary for cut in cuts]))))
    for name, heading in zip(measures, headings(measures), strict=True):
        columns.append((heading, measured(name, [setting.performance.mean(name) for setting in ranked], sign_of(name))))
    columns += [(name, measured(name, [setting.attributes.get(name) for setting in ranked], -1)) for name in attributes]
    aucs = _Column(
        [numbers.with_interval("auc", own.auc) for own in ranked], Order.of([own.auc.value for own in ranked], False)
    )
    columns.append((f"AUC ({percent(evaluation.bootstrap.confidence)}\xa0interval)", aucs))
    if is_contest:
        wins, trails = [own.win_rate for own in standings], [own.could_trail_by for own in standings]
        ps = [own.paired_test and own.paired_test.p_adjusted for own in standings]
        contest = {
            "Wins": _Column(["" if own is None else percent(own, 0) for own in wins], Order.of(wins, False)),
            "Could\xa0be worse\xa0by": _Column(
                ["" if own is None else Numbers().shown(objective.by, own) for own in trails], Order.of(trails)
            ),
            "p": _Column(["" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}" for p in ps], Order.of(ps, False)),
        }
        columns += [(heading, column) for heading, column in contest.items() if column.order.rows]

    shipped = winner if evaluation.decision.action == "ship" else None
    cells = zip(*(column.cells for _, column in columns), strict=True)
    yield TextTable(
        title="",
        columns=[heading for heading, _ in columns],
        rows=[Row(own, marked=setting is shipped) for setting, own in zip(ranked, cells, strict=True)],
        note=_note(evaluation, is_contest),
        words=1 + len(named),
        style="ranking",
        most_printed=_PRINTED,
        cut_note=f"The first {_PRINTED} of {len(ranked):,}; settings.csv has them all.",
        orders=[column.order for _, column in columns],
    )
    if unshown:
        yield _parameters_table(evaluation)


def _introduction(evaluation: Evaluation) -> str:
    objective, ranked = evaluation.objective, evaluation.ranked
    where = "stands at its own best threshold" + (", where none is fixed" if objective.fixed_by_class else "")
    where = "stands at the fixed threshold" if evaluation.is_threshold_fixed else where
    if not evaluation.chose_threshold and (objective.top or not evaluation.winner.has_curve):
        where = "goes by the top score" if objective.top else "is scored as it is"
    among = " of those that meet the conditions" if ranked[-1].shortfall else ""
    order = f"Each setting {where}, and the first has {best_in_words(objective.by)}{among}."
    averaged = "Recall and the like" if objective.top else "The figures"
    return sentences(
        "No setting meets the conditions, so they are in the order of how near they come."
        if ranked[0].shortfall
        else order,
        "AUC rates a whole curve: 0.5 is a coin flip and 1 is perfect.",
        f"{averaged} are means over the {class_word(evaluation, many=True)}." if evaluation.winner.multiclass else "",
    )


def _note(evaluation: Evaluation, is_contest: bool) -> str:
    objective, ranked, close = evaluation.objective, evaluation.ranked, evaluation.indistinguishable
    rank = evaluation.standings[evaluation.winner.id].rank
    first, margin = "the first" if rank == 1 else f"#{rank}", " with the margin" if objective.margin else ""
    alike = f"≈ These rows cannot tell its {metric_label(objective.by)} from {first}’s, "
    alike += "though it could be worse by as much as is shown."
    wins = f"Wins: the share of resamples in which it came first. p: under 0.05, its AUC really differs from {first}’s."
    both = "A setting can have both ≈ and a small p: its curve may be surely lower as a whole, and yet as good here."
    return sentences(
        f"* Cannot meet the conditions{margin}; shown at its nearest miss." if ranked[-1].shortfall else "",
        "† Left out of the choice by `among`." if len(evaluation.contenders) < len(ranked) else "",
        rescaling(evaluation),
        alike if close else "",
        wins if is_contest else "",
        both if any(_differs(evaluation.standings[own.id]) for own in close) else "",
    )


def _parameters_table(evaluation: Evaluation) -> TextTable:
    """With the whole width to themselves, more of them fit."""
    named, unshown = _naming_columns(evaluation, _WHOLE_ROOM)
    cells = islice(zip(*(column.cells for column in named.values()), strict=True), _LEADERS)
    rows = [Row([str(rank), *own]) for rank, own in enumerate(cells, 1)]
    note = f"There is no room for {series(unshown)}; settings.csv has every parameter." if unshown else ""
    return TextTable("The leaders’ parameters", ["#", *named], rows, note, words=1 + len(named), style="ranking")


def _naming_columns(evaluation: Evaluation, room: float) -> tuple[dict[str, _Column], list[str]]:
    """A column for each parameter that fits, those that matter most having first claim; and the others' names."""
    names, settings = evaluation.names, list(evaluation.standings)
    listed = list(dict.fromkeys(name for setting in evaluation.settings for name in setting.params))
    if not listed:
        return {"Setting": _Column(cells := list(map(names.setting, settings)), Order.of(cells))}, []
    columns: dict[str, _Column] = {}
    kept: dict[str, list[str]] = {}
    trials = [trial.name if (trial := evaluation.trials.get(setting)) else "" for setting in settings]
    if any(trials) and not all(is_brief(evaluation, setting) for setting in settings):
        heading = next(filter(None, trials)).split()[0].title()
        cells = [trial.rpartition(" ")[2] for trial in trials]
        columns[heading] = _Column(cells, Order.of([int(cell) if cell.isdecimal() else None for cell in cells]))
        room -= _width(heading, [])
    for name in dict.fromkeys([*evaluation.effects.names, *listed]):
        cells = [names.value(name, own.params[name]) if name in own.params else "" for own in settings]
        if (width := _width(names.parameter(name), cells)) <= room or not kept:
            kept[name], room = cells, room - width
    *_, last = shown = [name for name in listed if name in kept]
    kept[last] = [cell + setting.suffix for cell, setting in zip(kept[last], settings, strict=True)]
    unshown = [names.parameter(name) for name in listed if name not in kept]
    for name in shown:
        values = [ascending(own.params[name]) if name in own.params else None for own in settings]
        columns[names.parameter(name)] = _Column(kept[name], Order.of(values))
    return columns, unshown


def _width(heading: str, cells: Sequence[str]) -> float:
    """The least that breaks no word."""
    widths = [text_width(part, 8, bold=True) for part in joints(heading)]
    return 6 + max(widths + [text_width(word, 8) for cell in set(cells) for word in joints(cell)])


def _mark(setting: Setting, standing: Standing, is_allowed: bool) -> str:
    mark = "*" if setting.shortfall else "" if standing.could_trail_by is None else "\xa0≈"
    return mark if is_allowed else f"{mark}†"


def _differs(standing: Standing) -> bool:
    return standing.paired_test is not None and standing.paired_test.p_adjusted < LEVEL
