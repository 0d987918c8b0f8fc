"""The glossary, the method and the inputs."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from reportgen.report.parts import Bullets, Paragraph, Part, Row, TextTable
from reportgen.results.model import Evaluation, Study
from reportgen.stats.areas import standardised
from reportgen.stats.metrics import METRICS, metric_label
from reportgen.values import setting_name
from reportgen.wording import decimal, percent, plural, sentence_case, series

_LISTED = 12
_TERMS = (
    ("Setting", "hyperparameters, configuration", "One combination of parameter values."),
    ("Threshold", "cut-off, operating point", "The score at which a case is flagged, that is, predicted positive."),
    ("Interval", "confidence interval", "The range in which the true figure very likely lies."),
    ("ROC curve", "receiver operating characteristic", "Recall against the false alarm rate, at every threshold."),
    (
        "AUC",
        "`auc`, area under the ROC curve, c-statistic",
        "The chance that a positive case outscores a negative one.",
    ),
    (
        "Average precision",
        "`average_precision`, PR AUC",
        "Precision, averaged over the positive cases as each is caught.",
    ),
)


def glossary(evaluation: Evaluation) -> Iterator[Part]:
    rows = [Row(term) for term in _TERMS]
    for metric in METRICS:
        names = ", ".join([*(f"`{name}`" for name in (metric.name, *metric.aliases)), metric.other_names])
        rows.append(Row([sentence_case(metric.label), names, metric.meaning]))
    yield TextTable("", ["Term", "Also called", "Meaning"], rows, words=3, style="glossary")


def method(study: Study) -> Iterator[Part]:
    if study.evaluation:
        yield from _of_the_choice(study.evaluation)
    if inputs := study.run.inputs:
        names = series(list(dict.fromkeys(PurePosixPath(each.path).name for each in inputs)), most=4)
        yield Paragraph(f"Read from {plural(len(inputs), 'file')}: {names}. results.json lists each with its hash.")


def _of_the_choice(evaluation: Evaluation) -> Iterator[Part]:
    objective = evaluation.objective
    conditions = series([condition.in_words for condition in objective.conditions])
    thresholds = "Every distinct score was tried as a threshold" if not objective.fixed else "The threshold was fixed"
    among = f", among points with {conditions}" if conditions else ""
    yield Bullets(
        [
            f"{thresholds}. The choice is by {metric_label(objective.by)}{among}. "
            "A printed threshold gives exactly the counts shown.",
            "Each setting’s AUC was tested against a coin flip (Mann-Whitney, two-sided, at 5%), allowing for the "
            "number of settings tried and for any folds, weights and groups.",
            _intervals(evaluation),
            *["Rows are weighted: every count is a sum of weights."] * evaluation.is_weighted,
        ]
    )
    if skipped := evaluation.skipped:
        rows = [Row([setting_name(each.params) or each.file, each.reason]) for each in skipped[:_LISTED]]
        note = f"The first {_LISTED} of {len(skipped):,}; results.json has all." if len(skipped) > _LISTED else ""
        yield TextTable("Left out", ["Setting", "Reason"], rows, note, words=2, style="named")


def _intervals(evaluation: Evaluation) -> str:
    bootstrap, winner = evaluation.bootstrap, evaluation.winner
    source = (
        "AUC intervals and paired tests are DeLong’s."
        if evaluation.is_iid
        else "DeLong’s method does not allow for weights or groups, so AUC intervals and paired tests come from "
        "resampling, with each group kept whole."
    )
    resampling = (
        f"The tests have Holm’s adjustment for the number of settings, and the resamples use seed {bootstrap.seed}."
        if bootstrap.resamples
        else "Resampling was turned off, so nothing is corrected for having been chosen."
    )
    partial = f"{decimal(standardised(winner.partial_auc, bootstrap.partial_fpr))} (0.5 is a coin flip)"
    partial = f"Up to {percent(bootstrap.partial_fpr)} false alarms, the first setting’s partial AUC is {partial}."
    return f"{source} {resampling} {partial}"
