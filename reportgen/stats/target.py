"""One class against the rest. A twin, a fold and a slice are just more of these."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, run_starts
from reportgen.deploy.policy import Direction, oriented
from reportgen.lazy import lazy
from reportgen.stats.costs import RowCosts
from reportgen.stats.counts import Counts
from reportgen.stats.curve import Curve
from reportgen.stats.resampling import Blocks

_CHUNK = 1 << 16


@dataclass(frozen=True, eq=False)
class Target:
    positive: Bools
    scores: Floats
    weights: Floats | None = None
    direction: Direction = ">="
    costs: RowCosts | None = None  # if they vary by row
    volume: float = math.nan  # the cases in one period

    @lazy
    def curve(self) -> Curve:
        return Curve.of(self.positive, self.scores, self.weights, self.direction, self.costs, self.volume)

    @lazy
    def n_pos(self) -> int:
        return int(np.count_nonzero(self.positive))

    @property
    def has_both_classes(self) -> bool:
        return 0 < self.n_pos < len(self.positive)

    @property
    def mass(self) -> Floats:
        """Each row's weight."""
        return np.ones(len(self.positive)) if self.weights is None else self.weights

    def counts(self, flagged: Bools, reviewed: Bools | None = None) -> Counts:
        def weight(rows: Bools) -> Any:
            return np.count_nonzero(rows) if self.weights is None else self.weights[rows].sum()

        sides = (self.positive, ~self.positive)
        tp, fp = (weight(flagged & side) for side in sides)
        # By a difference, so that rounding leaves no miss where there is none.
        held = (tp, fp) if reviewed is None else [weight((flagged | reviewed) & side) for side in sides]
        spent = self.costs.under(flagged, reviewed).sum() if self.costs else 0
        return Counts(tp, fp, weight(sides[0]), weight(sides[1]), held[0] - tp, held[1] - fp, spent, self.volume)

    def block_counts(self, flagged: Bools, reviewed: Bools, blocks: Blocks) -> Counts:
        """For each block."""
        totals = np.zeros(6 * blocks.size)
        for start in range(0, len(flagged), _CHUNK):
            rows = slice(start, start + _CHUNK)
            cells = blocks.of_row[rows].astype(np.intp) * 6 + self.positive[rows] * 3 + flagged[rows] * 2
            weights = None if self.weights is None else self.weights[rows]
            totals += np.bincount(cells + reviewed[rows], weights, len(totals))
        tn, asked_neg, fp, fn, asked_pos, tp = totals.reshape(-1, 6).T
        spent = np.bincount(blocks.of_row, self.costs.under(flagged, reviewed), blocks.size) if self.costs else 0 * tp
        return Counts(tp, fp, tp + asked_pos + fn, fp + asked_neg + tn, asked_pos, asked_neg, spent, self.volume)

    @lazy
    def order(self) -> Ints:
        """The rows, from the least positive score to the most."""
        return oriented(self.scores, self.direction).argsort()

    @lazy
    def ranks(self) -> Ints:
        """Each row's place among the distinct scores, in that order."""
        ranks = np.empty_like(self.order)
        ranks[self.order] = run_starts(self.scores[self.order]).cumsum() - 1
        return ranks

    def share_below(self, mass: Floats) -> Floats:
        """For each row, the share of `mass` that it outranks. A tie counts half."""
        return midshares(np.bincount(self.ranks, mass))[self.ranks]


def midshares(by_rank: Floats | Ints) -> Floats:
    """For each rank, the share of the mass that lies below it, with half of its own."""
    up_to = by_rank.cumsum()
    shares: Floats = (up_to - by_rank / 2) / up_to[-1]
    return shares
