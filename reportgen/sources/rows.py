"""What a table says of its rows, whichever setting scores them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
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
class Rows:
    """`columns` may hold "weight", "part", and hashes for "id", "group", "fold" and each "slice NAME".

    `names` spells out the hashes of folds and slices.
    """

    table: Table
    label: Column
    truth: Ints
    columns: Mapping[str, NDArray[Any]]
    names: Mapping[int, str]


def read_rows(table: Table, label: Column, truth: Ints, entry: PredictionsConfig, fold_column: str | None) -> Rows:
    columns: dict[str, NDArray[Any]] = {}
    names: dict[int, str] = {}
    if entry.id is not None:
        columns["id"] = table.column(entry.id, "id").ids()
    if entry.weight is not None:
        columns["weight"] = _weights(table.column(entry.weight, "weight"), truth != MISSING)
    if fold_column is not None:
        columns["fold"], names = tag_hashes(table.column(fold_column, "fold"))
    if entry.group is not None:
        columns["group"] = table.column(entry.group, "group").ids(truth != MISSING)
    for name in entry.slices:
        columns[f"slice {name}"], more = tag_hashes(column := table.column(name, "slices"))
        if len(more) > MOST_SLICES:
            cause = f"column {name!r} has {len(more):,} values, past the limit of {MOST_SLICES:,} subgroups"
            raise InputError(column.places.file, cause, "Sort them into bands first.")
        names |= more
    if entry.split is not None:
        columns["part"] = _parts(table.column(entry.split.column, "split"), entry.split)
    return Rows(table, label, truth, columns, names)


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
        each: re.sub(r"^(-?\d+)\.0$", r"\1", text) or "(blank)"
        for each, text in zip(hashes[::-1], texts[::-1], strict=True)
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
