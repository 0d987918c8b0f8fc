"""Distances between points."""

from typing import Literal

import numpy as np

from reportgen.arrays import Floats

Distance = Literal["euclidean", "manhattan"]
POWERS: dict[Distance, int] = {"euclidean": 2, "manhattan": 1}
CELLS_AT_ONCE = 1 << 21


def distances(points: Floats, others: Floats, metric: Distance) -> Floats:
    """The pairwise distance matrix, from each point to each of the others."""
    step = max(CELLS_AT_ONCE // max(others.size, 1), 1)
    matrix = np.empty((len(points), len(others)))
    for start in range(0, len(points), step):
        block = slice(start, start + step)
        matrix[block] = np.linalg.norm(points[block, None] - others, POWERS[metric], axis=-1)
    return matrix


def standardised(points: Floats, reference: Floats) -> Floats:
    """Z-scores, by the reference points' mean and standard deviation. A constant feature is only centred."""
    deviation = np.where(np.ptp(reference, axis=0) > 0, reference.std(axis=0), 1)
    scaled: Floats = (points - reference.mean(axis=0)) / deviation
    return scaled
