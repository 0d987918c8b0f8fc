"""The glossary, the method and the inputs."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from reportgen.recording import SCORES
from reportgen.report.parts import Bullets, Paragraph, Part, Row, TextTable
from reportgen.report.words import conditions_in_words, reported_metrics
from reportgen.results.evaluation import Evaluation
from reportgen.results.provenance import RunInfo
from reportgen.stats.areas import standardised
from reportgen.stats.metrics import AREAS, metric_label
from reportgen.stats.zone import EXACT_UP_TO
from reportgen.wording import decimal, exact, percent, plural, sentence_case, sentences, series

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
    ("Equal error rate", "`eer`, crossover error rate", "The miss rate where it equals the false alarm rate."),
)


def glossary(evaluation: Evaluation) -> Iterator[Part]:
    rows = [Row(term) for term in _TERMS]
    for metric in reported_metrics(evaluation):
        names = ", ".join([*(f"`{name}`" for name in (metric.name, *metric.aliases)), metric.other_names])
        rows.append(Row([sentence_case(metric.label), names, metric.meaning]))
    yield TextTable("", ["Term", "Also called", "Meaning"], rows, words=3, style="glossary")


def inputs(run: RunInfo) -> Iterator[Part]:
    if run.inputs:
        paths = [PurePosixPath(file.path) for file in run.inputs]
        names = series(list(dict.fromkeys(path.name for path in paths if not path.match(f"{SCORES}/*-*.npz"))), most=4)
        files = plural(len(paths), "file") + (f": {names}" if names else "")  # a recorded one's name means nothing
        yield Paragraph(f"Read from {files}. results.json lists each with its hash.")


def method(evaluation: Evaluation) -> Iterator[Part]:
    objective = evaluation.objective
    wanted = conditions_in_words([*objective.conditions, *objective.limits])
    by = f"The choice is by {metric_label(objective.by)}"
    if objective.by in AREAS and evaluation.chose_threshold:
        by = f"The setting is chosen by {metric_label(objective.by)} and its threshold by {objective.metric.label}"
    steps = [
        f"{_tried(evaluation)}. {by}{f', among points with {wanted}' if wanted else ''}. "
        "A printed threshold gives exactly the counts shown.",
        "Each setting’s AUC was tested against a coin flip (Mann-Whitney, two-sided, at 5%), allowing for the "
        "number of settings tried and for any folds, weights and groups.",
        _intervals(evaluation),
        _rows(evaluation),
    ]
    if evaluation.is_priced:
        steps.append(_costs(evaluation))
    if any(setting.is_weighted for setting in evaluation.ranked):
        steps.append("Rows are weighted: every count is a sum of weights.")
    yield Bullets(steps)
    if skipped := evaluation.skipped:
        rows = [Row([evaluation.names.params(run.params) or run.file, run.reason]) for run in skipped[:_LISTED]]
        note = f"The first {_LISTED} of {len(skipped):,}; results.json has all." if len(skipped) > _LISTED else ""
        yield TextTable("Left out", ["Setting", "Reason"], rows, note, words=2, style="named")


def _tried(evaluation: Evaluation) -> str:
    objective = evaluation.objective
    if not evaluation.winner.has_curve:
        return "Yes/no answers have no threshold to try"
    if objective.metric_params.review and not objective.fixed_review:
        which = "as the review threshold" if objective.top or objective.fixed else "for each of the two thresholds"
        return f"Every distinct score, or at least {EXACT_UP_TO:,} where there are more, was tried {which}"
    if objective.top:
        return "Each case gets the class with its top score, the first by name on a tie"
    if evaluation.is_threshold_fixed:
        return "The threshold was fixed"
    return "Every distinct score was tried as a threshold" + (
        ", where none was fixed" if objective.fixed_by_class else ""
    )


def _costs(evaluation: Evaluation) -> str:
    given = {
        key: cost if isinstance(cost, str) else exact(cost) for key, cost in evaluation.config.recommend.costs if cost
    }
    outcomes = {"fn": "a miss", "fp": "a false alarm", "tp": "a catch", "tn": "a right all-clear", "review": "a review"}
    listed = [f"{given[key]} for {words}" for key, words in outcomes.items() if key in given]
    return sentences(
        f"The costs are: {series(listed) or 'none'}.",
        "A wrong class is both a miss and a false alarm." if evaluation.objective.top else "",
        "A reviewed case also has the cost of the right answer." if evaluation.objective.metric_params.review else "",
        "The interval of the cost allows for a few huge amounts."
        if evaluation.objective.metric_params.costs_by_row
        else "",
    )


def _rows(evaluation: Evaluation) -> str:
    rows = evaluation.row_counts(evaluation.decision.subject)
    fates = {
        "dropped for lack of a label or a score": rows["dropped"],
        "ignored (for their label, for no weight, or for being in neither part of the split)": rows["ignored"],
        "used" + (f", of which {rows['held_out']:,} were held out" if rows["held_out"] else ""): rows["used"],
    }
    told = series([f"{count:,} {'was' if count == 1 else 'were'} {fate}" for fate, count in fates.items() if count])
    if rows["read"] == rows["used"] and not rows["held_out"]:
        return f"All {plural(rows['read'], 'row')} read for this setting were used."
    return f"Of {plural(rows['read'], 'row')} read for this setting, {told}."


def _intervals(evaluation: Evaluation) -> str:
    bootstrap, first = evaluation.bootstrap, evaluation.ranked[0]
    source = (
        "AUC intervals and paired tests are DeLong’s."
        if all(setting.is_iid for setting in evaluation.ranked)
        else "DeLong’s method does not allow for weights or groups, so AUC intervals and paired tests come from "
        "resampling, with each group kept whole."
    )
    resampling = (
        f"The tests have Holm’s adjustment for the number of settings, and the resamples use seed {bootstrap.seed}."
        if bootstrap.resamples
        else "Resampling was turned off, so nothing is corrected for having been chosen."
    )
    partial = f"{decimal(standardised(first.partial_auc, bootstrap.partial_fpr))} (0.5 is a coin flip)"
    partial = f"Up to {percent(bootstrap.partial_fpr)} false alarms, the first setting’s partial AUC is {partial}."
    return f"{source} {resampling} {partial}"
