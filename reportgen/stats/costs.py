"""Costs that vary from row to row, and how far their mean could be off."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.lazy import lazy
from reportgen.stats.metrics import Costs


class RowCosts(NamedTuple):
    """What each row costs, times its weight, if it is cleared; and how much more if it is flagged, or reviewed."""

    cleared: Floats
    flagging: Floats
    reviewing: Floats | None  # if any row can be

    @classmethod
    def of(cls, positive: Bools, costs: Costs, weights: Floats | None, review: bool) -> Self:
        cleared, flagged = np.where(positive, costs.fn, costs.tn), np.where(positive, costs.tp, costs.fp)
        reviewing = costs.review + np.where(positive, costs.tp, costs.tn) - cleared if review else None
        return cls._weighted(weights, cleared, flagged - cleared, reviewing)

    @classmethod
    def of_answers(cls, is_right: Bools, costs: Costs, weights: Floats | None) -> Self:
        """Where each case gets one class. To answer it stands for flagging, and to ask a person for clearing."""
        reviewed = np.broadcast_to(costs.review + costs.tp, len(is_right))
        return cls._weighted(weights, reviewed, np.where(is_right, costs.tp, costs.of_one_answer.fn) - reviewed, None)

    @classmethod
    def _weighted(cls, weights: Floats | None, *columns: Floats | None) -> Self:
        return cls._make(own if own is None or weights is None else own * weights for own in columns)

    def under(self, flagged: Bools, reviewed: Bools | None = None) -> Floats:
        """Each row's cost under a rule."""
        spent = self.cleared + self.flagging * flagged
        return spent if reviewed is None or self.reviewing is None else spent + self.reviewing * reviewed


@dataclass(frozen=True, eq=False)
class CostCurve:
    """The total cost at any threshold. The rows are sorted only if it is asked for."""

    scores: Floats  # with the most positive highest
    costs: RowCosts

    @lazy
    def _order(self) -> Ints:
        return self.scores.argsort()

    @lazy
    def _sorted(self) -> Floats:
        return self.scores.take(self._order)

    @lazy
    def _spent(self) -> Floats:
        return self._tail(self.costs.flagging, float(self.costs.cleared.sum()))

    @lazy
    def _reviewing(self) -> Floats:
        assert self.costs.reviewing is not None
        return self._tail(self.costs.reviewing, 0)

    def _tail(self, steps: Floats, start: float) -> Floats:
        """Entry i adds up the steps of the sorted rows from i on."""
        tail = np.empty(len(steps) + 1)
        tail[:-1], tail[-1] = steps.take(self._order), start
        tail[::-1].cumsum(out=tail[::-1])
        return tail

    def spent(self, thresholds: Floats) -> Floats:
        """If the rows from each threshold on are flagged, and the rest cleared."""
        return self._spent[self._sorted.searchsorted(thresholds)]

    def reviewing(self, thresholds: Floats) -> Floats | None:
        """What it adds to review the rows from each threshold on, in place of clearing them."""
        return None if self.costs.reviewing is None else self._reviewing[self._sorted.searchsorted(thresholds)]

    def extremes(self, marks: Floats) -> tuple[Floats, Floats]:
        """The least and the most that is spent between each of these ascending thresholds and the next."""
        starts = self._sorted.searchsorted(marks[:-1])
        return np.minimum.reduceat(self._spent, starts), np.maximum.reduceat(self._spent, starts)


class CostSpread(NamedTuple):
    """How far a mean cost could be off, when a few huge amounts may make up much of it."""

    variance: float = 0.0
    lump: float = 0.0  # the part of the mean that one of those amounts is
    unseen: float = 0.0  # the same for a mistake that these rows happen to lack

    @classmethod
    def of(cls, spent: Floats, stakes: Floats, weights: Floats | None, groups: Ints | None) -> Self:
        """`spent` is each row's weighted cost, and `stakes` what a mistake on it would add."""
        total = len(spent) if weights is None else weights.sum()
        parts = (spent - spent.sum() / total * (1 if weights is None else weights)) / total
        if groups is not None:
            parts = np.bincount(groups, parts)
        squares, at_stake = parts * parts, np.square(stakes / total)
        variance, exposure = float(squares.sum()), float(at_stake.sum())
        lump = float(squares @ parts) / variance if variance else 0.0
        return cls(variance, lump, float(at_stake @ abs(stakes)) / total / exposure if exposure else 0.0)

    def shift(self, z: Any) -> Any:
        """The score bound that lies `z` deviations above the mean, less the mean.

        It is Wilson's idea, for a sum of lumps: the higher the true mean, the greater its variance.
        """
        lump = np.where(z > 0, max(self.lump, self.unseen), self.lump)
        continuity = (z > 0) * self.unseen / 2
        return continuity + z * np.sqrt(self.variance + (z * lump / 2) ** 2) + z**2 * lump / 2

    def times(self, growth: float) -> Self:
        """With so many times the rows."""
        return type(self)(*(own / growth for own in self))
