"""Labels and scores that the caller holds in memory."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from reportgen.results.provenance import Input
from reportgen.sources.tables.column import Places
from reportgen.sources.tables.table import Needs, Table


@dataclass(frozen=True, eq=False)
class Arrays:
    name: str
    cells: Mapping[str, pl.Series]

    def read(self, needs: Needs) -> tuple[Table, list[Input]]:
        return Table.of(list(self.cells), dict(enumerate(self.cells.values())), Places.indices(self.name)), []

    def hashed(self) -> list[Input]:
        return []

    def modified(self) -> float | None:
        return None
