"""Counts at some thresholds, from which follow those of any review zone between two of them."""

from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.stats.counts import Counts
from reportgen.stats.curve import Curve

_ENDS = np.array([(0, 0, 0, 0), *product((0, 1), repeat=4)])  # a tile's first pair, and then its corners


class Cuts(NamedTuple):
    """What lies from each of some descending thresholds on, which are along the first axis."""

    flagging: Counts
    reviewing: Any = None  # with costs by row, what it adds to review those rows in place of clearing them

    @classmethod
    def of(cls, curve: Curve, thresholds: Floats) -> Self:
        return cls(curve.counts(thresholds), curve.costs and curve.costs.reviewing(thresholds))

    def zone(self, upper: Any, lower: Any) -> Counts:
        """If the rows are flagged from the `upper` threshold on, and the rest are reviewed from the `lower` on."""
        whole, flagged = self.flagging, self.flagging.at(upper)
        counts = flagged._replace(reviewed_pos=whole.tp[lower] - flagged.tp, reviewed_neg=whole.fp[lower] - flagged.fp)
        if self.reviewing is None:
            return counts
        return counts._replace(spent=flagged.spent - self.reviewing[upper] + self.reviewing[lower])

    def corners(self, upper: Ints, lower: Ints, width: int) -> Counts:
        """Of the tiles that start at these pairs. Every metric takes its extremes over a tile at one of them."""
        whole, last = self.flagging, len(self.flagging.tp) - 1
        upper_tp, upper_fp, lower_tp, lower_fp = (
            np.minimum(start + (width - 1) * ends[:, None], last)
            for start, ends in zip((upper, upper, lower, lower), _ENDS.T, strict=True)
        )
        tp, fp = whole.tp[upper_tp], whole.fp[upper_fp]
        corners = whole._replace(
            tp=tp, fp=fp, reviewed_pos=whole.tp[lower_tp] - tp, reviewed_neg=whole.fp[lower_fp] - fp
        )
        if self.reviewing is None:
            return corners
        starts, spent = np.arange(0, last + 1, width), np.tile(self.zone(upper, lower).spent, (len(_ENDS), 1))
        for row, extreme in ((1, np.minimum), (2, np.maximum)):
            above, within = (extreme.reduceat(own, starts) for own in (whole.spent - self.reviewing, self.reviewing))
            spent[row] = above[upper // width] + within[lower // width]
        return corners._replace(spent=spent)
