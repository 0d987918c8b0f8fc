"""Measures of several classes at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Floats, Ints, distinct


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


def confusion(truth: Ints, predicted: Ints, classes: int, weights: Floats | None) -> Confusion:
    of_row = truth.astype(np.intp) * classes + predicted
    cells = distinct(of_row)
    counts: NDArray[Any] = np.bincount(cells.searchsorted(of_row), weights)
    return Confusion(cells // classes, cells % classes, counts)


def balanced_mass(truth: Ints, mass: Floats) -> Floats:
    """Weights under which every class weighs the same. Hand and Till's AUC is the macro AUC under these."""
    return mass / np.bincount(truth, mass)[truth]
