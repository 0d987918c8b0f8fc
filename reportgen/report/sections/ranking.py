"""Every setting at its own best threshold."""

from collections.abc import Iterator

from reportgen.report.parts import Paragraph, Part, Row, TextTable
from reportgen.report.words import headings, objective_in_words, threshold_text, with_interval
from reportgen.results.evaluation import Evaluation
from reportgen.results.setting import Setting, Standing
from reportgen.stats.chance import LEVEL
from reportgen.stats.metrics import metric_label, shown
from reportgen.wording import percent, sentences

_PRINTED = 20


def ranking(evaluation: Evaluation) -> Iterator[Part]:
    ranked, objective, winner = evaluation.ranked, evaluation.objective, evaluation.winner
    where = "the fixed threshold" if objective.fixed else "its own best threshold"
    yield Paragraph(
        sentences(
            f"Each setting stands at {where}, and the first has {objective_in_words(objective)}.",
            "AUC rates a whole curve: 0.5 is a coin flip and 1 is perfect.",
            "The figures are means over the classes." if winner.multiclass else "",
        )
    )
    measures = [name for name in dict.fromkeys([objective.by, "recall", "fpr", "precision"]) if name != "auc"]
    place, allowed = evaluation.standings[winner.id], set(evaluation.contenders)
    is_contest, first = (
        place.win_rate is not None and len(ranked) > 1,
        "the first" if place.rank == 1 else f"#{place.rank}",
    )
    rows = []
    for setting in ranked:
        standing = evaluation.standings[setting.id]
        cells = [
            f"{standing.rank}{_mark(setting, standing, setting in allowed)}",
            setting.id.name,
            threshold_text(setting.point, setting.levels),
        ]
        cells += [
            *(shown(name, setting.performance.mean(name)) for name in measures),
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
        "Setting",
        "Threshold",
        *headings(measures),
        f"AUC ({percent(evaluation.bootstrap.confidence)}\xa0interval)",
    ]
    printed = max(_PRINTED // (1 + len(ranked[0].id.name) // 120), 8)
    yield TextTable(
        title="",
        columns=[*columns, "Wins", "Could be worse by", "p"] if is_contest else columns,
        rows=rows,
        note=note,
        words=2,
        style="ranking",
        most_printed=printed,
        cut_note=f"The best {printed} of {len(ranked):,}; settings.csv has them all.",
    )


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
