"""A column of scores for each class, as in "p_{class}"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.sources.labels import as_names
from reportgen.sources.patterns import CLASS, listed_keys
from reportgen.sources.scoring.base import Context, Variant
from reportgen.sources.scoring.classes import ROUNDING, class_variant
from reportgen.sources.scoring.columns import Columns
from reportgen.sources.tables.column import Column
from reportgen.sources.tables.table import positions
from reportgen.values import Key, Params, by_label, is_number, label_key, params_key, parse_value

_STATISTIC = re.compile(
    r"\b(sum|total|mean|avg|std|var|min|max|top\d?|margin|diff|entropy|value|class|label|pred\w*)\b", re.I
)


class ClassColumns(Columns):
    @property
    def names(self) -> list[str]:
        return [name for name in self.pattern.names if name != CLASS]

    def variants(self, context: Context) -> Iterator[Variant]:
        entry = context.entry
        named = [*entry.class_names, *entry.class_codes] or [*context.labels.values(), *entry.positive]
        families: dict[object, tuple[Params, dict[str, Column]]] = defaultdict(lambda: ({}, {}))
        for found, reading, column in self.readings(context, {CLASS: tuple(map(parse_value, named))}):
            params = {name: found[name] for name in self.names}
            families[params_key(params)][0].update(params)
            families[params_key(params)][1][reading[CLASS]] = column
        if not families:
            raise context.table.lacks(self.pattern.fill({CLASS: named[0] if named else "{class}"}), self.key)
        for params, columns in families.values():
            if not entry.classes:
                columns |= self._classes_without_rows(params, columns, context)
            classes = _as_the_labels_spell(as_names(list(columns), entry.class_codes), context.labels)
            own = list(columns.values())
            yield class_variant(params, "class scores", classes, partial(_numbers, own), own, context)
        yield from self.lacking([params for params, _ in families.values()], context)

    def _classes_without_rows(self, params: Params, known: dict[str, Column], context: Context) -> dict[str, Column]:
        """Other columns that fit the name count as classes only if their names and values are like a class's."""
        table, is_bare = context.table, not any(self.pattern.literals)
        listed = listed_keys({name: (value,) for name, value in params.items()})
        others = {
            reading[CLASS]: table.columns[at]
            for at in sorted(set(positions(table.header, self.pattern)) - context.taken)
            if table.columns[at] not in known.values()
            for reading in self.pattern.readings(table.columns[at].name, listed)[:1]
        }
        scores = np.array([_first_rows(column) for column in known.values()]) if others else np.zeros((1, 1))
        are_chances = not ((scores < 0) | (scores > 1)).any()
        total = np.nan_to_num(scores, posinf=2, neginf=0).sum(axis=0)

        def fits(values: Floats) -> bool:
            if np.isnan(values).all():
                return False
            if not are_chances or (total > 1 + ROUNDING).any():
                return not is_bare and bool((values != values.round()).any())
            return not ((values < 0) | (total + values > 1 + ROUNDING)).any() and (
                not is_bare or bool((values > ROUNDING).any())
            )

        are_numbered = all(is_number(parse_value(text)) for text in known)
        return {
            text: column
            for text, column in others.items()
            if is_number(parse_value(text)) == are_numbered
            and not _STATISTIC.search(text)
            and fits(_first_rows(column))
        }


def _as_the_labels_spell(names: list[str], labels: dict[Key, str]) -> tuple[str, ...]:
    keys = by_label(names)
    spelt = {label_key(text, keys): text for text in labels.values()}
    return tuple(spelt.get(label_key(name, keys), name) for name in names)


def _numbers(columns: list[Column]) -> list[Floats]:
    return [column.numbers() for column in columns]


def _first_rows(column: Column) -> Floats:
    head = replace(column, cells=column.cells.head(1000))
    try:
        return head.numbers()
    except InputError:
        return np.full(len(head.cells), np.nan)
