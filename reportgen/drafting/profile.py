"""What each column of a table looks like."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.config.predictions import MOST_CLASSES
from reportgen.errors import InputError
from reportgen.sources.labels import distinct_labels
from reportgen.sources.tables.column import Column
from reportgen.sources.tables.table import Table
from reportgen.sources.tables.vectors import is_vector
from reportgen.values import Key


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    column: Column
    distinct: int
    codes: Ints  # equal where the cells are
    values: dict[Key, str]  # if they are few
    numbers: Floats | None
    is_vector: bool

    @property
    def plain_name(self) -> str:
        return plain(self.name)

    @property
    def is_fractional(self) -> bool:
        return self.numbers is not None and bool((np.abs(self.numbers - self.numbers.round()) > 0).any())

    @property
    def may_be_classes(self) -> bool:
        return len(self.values) >= 2 and not self.is_fractional

    def named(self, pattern: str) -> bool:
        return re.fullmatch(pattern, self.plain_name) is not None


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def profile_columns(table: Table) -> list[Profile]:
    with np.errstate(invalid="ignore"):
        return [_profile(column, column.name or f"Unnamed: {at}") for at, column in table.columns.items()]


def _profile(column: Column, name: str) -> Profile:
    if is_vector(column):
        rows = len(column.cells)
        return Profile(name, column, distinct=rows, codes=np.arange(rows), values={}, numbers=None, is_vector=True)
    found, codes = np.unique_inverse(column.cells.hash().to_numpy())
    try:
        numbers: Floats | None = np.nan_to_num(column.numbers(), posinf=0, neginf=0)
        values = distinct_labels(column.categories().texts, ()) if len(found) <= MOST_CLASSES else {}
    except InputError:
        numbers = None
        is_plain = len(found) <= MOST_CLASSES and column.cells.dtype.to_python() is not bytes
        values = distinct_labels(column.categories().texts, ()) if is_plain else {}
    return Profile(name, column, distinct=len(found), codes=codes, values=values, numbers=numbers, is_vector=False)


def combined(profiles: Sequence[Profile], rows: int) -> Ints:
    """A code for each combination of these columns' values, from 0 with no gaps."""
    codes: Ints = np.zeros(rows, np.intp)
    for profile in profiles:
        codes = np.unique_inverse(codes * profile.distinct + profile.codes).inverse_indices
    return codes
