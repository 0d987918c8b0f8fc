"""Curves as the figures and tables show them: points, and the words to write at some of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.results.setting import Outcome, Setting
from reportgen.stats.metrics import Counts
from reportgen.values import Value, ascending, is_number, params_key, setting_name
from reportgen.wording import exact, shortened


@dataclass(frozen=True, eq=False)
class Track:
    name: str
    counts: Counts
    marks: Floats  # the threshold at each point, or the swept parameter's value; NaN for none
    chosen: int  # the setting's own best point
    prefix: str = ""

    @classmethod
    def of(cls, name: str, outcome: Outcome) -> Self:
        """The traced curve, through the best point and with that point's own threshold."""
        trace, point = outcome.trace, outcome.choice.point
        assert trace is not None
        flagged, at = trace.tp + trace.fp, point.tp + point.fp
        fresh = np.append(True, np.diff(flagged) > 0)
        fresh[-2:] = flagged[-2] < flagged[-1] and fresh[-2], True
        before, after = fresh & (flagged < at), fresh & (flagged > at)

        def through(values: Floats, value: float | None) -> Floats:
            return np.concatenate([values[before], np.array([value], float), values[after]])

        counts = Counts(through(trace.tp, point.tp), through(trace.fp, point.fp), trace.tp[-1], trace.fp[-1])
        return cls(name, counts, through(trace.thresholds, point.threshold), int(before.sum()))

    def text(self, at: int) -> str:
        return self.prefix + exact(self.marks[at])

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


def answer_tracks(settings: Sequence[Setting]) -> list[Track]:
    """Yes/no answers give a point each. Those that differ only in one swept number are joined up."""
    numeric = [name for name in settings[0].params if all(is_number(each.params.get(name)) for each in settings)]
    swept = max(reversed(numeric), key=lambda name: len({each.params[name] for each in settings}), default="")
    families = defaultdict(list)
    for setting in settings:
        rest = {name: value for name, value in setting.params.items() if name != swept}
        name = (setting_name(rest) + " (flipped)" * setting.flipped).strip()
        families[params_key(rest), name].append(setting)
    tracks = []
    for (_, name), family in families.items():
        ordered = sorted(family, key=lambda each: ascending(each.params.get(swept)))
        counts = Counts(*np.array([each.point.counts for each in ordered]).T)
        marks = np.array([each.params.get(swept) for each in ordered], float)
        tracks.append(Track(name, counts, marks, ordered.index(family[0]), f"{swept}="))
    return tracks


def short_names(settings: Sequence[Setting]) -> list[str]:
    """Names for a figure. Long ones keep only the parameters that tell these settings apart."""
    if all(len(setting.name) <= 48 for setting in settings):
        return [setting.name for setting in settings]
    shared = frozenset.intersection(*(params_key(setting.params) for setting in settings))
    differing = [
        {name: value for name, value in each.params.items() if not params_key({name: value}) <= shared}
        for each in settings
    ]
    return [
        setting_name({name: _brief(value) for name, value in own.items()}) + " (flipped)" * setting.flipped
        if own
        else setting.name
        for setting, own in zip(settings, differing, strict=True)
    ]


def _brief(value: Value) -> Value:
    return shortened(value, 18) if isinstance(value, str) else value


def ranked_tracks(ranked: Sequence[Setting], most: int = 200) -> list[Track]:
    """A track for each of the leading settings, named by its rank and, if no longer than `most`, its parameters."""
    names = short_names(ranked)
    if len(ranked) > 1:
        names = [f"#{rank} {name if len(name) <= most else ''}".strip() for rank, name in enumerate(names, 1)]
    return [Track.of(name, setting.outcome) for name, setting in zip(names, ranked, strict=True)]
