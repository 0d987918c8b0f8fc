"""What the page's script looks up: exact points along each curve, with every figure already in words."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.config.grid import Axis as GridAxis
from reportgen.config.grid import Recent
from reportgen.deploy.policy import Cutoff
from reportgen.report.figures.chart import Axis, round_up
from reportgen.report.figures.roc import zoom_window
from reportgen.report.policies import threshold_text
from reportgen.report.review_path import ReviewPath
from reportgen.report.sections.review import path_cells, path_measures
from reportgen.report.tracks import Track
from reportgen.report.words import (
    Nouns,
    class_name,
    class_nouns,
    class_word,
    curve_label,
    is_brief,
    point_label,
)
from reportgen.results.evaluation import Evaluation
from reportgen.results.setting import Setting
from reportgen.stats.counts import Tally
from reportgen.stats.metrics import METRIC, metric_label, shown
from reportgen.stats.objective import Objective
from reportgen.stats.thresholds import Trace, cutoffs_at
from reportgen.values import Json, Key, Value, ascending, value_key
from reportgen.wording import count, exact, sentence_case

_POINTS, _FOR_A_LEADER = 16_000, 250  # in all, which keeps the page under 3 MB, and for one of the first ten
_FOR_A_CLASS = 100
_NAME_BYTES_PER_POINT = 45  # a name stands twice in the page, and a point takes about 90 bytes


class Stops(NamedTuple):
    """The places along one curve that the slider can stop at."""

    cutoffs: Sequence[Cutoff]
    x: Floats
    y: Floats
    cells: dict[str, Floats]  # counts, by their headings
    tally: Tally
    chosen: int


def explorer_data(evaluation: Evaluation) -> Json:
    objective, names = evaluation.objective, evaluation.names
    values: dict[str, dict[Key, Value]] = {}
    for setting in evaluation.standings:
        for name, value in setting.params.items():
            values.setdefault(name, {}).setdefault(value_key(value), value)
    ordered = {name: sorted(found.values(), key=ascending) for name, found in values.items()}
    places = {name: {value_key(value): at for at, value in enumerate(own)} for name, own in ordered.items()}
    chart, curves = _chart(evaluation), list(_curves(evaluation))
    return {
        "label": point_label(evaluation, evaluation.decision.new),
        **chart,
        "figures": curves[0]["figures"],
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
        "isTop": bool(objective.top),
        "curves": [{key: own for key, own in curve.items() if key != "figures"} for curve in curves],
    }


def _as_typed(axis: GridAxis) -> object:
    return axis.model_dump() if isinstance(axis, Recent) else axis


def _is_about_review(objective: Objective) -> bool:
    """The top class has no threshold of its own to move, so it too is explored by how much is reviewed."""
    return bool(objective.top) or objective.metric_params.review


def _chart(evaluation: Evaluation) -> Json:
    winner = evaluation.winner
    if _is_about_review(evaluation.objective):
        stops, slider = _review_stops(evaluation, winner), "Review, from none to all"
        titles = "Share of all cases that go to a person", "Share of the answers that are right"
        across, down = (
            min(round_up(max(own, 0.01)), 1) for own in (3 * stops.x[stops.chosen] or 1, 2 - 2 * stops.y[0])
        )
    else:
        weakest, slider = winner.weakest_first[0], "Threshold, from strict to loose"
        point = winner.performance.by_target[weakest].point
        across, down = zoom_window([Track.of("", evaluation.traces[winner.id][weakest], point)], point)
        nouns = Nouns(f"this {class_word(evaluation)}", "other") if winner.multiclass else class_nouns(evaluation)
        titles = f"False alarms: share of {nouns.negative} flagged", f"Share of {nouns.positive} caught"
    windows = [
        [axis._asdict() for axis in (Axis.share(titles[0], 0, right), Axis.share(titles[1], 1 - depth, 1))]
        for right, depth in dict.fromkeys([(across, down), (1, 1)])
    ]
    return {"slider": slider, "windows": windows}


def _curves(evaluation: Evaluation) -> Iterator[Json]:
    """The page starts at the first, which is the winner's."""
    winner, settings, objective = evaluation.winner, evaluation.settings, evaluation.objective
    points = (
        _POINTS - sum(len(evaluation.names.setting(setting).encode()) for setting in settings) // _NAME_BYTES_PER_POINT
    )
    by_class = winner.multiclass and not objective.top
    for place, setting in enumerate(dict.fromkeys([winner, *evaluation.ranked])):
        size, traces = max(points // len(settings), _FOR_A_LEADER if place < 10 else 0), evaluation.traces[setting.id]
        size = min(size, _FOR_A_CLASS if by_class else 2 * _FOR_A_LEADER)
        for name in filter(traces.__contains__, winner.weakest) if by_class else [*traces][-1:]:
            stops = (
                _review_stops(evaluation, setting)
                if _is_about_review(objective)
                else _threshold_stops(setting, name, traces[name])
            )
            yield _curve(stops, setting, name, objective, size if setting.has_curve else 0) | {
                "row": evaluation.standings[setting.id].rank - 1,
                "flipped": setting.id.flipped,
                "class": class_name(name) if by_class else "",
            }


def _threshold_stops(setting: Setting, name: str, trace: Trace) -> Stops:
    point = setting.performance.by_target[name].point
    track = Track.of("", trace, point)
    counts, cutoffs = track.counts, cutoffs_at(track.marks, point.direction)
    cutoffs[track.chosen] = point
    cells = {
        "Caught (TP)": counts.tp,
        "Missed (FN)": counts.fn,
        "False alarms (FP)": counts.fp,
        "Left alone (TN)": counts.tn,
    }
    return Stops(cutoffs, counts.fpr, counts.tpr, cells, counts, track.chosen)


def _review_stops(evaluation: Evaluation, setting: Setting) -> Stops:
    *_, trace = evaluation.traces[setting.id].values()
    path, metric_params = ReviewPath.of(trace, setting.point), evaluation.objective.metric_params
    tally = path.tally(metric_params)
    accuracy = np.nan_to_num(METRIC["accuracy"].of(tally, metric_params), nan=1)
    return Stops(path.cutoffs, path.reviewed, accuracy, path_cells(path), tally, path.chosen)


def _curve(stops: Stops, setting: Setting, target: str, whole: Objective, size: int) -> Json:
    objective = whole.on(target)
    spread = np.linspace(0, len(stops.cutoffs) - 1, size if size > 2 else 0).round()
    kept: Ints = np.union1d(spread.astype(np.intp), [stops.chosen])
    cutoffs, metric_params = [stops.cutoffs[at] for at in kept], objective.metric_params
    usual = ["recall", "fpr", "precision", "f1", "accuracy", *(name for name in whole.asked if name in METRIC)]
    measures = path_measures(whole) if _is_about_review(objective) else list(dict.fromkeys(usual))
    columns = {
        "": [_code(cutoff) for cutoff in cutoffs],
        "Rule" if _is_about_review(objective) else "Threshold": [
            threshold_text(own, setting.levels) for own in cutoffs
        ],
        **{heading: list(map(count, cell[kept].tolist())) for heading, cell in stops.cells.items()},
        **{
            sentence_case(metric_label(name)): _texts(name, METRIC[name].of(stops.tally, metric_params)[kept])
            for name in measures
        },
    }
    if (whole.conditions or whole.limits) and all(own.name in measures for own in whole.conditions):
        gaps = [np.zeros(len(stops.x)), *objective.observed_gaps(stops.tally)]
        met = (np.max(gaps, axis=0)[kept] <= 0) & (not setting.excesses)
        columns["Meets the conditions"] = ["yes" if is_met else "no" for is_met in met]
    return {
        "figures": list(columns)[1:],
        "best": int(kept.searchsorted(stops.chosen)),
        "x": [float(f"{rate:.3g}") for rate in stops.x[kept].tolist()],
        "y": [float(f"{1 - rate:.3g}") for rate in stops.y[kept].tolist()],  # from the top, where the detail is
        "points": list(map("|".join, zip(*columns.values(), strict=True))),
    }


def _code(cutoff: Cutoff) -> str:
    """Its threshold or else its kind, and then the same of its review."""
    own = cutoff.kind if cutoff.threshold is None else exact(cutoff.threshold)
    return f"{own} {_code(cutoff.review)}" if cutoff.review else own


def _texts(name: str, values: Floats) -> list[str]:
    """Most values round to one of a thousand texts."""
    return [_shown(name, round(value, 3)) if 0.001 < value < 0.999 else shown(name, value) for value in values.tolist()]


_shown = cache(shown)
