"""The confusion matrix, and every metric worked out from it."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.report.parts import Part, Row, TextTable
from reportgen.report.words import Nouns, class_nouns, data_name, reported_metrics
from reportgen.results.evaluation import Evaluation
from reportgen.stats.counts import Counts
from reportgen.stats.metrics import METRIC, Metric, MetricParams
from reportgen.stats.point import Point
from reportgen.wording import amount, count, exact, percent, sentence_case

_WITH_REVIEW = {
    "recall": ("({TP} + {reviewed P}) / {P}", "It flags or reviews {value} of the {positives}."),
    "specificity": ("({TN} + {reviewed N}) / {N}", "It clears or reviews {value} of the {negatives}."),
    "fpr": ("{FP} / {N}", METRIC["fpr"].reading),
    "fnr": ("{FN} / {P}", METRIC["fnr"].reading),
    "accuracy": ("({TP} + {TN}) / {answered}", "It is right on {value} of the cases that it answers."),
}


def matrix(evaluation: Evaluation) -> Iterator[Part]:
    rule, nouns, objective = evaluation.decision.subject, class_nouns(evaluation), evaluation.objective
    point, metric_params = rule.performance.overall.point, objective.metric_params
    weighted = ", in sums of weights" if evaluation.subject.is_weighted else ""
    yield _confusion_table(point, nouns, f"Confusion matrix, on {data_name(rule)}{weighted}", metric_params.review)
    terms = _terms(evaluation, point) | {"positives": nouns.positives, "negatives": nouns.negatives}
    metrics = [
        replace(own, formula=words[0], reading=words[1])
        if metric_params.review and (words := _WITH_REVIEW.get(own.name))
        else own
        for own in reported_metrics(evaluation)
    ]
    rows = [_worked(metric, point, terms, marked=metric.name == objective.metric.name) for metric in metrics]
    share = metric_params.prevalence
    title = "Each metric, from those counts" + (f" rescaled to a prevalence of {percent(share, 6)}" if share else "")
    yield TextTable(title, ["Metric", "In words", "Formula", "Value"], rows, words=3, style="worked")


def _confusion_table(point: Point, nouns: Nouns, title: str, has_review: bool) -> TextTable:
    counts = point.counts
    columns = {
        "Actual class": [f"Actually {nouns.positive}", f"Actually {nouns.negative}", "Total"],
        f"Predicted {nouns.positive}": [
            f"{count(point.tp)} caught (TP)",
            f"{count(point.fp)} false alarms (FP)",
            count(counts.flagged),
        ],
        f"Predicted {nouns.negative}": [
            f"{count(point.fn)} missed (FN)",
            f"{count(point.tn)} left alone (TN)",
            count(point.fn + point.tn),
        ],
    }
    if has_review:
        columns["Reviewed"] = list(map(count, (point.reviewed_pos, point.reviewed_neg, counts.reviewed)))
    columns["Total"] = list(map(count, (counts.positives, counts.negatives, counts.total)))
    return TextTable(title, list(columns), list(map(Row, zip(*columns.values(), strict=True))), style="matrix")


def _terms(evaluation: Evaluation, point: Point) -> dict[str, str]:
    metric_params = evaluation.objective.metric_params
    c = metric_params.at_prevalence(point.counts)
    counts = {"TP": c.tp, "FP": c.fp, "FN": c.fn, "TN": c.tn, "P": c.positives, "N": c.negatives}
    counts |= {"all": c.total, "flagged": c.flagged, "unflagged": c.fn + c.tn, "answered": c.total - c.reviewed}
    counts |= {"reviewed": c.reviewed, "reviewed P": c.reviewed_pos, "reviewed N": c.reviewed_neg}
    counts["periods"] = round(c.total / (point.volume or c.total), 9)
    return (
        {name: count(number) for name, number in counts.items()}
        | {"β": exact(metric_params.beta), "per": metric_params.per, "total cost": _total_cost(c, metric_params)}
        | {name: evaluation.numbers.spoken(name, value) for name, value in point.metrics.items()}
    )


def _total_cost(c: Counts, metric_params: MetricParams) -> str:
    if metric_params.costs_by_row:
        return f"{amount(c.spent)} in all"
    cells = {"fp": c.fp, "fn": c.fn, "tp": c.tp + c.reviewed_pos, "tn": c.tn + c.reviewed_neg, "review": c.reviewed}
    terms = [
        f"{exact(cost)}×{count(cell)}" for key, cell in cells.items() if (cost := getattr(metric_params.costs, key))
    ]
    return f"({' + '.join(terms).replace('+ -', '− ') or 0})"


def _worked(metric: Metric, point: Point, terms: dict[str, str], marked: bool) -> Row:
    value, text = point.metrics[metric.name], terms[metric.name]
    reading = (
        "Undefined here: it would divide by zero."
        if value is None
        else metric.reading.format(**terms, value=text, about=percent(value, 0))
    )
    return Row([sentence_case(metric.label), reading, metric.formula.format(**terms), text], marked)
