"""The exact ROC curve, held as two sorted arrays.

Sorting the classes apart needs no argsort, and any point of the curve is then a binary search away, so the
curve itself is never written out. A threshold of NaN sorts after every score and so flags nothing.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple, Self, TypeVar

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, distinct, for_each, run_starts
from reportgen.deploy.policy import Direction, oriented
from reportgen.lazy import lazy
from reportgen.stats.costs import CostCurve, RowCosts
from reportgen.stats.counts import Counts

Result = TypeVar("Result")

_SIDES: tuple[Literal["right"], Literal["left"]] = ("right", "left")
_CHUNK = 1 << 14  # keeps the temporaries of a long curve in the processor's cache


@dataclass(frozen=True, eq=False)
class SortedScores:
    """One class's scores, ascending. With weights, `tail[i]` is the weight of `scores[i:]`."""

    scores: Floats
    tail: Floats | None
    total: float

    @classmethod
    def of(cls, member: Bools, scores: Floats, weights: Floats | None, own: Floats) -> Self:
        """`own` is room for the members' scores."""
        filled = 0
        for start in range(0, len(scores), _CHUNK):  # `compress` first lists every index that it keeps
            part = scores[start : start + _CHUNK].compress(member[start : start + _CHUNK])
            own[filled : (filled := filled + len(part))] = part
        if weights is None:
            own.sort()
            return cls(own, None, float(len(own)))
        order = own.argsort()
        tail = np.zeros(len(own) + 1)
        tail[:-1] = weights.compress(member)[order][::-1].cumsum()[::-1]
        own[:] = own[order]
        return cls(own, tail, float(tail[0]))

    def weight_from(self, index: Ints) -> Floats:
        return self.total - index if self.tail is None else self.tail[index]

    def flagged(self, thresholds: Floats) -> Floats:
        return self.weight_from(self.scores.searchsorted(thresholds))

    def search(self, ascending: Floats, side: Literal["left", "right"]) -> Ints:
        """`searchsorted`, within the only stretch where these keys can fall."""
        start, stop = (int(self.scores.searchsorted(key, side)) for key in (ascending[0], ascending[-1]))
        if stop - start > 3 * len(ascending):
            return self.scores[start:stop].searchsorted(ascending, side) + start
        # With keys this dense a merge is quicker, and a stable sort of two sorted runs is one.
        runs = [ascending, self.scores[start:stop]]
        order = np.concatenate(runs if side == "left" else runs[::-1]).argsort(kind="stable")
        places = (order < len(ascending) if side == "left" else order >= stop - start).nonzero()[0]
        return places - np.arange(-start, len(ascending) - start)

    def above_and_reached(self, ascending: Floats) -> tuple[Floats, Floats]:
        """The weight above each of these scores, and that from each on. Without ties they are one array."""
        first = self.search(ascending, "left")
        reached = self.weight_from(first)
        has_ties = (self.scores.take(first, mode="clip") == ascending).any()
        return self.weight_from(self.search(ascending, "right")) if has_ties else reached, reached

    def share_above(self, ascending: Floats) -> Floats:
        """For each of these scores, the share of the class that outranks it. A tie counts half."""
        above, reached = self.above_and_reached(ascending)
        return (above + reached) / self.total / 2

    def at_shares(self, shares: Floats) -> Floats:
        """Quantiles: the scores that have about these shares of the class below them."""
        if self.tail is None:
            return self.scores[(shares * (len(self.scores) - 1) + 0.5).astype(np.intp)]
        above = self.tail[::-1].searchsorted((1 - shares) * self.total)
        # The lowest scores may weigh too little to show in the total, and are the lowest all the same.
        return self.scores.take((len(self.scores) - above) * (shares > 0), mode="clip")


class Steps(NamedTuple):
    """The counts just before and just after each distinct score of a positive is flagged."""

    tp_before: Floats
    tp: Floats
    fp_before: Floats
    fp: Floats


class Boxes(NamedTuple):
    """A curve cut at some ascending thresholds. A box lies between each and the next."""

    marks: Floats
    pos_edges: Ints  # their places among each class's scores
    neg_edges: Ints
    tp: Floats
    fp: Floats


@dataclass(frozen=True, eq=False)
class Curve:
    """Flags `score >= threshold`. In the other `direction` the scores are held negated, which loses nothing."""

    pos: SortedScores
    neg: SortedScores
    direction: Direction
    costs: CostCurve | None
    volume: float

    @classmethod
    def of(
        cls,
        positive: Bools,
        scores: Floats,
        weights: Floats | None = None,
        direction: Direction = ">=",
        costs: RowCosts | None = None,
        volume: float = math.nan,
    ) -> Self:
        scores = oriented(scores, direction)
        room, split = np.empty(len(scores), scores.dtype), np.count_nonzero(positive)
        sides = [(positive, scores, weights, room[:split]), (~positive, scores, weights, room[split:])]
        pos, neg = for_each(SortedScores.of, sides, len(scores))
        return cls(pos, neg, direction, costs and CostCurve(scores, costs), volume)

    @property
    def dtype(self) -> np.dtype[np.floating]:
        return self.pos.scores.dtype

    @property
    def nothing(self) -> Floats:
        """The threshold that flags nothing, as an array of one."""
        return np.array([np.nan], self.dtype)

    def rescaled(self) -> Self:
        """With weights that add up to about 1, so that their products stay in range. A power of two loses nothing."""
        if self.pos.tail is None or self.neg.tail is None:
            return self
        power = -math.frexp(self.pos.total + self.neg.total)[1]
        pos, neg = (
            SortedScores(side.scores, np.ldexp(tail, power), math.ldexp(side.total, power))
            for side, tail in ((self.pos, self.pos.tail), (self.neg, self.neg.tail))
        )
        return replace(self, pos=pos, neg=neg)

    def signed(self, threshold: float) -> float:
        """Converts a threshold between the user's scale and the curve's."""
        return oriented(threshold, self.direction) + 0.0

    @property
    def has_two_scores(self) -> bool:
        """Whether there are at most two distinct scores, so that the curve is really one point."""
        sides = (self.pos.scores, self.neg.scores)
        low, high = min(scores[0] for scores in sides), max(scores[-1] for scores in sides)
        return all(scores.searchsorted(low, "right") >= scores.searchsorted(high) for scores in sides)

    def counts(self, thresholds: Floats) -> Counts:
        tp, fp = self.pos.flagged(thresholds), self.neg.flagged(thresholds)
        spent = self.costs.spent(thresholds) if self.costs else 0
        return Counts(tp, fp, self.pos.total, self.neg.total, spent=spent, volume=self.volume)

    def landmarks(self, size: int, corner: bool = False) -> Floats:
        """Ascending scores, `size` to a class, that cut the curve into short stretches.

        With `corner`, more are placed where few positives are missed or few negatives flagged.
        """
        shares = _shares(size, corner)
        return distinct(self.pos.at_shares(shares), self.neg.at_shares(1 - shares))

    @lazy
    def boxes(self) -> Boxes:
        """About √n of them, so that searching the boxes takes as long as searching within one."""
        size = 2 + math.isqrt(len(self.pos.scores) + len(self.neg.scores))
        return self.cut_at(np.concatenate([self.landmarks(size), self.nothing]))

    def cut_at(self, marks: Floats) -> Boxes:
        pos_edges, neg_edges = self.pos.scores.searchsorted(marks), self.neg.scores.searchsorted(marks)
        return Boxes(marks, pos_edges, neg_edges, self.pos.weight_from(pos_edges), self.neg.weight_from(neg_edges))

    def within(self, boxes: Boxes, kept: Bools) -> Floats:
        """The distinct scores in the `kept` boxes, ascending, and the threshold that flags nothing."""
        first, stop = kept.argmax(), len(kept) - kept[::-1].argmax()
        inside = (
            side.scores[edges[first] : edges[stop]][kept[first:stop].repeat((edges[1:] - edges[:-1])[first:stop])]
            for side, edges in ((self.pos, boxes.pos_edges), (self.neg, boxes.neg_edges))
        )
        return distinct(*inside, self.nothing)

    def heights(self, fpr: Floats) -> Floats:
        """The recall at each false alarm rate between 0 and 1, interpolated linearly where scores tie."""
        scores, wanted = self.neg.scores, fpr * self.neg.total
        taken = np.ceil(wanted).astype(np.intp) if self.neg.tail is None else self.neg.tail[::-1].searchsorted(wanted)
        at = scores.take(len(scores) - taken, mode="clip")
        (tp_before, fp_before), (tp, fp) = (
            [own.weight_from(own.scores.searchsorted(at, side)) for own in (self.pos, self.neg)] for side in _SIDES
        )
        heights: Floats = tp_before + (tp - tp_before) * (wanted - fp_before) / np.maximum(fp - fp_before, 1e-300)
        return heights / self.pos.total

    def next_below(self, score: float) -> float | None:
        """The highest score under this one."""
        sides = (self.pos.scores, self.neg.scores)
        found = [(scores, scores.searchsorted(scores.dtype.type(score))) for scores in sides]
        return max((float(scores[index - 1]) for scores, index in found if index), default=None)

    def over_steps(self, measure: Callable[[Steps], Result]) -> list[Result]:
        """Measures the curve's rises a chunk at a time. Areas and their variances are sums of such measures."""
        scores = self.pos.scores
        cuts = dict.fromkeys([0, *scores.searchsorted(scores[_CHUNK::_CHUNK]).tolist(), len(scores)])
        rows = len(scores) + len(self.neg.scores)
        return for_each(lambda start, stop: measure(self._steps(start, stop)), pairwise(cuts), rows)

    def _steps(self, start: int, stop: int) -> Steps:
        values = self.pos.scores[start:stop]
        is_new = run_starts(values)
        if is_new.all():
            edges = np.arange(start, stop + 1)
        else:
            edges, values = np.append(is_new, True).nonzero()[0] + start, values[is_new]
        tp, (fp_before, fp) = self.pos.weight_from(edges), self.neg.above_and_reached(values)
        return Steps(tp_before=tp[1:], tp=tp[:-1], fp_before=fp_before, fp=fp)


@lru_cache
def _shares(size: int, corner: bool) -> Floats:
    even = np.linspace(0, 1, size)
    return np.concatenate([even, np.geomspace(1e-7, 0.3, size // 2)]) if corner else even
