"""The rule in use against today's best, and the runs so far."""

from collections.abc import Iterator, Sequence
from functools import partial

from reportgen.report.figures.style import HALF
from reportgen.report.figures.trends import trend_figure
from reportgen.report.parts import Paragraph, Part, Picture, Row, TextTable, in_pairs
from reportgen.results.history import FOLLOWED, Record
from reportgen.results.model import Evaluation, Study
from reportgen.results.nouns import threshold_text
from reportgen.results.records import history_record
from reportgen.results.setting import Subset
from reportgen.stats.intervals import Estimate
from reportgen.stats.metrics import metric_label, shown, spoken
from reportgen.values import setting_name
from reportgen.wording import count, decimal, exact, percent, sentence_case, shortened

_MOST_RUNS = 400


def history(study: Study) -> Iterator[Part]:
    evaluation = study.evaluation
    if evaluation is None:
        return
    records = [*evaluation.earlier[1 - _MOST_RUNS :], history_record(study, evaluation)]
    if len(records) > 1:
        yield Paragraph(_changes(*records[-2:]))
    if evaluation.baseline and evaluation.baseline.today:
        yield _comparison(evaluation, setting_name(evaluation.baseline.params), evaluation.baseline.today)
    if len(records) > 1:
        yield Paragraph(
            f"Shading is the {percent(evaluation.bootstrap.confidence)} interval. "
            "A hollow dot is a run that did not pass."
        )
        yield from in_pairs(list(_trends(records)))


def _changes(last: Record, today: Record) -> str:
    def change(what: str, old: str, new: str) -> str:
        return f"{what} is still {new}" if old == new else f"{what} went from {old} to {new}"

    def threshold(record: Record) -> str:
        cutoffs = list(record.cutoffs.values())
        return threshold_text(cutoffs[0]) if len(cutoffs) == 1 else "one for each class" if cutoffs else "none"

    changes = [
        *[change("the best setting", shortened(last.name, 80), shortened(today.name, 80))]
        * bool(today.params or last.params),
        change("the threshold", threshold(last), threshold(today)),
        change("the AUC", decimal(last.auc.value), decimal(today.auc.value)),
        change("the number of cases", count(last.rows), count(today.rows)),
    ]
    return f"Since the run of {last.day}, {'; '.join(changes)}."


def _comparison(evaluation: Evaluation, name: str, old: Subset) -> TextTable:
    winner, new = evaluation.winner, evaluation.detail.confirmed
    measures = list(dict.fromkeys([evaluation.objective.metric.name, *FOLLOWED]))
    thresholds = ["per class" if winner.several else threshold_text(each.point) for each in (old, winner)]
    rows = [
        Row(["In use", shortened(name, 80), thresholds[0], *(shown(each, old.mean(each)) for each in measures)]),
        Row(
            [
                "Today’s best",
                evaluation.mention(winner),
                thresholds[1],
                *(shown(each, new.mean(each) if new else winner.value(each)) for each in measures),
            ]
        ),
    ]
    columns = ["Rule", "Setting", "Threshold", *(sentence_case(metric_label(each)) for each in measures)]
    note = (
        "Both on the held-out data."
        if new
        else "Today’s best was chosen on this very data, which flatters it. The advice on page one allows for that."
    )
    return TextTable("On today’s data", columns, rows, note, words=2, style="ranking")


def _trends(records: Sequence[Record]) -> Iterator[Picture]:
    nothing = Estimate(None)
    series = {"auc": [each.auc for each in records], "threshold": [each.threshold for each in records]}
    series |= {name: [each.metrics.get(name, nothing) for each in records] for name in FOLLOWED}
    for name, estimates in series.items():
        if known := [each.value for each in estimates if each.value is not None]:
            title = "Threshold" if name == "threshold" else sentence_case(metric_label(name))
            first, last = (
                exact(value) if name == "threshold" else spoken(name, value) for value in (known[0], known[-1])
            )
            draw = partial(
                trend_figure, records, estimates, [each.baseline.get(name) for each in records], title, name in FOLLOWED
            )
            yield Picture(
                f"trend-{name}",
                f"{title} over time",
                "",
                f"{title} over {len(records)} runs, from {first} to {last}.",
                draw,
                (HALF, 130),
            )
