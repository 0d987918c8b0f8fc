"""How scores become flags. The report's counts and `Rule.predict` both go through this code."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np

from reportgen.arrays import Bools, Floats

Direction = Literal[">=", "<="]
CutoffKind = Literal["threshold", "none", "all", "answers", "per_class"]  # the last only sums up a policy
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
    """Which scores of one target are flagged: those from a threshold on, none, all, or those answered yes."""

    kind: CutoffKind
    threshold: float | None
    direction: Direction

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

    def bare(self) -> "Cutoff":
        """Without what a subclass adds."""
        return Cutoff(self.kind, self.threshold, self.direction)


@dataclass(frozen=True)
class Policy:
    """What gets deployed: a cutoff for every target. Two classes have one target, the positive class."""

    cutoffs: dict[str, Cutoff]

    @property
    def overall(self) -> Cutoff:
        """The cutoff that the targets share, if they do."""
        cutoff, *others = set(self.cutoffs.values())
        return Cutoff("per_class", None, cutoff.direction) if others else cutoff

    def decide(self, scores: Mapping[str, Floats]) -> dict[str, Bools]:
        """For each target, whether each row is flagged."""
        return {target: cutoff.flags(scores[target]) for target, cutoff in self.cutoffs.items()}
