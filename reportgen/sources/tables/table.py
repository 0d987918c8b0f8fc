"""A file's columns, found by name, whatever its format."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, takewhile
from typing import Literal, NamedTuple, Self

import polars as pl

from reportgen.arrays import Ints
from reportgen.errors import InputError, listing, suggestion
from reportgen.results.provenance import Finding
from reportgen.sources.patterns import Pattern
from reportgen.sources.tables.column import Column, Places
from reportgen.values import folded

Header = tuple[str, ...]
Kind = Literal["number", "label", "text"]


class Need(NamedTuple):
    """A column, or a family of them, that the config refers to. Only these are read."""

    name: str | Pattern
    kind: Kind
    required: bool = True


Needs = tuple[Need, ...]


class Form(NamedTuple):
    """What the config says of a file that does not say it itself."""

    columns: Header = ()
    sheet: str | None = None
    records: str | None = None


class SeveralTables(InputError):
    """A file holds more than one table that would do. The config's `key` must name one of the `options`."""

    def __init__(self, file: str, key: Literal["sheet", "records"], options: Sequence[str]) -> None:
        kind = "sheets" if key == "sheet" else "lists"
        super().__init__(file, f"the {kind} {listing(options)} all have these columns", f"Name one under `{key}`.")
        self.key, self.options = key, options

    def __reduce__(self) -> tuple[type[InputError], tuple[str, ...]]:
        return InputError, self.args


@lru_cache(maxsize=4096)
def positions(header: Header, name: str | Pattern) -> tuple[int, ...]:
    """The columns that go by a name: exactly so if any do, else trimmed and ignoring case and a leading #."""
    if isinstance(name, Pattern):
        return tuple(at for at, column in enumerate(header) if name.readings(column.strip(), {}))
    exact = tuple(at for at, column in enumerate(header) if name in (column, column or f"Unnamed: {at}"))
    return exact or tuple(
        at for at, column in enumerate(header) if folded(name) in (folded(column), folded(column.lstrip("#")))
    )


def named_count(header: Header, needs: Needs) -> int:
    """How many of the required columns it has."""
    return sum(bool(positions(header, need.name)) for need in needs if need.required)


@lru_cache(maxsize=256)
def needed(header: Header, needs: Needs) -> dict[int, Kind]:
    """The kind of each column to read. One that is needed in two ways is read as text."""
    kinds: dict[int, Kind] = {}
    for need in needs:
        for at in positions(header, need.name):
            if not (isinstance(need.name, Pattern) and at in kinds):
                kinds[at] = need.kind if kinds.get(at, need.kind) == need.kind else "text"
    for at in range(1, len(header)):
        if kinds.get(at - 1) == "number" and not header[at].strip():
            kinds.setdefault(at, "number")  # may be the rest of a vector
    return dict(sorted(kinds.items()))


@dataclass(frozen=True, eq=False)
class Table:
    file: str
    header: Header
    columns: Mapping[int, Column]  # the needed ones, by their place in the header
    notes: tuple[Finding, ...] = ()

    @classmethod
    def of(cls, header: Sequence[str], cells: Mapping[int, pl.Series], places: Places, separator: str = "") -> Self:
        if len({len(series) for series in cells.values()}) > 1:
            sizes = ", ".join(f"{header[at]} has {len(series):,}" for at, series in cells.items())
            raise InputError(places.file, f"the lengths differ ({sizes})", "Give one value for each row.")
        columns = {at: Column(header[at].strip(), _stored(series), places, separator) for at, series in cells.items()}
        return cls(places.file, tuple(header), columns)

    def __len__(self) -> int:
        return next((len(column.cells) for column in self.columns.values()), 0)

    def has(self, name: str) -> bool:
        return bool(positions(self.header, name))

    def column(self, name: str, key: str) -> Column:
        """The column that the config's `key` names."""
        found = positions(self.header, name)
        if not all(self.columns[at].has_same_cells(self.columns[found[0]]) for at in found[1:]):
            raise InputError(
                self.file, f"{len(found)} columns are named {name!r}, and they differ", "Rename all but one."
            )
        if not found:
            raise self.lacks(name, key)
        return self.columns[found[0]]

    def lacks(self, name: str, key: str) -> InputError:
        names = [name or f"Unnamed: {at}" for at, name in enumerate(self.header) if name.isprintable()]
        cause = f"no column {name!r} for `{key}`; the columns are {listing(names, most=40)}"
        near = suggestion(name, names)
        return InputError(self.file, cause, near if near.endswith("?") else f"Name one of them under `{key}`.")

    def take(self, rows: Ints) -> Self:
        return replace(self, columns={at: column.take(rows) for at, column in self.columns.items()})

    def require_rows(self) -> None:
        """A table with none of the needed columns passes, to be told later which it lacks."""
        if self.columns and not len(self):
            raise InputError(self.file, "there are no rows under the header", "Write the file again.")

    def with_columns(self, named: Mapping[str, Column]) -> Self:
        added = dict(enumerate(named.values(), len(self.header)))
        return replace(self, header=(*self.header, *named), columns={**self.columns, **added})

    def without(self, places: Collection[int]) -> Self:
        kept = [at for at in range(len(self.header)) if at not in places]
        columns = {new: self.columns[old] for new, old in enumerate(kept) if old in self.columns}
        return replace(self, header=tuple(self.header[at] for at in kept), columns=columns)

    def with_constants(self, named: Mapping[str, str]) -> Self:
        """With a column for each of these that it does not have already, the same on every row."""
        cells = {name: pl.repeat(text, len(self), eager=True) for name, text in named.items() if not self.has(name)}
        return (
            self.with_columns({name: Column(name, own, Places(self.file)) for name, own in cells.items()})
            if cells
            else self
        )

    def with_unnamed_after(self, column: Column) -> list[Column]:
        start = next(at for at, candidate in self.columns.items() if candidate is column)
        unnamed = takewhile(lambda at: at in self.columns and not self.header[at].strip(), count(start + 1))
        return [column, *(self.columns[at] for at in unnamed)]


def _stored(cells: pl.Series) -> pl.Series:
    """A tensor as its array, and a map as its list of entries."""
    if hasattr(cells.dtype, "ext_storage"):
        return cells.ext.storage()
    return cells.to_physical() if cells.dtype.base_type().__name__ == "Map" else cells


def concatenated(tables: Sequence[Table], file: str) -> Table:
    """The tables end to end, their columns matched by name."""
    filled = [table for table in tables if len(table)] or tables[:1]
    widest, columns = max(filled, key=lambda table: len(table.columns)), {}
    for at, first in widest.columns.items():
        parts = [table.column(widest.header[at], "path") for table in filled]
        cells = pl.concat([part.cells.to_frame("cells") for part in parts], how="vertical_relaxed").to_series()
        places = Places(file, parts=[(len(part.cells), part.places) for part in parts])
        columns[at] = replace(first, cells=cells, places=places)
    return Table(file, widest.header, columns)


class Scan(NamedTuple):
    """A read that polars has yet to do, so that many can be done at once. `table` gives None if it will not serve."""

    frame: pl.LazyFrame
    table: Callable[[pl.DataFrame], Table | None]


@lru_cache(maxsize=64)
def columns_at(places: tuple[int, ...]) -> pl.Expr:
    return pl.nth(list(places))
