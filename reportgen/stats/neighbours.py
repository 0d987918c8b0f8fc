"""The vote of each row's nearest neighbours. SciPy is imported only when it is wanted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.stats.distances import CELLS_AT_ONCE, POWERS, Distance

_SAME = 1e-9  # distances this close, relatively, are tied: they differ only by rounding


def shares_of_vote(away: Floats, voters: Floats, k: int) -> Floats:
    """How much of each voter counts, in each row of ascending distances. Those tied at the k-th share what is left."""
    kth = np.take_along_axis(away, (voters.cumsum(axis=1) < k).sum(axis=1, keepdims=True), axis=1)
    inside = away < kth * (1 - _SAME)
    tied = ~inside & (away <= kth * (1 + _SAME))
    left = k - (voters * inside).sum(axis=1, keepdims=True)
    shares: Floats = inside + tied * left / (voters * tied).sum(axis=1, keepdims=True)
    return shares


class Pool(NamedTuple):
    """The rows that may vote, in random order. No row hears from its own unit, and units are numbered at random."""

    points: Floats
    classes: Ints
    units: Ints


class _Rings:
    """The voters at each distinct point, or site, in a ring by unit. A row reads on from its own unit's place."""

    def __init__(self, pool: Pool, classes: int, units: int) -> None:
        order = np.lexsort([pool.units, *pool.points.T])
        points = pool.points[order]
        is_first = np.append(True, (points[1:] != points[:-1]).any(axis=1))
        site_of, self._first = is_first.cumsum() - 1, is_first.nonzero()[0]
        self.sites, self.sizes = points[is_first], np.bincount(site_of)
        self._units, self._keys = units, site_of * units + pool.units[order]
        self._own = np.arange(1, len(order) + 1) - self._keys.searchsorted(self._keys)  # so far, of its unit and site
        # Each ring is laid out twice, so that any arc is a difference of two running totals.
        twice = np.tile(pool.classes[order], 2)[np.tile(site_of, 2).argsort(kind="stable")]
        self._totals = (np.append(-1, twice) == np.arange(classes)[:, None]).cumsum(axis=1, dtype=np.int32)

    def arcs(self, sites: Ints, units: Ints) -> tuple[Ints, Ints]:
        """For each row and site: where the voters of other units start, and how many they are."""
        first, sizes, keys = self._first[sites], self.sizes[sites], sites * self._units + units[:, None]
        start, heaps = first + 1, sizes > 1  # a lone voter needs no search
        start[heaps] = self._keys.searchsorted(keys[heaps], "right")
        own = np.where(self._keys[start - 1] == keys, self._own[start - 1], 0)
        return first + start, sizes - own

    def tally(self, start: Ints, length: Ints) -> Ints:
        """By class: the voters on these arcs."""
        counts: Ints = self._totals.take(start + length, axis=1) - self._totals.take(start, axis=1)
        return counts


def votes(pool: Pool, points: Floats, units: Ints, ks: Sequence[int], metric: Distance, classes: int) -> Floats:
    """By k, class and point: the class's share of the k-nearest-neighbour vote. One k-d tree search serves every k.

    Rows at one place are searched for as one site, so that heaps of equal rows cost nothing.

    Each row draws its own voters from among those that tie. If all heard the same ones, their votes would differ only
    by the label that each leaves out, and every positive would rank just below the negatives.
    """
    from scipy.spatial import KDTree

    rings = _Rings(pool, classes, max(pool.units.max(), units.max(initial=0)) + 1)
    tree, most = KDTree(rings.sites, leafsize=32), max(ks)
    lots = np.random.default_rng(0).random((len(points), 1))

    found = np.empty((len(ks), classes, len(points)))
    waiting = np.lexsort(points.T[-2:].round())  # neighbouring searches share the cache
    reach = most + 4 if np.median(rings.sizes) < most else 4  # heaps fill the vote from few sites
    while len(waiting):
        reach, unsettled = min(reach, tree.n), []
        for rows in _blocks(waiting, reach * classes):
            away, near = tree.query(points[rows], reach, p=POWERS[metric], workers=-1)
            away, near = away.reshape(len(rows), reach), near.reshape(len(rows), reach)
            start, heads = rings.arcs(near, units[rows])
            settled = _is_settled(away, heads, most) | (reach == tree.n)
            if len(done := rows[settled]):
                for at, seats in enumerate(_seats_by_k(away[settled], heads[settled], lots[done], ks)):
                    near = settled, slice(seats.shape[1])
                    found[at][:, done] = _vote(rings, start[near], heads[near], seats)
            unsettled.append(rows[~settled])
        waiting, reach = np.concatenate(unsettled), 2 * reach
    return found


def _blocks(rows: Ints, cells_each: int) -> Iterator[Ints]:
    step = max(CELLS_AT_ONCE // cells_each, 1)
    return (rows[start : start + step] for start in range(0, len(rows), step))


def _is_settled(away: Floats, voters: Ints, k: int) -> Bools:
    """Whether the search went far enough to find k voters and all who tie with the last."""
    enough: Bools = (voters * (away * (1 + _SAME) < away[:, -1:])).sum(axis=1) >= k
    return enough


def _seats_by_k(away: Floats, heads: Ints, lots: Floats, ks: Sequence[int]) -> Iterator[Ints]:
    """How many of each row's k votes go to each site. Tied sites get whole votes, by systematic sampling."""
    fewest = heads.cumsum(axis=1).min(axis=0)
    longest_tie = (away[:, 1:] <= away[:, :-1] * (1 + _SAME)).sum(axis=1).max()
    for k in ks:
        near = slice(fewest.searchsorted(k) + 1 + longest_tie)  # no site further out has a say for any row
        voters = heads[:, near].astype(float)
        due = shares_of_vote(away[:, near], voters, k) * voters
        yield np.diff((due.cumsum(axis=1) + lots).astype(np.intp), prepend=0)


def _vote(rings: _Rings, start: Ints, heads: Ints, seats: Ints) -> Floats:
    # At most half a ring speaks for its site, so that rows seldom hear each other: that would count a chance likeness
    # twice, and a heap of about k rows would again hear the same voters.
    heard = np.minimum(seats, heads // 2).clip(1)
    vote: Floats = np.einsum("rs,crs->cr", seats / heard, rings.tally(start, heard)) / seats.sum(axis=1)
    return vote.round(12)  # so that equal votes are equal scores however they were added up
