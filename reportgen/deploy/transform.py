"""How a score is made from its columns, as data, so that a rule can make it again in production."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Literal, Self

import numpy as np

from reportgen.arrays import Floats
from reportgen.deploy.formula import evaluate_term, parse_formula
from reportgen.values import Key, by_label, folded

ScoreKind = Literal["column", "vote", "answers", "confidence", "formula", "classes", "difference", "levels"]
Read = Callable[[int], Floats]


@dataclass(frozen=True)
class ScoreTransform:
    """Its inputs are its columns or, if it has `classes`, a score for each class. An answer is 1 for yes, else 0."""

    kind: ScoreKind
    columns: tuple[str, ...]  # with classes, one for each or one of vectors
    classes: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()  # the classes or answers that mean yes; none if each class is a target
    negative: tuple[str, ...] = ()  # the answers that mean no
    softmax: bool = False
    formula: str = ""
    constants: dict[str, float] = field(default_factory=dict)  # the parameters in the formula
    dtype: str = "float64"  # the precision that the scores were compared in
    levels: tuple[str, ...] = ()  # the ordered words that are the scores 1, 2 and so on

    @property
    def method(self) -> str:
        """Equal where the arithmetic is, whatever the columns are called. Empty if there is none."""
        if self.kind in ("answers", "confidence", "difference", "vote"):
            return self.kind
        if self.levels:
            return " < ".join(map(folded, self.levels))
        return "softmax" if self.softmax else "".join(self.formula.split())

    @property
    def ranks(self) -> dict[Key, float]:
        return {key: float(rank) for rank, key in enumerate(by_label(self.levels), 1)}

    @property
    def used_columns(self) -> tuple[str, ...]:
        """Those that the score depends on."""
        if self.kind == "classes" and self.positive and len(self.columns) > 1 and not self.softmax:
            return tuple(self.columns[self.classes.index(name)] for name in self.positive)
        return self.columns

    def comparing(self, scores: Sequence[Floats]) -> Self:
        """The same, in the precision of these scores that it made."""
        dtype = f"float{8 * max(own.itemsize for own in scores)}"
        return self if dtype == self.dtype else replace(self, dtype=dtype)

    def apply(self, read: Read) -> list[Floats]:
        """The score of the one target, or of each class. `read` gives an input by its place; NaN stays NaN."""
        with np.errstate(all="ignore"):
            if self.classes:
                return self._from_classes(read)
            if self.kind == "formula":
                return [evaluate_term(parse_formula(self.formula)[0], lambda name: self._operand(name, read))]
            if self.kind == "confidence":
                answers, confidence = read(0), read(1).astype(float)
                return [np.where(answers == 1, confidence, 1 - confidence + answers)]  # adding keeps a blank blank
            return [read(0)]

    def _operand(self, name: str, read: Read) -> Floats | float:
        if name in self.constants:
            return self.constants[name]
        return read(self.columns.index(name)).astype(float, copy=False)

    def _from_classes(self, read: Read) -> list[Floats]:
        places = range(len(self.classes))
        if self.softmax:
            read = self._softmax([read(at) for at in places]).__getitem__
        if not self.positive:
            return [read(at) for at in places]
        positives = [self.classes.index(name) for name in self.positive]
        if self.kind == "difference":
            return [read(positives[0]).astype(float) - read(1 - positives[0])]
        return [reduce(np.add, map(read, positives))]

    def _softmax(self, logits: list[Floats]) -> list[Floats]:
        highest = reduce(np.maximum, logits)
        raised = [np.exp(own.astype(float) - highest) for own in logits]
        by_name = sorted(range(len(raised)), key=self.classes.__getitem__)  # or rounding would follow the columns
        total = reduce(np.add, (raised[at] for at in by_name))
        return [own / total for own in raised]
