"""What every layout becomes: one setting's labels and scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from reportgen.errors import InputError
from reportgen.sources.labels import MISSING
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.values import Params, name_of


class Coverage(NamedTuple):
    """A fingerprint of the rows, which tells whether two settings were scored on the same ones."""

    totals: tuple[int, ...]  # rows in each class
    ids: int | None
    labelled_ids: int | None
    sequence: int  # of the labels


@dataclass(frozen=True, eq=False)
class Sample:
    """Arrays with an entry for each row.

    `truth` indexes `classes`. Two classes have one array of scores, for the first; more have one each.
    `columns` may hold "key", a hash that names the row.
    """

    params: Params
    source: str
    classes: tuple[str, ...]
    truth: Ints
    scores: tuple[Floats, ...]
    columns: Mapping[str, NDArray[Any]]
    dropped: int = 0
    incomplete: Ints = field(default_factory=lambda: np.empty(0, np.uint64))  # keys of its own blank rows

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Bools | Ints) -> Self:
        return replace(
            self,
            truth=self.truth[rows],
            scores=tuple(scores[rows] for scores in self.scores),
            columns={name: column[rows] for name, column in self.columns.items()},
        )

    @property
    def keys(self) -> Ints:
        """What pairs a row with its like in another setting: its id, else its position."""
        return self.columns["key"] if "key" in self.columns else np.arange(len(self), dtype=np.uint64)

    def blanks(self) -> Bools:
        """The rows with no label or no score."""
        blank: Bools = self.truth == MISSING
        for scores in self.scores:
            blank |= np.isnan(scores)
        return blank

    def without(self, blanks: Bools, excluded: Ints | None) -> Self:
        """Less its own blank rows and those with the `excluded` keys."""
        if excluded is None and not blanks.any():
            return self
        keys = self.keys
        dropped = blanks if excluded is None else blanks | np.isin(keys, excluded)
        return replace(self.take(~dropped), dropped=int(dropped.sum()), incomplete=keys[blanks])

    def require_two_classes(self) -> None:
        left = [name for name, rows in zip(self.classes, self.totals(), strict=True) if rows]
        if len(left) < 2:
            which = f"the setting {name_of(self.params)}" if self.params else "it"
            has = f"only the class {left[0]!r}" if left else "no rows"
            fix = "Evaluate on rows that include both classes, each with a label and a score."
            raise InputError(self.source, f"two classes are needed, but {which} has {has} to score", fix)

    def totals(self) -> tuple[int, ...]:
        if len(self.classes) > 2:
            return tuple(np.bincount(self.truth, minlength=len(self.classes)).tolist())
        negatives = int(np.count_nonzero(self.truth))
        return len(self) - negatives, negatives

    def coverage(self) -> Coverage:
        sequence = xxh3_64_intdigest(np.ascontiguousarray(self.truth).data)
        if "key" not in self.columns:
            return Coverage(self.totals(), None, None, sequence)
        keys = self.columns["key"]
        return Coverage(self.totals(), int(keys.sum()), int((keys * self.truth.astype(np.uint64)).sum()), sequence)
