"""The ways in which a table gives scores. Each offers one variant for each value of its parameters."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple, Protocol

from reportgen.config.grid import Grid
from reportgen.config.predictions import Predictions
from reportgen.errors import InputError
from reportgen.sources.column import Column
from reportgen.sources.labels import Coding
from reportgen.sources.patterns import Pattern, listed_keys
from reportgen.sources.table import Kind, Need, Table, positions
from reportgen.stats.arrays import Floats, Ints
from reportgen.values import Params, Value, params_key, value_of

Index = slice | Ints


class Variant(NamedTuple):
    params: Params
    scores: Callable[[Index], tuple[Floats, ...]]  # of these rows; one array for two classes
    columns: Sequence[Column]  # what they come from, to point at a blank


@dataclass(frozen=True)
class Context:
    """What a scorer is given."""

    table: Table
    coding: Coding
    grid: Grid
    known: Params  # the values that the file's name has settled
    taken: frozenset[int]  # the columns that have another role


class Scorer(Protocol):
    @property
    def names(self) -> list[str]:
        """The parameters that it binds."""

    @property
    def needs(self) -> list[Need]: ...

    def variants(self, context: Context) -> Iterator[Variant]: ...


@dataclass(frozen=True)
class Columns:
    """The columns that a name with {parameters} in it stands for."""

    pattern: Pattern
    key: str
    kind: Kind

    @property
    def names(self) -> list[str]:
        return self.pattern.names

    @property
    def needs(self) -> list[Need]:
        return [Need(self.pattern if self.names else self.pattern.fill({}), self.kind)]

    def find(self, context: Context) -> list[tuple[Params, Column]]:
        table = context.table
        if not self.names:
            return [({}, table.column(self.pattern.fill({}), self.key))]
        grid = context.grid | {name: (value,) for name, value in context.known.items()}
        listed = {name: axis for name in self.names if isinstance(axis := grid.get(name), tuple)}
        keys = listed_keys(listed)
        found: dict[object, tuple[Params, Column]] = {}
        for at in sorted(set(positions(table.header, self.pattern)) - context.taken):
            column = table.columns[at]
            if (reading := self.pattern.match(column.name, keys, table.file)) is not None:
                params = {name: value_of(text) for name, text in reading.items()}
                if (rival := found.setdefault(params_key(params), (params, column))[1]) is not column:
                    cause = f"the columns {rival.name!r} and {column.name!r} stand for the same setting"
                    raise InputError(table.file, cause, "Rename or remove one.")
        if lacking := absent(listed, [params for params, _ in found.values()]):
            raise table.lacks(self.pattern.fill(lacking[0]), self.key)
        return list(found.values())


@dataclass(frozen=True)
class Scores(Columns):
    def variants(self, context: Context) -> Iterator[Variant]:
        for params, column in self.find(context):
            yield Variant(params, _indexed(column.numbers), [column])


@dataclass(frozen=True)
class Answers(Columns):
    def variants(self, context: Context) -> Iterator[Variant]:
        for params, column in self.find(context):
            yield Variant(params, _indexed(partial(context.coding.answers, column)), [column])


def _indexed(read: Callable[[], Floats]) -> Callable[[Index], tuple[Floats, ...]]:
    """Reads when first asked, and only once for all the settings stacked in a table."""
    held: list[Floats] = []

    def scores(rows: Index) -> tuple[Floats, ...]:
        if not held:
            held.append(read())
        return (held[0][rows],)

    return scores


def scorer_for(entry: Predictions) -> Scorer:
    if entry.predicted is not None:
        return Answers(Pattern.parse(entry.predicted), "predicted", "label")
    return Scores(Pattern.parse(entry.score or ""), "score", "number")


def absent(listed: dict[str, tuple[Value, ...]], found: Sequence[Params]) -> list[Params]:
    """The combinations of listed values that nothing in `found` has."""
    have = {params_key({name: params[name] for name in listed}) for params in found}
    wanted = (dict(zip(listed, values, strict=True)) for values in product(*listed.values()))
    return [params for params in wanted if params_key(params) not in have]
