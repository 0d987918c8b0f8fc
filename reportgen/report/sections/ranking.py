"""Every setting at its own best threshold."""

from collections.abc import Iterator

from reportgen.report.parts import Paragraph, Part, Row, TextTable
from reportgen.report.sections.subsets import auc_text
from reportgen.report.verdict import objective_in_words
from reportgen.results.model import Evaluation
from reportgen.results.nouns import threshold_text
from reportgen.results.setting import Setting
from reportgen.stats.metrics import metric_label, shown
from reportgen.wording import percent, sentence_case

_PRINTED = 20


def ranking(evaluation: Evaluation) -> Iterator[Part]:
    ranked, objective = evaluation.ranked, evaluation.objective
    where = "its own best threshold" if not objective.fixed else "the fixed threshold"
    yield Paragraph(
        f"Each setting stands at {where}, and the first has {objective_in_words(objective)}. AUC rates a whole curve: "
        "0.5 is a coin flip and 1 is perfect." + " The figures are means over the classes." * bool(ranked[0].several)
    )
    measures = [name for name in dict.fromkeys([objective.by, "recall", "fpr", "precision"]) if name != "auc"]
    is_contest = ranked[0].standing is not None and len(ranked) > 1
    rows = [_row(rank, setting, measures, is_contest) for rank, setting in enumerate(ranked, 1)]
    notes = ["* Cannot meet the conditions; shown at its nearest miss."] * any(each.shortfall for each in ranked)
    notes += ["≈ These rows cannot tell it from the first."] * bool(evaluation.level)
    notes += [
        "Wins: the share of resamples in which it came first. p: under 0.05, its AUC really differs from the first’s."
    ] * is_contest
    columns = ["#", "Setting", "Threshold", *(sentence_case(metric_label(name)) for name in measures)]
    columns += [f"AUC ({percent(evaluation.bootstrap.confidence)}\xa0interval)", *["Wins", "p"] * is_contest]
    printed = max(_PRINTED // (1 + len(ranked[0].name) // 120), 8)
    yield TextTable(
        "",
        columns,
        rows,
        " ".join(notes),
        2,
        "ranking",
        printed,
        f"The best {printed} of {len(ranked):,}; settings.csv has them all.",
    )


def _row(rank: int, setting: Setting, measures: list[str], is_contest: bool) -> Row:
    standing = setting.standing
    mark = "*" if setting.shortfall else "\xa0≈" if standing and standing.indistinguishable and rank > 1 else ""
    cells = [f"{rank}{mark}", setting.name, "per class" if setting.several else threshold_text(setting.point)]
    cells += [*(shown(name, setting.value(name)) for name in measures), auc_text(setting.auc)]
    if standing and is_contest:
        p = standing.paired_test.p_adjusted if standing.paired_test else None
        cells += [percent(standing.win_rate, 0), "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"]
    return Row(cells, marked=rank == 1)
