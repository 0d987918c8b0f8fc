"""Settings stacked in one table, told apart by their parameters' columns."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Ints, grouped
from reportgen.config.grid import Grid, recent_axes, refuse_past_limit
from reportgen.sources.discovery.dates import newest
from reportgen.sources.patterns import is_listed, listed_keys
from reportgen.sources.scoring.base import Index
from reportgen.sources.tables.table import Table
from reportgen.values import Key, Params, Value, value_key


def find_stacks(table: Table, names: Sequence[str], grid: Grid) -> list[tuple[Params, Index]]:
    """The rows of each combination of values that the table has."""
    if not names:
        return [({}, slice(None))]
    columns = {name: _coded(table, name) for name in names}
    combined = np.zeros(len(table), np.int64)
    for codes, values in columns.values():
        if combined.max() >= 2**62 // len(values):
            combined = np.unique_inverse(combined).inverse_indices
        combined = combined * len(values) + codes
    combined = combined.astype(np.min_scalar_type(combined.max()))  # small integers sort by radix
    groups = grouped(combined)
    refuse_past_limit(len(groups))
    stacks = (({name: values[codes[rows[0]]] for name, (codes, values) in columns.items()}, rows) for rows in groups)
    listed = listed_keys(grid)
    return [(params, rows) for params, rows in stacks if is_listed(params, listed)]


def only_listed(table: Table, names: Sequence[str], grid: Grid) -> Table:
    """The table without the settings that the grid leaves out, so that their faults do not matter."""
    grid = {name: grid[name] for name in names}
    for name, recent in recent_axes(grid).items():
        _, values = table.column(name, "grid").values()
        grid[name] = newest(name, recent, values)
    for name, keys in listed_keys(grid).items():
        codes, values = table.column(name, "grid").values()
        wanted = np.array([value_key(value) in keys for value in values])
        if not wanted.all() and wanted.any():
            table = table.take(wanted[codes].nonzero()[0])
    return table


def _coded(table: Table, name: str) -> tuple[Ints, list[Value]]:
    """One code for each value, however it is spelt."""
    codes, values = table.column(name, "grid").values()
    first: dict[Key, int] = {}
    merged = [first.setdefault(value_key(value), at) for at, value in enumerate(values)]
    return (codes if len(first) == len(values) else np.array(merged)[codes]), values
