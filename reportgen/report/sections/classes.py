"""Several classes: each against the rest, and which are taken for which."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from reportgen.report.figures.grids import heat_map
from reportgen.report.figures.roc import Scene, roc_figure
from reportgen.report.figures.style import FULL, HALF
from reportgen.report.parts import Paragraph, Part, Picture, Pictures, Row, TextTable, in_pairs
from reportgen.report.policies import LISTED_CLASSES, in_counts, threshold_text
from reportgen.report.tracks import Track, leading_settings, shaded_objective
from reportgen.report.words import Nouns, class_word, curve_label, headings
from reportgen.results.evaluation import Evaluation
from reportgen.stats.intervals import Estimate
from reportgen.stats.metrics import metric_label
from reportgen.stats.multiclass import Confusion
from reportgen.wording import count, decimal, percent, sentence_case, sentences, series

_AS_TABLE, _AS_PICTURE, _PAIRS = 10, 100, 10
_BASES = {
    "corrected": "These are the figures to expect on new data, with {level} intervals.",
    "held_out": "These figures are from the held-out data, with {level} intervals.",
    "fixed": "The brackets hold {level} intervals.",
    "observed": "",
}


def classes(evaluation: Evaluation) -> Iterator[Part]:
    setting, rule, expected = evaluation.subject, evaluation.decision.subject, evaluation.decision.expected
    by_target, objective, word = rule.observed.by_target, evaluation.objective, class_word(evaluation)
    judged = rule.performance.by_target
    yield Paragraph(_introduction(evaluation))
    asked = [name for name in objective.asked if not objective.is_of_the_matrix(name)]
    measures, rows = list(dict.fromkeys(["recall", "fpr", "precision", *asked[:1], "auc"])), []
    for name in setting.weakest_first[:LISTED_CLASSES]:
        cutoff, estimates = setting.own_points.get(name) or by_target[name].point, expected.by_target.get(name, {})
        cells = [
            f"{name}*" if name in setting.shortfalls else name,
            count(judged[name].n_pos if name in judged else 0),
            threshold_text(cutoff),
        ]
        rows.append(
            Row(
                [
                    *cells,
                    *(evaluation.numbers.with_interval(key, estimates.get(key, Estimate(None))) for key in measures),
                ]
            )
        )
    drawn, is_cut = setting.weakest, len(by_target) > LISTED_CLASSES
    note = sentences(
        _BASES[expected.basis].format(level=percent(evaluation.bootstrap.confidence)),
        "* Cannot meet the conditions." if setting.shortfalls.keys() & by_target.keys() else "",
        f"The weakest {LISTED_CLASSES} of {len(by_target):,}; results.json has all." if is_cut else "",
        f"The {len(drawn)} weakest are drawn below." if len(drawn) < len(by_target) else "",
    )
    columns = [word.title(), "Cases", "Own best threshold" if objective.top else "Threshold", *headings(measures)]
    title = f"The {class_word(evaluation, many=True)}, weakest first by {metric_label(setting.weakest_by)}"
    title += ", after any that cannot meet the conditions" if setting.shortfalls.keys() & by_target.keys() else ""
    yield TextTable(title, columns, rows, note, style="named")
    yield from in_pairs([_class_picture(evaluation, name, number) for number, name in enumerate(drawn)])


def _introduction(evaluation: Evaluation) -> str:
    setting, summary, word = evaluation.subject, evaluation.subject.multiclass, class_word(evaluation)
    assert summary is not None
    rule = f"Each {word} is scored against all the rest, with a threshold of its own."
    if setting.policy.is_top:
        rule = (
            "The rates are those of the rule on page one. A class’s own best threshold is no part of that rule: it "
            "is the one to use if that class alone were to be flagged."
        )
    means = [
        f"{decimal(setting.auc.value)} as a plain (macro) mean over the {class_word(evaluation, many=True)}",
        f"{decimal(summary.auc_weighted.value)} weighted by their sizes",
        f"{decimal(summary.auc_micro.value)} with all their scores as one curve (micro)",
    ]
    if summary.auc_hand_till:
        means.append(f"{decimal(summary.auc_hand_till.value)} as a mean over pairs of classes (Hand and Till)")
    return f"{rule} The AUC is {series(means)}."


def _class_picture(evaluation: Evaluation, name: str, number: int) -> Picture:
    subject, nouns, tracks = evaluation.subject, Nouns.of(name), []
    target = evaluation.decision.subject.observed.by_target[name]
    point = subject.own_points.get(name) or target.point
    for setting in leading_settings(evaluation)[:3]:
        if trace := evaluation.traces[setting.id].get(name):
            label = curve_label(evaluation, setting.id, most=24)
            tracks.append(Track.of(label, trace, point if setting is subject else setting.curve_point(name)))
    draw = partial(
        roc_figure, Scene(tracks, [], target.point, "", shaded_objective(evaluation, name), nouns, evaluation.numbers)
    )
    title = f"{sentence_case(nouns.positive) if nouns.positive != name else name} against the rest"
    return Picture(
        f"class-{number}", title, "", f"ROC curves. {in_counts(target, nouns, subject.is_weighted)}", draw, (HALF, 175)
    )


def confusions(evaluation: Evaluation) -> Iterator[Part]:
    subject = evaluation.subject
    assert subject.multiclass is not None
    assert subject.multiclass.confusion is not None
    names, confusion = subject.provenance.classes, subject.multiclass.confusion
    how = "Here no threshold is used: each case is given the class with its top score."
    if subject.policy.is_top:
        how = "Here every case is given the class with its top score" + (
            ", and none is reviewed." if subject.point.review else "."
        )
    weighted = " The counts are sums of weights." if subject.is_weighted else ""
    yield Paragraph(
        f"{how} That is right {percent(confusion.accuracy)} of the time, on the data it was chosen on.{weighted}"
    )
    if len(names) <= _AS_TABLE and max(map(len, names)) * len(names) <= 70:
        yield _matrix_table(confusion, names)
    elif len(names) <= _AS_PICTURE:
        yield Pictures([_matrix_picture(confusion, names)])
    else:
        yield Paragraph(f"The full matrix of {len(names):,} classes is in results.json.")
    yield from _most_confused(confusion, names)


def _matrix_table(confusion: Confusion, names: Sequence[str]) -> TextTable:
    matrix = confusion.matrix(len(names))
    rows = [Row([name, *map(count, row), count(row.sum())]) for name, row in zip(names, matrix, strict=True)]
    rows.append(Row(["Total", *map(count, matrix.sum(axis=0)), count(matrix.sum())]))
    return TextTable("Confusion matrix: rows are actual, columns predicted", ["Actual class", *names, "Total"], rows)


def _matrix_picture(confusion: Confusion, names: Sequence[str]) -> Picture:
    matrix = confusion.matrix(len(names))
    shares = np.sqrt(matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300))
    texts = [[count(cell) if cell else "" for cell in row] for row in matrix]
    return Picture(
        name="confusion",
        title="Confusion matrix",
        caption="The darker a cell, the greater its share of the row.",
        alt="The confusion matrix; its largest errors are listed next.",
        draw=partial(heat_map, shares, texts, ("Predicted class", names), ("Actual class", names)),
        size=(FULL, min(120 + 14 * len(names), 330)),
    )


def _most_confused(confusion: Confusion, names: Sequence[str]) -> Iterator[TextTable]:
    actual, predicted, counts = confusion
    shares = counts / np.bincount(actual, counts)[actual]
    worst = [at for at in np.argsort(-counts, kind="stable") if actual[at] != predicted[at]][:_PAIRS]
    rows = [
        Row([names[actual[at]], names[predicted[at]], count(counts[at]), percent(shares[at], aligned=True)])
        for at in worst
    ]
    if rows:
        columns = ["Actual class", "Taken for", "Cases", "Share of the class"]
        yield TextTable("The pairs most confused", columns, rows, words=2, style="named")
