"""What a table says of its rows, whichever setting scores them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config.predictions import PredictionsConfig, Split
from reportgen.errors import InputError
from reportgen.sources.labels import MISSING
from reportgen.sources.tables.column import Column
from reportgen.sources.tables.table import Table
from reportgen.values import Value, label_key

CHOOSE, CONFIRM, UNUSED = 0, 1, 2
MOST_SLICES = 1000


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


def read_rows(table: Table, label: Column, truth: Ints, entry: PredictionsConfig, fold_column: str | None) -> Rows:
    names: dict[int, str] = {}

    def tags(name: str, key: str) -> Ints:
        hashes, spelt = tag_hashes(table.column(name, key))
        if key == "slices" and len(spelt) > MOST_SLICES:
            cause = f"column {name!r} has {len(spelt):,} values, past the limit of {MOST_SLICES:,} subgroups"
            raise InputError(table.column(name, key).places.file, cause, "Sort them into bands first.")
        names.update(spelt)
        return hashes

    fields = RowFields(
        ids=None if entry.id is None else table.column(entry.id, "id").ids(),
        weights=None if entry.weight is None else _weights(table.column(entry.weight, "weight"), truth != MISSING),
        folds=None if fold_column is None else tags(fold_column, "fold"),
        groups=None if entry.group is None else table.column(entry.group, "group").ids(truth != MISSING),
        slices={name: tags(name, "slices") for name in entry.slices},
        parts=None if entry.split is None else _parts(table.column(entry.split.column, "split"), entry.split),
        names=names,
    )
    return Rows(table, label, truth, fields)


def _parts(column: Column, split: Split) -> Ints:
    found = column.categories()
    parts = dict.fromkeys(map(label_key, split.choose), CHOOSE) | dict.fromkeys(map(label_key, split.confirm), CONFIRM)
    return found.map([parts.get(label_key(text), UNUSED) for text in found.texts], np.int8)


def tag_hash(value: Value) -> int:
    return xxh3_64_intdigest(repr(label_key(str(value))).encode())


def tag_hashes(column: Column) -> tuple[Ints, dict[int, str]]:
    """A hash of each row's value, equal in every file however it is spelt, and the name of each."""
    codes, texts = column.categories()
    hashes = [tag_hash(text) for text in texts]
    names = {
        tag: re.sub(r"^(-?\d+)\.0$", r"\1", text) or "(blank)"
        for tag, text in zip(hashes[::-1], texts[::-1], strict=True)
    }
    return np.array(hashes, np.uint64)[codes], names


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
