"""Several classes: each against the rest, and which are taken for which."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from reportgen.report.figures.grids import heat_map
from reportgen.report.figures.roc import Scene, roc_figure
from reportgen.report.figures.style import FULL, HALF
from reportgen.report.parts import Paragraph, Part, Picture, Pictures, Row, TextTable, in_pairs
from reportgen.report.tracks import Track, fitted_objective, leading_settings
from reportgen.report.words import Nouns, curve_label, headings, in_counts, threshold_text, with_interval
from reportgen.results.evaluation import Evaluation
from reportgen.stats.intervals import Estimate
from reportgen.stats.multiclass import Confusion
from reportgen.wording import count, decimal, percent, sentence_case, sentences

_LISTED, _AS_TABLE, _AS_PICTURE, _PAIRS = 40, 10, 100, 10
_BASES = {
    "corrected": "These are the figures to expect on new data, with {level} intervals.",
    "held_out": "These figures are from the held-out data, with {level} intervals.",
    "fixed": "The brackets hold {level} intervals.",
    "observed": "",
}


def classes(evaluation: Evaluation) -> Iterator[Part]:
    setting, by_target = evaluation.subject, evaluation.decision.subject.observed.by_target
    expected = evaluation.decision.expected
    assert setting.multiclass is not None
    weighted, hand_till = setting.multiclass.auc_weighted.value, setting.multiclass.auc_hand_till.value
    yield Paragraph(
        f"Each class is scored against all the rest, with a threshold of its own. The AUC is "
        f"{decimal(setting.auc.value)} as a plain (macro) mean over the classes, {decimal(weighted)} "
        f"weighted by their sizes, and {decimal(hand_till)} as a mean over pairs of classes (Hand and Till)."
    )
    measures, rows = list(dict.fromkeys(["recall", "fpr", "precision", evaluation.objective.metric.name, "auc"])), []
    for name in setting.weakest_first[:_LISTED]:
        target = by_target[name]
        cells = [f"{name}*" if name in setting.shortfalls else name, count(target.n_pos), threshold_text(target.point)]
        estimates = expected.by_target.get(name, {})
        rows.append(Row([*cells, *(with_interval(key, estimates.get(key, Estimate(None))) for key in measures)]))
    drawn = setting.weakest
    note = sentences(
        _BASES[expected.basis].format(level=percent(evaluation.bootstrap.confidence)),
        "* Cannot meet the conditions." if setting.shortfalls else "",
        f"The weakest {_LISTED} of {len(by_target):,}; results.json has all." if len(by_target) > _LISTED else "",
        f"The {len(drawn)} weakest are drawn below." if len(drawn) < len(by_target) else "",
    )
    columns = ["Class", "Cases", "Threshold", *headings(measures)]
    yield TextTable("The classes, weakest first", columns, rows, note, style="named")
    yield from in_pairs([_class_picture(evaluation, name, number) for number, name in enumerate(drawn)])


def _class_picture(evaluation: Evaluation, name: str, number: int) -> Picture:
    rule, nouns, tracks = evaluation.decision.subject, Nouns.of(name), []
    for setting in leading_settings(evaluation)[:3]:
        if trace := evaluation.traces[setting.id].get(name):
            label = curve_label(evaluation, setting.id, most=24)
            performance = rule.observed if setting is evaluation.subject else setting.performance
            tracks.append(Track.of(label, trace, performance.by_target[name].point))
    point = rule.observed.by_target[name].point
    draw = partial(
        roc_figure, Scene(tracks, [], point, "", fitted_objective(evaluation, rule.observed.by_target[name]), nouns)
    )
    title = f"{sentence_case(nouns.positive) if nouns.positive != name else name} against the rest"
    return Picture(f"class-{number}", title, "", f"ROC curves. {in_counts(point, nouns)}", draw, (HALF, 175))


def confusions(evaluation: Evaluation) -> Iterator[Part]:
    assert evaluation.subject.multiclass is not None
    names, confusion = evaluation.subject.provenance.classes, evaluation.subject.multiclass.confusion
    yield Paragraph(
        f"Here no threshold is used: each case is given the class with its top score. That is right "
        f"{percent(confusion.accuracy)} of the time."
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
