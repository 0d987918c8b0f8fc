"""What each column of a table looks like."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from reportgen.arrays import Floats, Ints
from reportgen.drafting.evidence import midranks
from reportgen.drafting.vocabulary import Sense, senses
from reportgen.errors import InputError
from reportgen.lazy import lazy
from reportgen.sources.labels import class_categories, distinct_labels
from reportgen.sources.tables.column import Column
from reportgen.sources.tables.table import Table
from reportgen.sources.tables.vectors import is_vector, read_vectors
from reportgen.values import Key, label_key

_MOST_VALUES = 2_000  # past which a column is not looked at as classes
_NOT_THAT_KIND = (InputError, pl.exceptions.PolarsError, ValueError, TypeError)


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    column: Column
    senses: frozenset[Sense]  # of its name or, if it has none, of its file's

    def __len__(self) -> int:
        return len(self.column.cells)

    def take(self, rows: Ints) -> "Profile":
        return replace(self, column=self.column.take(rows))

    @lazy
    def codes(self) -> Ints:
        """Equal where the cells are, from 0 with no gaps."""
        if self.column.cells.dtype.is_nested():
            return _without_gaps(self.classes + 1) if self.values else np.arange(len(self))
        hashes = self.column.cells.hash()
        if self.distinct <= _MOST_VALUES:  # then looking each up beats sorting them all
            return hashes.unique().sort().to_numpy().searchsorted(hashes.to_numpy())
        return _without_gaps(hashes.to_numpy())

    @lazy
    def distinct(self) -> int:
        cells = self.column.cells
        return (len(self.values) or len(cells)) if cells.dtype.is_nested() else cells.n_unique()

    @lazy
    def values(self) -> dict[Key, str]:
        """Its values as labels, if they are few. A list with a single 1 is a label too."""
        with suppress(*_NOT_THAT_KIND):
            if self.column.cells.dtype.is_nested() or (self.distinct <= _MOST_VALUES and self.vectors is None):
                return distinct_labels(class_categories(self.column, {}).texts, ())
        return {}

    @lazy
    def classes(self) -> Ints:
        """Each row's place among `values`, or -1 for none."""
        if not self.values:
            return np.full(len(self), -1)
        found, places = class_categories(self.column, {}), {key: at for at, key in enumerate(self.values)}
        return np.array([places.get(label_key(text, places), -1) for text in found.texts])[found.codes]

    @lazy
    def numbers(self) -> Floats | None:
        """If all its cells are numbers or blank, or so nearly all that the rest must be slips."""
        if self.column.cells.dtype.is_temporal():
            return None
        with suppress(*_NOT_THAT_KIND):
            return self.column.numbers().astype(float)
        with suppress(*_NOT_THAT_KIND):
            parsed = self.column.text().cast(pl.Float64, strict=False)
            return parsed.to_numpy() if parsed.null_count() <= len(self) // 50 else None
        return self.vectors[1][0] if self.vectors and len(self.vectors[1]) == 1 else None

    @lazy
    def ranks(self) -> Floats:
        assert self.numbers is not None
        return midranks(self.numbers)

    @lazy
    def vectors(self) -> tuple[tuple[str, ...], Floats] | None:
        """The classes that its cells name, if any, and a row of scores for each class."""
        with suppress(*_NOT_THAT_KIND):
            if is_vector(self.column):
                names, arrays = read_vectors(self.column)
                return (names, np.array(arrays, float)) if arrays else None
        return None

    @lazy
    def is_fractional(self) -> bool:
        return self.numbers is not None and bool((np.floor(self.numbers) < self.numbers).any())

    @lazy
    def kind(self) -> Literal["vectors", "text", "fractions", "whole numbers"]:
        if self.numbers is None:
            return "text" if self.vectors is None or self.values else "vectors"
        return "fractions" if self.is_fractional else "whole numbers"

    @property
    def may_be_classes(self) -> bool:
        has_ties = self.values.keys() == {0, 0.5, 1}
        return 2 <= len(self.values) <= max(len(self) * 0.6, 3) and (has_ties or not self.is_fractional)

    @lazy
    def is_counter(self) -> bool:
        """Whole numbers that never repeat and only rise, as a row's number does."""
        return self.numbers is not None and not self.is_fractional and bool((np.diff(self.numbers) > 0).all())


def profile_columns(table: Table) -> list[Profile]:
    """A column that is there twice counts once."""
    profiles: dict[str, Profile] = {}
    for at, column in table.columns.items():
        name = column.name or f"Unnamed: {at}"
        own = senses(column.name) if column.name or at else senses("index")
        with suppress(InputError):
            table.column(name, "")
            profiles.setdefault(name, Profile(name, column, own))
    return list(profiles.values())


def combined(profiles: Sequence[Profile], rows: int) -> Ints:
    """A code for each combination of these columns' values, from 0 with no gaps."""
    codes: Ints = np.zeros(rows, np.intp)
    for profile in profiles:
        codes = _without_gaps(codes * (profile.codes.max() + 1) + profile.codes)
    return codes


def _without_gaps(codes: Ints) -> Ints:
    """Each code's rank among the different ones. None is negative, and small ones need no sorting."""
    if (highest := int(codes.max())) > 2 * len(codes):
        return np.unique_inverse(codes).inverse_indices
    is_used = np.zeros(highest + 1, bool)
    is_used[codes] = True
    ranks: Ints = is_used.cumsum() - 1
    return ranks[codes]


def partition(codes: Ints) -> bytes:
    """Equal for any codes that part the rows alike."""
    _, first, places = np.unique(codes, return_index=True, return_inverse=True)
    return first[places].tobytes()


def determines(codes: Ints, others: Ints) -> bool:
    """Whether rows with the same code always have the same other one."""
    first = np.zeros(codes.max() + 2, others.dtype)
    first[codes] = others
    return bool((first[codes] == others).all())
