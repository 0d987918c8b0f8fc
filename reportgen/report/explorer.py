"""What the page's script looks up: exact points along each curve, with every figure already in words."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.config.grid import Axis as GridAxis
from reportgen.config.grid import Recent
from reportgen.report.figures.chart import Axis
from reportgen.report.figures.roc import zoom_window
from reportgen.report.tracks import Track
from reportgen.report.words import Nouns, class_name, class_nouns, curve_label, headings, is_brief, point_label
from reportgen.results.evaluation import Evaluation
from reportgen.stats.metrics import METRIC, Counts, shown
from reportgen.stats.objective import Objective
from reportgen.stats.point import Point
from reportgen.values import Json, Key, Value, ascending, value_key
from reportgen.wording import count, exact

_POINTS, _FOR_A_LEADER = 16_000, 250  # in all, which keeps the page under 3 MB, and for one of the first ten
_FOR_A_CLASS = 100
_NAME_BYTES_PER_POINT = 45  # a name stands twice in the page, and a point takes about 90 bytes


def explorer_data(evaluation: Evaluation) -> Json:
    objective, winner, names = evaluation.objective, evaluation.winner, evaluation.names
    measures = list(dict.fromkeys(["recall", "fpr", "precision", "f1", "accuracy", objective.metric.name]))
    values: dict[str, dict[Key, Value]] = {}
    for setting in evaluation.standings:
        for name, value in setting.params.items():
            values.setdefault(name, {}).setdefault(value_key(value), value)
    ordered = {name: sorted(found.values(), key=ascending) for name, found in values.items()}
    places = {name: {value_key(value): at for at, value in enumerate(own)} for name, own in ordered.items()}
    weakest = winner.weakest_first[0]
    point = winner.performance.by_target[weakest].point
    across, down = zoom_window([Track.of("", evaluation.traces[winner.id][weakest], point)], point)
    nouns = Nouns("this class", "other") if winner.multiclass else class_nouns(evaluation)
    return {
        "label": point_label(evaluation, evaluation.decision.new),
        "positive": nouns.positive,
        "negative": nouns.negative,
        "measures": [*headings(measures), "Meets the conditions"] if objective.conditions else headings(measures),
        "names": [
            names.setting(setting) if is_brief(evaluation, setting) else curve_label(evaluation, setting)
            for setting in evaluation.standings
        ],
        "parameters": [
            {
                "name": name,
                "label": names.parameter(name),
                "texts": list(map(str, own)),
                "labels": [names.value(name, value) for value in own],
            }
            for name, own in ordered.items()
        ],
        "otherAxes": {name: _as_typed(axis) for name, axis in evaluation.config.grid.items() if name not in values},
        "hasOwnGrids": any(entry.grid for entry in evaluation.config.predictions),
        "rows": [
            [places[name][value_key(setting.params[name])] if name in setting.params else -1 for name in places]
            for setting in evaluation.standings
        ],
        "windows": [_window(*window) for window in dict.fromkeys([(across, down), (1, 1)])],
        "curves": list(_curves(evaluation, measures)),
    }


def _as_typed(axis: GridAxis) -> object:
    return axis.model_dump() if isinstance(axis, Recent) else axis


def _window(across: float, down: float) -> list[dict[str, Any]]:
    return [axis._asdict() for axis in (Axis.share("", 0, across), Axis.share("", 1 - down, 1))]


def _curves(evaluation: Evaluation, measures: list[str]) -> Iterator[Json]:
    """The page starts at the first, which is the winner's."""
    winner, settings = evaluation.winner, evaluation.settings
    points = (
        _POINTS - sum(len(evaluation.names.setting(setting).encode()) for setting in settings) // _NAME_BYTES_PER_POINT
    )
    most, order = _FOR_A_CLASS if winner.multiclass else 2 * _FOR_A_LEADER, winner.weakest
    for place, setting in enumerate(dict.fromkeys([winner, *evaluation.ranked])):
        size, traces = max(points // len(settings), _FOR_A_LEADER if place < 10 else 0), evaluation.traces[setting.id]
        for name in filter(traces.__contains__, order) if winner.multiclass else traces:
            point = setting.performance.by_target[name].point
            yield _curve(
                Track.of("", traces[name], point, setting.levels),
                point,
                evaluation.objective,
                measures,
                min(size, most),
            ) | {
                "row": evaluation.standings[setting.id].rank - 1,
                "flipped": setting.id.flipped,
                "class": class_name(name) if winner.multiclass else "",
            }


def _curve(track: Track, point: Point, objective: Objective, measures: list[str], size: int) -> Json:
    whole = track.counts
    spread = np.linspace(0, len(track.marks) - 1, size if size > 2 and point.kind != "answers" else 0).round()
    kept: Ints = np.union1d(spread.astype(np.intp), [track.chosen])
    counts = Counts(whole.tp[kept], whole.fp[kept], whole.positives, whole.negatives)
    columns = [
        ["" if mark != mark else track.words.get(mark) or exact(mark) for mark in track.marks[kept].tolist()],
        *(list(map(count, cell.tolist())) for cell in (counts.tp, counts.fn, counts.fp, counts.tn)),
        *(_texts(name, METRIC[name].of(counts, objective.metric_params)) for name in measures),
    ]
    if objective.conditions:
        met = np.max(objective.observed_gaps(counts), axis=0) <= 0
        columns.append(["yes" if is_met else "no" for is_met in met])
    return {
        "direction": point.direction,
        "answers": point.kind == "answers",
        "best": int(kept.searchsorted(track.chosen)),
        "x": [float(f"{rate:.3g}") for rate in counts.fpr.tolist()],
        "y": [float(f"{1 - rate:.3g}") for rate in counts.tpr.tolist()],  # from the top, where the detail is
        "points": list(map("|".join, zip(*columns, strict=True))),
    }


def _texts(name: str, values: Floats) -> list[str]:
    """Most values round to one of a thousand texts."""
    return [_shown(name, round(value, 3)) if 0.001 < value < 0.999 else shown(name, value) for value in values.tolist()]


_shown = cache(shown)
