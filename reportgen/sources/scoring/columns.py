"""Scores, or yes/no answers, that stand in columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from reportgen.arrays import Floats
from reportgen.config.grid import Grid, absent, listed_axes
from reportgen.deploy.transform import ScoreTransform
from reportgen.errors import InputError, listing
from reportgen.sources.labels import Coding
from reportgen.sources.parameters import allowed_by
from reportgen.sources.patterns import Pattern, Reading, listed_keys, read_values
from reportgen.sources.scoring.base import Context, Index, Scored, Variant
from reportgen.sources.scoring.classes import column_variant, vector_variant
from reportgen.sources.tables.column import BLANKS, Column
from reportgen.sources.tables.table import Kind, Need, positions
from reportgen.sources.tables.vectors import is_vector
from reportgen.values import Params, folded, label_key, params_key


@dataclass(frozen=True)
class Columns:
    """The columns that a name with {parameters} in it stands for."""

    pattern: Pattern
    key: str

    @property
    def names(self) -> list[str]:
        return self.pattern.names

    @property
    def kind(self) -> Kind:
        return "label" if self.key == "predicted" else "number"

    @property
    def needs(self) -> list[Need]:
        return [Need(self.pattern if self.pattern.names else self.pattern.fill({}), self.kind)]

    def variants(self, context: Context) -> Iterator[Variant]:
        found = self.find(context)
        yield from (self.variant(params, column, context) for params, column in found)
        yield from self.lacking([params for params, _ in found], context)

    def variant(self, params: Params, column: Column, context: Context) -> Variant:
        raise NotImplementedError

    def find(self, context: Context) -> list[tuple[Params, Column]]:
        if not self.pattern.names:
            return [({}, context.table.column(self.pattern.fill({}), self.key))]
        return [(params, column) for params, _, column in self.readings(context, {})]

    def readings(self, context: Context, others: Grid) -> list[tuple[Params, Reading, Column]]:
        """`others` lists the values of the fields that are not parameters."""
        table, listed = context.table, listed_keys(context.grid | others)
        columns = [table.columns[at] for at in sorted(set(positions(table.header, self.pattern)) - context.taken)]
        matches = ((self.pattern.match(column.name, listed, table.file), column) for column in columns)
        fitting = [(read_values(reading), (reading, column)) for reading, column in matches if reading is not None]
        found: dict[object, tuple[Params, Reading, Column]] = {}
        for params, (reading, column) in allowed_by(context.grid, fitting):
            *_, rival = found.setdefault(params_key(params), (params, reading, column))
            if not rival.has_same_cells(column):
                cause = f"the columns {rival.name!r} and {column.name!r} stand for the same setting"
                raise InputError(table.file, cause, "Rename or remove one.")
        return list(found.values())

    def lacking(self, found: list[Params], context: Context) -> Iterator[Variant]:
        """Listed values with no column fail one by one, so that `on_error: skip` can keep the rest."""
        for params in absent(listed_axes(context.grid, self.names), found):
            error = context.table.lacks(self.pattern.fill(params), self.key)
            if not found:
                raise error
            yield Variant(params, "", error, [])


class Scores(Columns):
    def variant(self, params: Params, column: Column, context: Context) -> Variant:
        if is_vector(column) or (context.entry.classes and not self.pattern.names):
            return vector_variant(params, column, context)
        return column_variant(params, column, cache(column.numbers))  # once for all the settings stacked in a table


class Levels(Columns):
    """Ordered words, each scored by its place among them."""

    def variant(self, params: Params, column: Column, context: Context) -> Variant:
        levels = context.entry.levels
        transform = ScoreTransform("levels", (column.name,), levels=levels)

        @cache
        def ranks() -> Floats:
            codes, texts = column.categories()
            known = transform.ranks
            for at, text in enumerate(texts):
                if label_key(text, known) not in known and folded(text) not in BLANKS:
                    cause = f"{listing([text])} in column {column.name!r} is not one of {listing(levels)}"
                    raise column.error((codes == at).argmax(), cause, "Mend that cell, or add it to `levels`.")
            return np.array([known.get(label_key(text, known), np.nan) for text in texts])[codes]

        return Variant(params, column.name, lambda rows, _: Scored([ranks()[rows]], transform), [column])

    @property
    def kind(self) -> Kind:
        return "text"


class Answers(Columns):
    def variant(self, params: Params, column: Column, context: Context) -> Variant:
        read = cache(lambda coding: coding.answers(column))

        def score(rows: Index, coding: Coding) -> Scored:
            answers, transform = read(coding)
            return Scored([answers[rows]], transform)

        return Variant(params, column.name, score, [column])


@dataclass(frozen=True)
class Confidences(Columns):
    """The predicted class, and the model's confidence in that class."""

    confidence: Pattern

    @property
    def needs(self) -> list[Need]:
        return super().needs + Scores(self.confidence, "confidence").needs

    def variant(self, params: Params, column: Column, context: Context) -> Variant:
        reading = self.pattern.match(column.name, listed_keys(context.grid), context.table.file)
        confidence = context.table.column(self.confidence.fill(reading or {}), "confidence")

        @cache
        def chance_of_positive(coding: Coding) -> Scored:
            if len(coding.codes) > 2:
                cause = "one class's confidence cannot give a curve when there are more than two classes"
                raise InputError(context.table.file, cause, 'Save a score for each class, as in `score: "p_{class}"`.')
            numbers, (answers, transform) = confidence.numbers(), coding.answers(column)
            if (outside := (numbers < 0) | (numbers > 1)).any():
                cause = f"{numbers[outside][0]:g} in column {confidence.name!r} is not a probability"
                raise confidence.error(outside.argmax(), cause, "Save the confidence from 0 to 1.")
            transform = replace(transform, kind="confidence", columns=(column.name, confidence.name))
            return Scored(transform.apply([answers, numbers].__getitem__), transform)

        def score(rows: Index, coding: Coding) -> Scored:
            whole = chance_of_positive(coding)
            return Scored([whole.scores[0][rows]], whole.transform)

        return Variant(params, confidence.name, score, [column, confidence])
