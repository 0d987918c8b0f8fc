"""The confusion matrix, and every metric worked out from it."""

from collections.abc import Iterator

from reportgen.report.parts import Part, Row, TextTable
from reportgen.report.words import Nouns, class_nouns, data_name
from reportgen.results.evaluation import Evaluation
from reportgen.stats.metrics import METRIC, METRICS, Metric, MetricParams
from reportgen.stats.point import Point
from reportgen.wording import count, exact, percent, sentence_case


def matrix(evaluation: Evaluation) -> Iterator[Part]:
    rule, nouns, objective = evaluation.decision.subject, class_nouns(evaluation), evaluation.objective
    point = rule.performance.overall.point
    yield _confusion_table(point, nouns, f"Confusion matrix, on {data_name(rule)}")
    terms = _terms(point, objective.metric_params) | {"positives": nouns.positives, "negatives": nouns.negatives}
    rows = [_worked(metric, point, terms, marked=metric is objective.metric) for metric in METRICS]
    share = objective.metric_params.prevalence
    title = "Each metric, from those counts" + (f" rescaled to a prevalence of {percent(share, 6)}" if share else "")
    yield TextTable(title, ["Metric", "In words", "Formula", "Value"], rows, words=3, style="worked")


def _confusion_table(point: Point, nouns: Nouns, title: str) -> TextTable:
    counts = point.counts
    caught, missed = f"{count(point.tp)} caught (TP)", f"{count(point.fn)} missed (FN)"
    false, cleared = f"{count(point.fp)} false alarms (FP)", f"{count(point.tn)} left alone (TN)"
    rows = [
        Row([f"Actually {nouns.positive}", caught, missed, count(counts.positives)]),
        Row([f"Actually {nouns.negative}", false, cleared, count(counts.negatives)]),
        Row(["Total", count(point.tp + point.fp), count(point.fn + point.tn), count(counts.total)]),
    ]
    columns = ["Actual class", f"Predicted {nouns.positive}", f"Predicted {nouns.negative}", "Total"]
    return TextTable(title, columns, rows, style="matrix")


def _terms(point: Point, metric_params: MetricParams) -> dict[str, str]:
    c = metric_params.at_prevalence(point.counts)
    counts = {"TP": c.tp, "FP": c.fp, "FN": c.fn, "TN": c.tn, "P": c.positives, "N": c.negatives}
    counts |= {"all": c.total, "flagged": c.tp + c.fp, "unflagged": c.fn + c.tn}
    given = {"β": metric_params.beta, "FP cost": metric_params.cost_fp, "FN cost": metric_params.cost_fn}
    return (
        {name: count(amount) for name, amount in counts.items()}
        | {name: exact(number) for name, number in given.items()}
        | {name: METRIC[name].show(value) for name, value in point.metrics.items()}
    )


def _worked(metric: Metric, point: Point, terms: dict[str, str], marked: bool) -> Row:
    value = point.metrics[metric.name]
    reading = metric.reading.format(**terms, value=metric.show(value), about=metric.show(value, 0))
    reading = "Undefined here: it would divide by zero." if value is None else reading
    return Row([sentence_case(metric.label), reading, metric.formula.format(**terms), metric.show(value)], marked)
