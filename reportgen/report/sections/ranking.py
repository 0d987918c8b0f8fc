"""Every setting at its own best threshold."""

from collections.abc import Iterator

from reportgen.report.parts import Paragraph, Part, Row, TextTable
from reportgen.report.sections.subsets import auc_text
from reportgen.report.words import headings, objective_in_words, threshold_text
from reportgen.results.evaluation import Evaluation
from reportgen.results.setting import Setting, Standing
from reportgen.stats.metrics import shown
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
            threshold_text(setting.point),
        ]
        cells += [*(shown(name, setting.performance.mean(name)) for name in measures), auc_text(setting.auc)]
        is_shipped = setting is winner and evaluation.decision.action == "ship"
        rows.append(Row(cells + _contest(standing) if is_contest else cells, marked=is_shipped))
    wins = f"Wins: the share of resamples in which it came first. p: under 0.05, its AUC really differs from {first}’s."
    note = sentences(
        "* Cannot meet the conditions; shown at its nearest miss." if any(own.shortfall for own in ranked) else "",
        "† Left out of the choice by `among`." if len(allowed) < len(ranked) else "",
        f"≈ These rows cannot tell it from {first}." if evaluation.indistinguishable else "",
        wins if is_contest else "",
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
        columns=[*columns, "Wins", "p"] if is_contest else columns,
        rows=rows,
        note=note,
        words=2,
        style="ranking",
        most_printed=printed,
        cut_note=f"The best {printed} of {len(ranked):,}; settings.csv has them all.",
    )


def _mark(setting: Setting, standing: Standing, is_allowed: bool) -> str:
    mark = "*" if setting.shortfall else "\xa0≈" if standing.indistinguishable else ""
    return mark if is_allowed else f"{mark}†"


def _contest(standing: Standing) -> list[str]:
    p = standing.paired_test.p_adjusted if standing.paired_test else None
    wins = "" if standing.win_rate is None else percent(standing.win_rate, 0)
    return [wins, "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"]
