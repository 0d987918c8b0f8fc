"""Page one's setting seen in other ways, and what other objectives would have picked."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.deploy.policy import Cutoff
from reportgen.report.figures.views import (
    calibration_figure,
    distributions_figure,
    net_benefit_figure,
    precision_figure,
)
from reportgen.report.parts import Part, Picture, Row, TextTable, in_pairs
from reportgen.report.policies import threshold_text
from reportgen.report.tracks import Track, leading_settings, ranked_tracks, subject_tracks
from reportgen.report.words import class_nouns, data_name, headings, mention
from reportgen.results.evaluation import Alternative, Evaluation
from reportgen.results.setting import Setting
from reportgen.stats.calibration import Calibration
from reportgen.stats.metrics import METRICS, metric_label
from reportgen.wording import decimal, exact, percent, sentence_case, series


def views(evaluation: Evaluation) -> Iterator[Part]:
    (track,) = subject_tracks(evaluation).values()
    if evaluation.subject.has_curve and np.isfinite(track.marks).sum() > 1:
        yield from in_pairs(list(_pictures(evaluation, track)))
    if calibration := evaluation.calibrations.get(evaluation.subject.id):
        yield _calibration(evaluation, calibration)
    if evaluation.alternatives and (len(evaluation.contenders) > 1 or evaluation.winner.has_curve):
        yield _alternatives(evaluation)


def _pictures(evaluation: Evaluation, track: Track) -> Iterator[Picture]:
    nouns, metric_params = class_nouns(evaluation), evaluation.objective.metric_params
    overall = evaluation.decision.subject.observed.overall
    leaders = ranked_tracks(evaluation, [own for own in leading_settings(evaluation)[:3] if own.has_curve], most=24)
    average = f"Average precision is {decimal(overall.average_precision.value, 2)}."
    equal = overall.eer.value
    (at,) = evaluation.subject.eer_thresholds.values()
    crossing = f"Misses and false alarms are equally likely, at {percent(equal)}" + (
        "." if at is None or evaluation.subject.levels else f", near a threshold of {exact(at)} (the equal error rate)."
    )
    yield Picture(
        "precision",
        "Precision against recall",
        f"The more it catches, the less often a flag is right. {average}",
        f"Precision against recall for the leading settings. {average}",
        partial(precision_figure, leaders, metric_params),
    )
    threshold = threshold_text(replace(overall.point, review=None), evaluation.subject.levels)
    yield Picture(
        "distributions",
        "The scores of each class",
        f"Where the two overlap, no threshold can part them. {crossing}",
        f"Histograms of the scores of {nouns.positives} and {nouns.negatives}, cut at {threshold}.",
        partial(distributions_figure, track, nouns, evaluation.subject.levels),
    )
    if calibration := evaluation.calibrations.get(evaluation.subject.id):
        guessing = decimal(calibration.brier_of_guessing)
        brier = f"The Brier score is {decimal(calibration.brier)}; always giving the overall share gets {guessing}."
        where = " This is on the held-out rows." if evaluation.decision.subject.held_out else ""
        yield Picture(
            "calibration",
            "Do the scores work as probabilities?",
            f"On the diagonal, they do. {brier} Lower is better.{where}",
            f"The share of {nouns.positives} against the mean score. {brier}",
            partial(calibration_figure, calibration, track, nouns),
        )
        yield Picture(
            "benefit",
            "Net benefit",
            "Catches less false alarms, weighed as the threshold implies. The model helps where its line is highest.",
            "Net benefit against the threshold, for the model, for flagging all and for flagging none.",
            partial(net_benefit_figure, track, metric_params),
        )


def _calibration(evaluation: Evaluation, calibration: Calibration) -> TextTable:
    figures = [
        ("Slope", calibration.slope, "1", "Under 1, the scores are too extreme; over 1, too timid."),
        ("Intercept", calibration.intercept, "0", "Under 0, the scores are too high on the whole; over 0, too low."),
        ("Observed ÷ expected", calibration.observed_to_expected, "1", "The cases found, over the sum of the scores."),
    ]
    rows = [
        Row(
            [
                name,
                reading,
                ideal,
                decimal(value, 2),
                "n/a" if low is None else f"{decimal(low, 2)} to {decimal(high, 2)}",
            ]
        )
        for name, (value, low, high), ideal, reading in figures
    ]
    columns = ["Measure", "How to read it", "Ideal", "Value", f"{percent(evaluation.bootstrap.confidence)} interval"]
    title = f"Calibration, on {data_name(evaluation.decision.subject)}"
    return TextTable(title, columns, rows, words=2)


def _alternatives(evaluation: Evaluation) -> TextTable:
    objective, measures = evaluation.objective, ("recall", "fpr", "precision")
    is_shipped = evaluation.decision.action == "ship" and not (
        objective.conditions or objective.fixed or objective.limits or objective.prefer
    )
    order = [metric.name for metric in METRICS]
    picks: dict[tuple[Setting, Cutoff], list[Alternative]] = defaultdict(list)
    for pick in sorted(evaluation.alternatives, key=lambda pick: order.index(pick.by), reverse=True):
        picks[pick.setting, pick.point.bare()].append(pick)
    rows = [
        Row(
            [
                sentence_case(series([metric_label(pick.by) for pick in alike])),
                mention(evaluation, setting.id),
                threshold_text(cutoff, setting.levels),
            ]
            + [evaluation.numbers.shown(name, alike[0].point.metrics[name]) for name in measures],
            marked=is_shipped and any(pick.by == objective.by for pick in alike),
        )
        for (setting, cutoff), alike in picks.items()
    ]
    columns = ["Chosen by", "Setting", "Threshold", *headings(measures)]
    note = "Each with no conditions." if objective.conditions or objective.limits else ""
    return TextTable("What the usual rules would pick", columns, rows, note, words=2, style="ranking few")
