"""Names for the kinds of array, and the few array idioms that several modules share."""

from collections.abc import Callable, Iterable
from itertools import starmap
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Result = TypeVar("Result")

_WORTH_THREADS = 1 << 21  # rows


def for_each(function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]], rows: int) -> list[Result]:
    """In order, and on two threads if the calls are on so many rows in all that NumPy does nearly all the work."""
    if rows < _WORTH_THREADS:
        return list(starmap(function, arguments))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(lambda own: function(*own), arguments))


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
