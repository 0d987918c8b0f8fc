"""Measures of several classes at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Floats, Ints
from reportgen.deploy.policy import Direction


class Confusion(NamedTuple):
    """The cells that are not empty: with thousands of classes, nearly all are."""

    actual: Ints
    predicted: Ints
    counts: Floats

    @property
    def accuracy(self) -> float:
        return float(self.counts[self.actual == self.predicted].sum() / self.counts.sum())

    def matrix(self, classes: int) -> Floats:
        whole = np.zeros((classes, classes), self.counts.dtype)
        whole[self.actual, self.predicted] = self.counts
        return whole


def top_class_confusion(
    truth: Ints, scores: Sequence[Floats], weights: Floats | None, direction: Direction
) -> Confusion:
    """By top score; a tie goes to the class that is first by name."""
    predicted = np.argmax(scores, axis=0) if direction == ">=" else np.argmin(scores, axis=0)
    cells, cell_of = np.unique_inverse(truth.astype(np.intp) * len(scores) + predicted)
    counts: NDArray[Any] = np.bincount(cell_of, weights)
    return Confusion(cells // len(scores), cells % len(scores), counts)


def balanced_mass(truth: Ints, mass: Floats) -> Floats:
    """Weights under which every class weighs the same. Hand and Till's AUC is the macro AUC under these."""
    return mass / np.bincount(truth, mass)[truth]
