"""What every layout becomes: one setting's labels and scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from reportgen.arrays import Bools, Floats, Ints, distinct, grouped
from reportgen.errors import InputError
from reportgen.results.provenance import Finding
from reportgen.sources.labels import MISSING
from reportgen.sources.rows import CHOOSE, CONFIRM
from reportgen.stats.target import Target
from reportgen.values import Params, ascending, label_key, parse_value, setting_name


class Coverage(NamedTuple):
    """A fingerprint of the rows, which tells whether two settings were scored on the same ones."""

    totals: tuple[int, ...]  # rows in each class
    ids: int | None
    labelled_ids: int | None
    sequence: int  # of the labels
    weight: float | None  # a sum that differs if the weights do

    def pairs_with(self, other: "Coverage") -> bool:
        """Whether each row can be matched with its like: by id, else by position where the labels agree."""
        if self.ids is not None or other.ids is not None:
            return self[:3] == other[:3]
        return self.sequence == other.sequence


@dataclass(frozen=True, eq=False)
class Sample:
    """Arrays with an entry for each row.

    `truth` indexes `classes`. Two classes have one array of scores, for the first; more have one each.
    `columns` and `names` are those of `Rows`.
    """

    params: Params
    name: str  # of the score
    source: str
    lower: bool
    answers: bool
    classes: tuple[str, ...]
    truth: Ints
    scores: tuple[Floats, ...]
    columns: Mapping[str, NDArray[Any]]
    names: Mapping[int, str]
    notes: tuple[Finding, ...]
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
    def is_several(self) -> bool:
        return len(self.classes) > 2

    @property
    def is_iid(self) -> bool:
        """Whether the rows are independent and count alike, as the classical tests assume."""
        return not {"weight", "group"} & self.columns.keys()

    def targets(self, flipped: bool = False, with_empty: bool = False) -> dict[str, Target]:
        """The positive class against the rest or, of several, each class that has rows."""
        totals = self.totals()
        return {
            self.classes[code]: Target(
                self.truth == code, scores, self.weights, "<=" if self.lower or flipped else ">="
            )
            for code, scores in enumerate(self.scores)
            if totals[code] or with_empty or not self.is_several
        }

    @property
    def weights(self) -> Floats | None:
        return self.columns.get("weight")

    @property
    def keys(self) -> Ints:
        """What pairs a row with its like in another setting: its fold and id, else its position."""
        if "id" not in self.columns:
            return np.arange(len(self), dtype=np.uint64)
        keys = self.columns["id"] ^ self.columns["fold"] if "fold" in self.columns else self.columns["id"]
        return keys + self.columns["part"].astype(np.uint64) if "part" in self.columns else keys

    def in_key_order(self) -> Self:
        return self.take(self.keys.argsort()) if "id" in self.columns else self

    def in_part(self, part: int) -> Self:
        return self.take(self.columns["part"] == part)

    @property
    def choosing(self) -> Self:
        """The rows that the choice is made on."""
        return self.in_part(CHOOSE) if "part" in self.columns else self

    @property
    def confirming(self) -> Self | None:
        return self.in_part(CONFIRM) if "part" in self.columns else None

    def units_in_both_parts(self) -> int:
        if not {"part", "group"} <= self.columns.keys():
            return 0
        return len(np.intersect1d(*(self.columns["group"][self.columns["part"] == part] for part in (CHOOSE, CONFIRM))))

    @property
    def slices(self) -> list[str]:
        return [name.removeprefix("slice ") for name in self.columns if name.startswith("slice ")]

    def split_by(self, column: str) -> dict[str, Ints]:
        """The rows with each value of a column of tags, in the order of the values."""
        tags = self.columns[column]
        found = {self.names[int(tags[rows[0]])]: rows for rows in grouped(tags)}
        return dict(sorted(found.items(), key=lambda item: ascending(parse_value(item[0]))))

    def blanks(self) -> Bools:
        """The rows with no label or no score."""
        blank: Bools = self.truth == MISSING
        for scores in self.scores:
            blank |= np.isnan(scores)
        if self.weights is not None:
            blank &= self.weights != 0
        return blank

    def usable(self, excluded: Ints | None, has_blanks: bool) -> Self:
        """Less its own blank rows, those with the `excluded` keys, and those that weigh nothing."""
        sample = self
        if has_blanks or excluded is not None:
            keys, blanks = self.keys, self.blanks()
            dropped = blanks if excluded is None else blanks | np.isin(keys, excluded)
            sample = replace(self.take(~dropped), dropped=int(dropped.sum()), incomplete=keys[blanks])
        return sample if sample.weights is None or sample.weights.all() else sample.take(sample.weights > 0)

    def with_repeats_grouped(self) -> Self:
        """An id that comes back in other folds, always with the same label, is one case seen again."""
        if not {"id", "fold"} <= self.columns.keys() or "group" in self.columns:
            return self
        ids = self.columns["id"]
        cases = len(distinct(ids))
        if cases == len(ids) or cases < len(distinct(ids + self.truth.astype(np.uint64))):
            return self
        return replace(self, columns={**self.columns, "group": ids})

    def require_two_classes(self, where: str = "") -> None:
        left = [name for name, rows in zip(self.classes, self.totals(), strict=True) if rows]
        if len(left) < 2:
            which = f"the setting {setting_name(self.params)}" if self.params else "it"
            has = f"only the class {left[0]!r}" if left else "no rows"
            fix = "Evaluate on rows that include both classes, each with a label and a score."
            raise InputError(
                self.source, f"two classes are needed, but {which} has {has} to score {where}".strip(), fix
            )

    def totals(self) -> tuple[int, ...]:
        if self.is_several:
            return tuple(np.bincount(self.truth, minlength=len(self.classes)).tolist())
        negatives = int(np.count_nonzero(self.truth))
        return len(self) - negatives, negatives

    def coverage(self) -> Coverage:
        truth, totals = self.truth, self.totals()
        if self.is_several:  # files may have their class columns in different orders
            order = np.argsort([repr(label_key(name)) for name in self.classes])
            truth, totals = order.argsort()[truth], tuple(totals[at] for at in order)
        if "part" in self.columns:
            truth = truth + len(self.classes) * self.columns["part"].astype(np.int16)
            totals = tuple(np.bincount(truth, minlength=2 * len(self.classes)).tolist())
        sequence = xxh3_64_intdigest(np.ascontiguousarray(truth).data)
        weight = None if self.weights is None else float(self.weights**2 @ (truth + 1.0))
        if "id" not in self.columns:
            return Coverage(totals, None, None, sequence, weight)
        keys = self.keys
        return Coverage(totals, int(keys.sum()), int((keys * truth.astype(np.uint64)).sum()), sequence, weight)


def pooled(parts: Sequence[Sample]) -> Sample:
    first = parts[0]
    if len(parts) == 1:
        return first
    return replace(
        first,
        truth=np.concatenate([part.truth for part in parts]),
        scores=tuple(map(np.concatenate, zip(*(part.scores for part in parts), strict=True))),
        columns={name: np.concatenate([part.columns[name] for part in parts]) for name in first.columns},
        names={tag: name for part in parts for tag, name in part.names.items()},
    )
