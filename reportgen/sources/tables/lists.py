"""Columns that a reader has as Python lists."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from reportgen.config.predictions import MOST_CLASSES
from reportgen.sources.tables.column import Places
from reportgen.sources.tables.table import Table


def table_of_lists(header: Sequence[str], cells: Mapping[int, list[Any]], places: Places) -> Table:
    return Table.of(header, {at: _series(values) for at, values in cells.items()}, places)


def _series(values: list[Any]) -> pl.Series:
    """Cells of mixed types become text, as in a CSV file: polars would turn True into 1, and text into null."""
    types = set(map(type, values)) - {type(None)}
    if dict in types and len(types) == 1:  # polars would go by the first one's keys
        keys = dict.fromkeys(key for value in values if value for key in value)
        if 0 < len(keys) <= MOST_CLASSES:
            return pl.DataFrame(
                {key: _series([(value or {}).get(key) for value in values]) for key in keys}
            ).to_struct()
    elif len(types) <= 1 or types <= {int, float}:
        with suppress(TypeError, OverflowError, ValueError, pl.exceptions.PolarsError):
            return pl.Series(values, strict=False)
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)
