"""A rule with less and less, or more and more, left to a person."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.arrays import Floats
from reportgen.deploy.policy import Cutoff
from reportgen.stats.counts import Counts, Tally
from reportgen.stats.metrics import MetricParams
from reportgen.stats.point import Point
from reportgen.stats.thresholds import Trace, cutoff_of

_STEPS = np.linspace(0, 1, 150)


@dataclass(frozen=True, eq=False)
class ReviewPath:
    """From reviewing nothing to reviewing all, by way of the rule itself."""

    cutoffs: list[Cutoff]
    counts: Counts  # under `top` all cases are positives, so that `tp` are the right answers and `fn` the wrong
    chosen: int

    @classmethod
    def of(cls, trace: Trace, point: Point) -> Self:
        """Under `top`, the trace is of the top score, and the point is the classes' taken together."""
        cutoffs, counts = (_by_top_score if point.kind == "top" else _widening)(trace, point)
        own = point.counts._replace(fp=0, negatives=0, reviewed_neg=0) if point.kind == "top" else point.counts
        fresh = np.append(True, np.diff(counts.reviewed) > 0)
        before, after = (fresh & (side * (counts.reviewed - own.reviewed) > 1e-9 * own.total) for side in (-1, 1))
        fields = (
            np.concatenate([many[before], [one], many[after]]) if np.ndim(many) else many
            for many, one in zip(counts, own, strict=True)
        )
        kept = [*(cutoffs[at] for at in before.nonzero()[0]), point.bare(), *(cutoffs[at] for at in after.nonzero()[0])]
        return cls(kept, Counts(*fields), int(before.sum()))

    @property
    def is_top(self) -> bool:
        return self.cutoffs[0].kind == "top"

    @property
    def reviewed(self) -> Floats:
        shares: Floats = self.counts.reviewed / self.counts.total
        return shares

    def tally(self, metric_params: MetricParams) -> Tally:
        """What its metrics are worked out from."""
        if not self.is_top:
            return self.counts
        *sums, volume = self.counts
        return metric_params.agreement(Counts(*np.array(np.broadcast_arrays(*sums))[:, None])._replace(volume=volume))


def _cutoffs(trace: Trace, point: Point) -> list[Cutoff]:
    return [cutoff_of(trace.thresholds, at, point.direction) for at in range(len(trace.thresholds))]


def _by_top_score(trace: Trace, point: Point) -> tuple[list[Cutoff], Counts]:
    answered = trace.counts.at(slice(None, None, -1))
    counts = answered._replace(
        fp=0, positives=answered.total, negatives=0, reviewed_pos=answered.total - answered.flagged
    )
    return [Cutoff("top", None, point.direction, review=own) for own in _cutoffs(trace, point)[::-1]], counts


def _widening(trace: Trace, point: Point) -> tuple[list[Cutoff], Counts]:
    """Both thresholds move at once: inwards to where they would make the fewest mistakes, and outwards to the ends."""
    flagged, last, counts = trace.counts.flagged, len(trace.tp) - 1, point.counts
    upper = max(int(flagged.searchsorted(counts.flagged, "right")) - 1, 0)
    lower = min(max(int(flagged.searchsorted(counts.flagged + counts.reviewed)), upper), last)
    middle = upper + int((trace.fp - trace.tp)[upper : lower + 1].argmin())
    uppers, lowers = (
        np.concatenate([middle + (own - middle) * _STEPS, own + (end - own) * _STEPS]).round().astype(np.intp)
        for own, end in ((upper, 0), (lower, last))
    )
    plain = _cutoffs(trace, point)
    cutoffs = [replace(plain[high], review=plain[low]) for high, low in zip(uppers, lowers, strict=True)]
    return cutoffs, trace.cuts.zone(uppers, lowers)
