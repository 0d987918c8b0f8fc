"""Labels, and other columns, from a second file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from reportgen.arrays import Ints
from reportgen.config.predictions import PredictionsConfig
from reportgen.errors import InputError, listing
from reportgen.results.provenance import Finding
from reportgen.sources.rows import fold_tags, refuse_repeats
from reportgen.sources.tables.table import Table
from reportgen.values import Params, as_found, folded, spelling
from reportgen.wording import plural

LABEL = "\0label"  # the predictions may use the label's name for their scores, as Kaggle's do


@dataclass(frozen=True)
class Joined:
    table: Table
    notes: tuple[Finding, ...] = ()


def joined(predictions: Table, labels: Table, entry: PredictionsConfig, params: Params) -> Joined:
    """The predictions with the other file's columns, its label under the name `LABEL`.

    `params` are the prediction file's own.
    """
    label = labels.column(entry.label_column, "label")
    extra = {
        labels.header[at]: column
        for at, column in labels.columns.items()
        if column is not label and not predictions.has(labels.header[at])
    }
    if entry.id is None or entry.pair == "position":
        _require_same_positions(predictions, labels, entry)
        return Joined(predictions.with_columns(extra | {LABEL: label}))
    ids = predictions.column(entry.id, "id")
    if pooled := [name for name in entry.fold if name in params and labels.has(name)]:
        for name in pooled:
            codes, values = labels.column(name, "fold").values
            (own,) = as_found([params[name]], values)
            labels = labels.take(np.array([spelling(value) == spelling(own) for value in values])[codes].nonzero()[0])
        return joined(predictions, labels, entry, {})
    rows = _matches(predictions, labels, entry.id, entry.fold)
    unmatched = rows < 0
    if unmatched.all():
        cause = f"none of its ids is in {labels.file}"
        raise InputError(predictions.file, cause, f"Spell them alike: {ids.cells[0]!r} is not there.")
    label = label.take(rows)
    if unmatched.any() and entry.unlisted is not None:
        label = replace(label, cells=label.cells.cast(pl.String).scatter(unmatched.nonzero()[0], entry.unlisted))
    elif unmatched.any() and entry.missing == "stop":
        row = int(unmatched.argmax())
        fix = f"Add {ids.cells[row]!r} there, give the label of such rows under `unlisted`, or set `missing: drop`."
        raise ids.error(row, f"this id is not in {labels.file}", fix)
    table = predictions.with_columns({name: column.take(rows) for name, column in extra.items()} | {LABEL: label})
    unscored = len(labels) - int(np.count_nonzero(np.bincount(rows + 1)[1:]))
    text = f"The labels file has {plural(unscored, 'row')} with no prediction, which no figure here counts."
    return Joined(table, (Finding("unscored_labels", text),) if unscored else ())


def _require_same_positions(predictions: Table, labels: Table, entry: PredictionsConfig) -> None:
    theirs = set(map(folded, labels.header))
    shared = [name or f"Unnamed: {at}" for at, name in enumerate(predictions.header) if folded(name) in theirs]
    if shared and entry.pair != "position":
        cause = f"it shares {listing(shared)} with {labels.file}, so their rows may be in different orders"
        fix = "Name under `id` the column to join them by or, if their rows line up, set `pair: position`."
        raise InputError(predictions.file, cause, fix)
    if len(predictions) != len(labels):
        cause = f"it has {len(predictions):,} rows and {labels.file} has {len(labels):,}"
        raise InputError(predictions.file, cause, "Give both files an id column, and name it under `id`.")


def _matches(predictions: Table, labels: Table, name: str, folds: Sequence[str]) -> Ints:
    """For each prediction, its row among the labels, or -1."""
    shared = [fold for fold in folds if predictions.has(fold) and labels.has(fold)]

    def keys(table: Table) -> Ints:
        ids = table.column(name, "id").ids()
        return ids ^ fold_tags(table, shared)[0] if shared else ids

    ours, theirs = keys(predictions), keys(labels)
    refuse_repeats(theirs, labels.column(name, "id"), "Give each id one label.")
    if np.array_equal(ours, theirs):
        return np.arange(len(ours))
    rows = pl.DataFrame({"key": theirs}).with_row_index()
    matched = pl.DataFrame({"key": ours}).join(rows, "key", "left", maintain_order="left")
    return matched["index"].cast(pl.Int64).fill_null(-1).to_numpy()
