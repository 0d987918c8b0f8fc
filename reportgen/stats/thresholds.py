"""Thresholds that are short to print and give the very same counts when typed back in."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.deploy.policy import oriented
from reportgen.stats.curve import Curve
from reportgen.stats.metrics import Counts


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

    @property
    def counts(self) -> Counts:
        return Counts(self.tp, self.fp, self.tp[-1], self.fp[-1])


def trace_curve(curve: Curve, size: int) -> Trace:
    marks, dtype = curve.landmarks(size, corner=True)[::-1].tolist(), curve.dtype
    inner = np.array([between(low, high, dtype, share=0.98) for high, low in pairwise(marks)])
    counts = curve.counts(np.concatenate([[np.nan], inner, [-np.inf]]).astype(dtype))
    thresholds = np.concatenate([[np.nan], oriented(inner, curve.direction) + 0.0, [np.nan]])
    return Trace(thresholds, counts.tp, counts.fp)
