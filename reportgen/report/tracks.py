"""Curves as the figures and tables show them: points, and the words to write at some of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.deploy.policy import level_at
from reportgen.report.words import curve_label
from reportgen.results.evaluation import Evaluation
from reportgen.results.names import Names
from reportgen.results.setting import Setting
from reportgen.stats.counts import Counts
from reportgen.stats.objective import MATRIX, Objective
from reportgen.stats.point import Point
from reportgen.stats.thresholds import Trace
from reportgen.values import ascending, is_number, params_key
from reportgen.wording import exact


@dataclass(frozen=True, eq=False)
class Track:
    name: str
    counts: Counts
    marks: Floats  # the threshold at each point, or the swept parameter's value; NaN for none
    chosen: int  # the setting's own best point, or the rule in use
    prefix: str = ""
    words: Mapping[Any, str] = field(default_factory=dict)  # for marks that are not written as plain numbers

    @classmethod
    def of(cls, name: str, trace: Trace, point: Point, levels: Sequence[str] = ()) -> Self:
        """The traced curve, through this point and with the point's own threshold."""
        flagged, at = trace.tp + trace.fp, point.tp + point.fp
        fresh = np.append(True, np.diff(flagged) > 0)
        fresh[-2:] = flagged[-2] < flagged[-1] and fresh[-2], True
        before, after = fresh & (flagged < at), fresh & (flagged > at)

        def through(values: Floats, value: float | None) -> Floats:
            return np.concatenate([values[before], np.array([value], float), values[after]])

        counts = trace.counts._replace(tp=through(trace.tp, point.tp), fp=through(trace.fp, point.fp))
        if len(trace.costs):
            counts = counts._replace(spent=through(trace.costs[0], point.spent))
        marks = through(trace.thresholds, point.threshold)
        words = {mark: level_at(mark, point.direction, levels) for mark in marks[np.isfinite(marks)]} if levels else {}
        return cls(name, counts, marks, int(before.sum()), words=words)

    def text(self, at: int) -> str:
        return self.prefix + (self.words.get(self.marks[at]) or exact(self.marks[at]))

    def round_marks(self, progress: Floats, count: int) -> Ints:
        """About `count` points, evenly spread by `progress`, each the roundest near its place.

        `progress` is NaN where a point is out of view. The chosen point is left out, and so are those next to it.
        """
        usable = np.isfinite(self.marks) & np.isfinite(progress)
        usable[self.chosen] = False
        if usable.sum() <= count:
            return usable.nonzero()[0]
        place = (progress - np.nanmin(progress)) / (np.nanmax(progress) - np.nanmin(progress) + 1e-300) * count
        usable &= ~(abs(place - place[self.chosen]) < 0.35)
        picked: list[int] = []
        for slot in range(count):
            off = abs(place - slot - 0.5)
            spaced = place - place[picked[-1]] > 0.45 if picked else True
            if len(near := (usable & (off <= 0.5) & spaced).nonzero()[0]):
                picked.append(near[np.argmin(off[near] + [_digits(mark) for mark in self.marks[near]])])
        return np.array(picked, np.intp)


def _digits(number: float) -> float:
    """How unround a number is: its significant digits, with a final 5 as half of one."""
    digits = exact(abs(number)).partition("e")[0].replace(".", "").strip("0")
    return len(digits) - 0.5 * digits.endswith("5")


def setting_track(evaluation: Evaluation, setting: Setting, name: str = "") -> Track:
    """Of two classes, through the setting's own best point."""
    (trace,) = evaluation.traces[setting.id].values()
    return Track.of(name, trace, setting.point, setting.levels)


def subject_tracks(evaluation: Evaluation, name: str = "") -> dict[str, Track]:
    """For each traced target, through the threshold of the rule that the report is about, or else its own best."""
    rule, subject = evaluation.decision.subject, evaluation.subject
    return {
        target: Track.of(
            name, trace, subject.own_points.get(target) or rule.observed.by_target[target].point, subject.levels
        )
        for target, trace in evaluation.traces[rule.setting].items()
        if target != MATRIX
    }


def shaded_objective(evaluation: Evaluation, name: str) -> Objective:
    """With the conditions that a place in one target's ROC chart decides, and any margin fitted to that target."""
    objective, sizes = evaluation.objective.on(name), evaluation.decision.subject.observed.by_target[name].sizes
    metric_params = objective.metric_params
    shaded = [
        own
        for own in objective.conditions
        if not (metric_params.review or (own.name == "cost" and metric_params.costs_by_row))
    ]
    return replace(
        objective, conditions=tuple(shaded), margin=objective.margin and replace(objective.margin, sizes=sizes)
    )


def leading_settings(evaluation: Evaluation) -> list[Setting]:
    """The one that the report is about, and then the others by rank."""
    return list(dict.fromkeys([evaluation.subject, *evaluation.ranked]))


def ranked_tracks(evaluation: Evaluation, leaders: Sequence[Setting], most: int = 48) -> list[Track]:
    """Of some `leading_settings`, each with a label of about `most` characters at most."""
    names = [curve_label(evaluation, setting.id, most) for setting in leaders]
    others = (setting_track(evaluation, setting, name) for setting, name in zip(leaders[1:], names[1:], strict=True))
    return [*subject_tracks(evaluation, names[0]).values(), *others]


def answer_tracks(names: Names, settings: Sequence[Setting]) -> list[Track]:
    """Yes/no answers give a point each. Those that differ only in one swept number are joined up."""
    params = [setting.id.params for setting in settings]
    numeric = [name for name in params[0] if all(is_number(own.get(name)) for own in params)]
    swept = max(reversed(numeric), key=lambda name: len({own[name] for own in params}), default="")
    families = defaultdict(list)
    for setting in settings:
        rest = {name: value for name, value in setting.id.params.items() if name != swept}
        families[params_key(rest), (names.params(rest) + setting.id.suffix).strip()].append(setting)
    tracks = []
    for (_, name), family in families.items():
        ordered = sorted(family, key=lambda setting: ascending(setting.id.params.get(swept)))
        counts = Counts(*np.array([setting.point.counts for setting in ordered]).T)
        marks = np.array([setting.id.params.get(swept) for setting in ordered], float)
        spelt = {(value := own.id.params.get(swept)): names.value(swept, value) for own in ordered}
        tracks.append(Track(name, counts, marks, ordered.index(family[0]), f"{names.parameter(swept)}=", spelt))
    return tracks
