"""Every setting at its own best threshold."""

from collections.abc import Iterator, Sequence
from itertools import islice

from reportgen.report.figures.typeface import text_width
from reportgen.report.parts import Paragraph, Part, Row, TextTable
from reportgen.report.policies import threshold_text
from reportgen.report.words import best_in_words, class_word, headings, is_brief, with_interval
from reportgen.results.evaluation import Evaluation
from reportgen.results.setting import Setting, Standing
from reportgen.stats.chance import LEVEL
from reportgen.stats.metrics import metric_label, shown
from reportgen.wording import amount, joints, percent, sentences, series

_PRINTED, _LEADERS = 20, 10
# In points, on paper: a table less its rank; less its threshold and AUC too; one measure; and the three tests.
_WHOLE_ROOM, _ROOM, _MEASURE, _CONTEST = 470, 350, 38, 88


def ranking(evaluation: Evaluation) -> Iterator[Part]:
    ranked, objective, winner = evaluation.ranked, evaluation.objective, evaluation.winner
    where = "stands at the fixed threshold" if objective.fixed else "stands at its own best threshold"
    where = "goes by the top score" if objective.top and not evaluation.chose_threshold else where
    averaged = "Recall and the like" if objective.top else "The figures"
    means = f"{averaged} are means over the {class_word(evaluation, many=True)}."
    yield Paragraph(
        sentences(
            f"Each setting {where}, and the first has {best_in_words(objective.by)}.",
            "AUC rates a whole curve: 0.5 is a coin flip and 1 is perfect.",
            means if winner.multiclass else "",
        )
    )
    usual = [objective.by, *objective.headline_metrics, "recall", *([] if objective.top else ["fpr"]), "precision"]
    attributes = list(winner.attributes)[:2]
    measures = [name for name in dict.fromkeys(usual) if name != "auc"][: 4 - len(attributes) // 2]
    place, allowed = evaluation.standings[winner.id], set(evaluation.contenders)
    is_contest, first = (
        place.win_rate is not None and len(ranked) > 1,
        "the first" if place.rank == 1 else f"#{place.rank}",
    )
    named, unshown = _naming_columns(
        evaluation,
        _ROOM - _MEASURE * (len(measures) + len(attributes) + objective.metric_params.review) - _CONTEST * is_contest,
    )
    rows = []
    for setting, *name in zip(ranked, *named.values(), strict=True):
        standing = evaluation.standings[setting.id]
        cells = [
            f"{standing.rank}{_mark(setting, standing, setting in allowed)}",
            *name,
            threshold_text(setting.point, setting.levels).replace(", ", ",\n"),
        ]
        cells += [
            *(shown(name, setting.performance.mean(name)) for name in measures),
            *(amount(setting.attributes.get(name)) for name in attributes),
            with_interval("auc", setting.auc),
        ]
        is_shipped = setting is winner and evaluation.decision.action == "ship"
        rows.append(Row(cells + _contest(standing, objective.by) if is_contest else cells, marked=is_shipped))
    wins = f"Wins: the share of resamples in which it came first. p: under 0.05, its AUC really differs from {first}’s."
    by = metric_label(objective.by)
    close = f"≈ These rows cannot tell its {by} from {first}’s, though it could be worse by as much as is shown."
    both = "A setting can have both ≈ and a small p, which are different tests: one curve may be surely, if slightly, "
    both += "lower as a whole, and yet about as good where it matters here."
    with_margin = " with the margin" if objective.margin else ""
    note = sentences(
        f"* Cannot meet the conditions{with_margin}; shown at its nearest miss."
        if any(own.shortfall for own in ranked)
        else "",
        "† Left out of the choice by `among`." if len(allowed) < len(ranked) else "",
        close if evaluation.indistinguishable else "",
        wins if is_contest else "",
        both if any(_differs(evaluation.standings[own.id]) for own in evaluation.indistinguishable) else "",
    )
    columns = [
        "#",
        *named,
        "Threshold",
        *headings(measures),
        *attributes,
        f"AUC ({percent(evaluation.bootstrap.confidence)}\xa0interval)",
    ]
    yield TextTable(
        title="",
        columns=[*columns, "Wins", "Could be worse by", "p"] if is_contest else columns,
        rows=rows,
        note=note,
        words=1 + len(named),
        style="ranking",
        most_printed=_PRINTED,
        cut_note=f"The best {_PRINTED} of {len(ranked):,}; settings.csv has them all.",
    )
    if unshown:
        yield _parameters_table(evaluation)


def _parameters_table(evaluation: Evaluation) -> TextTable:
    """With the whole width to themselves, more of them fit."""
    named, unshown = _naming_columns(evaluation, _WHOLE_ROOM)
    cells = islice(zip(*named.values(), strict=True), _LEADERS)
    rows = [Row([str(rank), *own]) for rank, own in enumerate(cells, 1)]
    note = f"There is no room for {series(unshown)}; settings.csv has every parameter." if unshown else ""
    return TextTable("The leaders’ parameters", ["#", *named], rows, note, words=1 + len(named), style="ranking")


def _naming_columns(evaluation: Evaluation, room: float) -> tuple[dict[str, list[str]], list[str]]:
    """A column for each parameter that fits, those that matter most having first claim; and the others' names."""
    names, settings = evaluation.names, list(evaluation.standings)
    listed = list(dict.fromkeys(name for setting in evaluation.settings for name in setting.params))
    if not listed:
        return {"Setting": list(map(names.setting, settings))}, []
    columns: dict[str, list[str]] = {}
    kept: dict[str, list[str]] = {}
    trials = [trial.name if (trial := evaluation.trials.get(setting)) else "" for setting in settings]
    if any(trials) and not all(is_brief(evaluation, setting) for setting in settings):
        heading = next(filter(None, trials)).split()[0].title()
        columns[heading] = [trial.rpartition(" ")[2] for trial in trials]
        room -= _width(heading, [])
    for name in dict.fromkeys([*evaluation.effects.names, *listed]):
        cells = [names.value(name, own.params[name]) if name in own.params else "" for own in settings]
        if (width := _width(names.parameter(name), cells)) <= room or not kept:
            kept[name], room = cells, room - width
    *_, last = shown = [name for name in listed if name in kept]
    kept[last] = [cell + setting.suffix for cell, setting in zip(kept[last], settings, strict=True)]
    unshown = [names.parameter(name) for name in listed if name not in kept]
    return columns | {names.parameter(name): kept[name] for name in shown}, unshown


def _width(heading: str, cells: Sequence[str]) -> float:
    """The least that breaks no word."""
    widths = [text_width(part, 8, bold=True) for part in joints(heading)]
    return 6 + max(widths + [text_width(word, 8) for cell in set(cells) for word in joints(cell)])


def _mark(setting: Setting, standing: Standing, is_allowed: bool) -> str:
    mark = "*" if setting.shortfall else "" if standing.could_trail_by is None else "\xa0≈"
    return mark if is_allowed else f"{mark}†"


def _differs(standing: Standing) -> bool:
    return standing.paired_test is not None and standing.paired_test.p_adjusted < LEVEL


def _contest(standing: Standing, by: str) -> list[str]:
    p = standing.paired_test.p_adjusted if standing.paired_test else None
    wins = "" if standing.win_rate is None else percent(standing.win_rate, 0)
    return [
        wins,
        "" if standing.could_trail_by is None else shown(by, standing.could_trail_by),
        "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}",
    ]
