"""Page one's setting at other thresholds."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.deploy.policy import Cutoff
from reportgen.report.figures.chart import Axis
from reportgen.report.figures.thresholds import against_threshold
from reportgen.report.parts import Part, Picture, Row, TextTable, in_pairs
from reportgen.report.policies import threshold_text
from reportgen.report.tracks import Track, subject_tracks
from reportgen.report.words import headings, mention, rescaling
from reportgen.results.evaluation import Evaluation
from reportgen.stats.metrics import METRIC, metric_label
from reportgen.stats.point import Point
from reportgen.wording import count


def thresholds(evaluation: Evaluation) -> Iterator[Part]:
    (track,), metric_params = subject_tracks(evaluation).values(), evaluation.objective.metric_params
    counts = track.counts
    if np.isfinite(track.marks).sum() < 2:
        return
    tallies = [
        ("caught (TP)", counts.tp),
        ("false alarms (FP)", counts.fp),
        ("missed (FN)", counts.fn),
        ("left alone (TN)", counts.tn),
    ]
    rates = [
        (metric_label(name), METRIC[name].of(counts, metric_params))
        for name in ("recall", "specificity", "precision", "f1")
    ]
    cases = Axis.linear(
        "Weight" if evaluation.subject.is_weighted else "Cases", 0, max(counts.positives, counts.negatives)
    )
    alt = "against the threshold, for the setting on page one. The table that follows has the values."
    yield from in_pairs(
        [
            Picture(
                "counts",
                "The four counts",
                "",
                f"Caught, missed, falsely flagged and left alone {alt}",
                partial(against_threshold, track, cases, tallies),
            ),
            Picture(
                "rates",
                "The main rates",
                "",
                f"Recall, specificity, precision and F1 {alt}",
                partial(against_threshold, track, Axis.share("Rate"), rates),
            ),
        ]
    )
    yield _table(evaluation, track)


def _table(evaluation: Evaluation, track: Track) -> TextTable:
    counts, best, objective = track.counts, evaluation.decision.subject.observed.overall.point, evaluation.objective
    measures = list(
        dict.fromkeys(["recall", "fpr", "precision", *(name for name in objective.asked[:3] if name in METRIC)])
    )

    def row(at: int) -> Row:
        here = counts.at(at)
        cutoff = best if at == track.chosen else Cutoff("threshold", track.marks[at], best.direction)
        point = Point.of(cutoff, here, objective.metric_params)
        cells = [
            threshold_text(point, evaluation.subject.levels),
            *map(count, (point.tp, point.fp, point.fn, point.tn)),
        ]
        return Row(
            cells + [evaluation.numbers.shown(name, point.metrics[name]) for name in measures], at == track.chosen
        )

    # Half the rows are spread along the whole curve, and half lie close to the chosen point.
    offset = counts.tpr + counts.fpr - (best.counts.tpr + best.counts.fpr)
    marks = sorted([*track.round_marks(np.sign(offset) * np.sqrt(abs(offset)), 7), track.chosen])
    columns = ["Threshold", "Caught", "False alarms", "Missed", "Left alone"]
    columns += headings(measures)
    title = f"Thresholds for {mention(evaluation, evaluation.subject.id)}"
    return TextTable(title, columns, [row(at) for at in marks], rescaling(evaluation))
