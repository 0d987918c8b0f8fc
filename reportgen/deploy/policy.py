"""How scores become flags. The report's counts and `Rule.predict` both go through this code."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, TypeVar

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.values import Json, ascending, parse_value

Direction = Literal[">=", "<="]
CutoffKind = Literal["threshold", "none", "all", "answers", "top", "per_class"]  # the last only sums up a policy
ScoreOrScores = TypeVar("ScoreOrScores", float, Floats)

_ANSWER_BOUNDARY = 0.5  # yes/no answers are held as scores of 1 and 0


def oriented(scores: ScoreOrScores, direction: Direction) -> ScoreOrScores:
    """The scores with the most positive highest. Doing it again undoes it."""
    return scores if direction == ">=" else -scores


def level_at(threshold: float, direction: Direction, levels: Sequence[str]) -> str:
    """The first of the ordered words, which are scored from 1, that this threshold flags."""
    rank = math.ceil(threshold) if direction == ">=" else math.floor(threshold)
    return levels[min(max(rank, 1), len(levels)) - 1]


def in_precision_of(scores: Floats, threshold: float) -> np.floating[Any]:
    """A typed threshold as NumPy and polars compare it, so that 0.7 flags a float32 0.7."""
    with np.errstate(over="ignore"):
        narrowed: np.floating[Any] = scores.dtype.type(threshold)
    return narrowed if np.isfinite(narrowed) else np.float64(threshold)


@dataclass(frozen=True)
class Cutoff:
    """Which rows of one target are flagged: those from a threshold on, none, all, those answered yes, or the top.

    A row is `top` for the class with its highest score. Then a row that `review` does not reach goes to a person.
    With any other kind, a row does so if `review` reaches it and it is not flagged.
    """

    kind: CutoffKind
    threshold: float | None
    direction: Direction
    review: "Cutoff | None" = field(default=None, kw_only=True)

    @property
    def boundary(self) -> float:
        """Where it cuts the scores, whatever its kind."""
        if self.kind in ("none", "all"):
            return oriented(np.inf if self.kind == "none" else -np.inf, self.direction)
        return _ANSWER_BOUNDARY if self.threshold is None else self.threshold

    def flags(self, scores: Floats) -> Bools:
        if self.kind == "none":  # not even an infinite score
            return np.zeros(len(scores), bool)
        boundary = in_precision_of(scores, self.boundary)
        return scores >= boundary if self.direction == ">=" else scores <= boundary

    def facing(self, direction: Direction) -> "Cutoff":
        """A typed cutoff, for scores of this direction. An infinite threshold flags none or all."""
        if self.threshold is None or math.isfinite(self.threshold):
            return Cutoff(self.kind, self.threshold, direction)
        return Cutoff("none" if oriented(self.threshold, direction) > 0 else "all", None, direction)

    def bare(self) -> "Cutoff":
        """Without what a subclass adds."""
        return Cutoff(self.kind, self.threshold, self.direction, review=self.review)

    def to_dict(self) -> Json:
        review = {"review": {"kind": self.review.kind, "threshold": self.review.threshold}} if self.review else {}
        return {"kind": self.kind, "threshold": self.threshold, "direction": self.direction, **review}


def top_class(scores: Mapping[str, Floats], direction: Direction) -> tuple[Ints, Floats]:
    """Each row's top class, as a place in `scores`, and its score. A tie goes to the first by name."""
    columns = list(scores.values())
    first, *others = _order_by_name(tuple(scores))
    top, best = np.full(len(columns[first]), first, np.int16), columns[first]
    beats, better = (np.greater, np.maximum) if direction == ">=" else (np.less, np.minimum)
    for at in others:
        top += beats(columns[at], best) * (at - top)
        best = better(best, columns[at])
    return top, best


@lru_cache(maxsize=32)
def _order_by_name(names: tuple[str, ...]) -> list[int]:
    return sorted(range(len(names)), key=lambda at: ascending(parse_value(names[at])))


@dataclass(frozen=True)
class Policy:
    """What gets deployed: a cutoff for every target. Two classes have one target, the positive class."""

    cutoffs: dict[str, Cutoff]

    @property
    def overall(self) -> Cutoff:
        """The cutoff that the targets share, if they do."""
        cutoff, *others = set(self.cutoffs.values())
        return Cutoff("per_class", None, cutoff.direction) if others else cutoff

    @property
    def is_top(self) -> bool:
        return next(iter(self.cutoffs.values())).kind == "top"

    def decide(self, scores: Mapping[str, Floats]) -> dict[str, Bools]:
        """For each target, whether each row is flagged."""
        if not self.is_top:
            return {target: cutoff.flags(scores[target]) for target, cutoff in self.cutoffs.items()}
        given = self.given_classes(scores)
        return {target: given == at for at, target in enumerate(scores)}

    def given_classes(self, scores: Mapping[str, Floats]) -> Ints:
        """For the top class: each row's, as a place in `scores`, or -1 if the row goes to a person."""
        cutoff = self.overall
        top, confidence = top_class(scores, cutoff.direction)
        return top if cutoff.review is None else (top + 1) * cutoff.review.flags(confidence) - 1

    def reviews(self, scores: Mapping[str, Floats]) -> Bools:
        """Whether each row goes to a person."""
        cutoff, first = self.overall, next(iter(scores.values()))
        if cutoff.review is None:
            return np.zeros(len(first), bool)
        if self.is_top:
            return self.given_classes(scores) < 0
        return cutoff.review.flags(first) & ~cutoff.flags(first)
