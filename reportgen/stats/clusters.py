"""K-Means, and leaf order for heat maps."""

from contextlib import suppress

import numpy as np

from reportgen.arrays import Floats, Ints

_RESTARTS, _ROUNDS = 10, 30


def k_means(points: Floats, clusters: int, seed: int) -> Ints:
    """The tightest of several runs. Clusters are numbered in the order of their first points."""
    from scipy.cluster.vq import ClusterError, kmeans2

    points = points - points.mean(axis=0)  # SciPy loses the digits of points far from the origin
    rng, tightest = np.random.default_rng(seed), np.inf
    _, best = kmeans2(points, clusters, 1, minit="++", rng=rng)
    for _ in range(_RESTARTS):
        with suppress(ClusterError):  # a cluster that runs empty ends that run
            centres, labels = kmeans2(points, clusters, 10, minit="++", missing="raise", rng=rng)
            for _ in range(_ROUNDS):
                before, (centres, labels) = labels, kmeans2(points, centres, 10, minit="matrix", missing="raise")
                if (before == labels).all():
                    break
            if (spread := ((points - centres[labels]) ** 2).sum()) < tightest:
                best, tightest = labels, spread
    _, first, codes = np.unique(best, return_index=True, return_inverse=True)
    return first.argsort().argsort()[codes]


def leaf_order(matrix: Floats) -> list[int]:
    """An order of the points in which near ones stand together."""
    if len(matrix) > 12:
        from scipy.cluster.hierarchy import leaves_list, linkage

        tree = linkage(matrix[np.triu(np.ones(matrix.shape, bool), 1)], "average", optimal_ordering=len(matrix) <= 200)
        return list(map(int, leaves_list(tree)))
    # For a handful, a walk from the most outlying point does as well and spares a slow import.
    order = [int(matrix.sum(axis=1).argmax())]
    while rest := [at for at in range(len(matrix)) if at not in order]:
        order.append(rest[matrix[order[-1], rest].argmin()])
    return order
