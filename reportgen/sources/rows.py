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
from reportgen.config.predictions import PredictionsConfig, Split
from reportgen.errors import InputError
from reportgen.sources.labels import MISSING
from reportgen.sources.tables.column import Categories, Column
from reportgen.sources.tables.table import Table
from reportgen.values import Key, Value, by_label, label_key, plain_value, written_label_key

CHOOSE, CONFIRM, UNUSED = 0, 1, 2
MOST_SLICES = 1000
_AND = " / "  # between the values that make up one fold


@dataclass(frozen=True, eq=False)
class RowFields:
    """An entry for each row, or None where the config names no such column. All but weights and parts are hashes."""

    ids: Ints | None
    weights: Floats | None
    groups: Ints | None
    folds: Ints | None
    parts: Ints | None  # CHOOSE, CONFIRM or UNUSED
    slices: Mapping[str, Ints]  # by column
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
        tags = [_hash(written_label_key(text)) for text in plain]
        folds = np.broadcast_to(np.array(tags, np.uint64)[codes], rows)
        return replace(self, folds=folds, names={**self.names, **dict(zip(tags, texts, strict=True))})


def merged(fields: Sequence[RowFields], merge: Callable[[list[Any]], Any]) -> RowFields:
    """Each field made from that field of all of these."""
    first = fields[0]
    arrays = {
        name: None if getattr(first, name) is None else merge([getattr(own, name) for own in fields])
        for name in ("ids", "weights", "groups", "folds", "parts")
    }
    slices = {column: merge([own.slices[column] for own in fields]) for column in first.slices}
    names = first.names if len(fields) == 1 else {tag: name for own in fields for tag, name in own.names.items()}
    return RowFields(**arrays, slices=slices, names=names)


@dataclass(frozen=True, eq=False)
class Rows:
    table: Table
    label: Column
    truth: Ints
    fields: RowFields


def read_rows(table: Table, label: Column, truth: Ints, entry: PredictionsConfig, fold_columns: list[str]) -> Rows:
    names: dict[int, str] = {}

    def folds() -> Ints:
        hashes, spelt = fold_tags(table, fold_columns)
        names.update(spelt)
        return hashes

    def subgroups(column: Column) -> Ints:
        hashes, spelt = _tags(column.categories(), written_label_key)  # pooled files must agree on 01 and 1
        if len(spelt) > MOST_SLICES:
            cause = f"column {column.name!r} has {len(spelt):,} values, past the limit of {MOST_SLICES:,} subgroups"
            raise InputError(column.places.file, cause, "Sort them into bands first.")
        names.update(spelt)
        return hashes

    fields = RowFields(
        ids=None if entry.id is None else table.column(entry.id, "id").ids(),
        weights=None if entry.weight is None else _weights(table.column(entry.weight, "weight"), truth != MISSING),
        folds=folds() if fold_columns else None,
        groups=None if entry.group is None else table.column(entry.group, "group").ids(truth != MISSING),
        slices={name: subgroups(table.column(name, "slices")) for name in entry.slices},
        parts=None if entry.split is None else _parts(table.column(entry.split.column, "split"), entry.split),
        names=names,
    )
    return Rows(table, label, truth, fields)


def _parts(column: Column, split: Split) -> Ints:
    found = column.categories()
    keys = by_label(found.texts)
    parts = {label_key(text, keys): CHOOSE for text in split.choose}
    parts |= {label_key(text, keys): CONFIRM for text in split.confirm}
    return found.map([parts.get(label_key(text, keys), UNUSED) for text in found.texts], np.int8)


def fold_tags(table: Table, names: Sequence[str]) -> tuple[Ints, dict[int, str]]:
    """A hash of each row's fold, equal in every file however it is spelt, and the name of each."""
    column, *others = (table.column(name, "fold") for name in names)
    if others:
        texts = [own.names().fill_null("") for own in (column, *others)]
        column = replace(column, cells=pl.select(pl.concat_str(texts, separator=_AND)).to_series())
    found = column.categories()
    return _tags(found, partial(label_key, among=by_label(found.texts)))


def _tags(found: Categories, key: Callable[[str], Key]) -> tuple[Ints, dict[int, str]]:
    hashes = [_hash(key(text)) for text in found.texts]
    names = {
        tag: re.sub(r"^(-?\d+)\.0$", r"\1", text) or "(blank)"
        for tag, text in zip(hashes[::-1], found.texts[::-1], strict=True)
    }
    return np.array(hashes, np.uint64)[found.codes], names


def _hash(key: Key) -> int:
    return xxh3_64_intdigest(repr(key).encode())


def _weights(column: Column, labelled: Bools) -> Floats:
    weights = column.numbers().astype(float)
    if (bad := labelled & ~((weights >= 0) & (weights < 1e100))).any():
        found = weights[bad][0]
        problem = "no weight" if np.isnan(found) else f"a {'negative' if found < 0 else 'boundless'} weight"
        raise column.error(bad.argmax(), f"{problem} in column {column.name!r}", "Give each row a weight of 0 or more.")
    return weights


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
