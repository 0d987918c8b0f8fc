"""What the page's script looks up: exact points along each curve, with every figure already in words."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.deploy.policy import Cutoff
from reportgen.report.figures.chart import Axis, round_up
from reportgen.report.figures.roc import zoom_window
from reportgen.report.policies import threshold_text
from reportgen.report.review_path import ReviewPath
from reportgen.report.sections.review import path_cells, path_measures
from reportgen.report.takeaway import as_key, as_yaml, class_cutoffs, cutoff_code, kept_config, rule_entries
from reportgen.report.tracks import Track
from reportgen.report.words import (
    Nouns,
    class_name,
    class_nouns,
    class_word,
    curve_label,
    is_brief,
    point_label,
    rescaling,
)
from reportgen.results.evaluation import Evaluation
from reportgen.results.setting import Setting
from reportgen.stats.counts import Tally
from reportgen.stats.metrics import METRIC, metric_label
from reportgen.stats.objective import Objective
from reportgen.stats.thresholds import Trace, cutoff_of
from reportgen.values import Json, Key, Value, ascending, value_key
from reportgen.wording import count, plural, sentence_case, sentences

_POINTS, _FOR_A_LEADER = 15_000, 250  # in all, which keeps the page under 3 MB, and for one of the first ten
_FOR_A_CLASS = 100
_BYTES_OF_A_POINT = 100
_count = lru_cache(maxsize=1 << 13)(count)  # the settings share their rows, and so most of their counts


class Stops(NamedTuple):
    """The places along one curve that the slider can stop at."""

    cutoff: Callable[[int], Cutoff]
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
    entries: dict[str, int] = {}  # most are the same for many settings

    def about(setting: Setting) -> Json:
        params, has_rule = setting.id.params, setting.id in evaluation.rules
        rule = [entries.setdefault(own, len(entries)) for own in rule_entries(evaluation, setting)] if has_rule else []
        return {
            "name": names.setting(setting.id)
            if is_brief(evaluation, setting.id)
            else curve_label(evaluation, setting.id),
            "values": [places[name][value_key(params[name])] if name in params else -1 for name in places],
            "direction": setting.point.direction,
            "rule": rule,
            **({"flipped": True} if setting.id.flipped else {}),
            **({"classes": class_cutoffs(evaluation, setting)} if has_rule and _is_by_class(evaluation) else {}),
        }

    settings = list(map(about, evaluation.ranked))
    taken = sum(map(len, entries)) + sum(len(names.setting(setting).encode()) * 2 for setting in evaluation.settings)
    curves = list(_curves(evaluation, _POINTS - taken // _BYTES_OF_A_POINT))
    return {
        "label": point_label(evaluation, evaluation.decision.new),
        **_chart(evaluation),
        "figures": curves[0]["figures"],
        "limits": _limits(evaluation, curves),
        "settings": settings,
        "parameters": [
            {
                "label": names.parameter(name),
                # A menu with a value for each of many settings would group nothing.
                "labels": [] if 12 < len(own) == len(settings) else [names.value(name, value) for value in own],
                "key": as_key(name),
                "texts": [as_yaml(str(value)) for value in own],
            }
            for name, own in ordered.items()
        ],
        "hasReview": objective.metric_params.review,
        "config": [
            kept_config(evaluation, adding_review) for adding_review in (False, not objective.metric_params.review)
        ],
        "entries": list(entries),
        "curves": [{key: own for key, own in curve.items() if key != "figures"} for curve in curves],
    }


def _limits(evaluation: Evaluation, curves: Sequence[Json]) -> str:
    """How to read its figures, and what the chart leaves out to keep the page small."""
    settings, winner = evaluation.ranked, evaluation.winner
    drawn = len({curve["row"] for curve in curves})
    dots = sum(len(curve["x"]) == 1 and settings[curve["row"]].has_curve for curve in curves)
    classes, words = len(winner.performance.by_target), class_word(evaluation, many=True)
    return sentences(
        rescaling(evaluation),
        f"Only the leading {drawn:,} of the {len(settings):,} settings have curves here."
        if drawn < len(settings)
        else "",
        f"Only the {len(winner.weakest)} weakest of the {classes:,} {words} are drawn."
        if _is_by_class(evaluation) and len(winner.weakest) < classes
        else "",
        f"Of {plural(dots, 'setting')} only the best point is here, as a dot." if dots else "",
    )


def _is_by_class(evaluation: Evaluation) -> bool:
    return bool(evaluation.winner.multiclass) and not evaluation.objective.top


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
        nouns = Nouns(f"the {class_word(evaluation)}’s own", "other") if winner.multiclass else class_nouns(evaluation)
        titles = f"False alarms: share of {nouns.negatives} flagged", f"Share of {nouns.positives} caught"
    windows = [
        [axis._asdict() for axis in (Axis.share(titles[0], 0, right), Axis.share(titles[1], 1 - depth, 1))]
        for right, depth in dict.fromkeys([(across, down), (1, 1)])
    ]
    return {"slider": slider, "windows": windows}


def _curves(evaluation: Evaluation, points: int) -> Iterator[Json]:
    """With about so many points in all. The page starts at the first, which is the winner's."""
    winner, by_class = evaluation.winner, _is_by_class(evaluation)
    for place, setting in enumerate(dict.fromkeys([winner, *evaluation.ranked])):
        size = max(points // len(evaluation.settings), _FOR_A_LEADER if place < 10 else 0)
        traces = evaluation.traces[setting.id]
        size = min(size, _FOR_A_CLASS if by_class else 2 * _FOR_A_LEADER) if setting.has_curve else 0
        for name in filter(traces.__contains__, winner.weakest) if by_class else [*traces][-1:]:
            is_review = _is_about_review(evaluation.objective)
            stops = _review_stops(evaluation, setting) if is_review else _threshold_stops(setting, name, traces[name])
            named = {"class": class_name(name), "target": as_key(name)} if by_class else {}
            yield _curve(evaluation, stops, setting, name, size) | {
                "row": evaluation.standings[setting.id].rank - 1,
                **named,
            }


def _threshold_stops(setting: Setting, name: str, trace: Trace) -> Stops:
    point = setting.performance.by_target[name].point
    track = Track.of("", trace, point)
    counts = track.counts

    def cutoff(at: int) -> Cutoff:
        return point if at == track.chosen else cutoff_of(track.marks, at, point.direction)

    cells = {
        "Caught (TP)": counts.tp,
        "Missed (FN)": counts.fn,
        "False alarms (FP)": counts.fp,
        "Left alone (TN)": counts.tn,
    }
    return Stops(cutoff, counts.fpr, counts.tpr, cells, counts, track.chosen)


def _review_stops(evaluation: Evaluation, setting: Setting) -> Stops:
    *_, trace = evaluation.traces[setting.id].values()
    path, metric_params = ReviewPath.of(trace, setting.point), evaluation.objective.metric_params
    tally = path.tally(metric_params)
    accuracy = np.nan_to_num(METRIC["accuracy"].of(tally, metric_params), nan=1)
    return Stops(path.cutoffs.__getitem__, path.reviewed, accuracy, path_cells(path), tally, path.chosen)


def _curve(evaluation: Evaluation, stops: Stops, setting: Setting, target: str, size: int) -> Json:
    spread = np.linspace(0, len(stops.x) - 1, size if size > 2 else 0).round()
    kept: Ints = np.union1d(spread.astype(np.intp), [stops.chosen])
    objective, cutoffs = evaluation.objective, list(map(stops.cutoff, kept.tolist()))
    usual = ["recall", "fpr", "precision", "f1", "accuracy", *(name for name in objective.asked if name in METRIC)]
    measures = path_measures(objective) if _is_about_review(objective) else dict.fromkeys(usual)
    values = {name: METRIC[name].of(stops.tally, objective.metric_params)[kept] for name in measures}
    columns = {
        "": list(map(cutoff_code, cutoffs)),
        "Rule" if _is_about_review(objective) else "Threshold": [
            threshold_text(own, setting.levels) for own in cutoffs
        ],
        **{heading: list(map(_count, cell[kept].tolist())) for heading, cell in stops.cells.items()},
        **{
            sentence_case(metric_label(name)): [evaluation.numbers.shown(name, value) for value in own.tolist()]
            for name, own in values.items()
        },
    }
    if (objective.conditions or objective.limits) and all(
        own.name in measures and (objective.applies(own, target) or not objective.top) for own in objective.conditions
    ):
        gaps = [own.gap(values[own.name]) for own in objective.on(target).conditions]
        is_met = np.max([np.full(len(kept), len(setting.excesses)), *gaps], axis=0) <= 0
        columns["Meets the conditions"] = ["yes" if own else "no" for own in is_met]
    return {
        "figures": list(columns)[1:],
        "best": int(kept.searchsorted(stops.chosen)),
        "x": [float(f"{rate:.3g}") for rate in stops.x[kept].tolist()],
        "y": [float(f"{1 - rate:.3g}") for rate in stops.y[kept].tolist()],  # from the top, where the detail is
        "points": list(map("|".join, zip(*columns.values(), strict=True))),
    }
