"""Reads the columns that have a role besides label and score: ids, weights, folds, periods, costs and the like."""

import re

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config.predictions import Split
from reportgen.deploy.formula import evaluate_term, parse_formula
from reportgen.errors import InputError
from reportgen.sources.labels import MISSING
from reportgen.sources.layout import Layout
from reportgen.sources.rows import CHOOSE, CONFIRM, UNUSED, RowFields, Rows, fold_tags, tags
from reportgen.sources.tables.column import BLANKS, Column
from reportgen.sources.tables.table import Table
from reportgen.values import by_label, folded, label_key, written_label_key

MOST_SLICES = 1000
_TIME_OF_DAY = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")


def read_rows(table: Table, label: Column, truth: Ints, members: Bools | None, layout: Layout) -> Rows:
    entry, fold_columns = layout.entry, layout.fold_columns
    names: dict[int, str] = {}

    def folds() -> Ints:
        hashes, spelt = fold_tags(table, fold_columns)
        names.update(spelt)
        return hashes

    def subgroups(column: Column) -> Ints:
        hashes, spelt = tags(column.categories(), written_label_key)  # pooled files must agree on 01 and 1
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
        periods=None if layout.per is None else _periods(table.column(layout.per, "per")),
        members=members,
        costs={outcome: _costs(table, outcome, formula) for outcome, formula in layout.costs.items()},
        attributes={},
        names=names,
    )
    return Rows(table, label, truth, fields)


def _periods(column: Column) -> Ints:
    found = column.categories()
    if blanks := [at for at, text in enumerate(found.texts) if folded(text) in BLANKS]:
        raise column.error((found.codes == blanks[0]).argmax(), f"no period in column {column.name!r}", "Fill it in.")
    if len(found.texts) > len(found.codes) / 2 and _TIME_OF_DAY.match(found.texts[0]):
        cause = f"column {column.name!r} holds times of day, so nearly every row would be a period of its own"
        raise InputError(column.places.file, cause, "Name a column of days under `per`.")
    return tags(found, written_label_key)[0]


def _costs(table: Table, outcome: str, formula: str) -> Floats:
    """NaN where a cell is blank, which matters only if that row can have the outcome."""
    with np.errstate(all="ignore"):
        costs = evaluate_term(
            parse_formula(formula)[0],
            lambda name: table.column(name, f"costs.{outcome}").numbers().astype(float, copy=False),
        )
    return np.broadcast_to(costs, len(table))


def _parts(column: Column, split: Split) -> Ints:
    found = column.categories()
    keys = by_label(found.texts)
    parts = {label_key(text, keys): CHOOSE for text in split.choose}
    parts |= {label_key(text, keys): CONFIRM for text in split.confirm}
    return found.map([parts.get(label_key(text, keys), UNUSED) for text in found.texts], np.int8)


def _weights(column: Column, labelled: Bools) -> Floats:
    weights = column.numbers().astype(float)
    if (bad := labelled & ~((weights >= 0) & (weights < 1e100))).any():
        found = weights[bad][0]
        problem = "no weight" if np.isnan(found) else f"a {'negative' if found < 0 else 'boundless'} weight"
        raise column.error(bad.argmax(), f"{problem} in column {column.name!r}", "Give each row a weight of 0 or more.")
    return weights
