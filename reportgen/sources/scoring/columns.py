"""Scores, or yes/no answers, that stand in columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from reportgen.config.grid import absent, listed_axes
from reportgen.errors import InputError
from reportgen.sources.labels import Coding
from reportgen.sources.patterns import Listed, Pattern, Reading, listed_keys
from reportgen.sources.scoring.base import Context, Index, Scored, Variant
from reportgen.sources.scoring.classes import column_variant, vector_variant
from reportgen.sources.tables.column import Column
from reportgen.sources.tables.table import Kind, Need, positions
from reportgen.sources.tables.vectors import is_vector
from reportgen.values import Params, params_key, parse_value


@dataclass(frozen=True)
class Columns:
    """The columns that a name with {parameters} in it stands for."""

    pattern: Pattern
    key: str

    @property
    def names(self) -> list[str]:
        return self.pattern.names

    @property
    def needs(self) -> list[Need]:
        kind: Kind = "label" if self.key == "predicted" else "number"
        return [Need(self.pattern if self.pattern.names else self.pattern.fill({}), kind)]

    def variants(self, context: Context) -> Iterator[Variant]:
        found = self.find(context)
        yield from (self.variant(params, column, context) for params, column in found)
        yield from self.lacking([params for params, _ in found], context)

    def variant(self, params: Params, column: Column, context: Context) -> Variant:
        raise NotImplementedError

    def find(self, context: Context) -> list[tuple[Params, Column]]:
        if not self.pattern.names:
            return [({}, context.table.column(self.pattern.fill({}), self.key))]
        readings = self.readings(context, listed_keys(context.grid))
        return [({name: parse_value(text) for name, text in reading.items()}, column) for reading, column in readings]

    def readings(self, context: Context, listed: Listed) -> list[tuple[Reading, Column]]:
        table = context.table
        found: dict[object, tuple[Reading, Column]] = {}
        for at in sorted(set(positions(table.header, self.pattern)) - context.taken):
            column = table.columns[at]
            if (reading := self.pattern.match(column.name, listed, table.file)) is not None:
                key = params_key({name: parse_value(text) for name, text in reading.items()})
                if (rival := found.setdefault(key, (reading, column))[1]) is not column:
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
