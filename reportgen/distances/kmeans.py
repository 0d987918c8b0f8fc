"""K-Means, with k-means++ starts and restarts."""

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
