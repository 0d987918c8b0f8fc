"""One class against the rest. A twin, a fold and a slice are just more of these."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, run_starts
from reportgen.deploy.policy import Direction
from reportgen.lazy import lazy
from reportgen.stats.curve import Curve
from reportgen.stats.metrics import Counts
from reportgen.stats.resampling import Blocks

_CHUNK = 1 << 16


@dataclass(frozen=True, eq=False)
class Target:
    positive: Bools
    scores: Floats
    weights: Floats | None = None
    direction: Direction = ">="

    @lazy
    def curve(self) -> Curve:
        return Curve.of(self.positive, self.scores, self.weights, self.direction)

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

    def counts(self, flagged: Bools) -> Counts:
        positive = self.positive
        masks = (flagged & positive, flagged & ~positive, positive, ~positive)
        return Counts(*(np.count_nonzero(mask) if self.weights is None else self.weights[mask].sum() for mask in masks))

    def block_counts(self, flagged: Bools, blocks: Blocks) -> Floats:
        """The four fields of `Counts`, for each block."""
        totals = np.zeros(4 * blocks.size)
        for start in range(0, len(flagged), _CHUNK):
            rows = slice(start, start + _CHUNK)
            cells = blocks.of_row[rows].astype(np.intp) * 4 + self.positive[rows] * 2 + flagged[rows]
            totals += np.bincount(cells, None if self.weights is None else self.weights[rows], len(totals))
        tn, fp, fn, tp = totals.reshape(-1, 4).T
        return np.array([tp, fp, tp + fn, fp + tn], float)

    @lazy
    def _ranks(self) -> Ints:
        """Each row's place among the distinct scores, from the least positive."""
        order = self.scores.argsort()
        ascending = run_starts(self.scores[order]).cumsum()
        ranks = np.empty_like(order)
        ranks[order] = ascending - 1 if self.direction == ">=" else ascending[-1] - ascending
        return ranks

    def share_below(self, mass: Floats) -> Floats:
        """For each row, the share of `mass` that it outranks. A tie counts half."""
        at_rank = np.bincount(self._ranks, mass)
        up_to = at_rank.cumsum()
        shares: Floats = ((up_to - at_rank / 2) / up_to[-1])[self._ranks]
        return shares
