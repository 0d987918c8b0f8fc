"""What every scorer offers: a variant for each value of its parameters."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from reportgen.arrays import Floats, Ints
from reportgen.config.grid import Grid
from reportgen.config.predictions import PredictionsConfig
from reportgen.deploy.transform import ScoreTransform
from reportgen.errors import InputError
from reportgen.results.provenance import Finding
from reportgen.sources.labels import Coding
from reportgen.sources.rows import Rows
from reportgen.sources.tables.column import Column
from reportgen.sources.tables.table import Need, Table
from reportgen.values import Key, Params

Index = slice | Ints


@dataclass(frozen=True)
class Scored:
    scores: Sequence[Floats]  # one array for two classes, else one for each
    transform: ScoreTransform  # that made them
    note: Finding | None = None


@dataclass(frozen=True)
class Variant:
    params: Params
    name: str
    score: Callable[[Index, Coding], Scored] | InputError  # for these rows, or why there is none
    columns: Sequence[Column]  # what the scores come from, to point at a blank
    classes: tuple[str, ...] = ()  # if there is a score for each


@dataclass(frozen=True)
class Context:
    """What a scorer is given."""

    entry: PredictionsConfig
    table: Table
    labels: dict[Key, str]
    grid: Grid  # with the values that the file has settled as the only ones
    taken: frozenset[int]  # the columns that have another role
    rows: Callable[[Coding], Rows]


class Scorer(Protocol):
    @property
    def names(self) -> list[str]:
        """The parameters that it binds."""

    @property
    def needs(self) -> list[Need]: ...

    def variants(self, context: Context) -> Iterator[Variant]: ...
