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
from reportgen.results.model import Evaluation
from reportgen.results.nouns import Nouns, class_name
from reportgen.results.setting import Outcome
from reportgen.stats.metrics import METRIC, Counts, metric_label, shown
from reportgen.stats.objective import Objective
from reportgen.values import Key, Value, ascending, value_key
from reportgen.wording import count, exact, sentence_case

_POINTS, _FOR_A_LEADER = 16_000, 250  # in all, which keeps the page under 3 MB, and for one of the first ten
_NAME_BYTES_PER_POINT = 45  # a name stands twice in the page, and a point takes about 90 bytes


def explorer_data(evaluation: Evaluation) -> dict[str, Any]:
    ranked, objective, winner = evaluation.ranked, evaluation.objective, evaluation.winner
    measures = list(dict.fromkeys(["recall", "fpr", "precision", "f1", "accuracy", objective.metric.name]))
    values: dict[str, dict[Key, Value]] = {}
    for setting in ranked:
        for name, value in setting.params.items():
            values.setdefault(name, {}).setdefault(value_key(value), value)
    ordered = {name: sorted(found.values(), key=ascending) for name, found in values.items()}
    places = {name: {value_key(value): at for at, value in enumerate(own)} for name, own in ordered.items()}
    lead = winner.outcomes[winner.weakest_first[0]]
    across, down = zoom_window([Track.of("", lead)], lead.choice.point)
    nouns = Nouns("this class", "other") if winner.several else evaluation.nouns
    return {
        "label": "Nearest miss" if evaluation.status == "infeasible" else "Recommended",
        "positive": nouns.positive,
        "negative": nouns.negative,
        "measures": [sentence_case(metric_label(name)) for name in measures]
        + ["Meets the conditions"] * bool(objective.conditions),
        "parameters": [{"name": name, "texts": list(map(str, own))} for name, own in ordered.items()],
        "otherAxes": {name: _as_typed(axis) for name, axis in evaluation.config.grid.items() if name not in values},
        "hasOwnGrids": any(entry.grid for entry in evaluation.config.predictions),
        "rows": [
            [places[name][value_key(each.params[name])] if name in each.params else -1 for name in places]
            for each in ranked
        ],
        "windows": [_window(*each) for each in dict.fromkeys([(across, down), (1, 1)])],
        "curves": list(_curves(evaluation, measures)),
    }


def _as_typed(axis: GridAxis) -> object:
    return axis.model_dump() if isinstance(axis, Recent) else axis


def _window(across: float, down: float) -> list[dict[str, Any]]:
    return [axis._asdict() for axis in (Axis.share("", 0, across), Axis.share("", 1 - down, 1))]


def _curves(evaluation: Evaluation, measures: list[str]) -> Iterator[dict[str, Any]]:
    ranked = evaluation.ranked
    points = _POINTS - sum(len(setting.name.encode()) for setting in ranked) // _NAME_BYTES_PER_POINT
    for row, setting in enumerate(ranked):
        size = max(points // len(ranked), _FOR_A_LEADER if row < 10 else 0)
        for name in evaluation.winner.weakest_first if setting.several else setting.outcomes:
            if (outcome := setting.outcomes.get(name)) and outcome.trace:
                curve = _curve(
                    outcome,
                    evaluation.objective,
                    measures,
                    min(size, 2 * _FOR_A_LEADER // (1 + 4 * bool(setting.several))),
                )
                yield curve | {
                    "row": row,
                    "flipped": setting.flipped,
                    "class": class_name(name) if setting.several else "",
                }


def _curve(outcome: Outcome, objective: Objective, measures: list[str], size: int) -> dict[str, Any]:
    track, point = Track.of("", outcome), outcome.choice.point
    whole = track.counts
    spread = np.linspace(0, len(track.marks) - 1, size if size > 2 and point.kind != "answers" else 0).round()
    kept: Ints = np.union1d(spread.astype(np.intp), [track.chosen])
    counts = Counts(whole.tp[kept], whole.fp[kept], whole.positives, whole.negatives)
    columns = [
        ["" if mark != mark else exact(mark) for mark in track.marks[kept].tolist()],
        *(list(map(count, each.tolist())) for each in (counts.tp, counts.fn, counts.fp, counts.tn)),
        *(_texts(name, METRIC[name].of(counts, objective.metric_params)) for name in measures),
    ]
    if objective.conditions:
        met = np.max(objective.observed_gaps(counts), axis=0) <= 0
        columns.append(["yes" if each else "no" for each in met])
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
