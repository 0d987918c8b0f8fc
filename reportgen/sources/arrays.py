"""Labels and scores that the caller holds in memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.results.model import Input
from reportgen.sources.column import Places
from reportgen.sources.table import Needs, Table


@dataclass(frozen=True, eq=False)
class Arrays:
    name: str
    cells: Mapping[str, pl.Series]

    def __post_init__(self) -> None:
        if len({len(cells) for cells in self.cells.values()}) > 1:
            sizes = ", ".join(f"{name} has {len(cells):,}" for name, cells in self.cells.items())
            raise InputError(self.name, f"the lengths differ ({sizes})", "Give one value for each row.")

    def read(self, needs: Needs) -> tuple[Table, list[Input]]:
        places = Places(self.name, first=0, form="{file}, index {number}")
        return Table.of(list(self.cells), dict(enumerate(self.cells.values())), places), []


def series_of(values: Any, name: str) -> pl.Series:
    """A list, or a NumPy, pandas or polars array, as a column. Rows pair by position."""
    if isinstance(values, pl.Series):
        return values
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(name, "its rows differ in length", "Give one value for each row.") from None
    if array.ndim not in (1, 2):
        raise InputError(name, f"expected a value for each row, not shape {array.shape}", "Pass a list or array.")
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.dtype.kind == "O" and array.ndim == 1:  # None, pandas' NA or mixed types: read as a CSV cell is
        return pl.Series([None if cell is None else str(cell) for cell in array], dtype=pl.String)
    return pl.Series(array.astype(str) if array.dtype.kind in "SO" else array)
