"""The recommended setting seen in other ways, and what other rules would have picked."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.report.figures.views import (
    calibration_figure,
    distributions_figure,
    net_benefit_figure,
    precision_figure,
)
from reportgen.report.parts import Part, Picture, Row, TextTable, in_pairs
from reportgen.report.tracks import Track, ranked_tracks
from reportgen.results.model import Evaluation
from reportgen.results.nouns import threshold_text
from reportgen.stats.metrics import METRICS, metric_label, shown
from reportgen.wording import decimal, sentence_case


def views(evaluation: Evaluation) -> Iterator[Part]:
    winner = evaluation.winner
    if winner.several:
        return
    track = Track.of(winner.name, winner.outcome)
    if winner.point.kind != "answers" and np.isfinite(track.marks).sum() > 1:
        yield from in_pairs(list(_pictures(evaluation, track)))
    if len(evaluation.settings) > 1 or winner.point.kind != "answers":
        yield _alternatives(evaluation)


def _pictures(evaluation: Evaluation, track: Track) -> Iterator[Picture]:
    nouns, metric_params, winner = evaluation.nouns, evaluation.objective.metric_params, evaluation.winner
    leaders = ranked_tracks([each for each in evaluation.ranked[:3] if each.point.kind != "answers"], most=24)
    average = f"Average precision is {decimal(winner.average_precision.value, 2)}."
    yield Picture(
        "precision",
        "Precision against recall",
        f"The more it catches, the less often a flag is right. {average}",
        f"Precision against recall for the leading settings. {average}",
        partial(precision_figure, leaders, metric_params),
    )
    yield Picture(
        "distributions",
        "The scores of each class",
        "Where the two overlap, no threshold can part them.",
        f"Histograms of the scores of {nouns.positives} and {nouns.negatives}, cut at {threshold_text(winner.point)}.",
        partial(distributions_figure, track, nouns),
    )
    if calibration := evaluation.detail.calibration:
        guessing = decimal(calibration.brier_of_guessing)
        brier = f"The Brier score is {decimal(calibration.brier)}; always giving the overall share gets {guessing}."
        yield Picture(
            "calibration",
            "Do the scores work as probabilities?",
            f"On the diagonal, they do. {brier} Lower is better.",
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


def _alternatives(evaluation: Evaluation) -> TextTable:
    measures, order = ("recall", "fpr", "precision"), [metric.name for metric in METRICS]
    rows = [
        Row(
            [
                sentence_case(metric_label(by)),
                evaluation.mention(setting),
                threshold_text(point),
                *(shown(name, point.metrics[name]) for name in measures),
            ],
            marked=by == evaluation.objective.by
            and not evaluation.objective.conditions
            and not evaluation.objective.fixed,
        )
        for by, setting, point in sorted(evaluation.alternatives, key=lambda each: order.index(each.by), reverse=True)
    ]
    columns = ["Chosen by", "Setting", "Threshold", *(sentence_case(metric_label(name)) for name in measures)]
    note = "Each with no conditions." if evaluation.objective.conditions else ""
    return TextTable("What the usual rules would pick", columns, rows, note, words=2, style="ranking few")
