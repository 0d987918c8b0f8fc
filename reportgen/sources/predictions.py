"""What every layout becomes: one setting's labels and scores."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from reportgen.arrays import Bools, Floats, Ints, distinct, grouped
from reportgen.deploy.policy import Direction
from reportgen.errors import InputError
from reportgen.lazy import lazy
from reportgen.results.provenance import Provenance
from reportgen.sources.labels import MISSING
from reportgen.sources.rows import RowFields
from reportgen.stats.target import Target
from reportgen.values import ascending, parse_value


class Coverage(NamedTuple):
    """A fingerprint of the rows, which tells whether two settings were scored on the same ones."""

    totals: tuple[int, ...]  # rows in each class
    ids: int | None
    labelled_ids: int | None
    sequence: int  # of the labels
    weight: float | None  # a sum that differs if the weights do
    by_label: tuple[int, ...] = ()  # rows with each, if a row may have several
    weighted_ids: float | None = None  # one that differs if they fall on other ids; about 1 in size

    def pairs_with(self, other: "Coverage") -> bool:
        """Whether each row can be matched with its like: by id, else by position where the labels agree."""
        if self.ids is None and other.ids is None:
            return self.sequence == other.sequence
        return (self.totals, self.ids, self.labelled_ids) == (other.totals, other.ids, other.labelled_ids)


@dataclass(frozen=True, eq=False)
class Predictions:
    """Arrays with an entry for each row.

    `truth` indexes the classes. Two classes have one array of scores, for the first; more have one each.
    If a row may have any number of classes, they are in `fields.members`, and `truth` only marks the blanks.
    """

    provenance: Provenance
    direction: Direction
    truth: Ints
    scores: tuple[Floats, ...]
    fields: RowFields
    incomplete: Ints = field(default_factory=lambda: np.empty(0, np.uint64))  # keys of its own blank rows
    n_periods: float = math.nan  # that the rows cover; a subgroup's are those of the whole

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Bools | Ints) -> Self:
        scores = tuple(scores[rows] for scores in self.scores)
        return replace(self, truth=self.truth[rows], scores=scores, fields=self.fields.take(rows))

    def flipped(self) -> Self:
        return replace(self, direction="<=" if self.direction == ">=" else ">=")

    def part(self, part: int) -> Self:
        """The rows in one part of the split; with no split, all of them."""
        parts = self.fields.parts
        own = self if parts is None else self.take(parts == part)
        if self.fields.periods is None:
            return own
        if parts is None:
            return own.in_own_periods()
        # A period that the split cuts in two counts by the share of it that is here.
        of_row = np.unique_inverse(self.periods).inverse_indices
        shares = np.bincount(of_row, self.mass * (parts == part)) / np.bincount(of_row, self.mass)
        return replace(own, n_periods=float(shares.sum()))

    def in_own_periods(self) -> Self:
        return self if self.fields.periods is None else replace(self, n_periods=len(distinct(self.periods)))

    @property
    def periods(self) -> Ints:
        assert self.fields.periods is not None
        return self.fields.periods

    @property
    def mass(self) -> Floats:
        """Each row's weight."""
        return np.ones(len(self)) if self.fields.weights is None else self.fields.weights

    @property
    def volume(self) -> float:
        """The cases in one period."""
        return (len(self) if self.fields.weights is None else float(self.fields.weights.sum())) / self.n_periods

    def attributes(self) -> dict[str, float]:
        """The mean of each, over the rows that have it."""
        means = {}
        for name, values in self.fields.attributes.items():
            is_known = ~np.isnan(values)
            known, weights = values[is_known], self.fields.weights
            if not len(known) or not np.isfinite(known).all():
                raise InputError(self.provenance.source, f"its {name} is blank or infinite", "Give it as a number.")
            mean = np.average(known, weights=None if weights is None else weights[is_known])
            means[name] = float(f"{mean:.12g}")  # a sum rounds, and equal prices must tie
        return means

    @property
    def is_iid(self) -> bool:
        """Whether the rows are independent and count alike, as the classical tests assume."""
        return self.fields.weights is None and self.fields.groups is None

    @lazy
    def targets(self) -> dict[str, Target]:
        """The positive class against the rest or, of several, each class."""
        members, weights, volume = self.fields.members, self.fields.weights, self.volume
        positives = (
            [self.truth == code for code in range(len(self.scores))]
            if members is None
            else np.ascontiguousarray(members.T)
        )
        return {
            name: Target(positive, scores, weights, self.direction, volume=volume)
            for name, positive, scores in zip(self.provenance.classes, positives, self.scores, strict=False)
        }

    @property
    def keys(self) -> Ints:
        """What pairs a row with its like in another setting: its id, fold and part, else its position."""
        fields = self.fields
        if fields.ids is None:
            return np.arange(len(self), dtype=np.uint64)
        keys = fields.ids if fields.folds is None else fields.ids ^ fields.folds
        return keys if fields.parts is None else keys + fields.parts.astype(np.uint64)

    @property
    def key_order(self) -> Ints | slice:
        return slice(None) if self.fields.ids is None else self.keys.argsort()

    def rows_by(self, tags: Ints) -> dict[str, Ints]:
        """The rows of each fold, or of each value of a slice, in the order of their names."""
        found = {self.fields.names[int(tags[rows[0]])]: rows for rows in grouped(tags)}
        return dict(sorted(found.items(), key=lambda item: ascending(parse_value(item[0]))))

    def blanks(self) -> Bools:
        """The rows with no label or no score."""
        blank: Bools = self.truth == MISSING
        for scores in self.scores:
            blank |= np.isnan(scores)
        if self.fields.weights is not None:
            blank &= self.fields.weights != 0
        return blank

    def usable(self, excluded: Ints | None, has_blanks: bool) -> Self:
        """Less its own blank rows, those with the `excluded` keys, and those that weigh nothing."""
        kept = self
        if has_blanks or excluded is not None:
            keys, blanks = self.keys, self.blanks()
            dropped = blanks if excluded is None else blanks | np.isin(keys, excluded)
            provenance = replace(self.provenance, n_dropped=int(dropped.sum()))
            kept = replace(self.take(~dropped), provenance=provenance, incomplete=keys[blanks])
        weights = kept.fields.weights
        return kept if weights is None or weights.all() else kept.take(weights > 0)

    def with_repeats_grouped(self) -> Self:
        """An id that comes back in other folds, always with the same label, is one case seen again."""
        ids = self.fields.ids
        if ids is None or self.fields.folds is None or self.fields.groups is not None:
            return self
        cases = len(distinct(ids))
        if cases == len(ids) or cases < len(distinct(ids + self._labels)):
            return self
        return replace(self, fields=replace(self.fields, groups=ids))

    def totals(self) -> tuple[int, ...]:
        """The rows in each class or, where classes overlap, in all."""
        if self.fields.members is not None:
            return (len(self),)
        if len(self.scores) > 1:
            return tuple(np.bincount(self.truth, minlength=len(self.scores)).tolist())
        negatives = int(np.count_nonzero(self.truth))  # quicker than bincount
        return len(self) - negatives, negatives

    @property
    def _labels(self) -> Ints:
        """A number for each row that differs if its labels do."""
        labels = self.truth.astype(np.uint64)
        for members in () if self.fields.members is None else self.fields.members.T:
            labels = labels * np.uint64(3) + members
        return labels

    def coverage(self) -> Coverage:
        truth, totals, fields = self.truth, self.totals(), self.fields
        if fields.parts is not None:
            truth = truth + len(totals) * fields.parts.astype(np.int16)
            totals = tuple(np.bincount(truth, minlength=2 * len(totals)).tolist())
        labels = truth if fields.members is None else truth.astype(np.uint64) + self._labels
        by_label = () if fields.members is None else tuple(np.count_nonzero(fields.members, axis=0).tolist())
        sequence = xxh3_64_intdigest(np.ascontiguousarray(labels).data)
        weight = None if fields.weights is None else float(np.sqrt(fields.weights) @ (truth + 1.0))
        if fields.ids is None:
            return Coverage(totals, None, None, sequence, weight, by_label)
        keys = self.keys
        coverage = Coverage(
            totals, int(keys.sum()), int((keys * labels.astype(np.uint64)).sum()), sequence, weight, by_label
        )
        if fields.weights is None:
            return coverage
        shares = np.sqrt(fields.weights / fields.weights.sum())
        return coverage._replace(weighted_ids=float(shares @ (keys.view(np.int64) / 2**63)))
