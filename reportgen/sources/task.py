"""A task reads its files once and gives the settings that they hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.config.grid import Grid, refuse_past_limit
from reportgen.config.predictions import Predictions
from reportgen.errors import InputError
from reportgen.results.model import Input
from reportgen.sources.column import Column
from reportgen.sources.files import Source
from reportgen.sources.labels import MISSING, Coding
from reportgen.sources.sample import Sample
from reportgen.sources.scorers import Context, Index, Scorer, Variant
from reportgen.sources.stacks import only_listed, stacks_of
from reportgen.sources.table import Need, Needs, Table, positions
from reportgen.stats.arrays import Ints
from reportgen.values import Params, params_key

_ON_BLANKS = "Fill it in, or set `missing: drop` to leave such rows out."


@dataclass(frozen=True)
class Layout:
    """How to read the files of one entry of `predictions`."""

    entry: Predictions
    scorer: Scorer
    grid: Grid  # every parameter, in order
    stacked: tuple[str, ...]  # parameters that are columns
    optional: frozenset[str]  # those of them that may belong to another model instead
    needs: Needs

    @classmethod
    def of(
        cls, entry: Predictions, scorer: Scorer, grid: Grid, stacked: Sequence[str], optional: frozenset[str]
    ) -> "Layout":
        needs = (
            Need(entry.label, "label"),
            *(Need(name, "text") for name in [entry.id] if name),
            *(Need(name, "text", name not in optional) for name in stacked),
            *scorer.needs,
        )
        return cls(entry, scorer, grid, tuple(stacked), optional, needs)


class Rows(NamedTuple):
    """What a table says of its rows, whichever setting scores them."""

    table: Table
    truth: Ints
    columns: Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Recipe:
    """A setting whose scores are worked out only when asked for, so that they never pile up."""

    params: Params
    entry: Predictions
    coding: Coding
    rows: Rows
    index: Index
    variant: Variant

    def sample(self, excluded: Ints | None = None) -> Sample:
        rows, index = self.rows, self.index
        columns = {name: column[index] for name, column in rows.columns.items()}
        scores = self.variant.scores(index)
        sample = Sample(self.params, rows.table.file, self.coding.classes, rows.truth[index], scores, columns)
        blanks = sample.blanks()
        if self.entry.missing == "stop" and blanks.any():
            raise self._blank_error(self._row(blanks.argmax()))
        if self.entry.id:
            self._refuse_repeats(sample.keys, rows.table.column(self.entry.id, "id"))
        sample = sample.without(blanks, excluded)
        sample.require_two_classes()
        return sample

    def _row(self, position: np.intp) -> int:
        return int(position if isinstance(self.index, slice) else self.index[position])

    def _blank_error(self, row: int) -> InputError:
        if self.rows.truth[row] == MISSING:
            label = self.rows.table.column(self.entry.label, "label")
            named = f" If {text!r} is a class, list it under `negative`." if (text := label.cells[row]) else ""
            return label.error(row, f"no label in column {label.name!r}", _ON_BLANKS + named)
        column = self.variant.columns[0]
        return column.error(row, f"no value in column {column.name!r}", _ON_BLANKS)

    def _refuse_repeats(self, keys: Ints, ids: Column) -> None:
        ordered = np.sort(keys)
        if len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
            first, second = map(self._row, (keys == repeated[0]).nonzero()[0][:2])
            fix = f"Remove the repeat of {ids.cells[second]!r}, or name under `grid` the column that tells them apart."
            raise ids.error(second, f"this id was already used at {ids.places.of(first)}", fix)


class Contents(NamedTuple):
    recipes: list[Recipe]
    inputs: list[Input]


@dataclass(frozen=True, eq=False)
class Task:
    layout: Layout
    source: Source
    params: Params

    def open(self) -> Contents:
        layout, entry = self.layout, self.layout.entry
        table, inputs = self.source.read(layout.needs)
        label = table.column(entry.label, "label")
        if not len(table):
            raise InputError(table.file, "there are no rows under the header", "Write the predictions again.")
        stacked = [name for name in layout.stacked if name not in layout.optional or table.has(name)]
        table = only_listed(table, stacked, layout.grid)
        label = table.column(entry.label, "label")
        labels = label.categories()
        coding = Coding.binary(label, labels.texts, entry)
        columns = {"key": table.column(entry.id, "id").ids()} if entry.id else {}
        rows = Rows(table, coding.truth(labels), columns)
        roles = [entry.label, entry.id, *stacked]
        taken = frozenset(at for name in roles if name for at in positions(table.header, name))
        stacks = stacks_of(table, stacked, layout.grid)
        recipes = {}
        for variant in layout.scorer.variants(Context(table, coding, layout.grid, self.params, taken)):
            for stack, index in stacks:
                bound = self.params | variant.params | stack
                params = {name: bound[name] for name in layout.grid if name in bound}
                recipes[params_key(params)] = Recipe(params, entry, coding, rows, index, variant)
            refuse_past_limit(len(recipes))
        return Contents(list(recipes.values()), inputs)
