"""Leaf order for heat maps, from average-linkage clustering."""

import numpy as np

from reportgen.arrays import Floats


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
