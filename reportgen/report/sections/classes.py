"""Several classes: each against the rest, and which are taken for which."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.report.figures.grids import heat_map
from reportgen.report.figures.roc import Scene, roc_figure
from reportgen.report.figures.style import FULL, HALF
from reportgen.report.parts import Paragraph, Part, Picture, Pictures, Row, TextTable, in_pairs
from reportgen.report.sections.subsets import auc_text
from reportgen.report.tracks import Track
from reportgen.report.verdict import in_counts
from reportgen.results.model import Evaluation
from reportgen.results.nouns import Nouns, threshold_text
from reportgen.results.setting import MulticlassSummary
from reportgen.stats.metrics import metric_label, shown
from reportgen.wording import count, decimal, percent, sentence_case

_LISTED, _AS_TABLE, _AS_PICTURE, _PAIRS = 40, 10, 100, 10


def classes(evaluation: Evaluation) -> Iterator[Part]:
    winner, several = evaluation.winner, evaluation.winner.several
    if several is None:
        return
    yield Paragraph(
        f"Each class is scored against all the rest, with a threshold of its own. The AUC is "
        f"{decimal(winner.auc.value)} as a plain (macro) mean over the classes, {decimal(several.auc_weighted.value)} "
        f"weighted by their sizes, and {decimal(several.auc_hand_till.value)} "
        "as a mean over pairs of classes (Hand and Till)."
    )
    measures = list(dict.fromkeys(["recall", "fpr", "precision", evaluation.objective.metric.name]))
    rows = []
    for name in winner.weakest_first[:_LISTED]:
        outcome = winner.outcomes[name]
        point = outcome.choice.point
        cells = [name + "*" * (outcome.best is None), count(outcome.n_pos), threshold_text(point)]
        rows.append(Row([*cells, *(shown(each, point.metrics[each]) for each in measures), auc_text(outcome.auc)]))
    notes = ["* Cannot meet the conditions."] * bool(winner.shortfall)
    notes += [f"The weakest {_LISTED} of {len(winner.outcomes):,}; results.json has all."] * (
        len(winner.outcomes) > _LISTED
    )
    drawn = winner.drawn_classes
    notes += [f"The {len(drawn)} weakest are drawn below."] * (len(drawn) < len(winner.outcomes))
    columns = ["Class", "Cases", "Threshold", *(sentence_case(metric_label(each)) for each in measures), "AUC"]
    yield TextTable("The classes, weakest first", columns, rows, " ".join(notes), style="named")
    yield from in_pairs([_class_picture(evaluation, name, number) for number, name in enumerate(drawn)])


def _class_picture(evaluation: Evaluation, name: str, number: int) -> Picture:
    outcomes = [setting.outcomes.get(name) for setting in evaluation.ranked[:3]]
    short = [each.name if len(each.name) < 25 else "" for each in evaluation.ranked[:3]]
    tracks = [
        Track.of(f"#{rank} {short[rank - 1]}", outcome)
        for rank, outcome in enumerate(outcomes, 1)
        if outcome and outcome.trace
    ]
    point, nouns = evaluation.winner.outcomes[name].choice.point, Nouns.of(name)
    scene = Scene(tracks, [], point, "", evaluation.objective, nouns)
    title = f"{sentence_case(nouns.positive) if nouns.positive != name else name} against the rest"
    return Picture(
        f"class-{number}", title, "", f"ROC curves. {in_counts(point, nouns)}", partial(roc_figure, scene), (HALF, 175)
    )


def confusions(evaluation: Evaluation) -> Iterator[Part]:
    if (several := evaluation.winner.several) is None:
        return
    names = several.classes
    yield Paragraph(
        f"Here no threshold is used: each case is given the class with its top score. That is right "
        f"{percent(several.accuracy)} of the time."
    )
    if len(names) <= _AS_TABLE and max(map(len, names)) * len(names) <= 70:
        yield _matrix_table(several)
    elif len(names) <= _AS_PICTURE:
        matrix = several.confusion.matrix(len(names))
        shares = np.sqrt(matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300))
        texts = [[count(cell) if cell else "" for cell in row] for row in matrix]
        draw = partial(heat_map, shares, texts, ("Predicted class", names), ("Actual class", names))
        caption = "The darker a cell, the greater its share of the row."
        yield Pictures(
            [
                Picture(
                    "confusion",
                    "Confusion matrix",
                    caption,
                    "The confusion matrix; its largest errors are listed next.",
                    draw,
                    (FULL, min(120 + 14 * len(names), 330)),
                )
            ]
        )
    else:
        yield Paragraph(f"The full matrix of {len(names):,} classes is in results.json.")
    yield from _most_confused(several)


def _matrix_table(several: MulticlassSummary) -> TextTable:
    matrix = several.confusion.matrix(len(several.classes))
    rows = [Row([name, *map(count, row), count(row.sum())]) for name, row in zip(several.classes, matrix, strict=True)]
    rows.append(Row(["Total", *map(count, matrix.sum(axis=0)), count(matrix.sum())]))
    return TextTable(
        "Confusion matrix: rows are actual, columns predicted", ["Actual class", *several.classes, "Total"], rows
    )


def _most_confused(several: MulticlassSummary) -> Iterator[TextTable]:
    actual, predicted, counts = several.confusion
    sizes, names = np.bincount(actual, counts), several.classes
    worst = [at for at in np.argsort(-counts, kind="stable") if actual[at] != predicted[at]][:_PAIRS]
    rows = [
        Row(
            [
                names[actual[at]],
                names[predicted[at]],
                count(counts[at]),
                percent(counts[at] / sizes[actual[at]], aligned=True),
            ]
        )
        for at in worst
    ]
    if rows:
        yield TextTable(
            "The pairs most confused",
            ["Actual class", "Taken for", "Cases", "Share of the class"],
            rows,
            words=2,
            style="named",
        )
