"""Distances between points, and the nearest neighbours by them. SciPy is imported only when they are wanted."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats, Ints

Distance = Literal["euclidean", "manhattan"]
POWERS: dict[Distance, int] = {"euclidean": 2, "manhattan": 1}
_SAME = 1e-9  # distances this close, relatively, are tied: they differ only by rounding
_CELLS = 1 << 21  # in one block of work


def distances(points: Floats, others: Floats, metric: Distance) -> Floats:
    """The pairwise distance matrix, from each point to each of the others."""
    step = max(_CELLS // max(others.size, 1), 1)
    blocks = (points[start : start + step, None] - others for start in range(0, len(points), step))
    return np.concatenate([np.linalg.norm(block, POWERS[metric], axis=-1) for block in blocks])


def standardised(points: Floats, reference: Floats) -> Floats:
    """Z-scores, by the reference points' mean and standard deviation. A constant feature is only centred."""
    deviation = np.where(np.ptp(reference, axis=0) > 0, reference.std(axis=0), 1)
    scaled: Floats = (points - reference.mean(axis=0)) / deviation
    return scaled


def shares_of_vote(away: Floats, voters: Floats, k: int) -> Floats:
    """How much of each voter counts, in each row of ascending distances. Those tied at the k-th share what is left."""
    kth = np.take_along_axis(away, (voters.cumsum(axis=1) < k).sum(axis=1, keepdims=True), axis=1)
    inside = away < kth * (1 - _SAME)
    tied = ~inside & (away <= kth * (1 + _SAME))
    left = k - (voters * inside).sum(axis=1, keepdims=True)
    shares: Floats = inside + tied * left / (voters * tied).sum(axis=1, keepdims=True)
    return shares


class Pool(NamedTuple):
    """The rows that may vote. No row hears from its own unit."""

    points: Floats
    classes: Ints
    units: Ints


def votes(pool: Pool, points: Floats, units: Ints, ks: Sequence[int], metric: Distance, classes: int) -> Floats:
    """By k, class and point: the class's share of the k-nearest-neighbour vote. One k-d tree search serves every k.

    Rows at one place are searched for as one site, so that heaps of equal rows cost nothing.
    """
    from scipy.spatial import KDTree

    sites, site_of = np.unique(pool.points, axis=0, return_inverse=True)
    tree, most = KDTree(sites, leafsize=32), max(ks)
    everyone = _tally(site_of, pool.classes, len(sites), classes)
    pairs, pair_of = np.unique_inverse(pool.units * len(sites) + site_of)
    own = _tally(pair_of, pool.classes, len(pairs) + 1, classes)  # the last is nobody's

    found = np.empty((len(ks), classes, len(points)))
    waiting, reach = np.lexsort(points.T[:2].round()), most + 4  # neighbouring searches share the cache
    while len(waiting):
        reach, unsettled = min(reach, len(sites)), []
        for rows in _blocks(waiting, reach * classes):
            away, near = tree.query(points[rows], reach, p=POWERS[metric], workers=-1)
            away, near = away.reshape(len(rows), reach), near.reshape(len(rows), reach)
            keys = units[rows, None] * len(sites) + near
            at = pairs.searchsorted(keys)
            voters = everyone[near] - own[np.where(pairs.take(at, mode="clip") == keys, at, -1)]
            settled = _is_settled(away, voters.sum(axis=2), most) | (reach == len(sites))
            if settled.any():
                found[:, :, rows[settled]] = list(_votes_by_k(away[settled], voters[settled], ks))
            unsettled.append(rows[~settled])
        waiting, reach = np.concatenate(unsettled), 2 * reach
    return found


def _tally(places: Ints, labels: Ints, size: int, classes: int) -> Floats:
    return np.bincount(places * classes + labels, minlength=size * classes).reshape(size, classes).astype(float)


def _blocks(rows: Ints, cells_each: int) -> Iterator[Ints]:
    step = max(_CELLS // cells_each, 1)
    return (rows[start : start + step] for start in range(0, len(rows), step))


def _is_settled(away: Floats, voters: Floats, k: int) -> Bools:
    """Whether the search went far enough to find k voters and all who tie with the last."""
    enough: Bools = (voters * (away * (1 + _SAME) < away[:, -1:])).sum(axis=1) >= k
    return enough


def _votes_by_k(away: Floats, voters: Floats, ks: Sequence[int]) -> Iterator[Floats]:
    heads = voters.sum(axis=2)
    fewest = heads.cumsum(axis=1).min(axis=0)
    longest_tie = (away[:, 1:] <= away[:, :-1] * (1 + _SAME)).sum(axis=1).max()
    for k in ks:
        near = slice(fewest.searchsorted(k) + 1 + longest_tie)  # no site further out has a say for any row
        shares = shares_of_vote(away[:, near], heads[:, near], k)
        # Rounded, so that equal votes are equal scores however they were added up.
        yield np.asarray(np.einsum("rs,rsc->cr", shares, voters[:, near]) / k).round(12)
