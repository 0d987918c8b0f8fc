"""Names for the kinds of array, and the few array idioms that several modules share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def run_starts(ordered: NDArray[Any]) -> Bools:
    """True at the first of each run of equal values."""
    starts = np.empty(len(ordered), dtype=bool)
    starts[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def distinct(*parts: NDArray[Any]) -> NDArray[Any]:
    """The different values in the parts, ascending, NaN last."""
    merged = np.concatenate(parts)
    merged.sort()
    return merged[run_starts(merged)]


def defined(value: float | np.floating[Any] | Floats) -> float | None:
    """A plain float, or None in place of NaN."""
    return None if value != value else float(value)


def grouped(codes: Ints) -> list[Ints]:
    """The places of each different code, in their first order."""
    order = codes.argsort(kind="stable")
    return np.split(order, run_starts(codes[order]).nonzero()[0][1:])
