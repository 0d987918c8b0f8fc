"""Every setting at its own best threshold."""

from collections.abc import Iterator

from reportgen.report.parts import Paragraph, Part, Row, Table
from reportgen.report.verdict import objective, threshold_text
from reportgen.results.model import Evaluation
from reportgen.stats.metrics import label_of, shown
from reportgen.wording import sentence_case

_PRINTED = 20


def ranking(evaluation: Evaluation) -> Iterator[Part]:
    ranked, rule = evaluation.ranked, evaluation.rule
    where = "its own best threshold" if rule.threshold is None else "the fixed threshold"
    yield Paragraph(
        f"Each setting stands at {where}, and the first has {objective(rule)}. AUC rates a whole curve: "
        "0.5 is a coin flip and 1 is perfect." + " The figures are means over the classes." * bool(ranked[0].several)
    )
    measures = list(dict.fromkeys([rule.by, "recall", "fpr", "precision", "auc"]))
    rows = [
        Row(
            [
                f"{rank}{'*' if setting.shortfall else ''}",
                setting.name,
                "per class" if setting.several else threshold_text(setting.point),
            ]
            + [shown(name, setting.value(name)) for name in measures],
            marked=rank == 1,
        )
        for rank, setting in enumerate(ranked[:_PRINTED], 1)
    ]
    notes = ["* Cannot meet the conditions; shown at its nearest miss."] * any(
        each.shortfall for each in ranked[:_PRINTED]
    )
    notes += [f"The best {_PRINTED} of {len(ranked):,}; settings.csv has them all."] * (len(ranked) > _PRINTED)
    columns = ["#", "Setting", "Threshold", *(sentence_case(label_of(name)) for name in measures)]
    yield Table("", columns, rows, " ".join(notes), words=2, style="ranking")
