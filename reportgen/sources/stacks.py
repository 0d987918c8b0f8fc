"""Settings stacked in one table, told apart by their parameters' columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.arrays import Ints, grouped
from reportgen.config.grid import Grid, Recent, refuse_past_limit
from reportgen.results.provenance import Moment
from reportgen.sources.discovery.dates import newest, newest_date
from reportgen.sources.parameters import settled, without_secrets
from reportgen.sources.scoring.base import Index
from reportgen.sources.tables.table import Table
from reportgen.values import Key, Params, Value, spelling

_LEFT_OUT = -1


@dataclass(frozen=True)
class Stacking:
    allowed: dict[str, dict[Key, Value]]  # each parameter's values that the grid allows, by their spelling
    moments: dict[str, dict[Value, Moment]]  # of those that go by `latest`
    dated: float | None  # the newest date among the values, those that `skip` passes over too

    @classmethod
    def of(cls, tables: Sequence[Table], names: Sequence[str], grid: Grid) -> Self:
        """For tables that are pooled, which must agree on what a spelling means and on which dates are newest."""
        allowed, moments, candidates = {}, {}, {}
        for name in names:
            found = [value for table in tables for value in table.column(name, "grid").values[1]]
            axis = grid[name]
            if isinstance(axis, Recent):
                moments[name] = newest(name, axis, settled(found, None)[0])
                axis = tuple(moments[name])
            values, is_allowed = settled(found, axis)
            shown = zip(values, without_secrets(name, values, grid), is_allowed, strict=True)
            allowed[name] = {spelling(value): clean for value, clean, kept in shown if kept}
            candidates[name] = found if name in moments else list(allowed[name].values())
        return cls(allowed, moments, newest_date(grid, candidates))

    def only_allowed(self, table: Table) -> Table:
        """Without the settings that the grid leaves out, so that their faults do not matter."""
        for name, allowed in self.allowed.items():
            codes, values = table.column(name, "grid").values
            is_allowed = np.array([spelling(value) in allowed for value in values])
            if is_allowed.any() and not is_allowed.all():
                table = table.take(is_allowed[codes].nonzero()[0])
        return table

    def stacks(self, table: Table) -> list[tuple[Params, Index]]:
        """The rows of each combination of values that the table has."""
        if not self.allowed:
            return [({}, slice(None))]
        columns = {name: (self._codes(table, name), list(allowed.values())) for name, allowed in self.allowed.items()}
        combined = np.zeros(len(table), np.int64)
        for codes, values in columns.values():
            if combined.max() >= 2**62 // (len(values) + 1):
                combined = np.unique_inverse(combined).inverse_indices
            combined = combined * (len(values) + 1) + codes + 1
        groups = grouped(combined.astype(np.min_scalar_type(combined.max())))  # small integers sort by radix
        refuse_past_limit(len(groups))
        return [
            ({name: values[codes[rows[0]]] for name, (codes, values) in columns.items()}, rows)
            for rows in groups
            if all(codes[rows[0]] != _LEFT_OUT for codes, _ in columns.values())
        ]

    def dates(self, stack: Params) -> dict[str, Moment]:
        return {str(stack[name]): moments[stack[name]] for name, moments in self.moments.items()}

    def _codes(self, table: Table, name: str) -> Ints:
        codes, values = table.column(name, "grid").values
        places = {key: at for at, key in enumerate(self.allowed[name])}
        return np.array([places.get(spelling(value), _LEFT_OUT) for value in values], np.int32)[codes]
