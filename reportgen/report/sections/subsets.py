"""One rule on parts of the data."""

from collections.abc import Iterator

from reportgen.report.parts import Paragraph, Part, Row, TextTable
from reportgen.report.words import data_name, headings
from reportgen.results.evaluation import Evaluation
from reportgen.results.performance import TINY, Performance
from reportgen.wording import count, decimal, percent, plural, sentences

_LISTED = 20


def folds(evaluation: Evaluation) -> Iterator[Part]:
    winner = evaluation.winner
    scored = sum(fold.overall.auc.value is not None for fold in winner.folds.values())
    why = "" if scored == len(winner.folds) else ": a fold with one class has no AUC"
    mean = f"the mean is {decimal(winner.mean_fold_auc)}, over {scored:,} of {plural(len(winner.folds), 'fold')}"
    yield Paragraph(
        f"The folds were pooled for the curve and the choice, which gives an AUC of {decimal(winner.auc.value)}. "
        f"Fold by fold {mean if scored else 'there is none'}{why}.{_summed(winner.performance)}"
    )
    objective, listed = evaluation.objective, list(winner.folds.items())[:_LISTED]
    cells = (
        {"Right": "tp", "Wrong": "fn"}
        if objective.top
        else {"Caught": "tp", "Missed": "fn", "False alarms": "fp", "Left alone": "tn"}
    )
    measures = [*objective.headline_metrics, *([] if objective.top else ["recall", "fpr"])]
    rows = [
        Row(
            [
                name,
                *(count(getattr(fold.overall.point, cell)) for cell in cells.values()),
                *(evaluation.numbers.shown(measure, fold.overall.value(measure)) for measure in measures),
                evaluation.numbers.with_interval("auc", fold.overall.auc),
            ]
        )
        for name, fold in listed
    ]
    note = f"The first {_LISTED}; results.json has all." if len(winner.folds) > _LISTED else ""
    yield TextTable("", ["Fold", *cells, *headings(measures), "AUC"], rows, note, style="named")


def _summed(performance: Performance) -> str:
    return (
        " The counts are summed over the classes or labels." if performance.pooled and not performance.agreement else ""
    )


def slices(evaluation: Evaluation) -> Iterator[Part]:
    rule, level = evaluation.decision.subject, percent(evaluation.bootstrap.confidence)
    yield Paragraph(
        f"The rule on page one, on each subgroup of {data_name(rule)}, with {level} intervals in brackets."
        + _summed(rule.performance)
    )
    for column, subgroups in rule.slices.items():
        largest = set(sorted(subgroups, key=lambda name: -subgroups[name].rows)[:_LISTED])
        listed = {name: subgroup for name, subgroup in subgroups.items() if name in largest}
        tiny = f"* Under {TINY} cases of one class, which is too few to judge its rate or the AUC by."
        note = sentences(
            tiny if any(subgroup.is_tiny for subgroup in listed.values()) else "",
            f"The largest {_LISTED} of {len(subgroups):,}." if len(subgroups) > _LISTED else "",
            "results.json has all." if len(subgroups) > _LISTED and rule is evaluation.decision.new else "",
        )
        figures = {
            name: subgroup.estimates(evaluation.objective, evaluation.bootstrap) for name, subgroup in listed.items()
        }
        rows = [
            Row(
                [
                    name + "*" * listed[name].is_tiny,
                    count(listed[name].rows),
                    *(evaluation.numbers.with_interval(*pair) for pair in own.items()),
                ]
            )
            for name, own in figures.items()
        ]
        yield TextTable(
            f"By {column}", [column, "Cases", *headings(next(iter(figures.values())))], rows, note, style="named"
        )
