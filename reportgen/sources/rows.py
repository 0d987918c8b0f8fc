"""What a table says of its rows, whichever setting scores them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

from reportgen.arrays import Bools, Floats, Ints
from reportgen.sources.tables.column import Categories, Column
from reportgen.sources.tables.table import Table
from reportgen.values import Key, Value, by_label, label_key, plain_value, written_label_key

CHOOSE, CONFIRM, UNUSED = 0, 1, 2
_AND = " / "  # between the values that make up one fold


@dataclass(frozen=True, eq=False)
class RowFields:
    """An entry for each row, or None where the config names no such column. What names a row or group is a hash."""

    ids: Ints | None
    weights: Floats | None
    groups: Ints | None
    folds: Ints | None
    parts: Ints | None  # CHOOSE, CONFIRM or UNUSED
    periods: Ints | None
    members: Bools | None  # by row and class, if a row may have any number
    slices: Mapping[str, Ints]  # by column
    costs: Mapping[str, Floats]  # those that vary, by outcome
    attributes: Mapping[str, Floats]
    names: Mapping[int, str]  # spells out the hashes of folds and slices

    def take(self, rows: Bools | Ints | slice) -> "RowFields":
        return (
            self if isinstance(rows, slice) and rows == slice(None) else merged([self], lambda arrays: arrays[0][rows])
        )

    def within_fold(self, values: Sequence[Value], rows: int) -> "RowFields":
        """For rows whose fold has these values of the pooled parameters, before any that their own columns give."""
        own, codes = np.unique_inverse(np.zeros(1, np.uint64) if self.folds is None else self.folds)
        rests = [[]] if self.folds is None else [[self.names[tag]] for tag in own.tolist()]
        texts = [_AND.join([*map(str, values), *rest]) for rest in rests]
        plain = [_AND.join([*(str(plain_value(value)) for value in values), *rest]) for rest in rests]
        hashes = [_hash(written_label_key(text)) for text in plain]
        folds = np.broadcast_to(np.array(hashes, np.uint64)[codes], rows)
        return replace(self, folds=folds, names={**self.names, **dict(zip(hashes, texts, strict=True))})


def merged(fields: Sequence[RowFields], merge: Callable[[list[Any]], Any]) -> RowFields:
    """Each field made from that field of all of these."""
    first = fields[0]
    arrays: dict[str, Any] = {
        name: None if getattr(first, name) is None else merge([getattr(own, name) for own in fields])
        for name in ("ids", "weights", "groups", "folds", "parts", "periods", "members")
    }
    mappings: dict[str, Any] = {
        name: {key: merge([getattr(own, name)[key] for own in fields]) for key in getattr(first, name)}
        for name in ("slices", "costs", "attributes")
    }
    names = first.names if len(fields) == 1 else {tag: name for own in fields for tag, name in own.names.items()}
    return RowFields(**arrays, **mappings, names=names)


@dataclass(frozen=True, eq=False)
class Rows:
    table: Table
    label: Column
    truth: Ints
    fields: RowFields


def fold_tags(table: Table, names: Sequence[str]) -> tuple[Ints, dict[int, str]]:
    """A hash of each row's fold, equal in every file however it is spelt, and the name of each."""
    column, *others = (table.column(name, "fold") for name in names)
    if others:
        texts = [own.names().fill_null("") for own in (column, *others)]
        column = replace(column, cells=pl.select(pl.concat_str(texts, separator=_AND)).to_series())
    found = column.categories()
    return tags(found, partial(label_key, among=by_label(found.texts)))


def tags(found: Categories, key: Callable[[str], Key]) -> tuple[Ints, dict[int, str]]:
    hashes = [_hash(key(text)) for text in found.texts]
    names = {
        tag: re.sub(r"^(-?\d+)\.0$", r"\1", text) or "(blank)"
        for tag, text in zip(hashes[::-1], found.texts[::-1], strict=True)
    }
    return np.array(hashes, np.uint64)[found.codes], names


def _hash(key: Key) -> int:
    return xxh3_64_intdigest(repr(key).encode())


def repeated_pair(keys: Ints) -> tuple[int, int] | None:
    """The first two places of a key that occurs more than once."""
    ordered = np.sort(keys)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeated):
        return None
    first, second = (keys == keys[np.isin(keys, repeated).argmax()]).nonzero()[0][:2]
    return int(first), int(second)


def refuse_repeats(keys: Ints, ids: Column, fix: str) -> None:
    if pair := repeated_pair(keys):
        raise ids.error(pair[1], f"this id was already used at {ids.places.of(pair[0])}", fix)
