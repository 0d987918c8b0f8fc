"""Scores worked out from columns and parameters."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Self

import numpy as np

from reportgen.config.grid import combinations, listed_axes
from reportgen.deploy.formula import parse_formula
from reportgen.deploy.transform import ScoreTransform
from reportgen.errors import InputError
from reportgen.sources.labels import Coding
from reportgen.sources.scoring.base import Context, Index, Scored, Variant
from reportgen.sources.tables.table import Need
from reportgen.values import Params, parse_value


@dataclass(frozen=True)
class Formula:
    text: str
    names: list[str]
    columns: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, parameters: Collection[str]) -> Self:
        _, used = parse_formula(text)
        columns = tuple(name for name in used if name not in parameters)
        return cls(text, [name for name in used if name in parameters], columns)

    @property
    def needs(self) -> list[Need]:
        return [Need(name, "number") for name in self.columns]

    def variants(self, context: Context) -> Iterator[Variant]:
        table = context.table
        columns = [table.column(name, "formula") for name in self.columns]
        numbers = cache(lambda at: columns[at].numbers())

        def score(params: Params, rows: Index, coding: Coding) -> Scored:
            constants = {}
            for name, value in params.items():
                if not isinstance(number := parse_value(value), int | float):
                    cause = f"the formula needs a number for {name}, not {value!r}"
                    raise InputError(table.file, cause, "Mend `grid`.")
                constants[name] = float(number)
            transform = ScoreTransform("formula", self.columns, formula=self.text, constants=constants)
            (scores,) = transform.apply(lambda at: numbers(at)[rows])
            return Scored([np.broadcast_to(scores, len(table) if isinstance(rows, slice) else len(rows))], transform)

        for params in combinations(listed_axes(context.grid, self.names)):
            yield Variant(params, "formula", partial(score, params), columns)
