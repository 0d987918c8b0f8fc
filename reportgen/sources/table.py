"""A file's columns, found by name, whatever its format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple, Self

import polars as pl

from reportgen.errors import InputError, listing, suggestion
from reportgen.sources.column import Column, Places
from reportgen.sources.patterns import Pattern
from reportgen.stats.arrays import Ints
from reportgen.values import folded

Header = tuple[str, ...]
Kind = Literal["number", "label", "text"]


class Need(NamedTuple):
    """A column, or a family of them, that the config refers to. Only these are read."""

    name: str | Pattern
    kind: Kind
    required: bool = True


Needs = tuple[Need, ...]


@lru_cache(maxsize=4096)
def positions(header: Header, name: str | Pattern) -> tuple[int, ...]:
    """The columns that go by a name: exactly so if any do, else trimmed and ignoring case."""
    if isinstance(name, Pattern):
        return tuple(at for at, column in enumerate(header) if name.readings(column.strip(), {}))
    exact = tuple(at for at, column in enumerate(header) if column == name)
    return exact or tuple(at for at, column in enumerate(header) if folded(column) == folded(name))


@lru_cache(maxsize=256)
def needed(header: Header, needs: Needs) -> dict[int, Kind]:
    """The kind of each column to read. One that is needed in two ways is read as text."""
    kinds: dict[int, Kind] = {}
    for need in needs:
        for at in positions(header, need.name):
            if not (isinstance(need.name, Pattern) and at in kinds):
                kinds[at] = need.kind if kinds.get(at, need.kind) == need.kind else "text"
    return dict(sorted(kinds.items()))


@dataclass(frozen=True, eq=False)
class Table:
    file: str
    header: Header
    columns: Mapping[int, Column]  # the needed ones, by their place in the header

    @classmethod
    def of(cls, header: Sequence[str], cells: Mapping[int, pl.Series], places: Places, separator: str = "") -> Self:
        columns = {at: Column(header[at].strip(), series, places, separator) for at, series in cells.items()}
        return cls(places.file, tuple(header), columns)

    def __len__(self) -> int:
        return next((len(column.cells) for column in self.columns.values()), 0)

    def has(self, name: str) -> bool:
        return bool(positions(self.header, name))

    def column(self, name: str, key: str) -> Column:
        """The column that the config's `key` names."""
        found = positions(self.header, name)
        if len(found) > 1:
            raise InputError(self.file, f"{len(found)} columns are named {name!r}", "Rename all but one.")
        if not found:
            raise self.lacks(name, key)
        return self.columns[found[0]]

    def lacks(self, name: str, key: str) -> InputError:
        cause = f"no column {name!r} for `{key}`; the columns are {listing(self.header, most=40)}"
        near = suggestion(name, self.header)
        return InputError(self.file, cause, near if near.endswith("?") else f"Name one of them under `{key}`.")

    def take(self, rows: Ints) -> Self:
        return replace(self, columns={at: column.take(rows) for at, column in self.columns.items()})
