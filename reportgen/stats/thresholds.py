"""Thresholds that are short to print and give the very same counts when typed back in."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from reportgen.arrays import Floats, distinct
from reportgen.deploy.policy import Cutoff, Direction, oriented
from reportgen.stats.counts import Counts
from reportgen.stats.curve import Curve
from reportgen.stats.cuts import Cuts


def between(low: float, high: float, dtype: np.dtype[Any], share: float = 0.5) -> float:
    """The shortest decimal that flags `high` but not `low`, from the middle `share` of their gap.

    It does so whether it is compared as a double or in the scores' own precision.
    """
    if high == math.inf:  # JSON cannot hold that, and any number above `low` gives the same counts
        return 0.0 if low < 0 else between(low, min(2 * low + 2, float(np.finfo(dtype).max)), dtype)
    middle, reach = low / 2 + high / 2, (high / 2 - low / 2) * share
    if 0 < reach < math.inf and abs(middle) < 1.7e308:
        coarse = max(-math.ceil(math.log10(reach)) - 1, -307)  # any coarser could round past the largest double
        for digits in (coarse, coarse + 1, coarse + 2):
            short = round(middle, digits)
            if (
                abs(short - middle) <= reach
                and low < short <= high
                and (dtype.itemsize == 8 or dtype.type(short) > low)
            ):
                return short
    return high


@dataclass(frozen=True, eq=False)
class Trace:
    """Exact points along a curve, for drawing and exploring, from flagging nothing to flagging all.

    The thresholds are on the user's scale, round where they can be, and NaN at both ends.
    """

    thresholds: Floats
    tp: Floats
    fp: Floats
    costs: Floats  # with costs by row: the total, and what it adds to review in place of clearing
    volume: float

    @property
    def counts(self) -> Counts:
        spent = self.costs[0] if len(self.costs) else 0
        return Counts(self.tp, self.fp, self.tp[-1], self.fp[-1], spent=spent, volume=self.volume)

    @property
    def cuts(self) -> Cuts:
        return Cuts(self.counts, self.costs[1] if len(self.costs) > 1 else None)


def cutoff_of(thresholds: Floats, at: int, direction: Direction) -> Cutoff:
    """At one of a trace's thresholds."""
    if 0 < at < len(thresholds) - 1:
        return Cutoff("threshold", float(thresholds[at]), direction)
    return Cutoff("all" if at else "none", None, direction)


def trace_curve(curve: Curve, size: int) -> Trace:
    sides = (curve.pos, curve.neg)
    if all(len(side.scores) for side in sides):
        marks = curve.landmarks(size, corner=True)
    else:  # as when every answer is right
        marks = distinct(*(side.at_shares(np.linspace(0, 1, size)) for side in sides if len(side.scores)))
    inner = np.array([between(low, high, curve.dtype, share=0.98) for high, low in pairwise(marks[::-1].tolist())])
    counts, reviewing = Cuts.of(curve, np.concatenate([[np.nan], inner, [-np.inf]]).astype(curve.dtype))
    thresholds = np.concatenate([[np.nan], oriented(inner, curve.direction) + 0.0, [np.nan]])
    costs = np.array([own for own in (counts.spent, reviewing) if np.ndim(own)])
    return Trace(thresholds, counts.tp, counts.fp, costs, curve.volume)
