"""Every way to read the files, each with points for its evidence."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.drafting.names import shared_pattern
from reportgen.drafting.profile import Profile
from reportgen.drafting.questions import Flags
from reportgen.drafting.samples import Group, Sample
from reportgen.drafting.scores.base import NAMED, Scoring
from reportgen.drafting.scores.every import scorings_of
from reportgen.drafting.truths import Truth, own_truths, truths_elsewhere
from reportgen.lazy import lazy
from reportgen.sources.patterns import Pattern
from reportgen.sources.tables.formats import UNNAMED_ARRAY, file_format
from reportgen.sources.tables.table import concatenated
from reportgen.values import folded

_MOST_LABELS = 20  # to try for one file
_MOST_CLASS_FILES = 10
_CUT = 6  # points against a label that a score gives exactly
_TINY = 6  # against a handful of rows
_SHARED = 4  # and against a score that is the same in every file


@dataclass(frozen=True, eq=False)
class Reading:
    groups: frozenset[Group]  # all that have the columns that it needs
    sample: Sample
    truth: Truth
    scoring: Scoring
    is_cut: bool  # the label is the thresholded, or top, score on every row
    is_shared: bool  # its score is the same in every file, as an input is
    labels: Sequence[Profile] | None = None  # if a row may have several: those of their columns that are in the sample

    @lazy
    def files(self) -> tuple[str, ...]:
        """Of one table saved in two formats, only one."""
        names = sorted(name for group in self.groups for name in group.files)
        by_stem = {
            name.rpartition(".")[0] if file_format(name) else name: name
            for name in [*names[::-1], self.sample.file.name]
        }
        return tuple(sorted(by_stem.values()))

    @property
    def is_tiny(self) -> bool:
        """As a confusion matrix is."""
        return len(self.sample.table) < 8

    @lazy
    def points(self) -> int:
        says_predictions = bool(self.sample.file_senses & {"answer", "score", "chance"})
        unscored = 0 if self.scoring.classes else len(self.truth.profile.values) - 2  # one score is about two classes
        against = _CUT * self.is_cut + min(unscored, 5) + _TINY * self.is_tiny
        return self.truth.points + self.scoring.points + says_predictions - against - _SHARED * self.is_shared


def readings_of(group: Group, groups: Sequence[Group], flags: Flags) -> list[Reading]:
    shared, label, labels_from = _shared_columns(group.samples), flags.one("--label"), flags.one("--labels-from")

    def with_scores(sample: Sample, truth: Truth) -> list[Reading]:
        scorings = scorings_of(truth.profile, sample.profiles, named_columns(sample, flags))
        is_cut = any(own.separation.is_perfect and own.own_points >= 0 and not own.are_answers for own in scorings)
        return [
            Reading(
                family(group, groups, truth, own),
                sample,
                truth,
                own,
                is_cut,
                shared.issuperset(column.name for column in own.columns),
            )
            for own in scorings
        ]

    def with_each(sample: Sample, truths: Iterable[Truth]) -> list[Reading]:
        possible = [truth for truth in truths if label is None or folded(truth.name) == folded(label)]
        likeliest = sorted(possible, key=lambda truth: -truth.points)[:_MOST_LABELS]
        return [reading for truth in likeliest for reading in with_scores(sample, truth)]

    readings = []
    for sample in group.samples:
        own = with_each(sample, own_truths(sample))
        is_settled = any(reading.truth.name_points >= NAMED and not reading.is_cut for reading in own)
        if labels_from or not is_settled:
            own += with_each(sample, truths_elsewhere(sample, group, groups, labels_from))
        readings += own
    if not any(
        own.truth.name_points > 0 or (own.scoring.separation.points > 0 and len(own.truth.profile.values) == 2)
        for own in readings
    ):
        readings += [reading for sample, truth in _across_files(group) for reading in with_scores(sample, truth)]
    return readings


def named_columns(sample: Sample, flags: Flags) -> list[str]:
    """Those that --score or --predicted names: one, several, or by a pattern."""
    given = flags.one("--score") or flags.one("--predicted") or ""
    pattern, names = Pattern.parse(given), set(map(folded, [given, *given.split(",")]))
    is_sweep = pattern.names and "class" not in pattern.names
    every = (column.name for column in sample.profiles)
    return [name for name in every if folded(name) in names or (is_sweep and pattern.readings(name, {}))]


def _shared_columns(samples: Sequence[Sample]) -> set[str]:
    first, *others = ({own.name: own.column for own in sample.profiles} for sample in samples)
    same = {
        name
        for name, column in first.items()
        if all(name in own and column.has_same_cells(own[name]) for own in others)
    }
    return same if others and len(same) < len(first) else set()


def _across_files(group: Group) -> Iterator[tuple[Sample, Truth]]:
    """Where each file has only one class, its name may say which, or a column that is the same on every row."""
    pattern, first = Pattern.parse(shared_pattern(sorted(group.files), is_path=True) or "", is_path=True), group.first
    values = {name: readings[0] for name in group.files if (readings := pattern.readings(name, {}))}
    constant = {column.name for column in first.profiles if column.distinct == 1 and column.senses & {"truth", "label"}}
    for field in values.get(first.file.name, {}):
        names = [name for name, own in values.items() if own | {field: ""} == values[first.file.name] | {field: ""}]
        samples = list(filter(None, map(group.sample, names))) if len(names) <= _MOST_CLASS_FILES else []
        if len(samples) > 1:
            tables = [own.table.with_constants({f"{{{field}}}": values[own.file.name][field]}) for own in samples]
            pooled = replace(first, table=concatenated(tables, first.file.name))
            *columns, named = pooled.profiles
            yield pooled, Truth(replace(named, senses=frozenset()), parameter=field)
            yield from ((pooled, Truth(own)) for own in columns if own.name in constant and own.may_be_classes)


def family(group: Group, groups: Sequence[Group], truth: Truth, scoring: Scoring) -> frozenset[Group]:
    """The group, and any other that has the columns that the reading needs."""
    needed = [*scoring.columns, *([] if truth.file or truth.parameter else [truth.profile])]

    def has(other: Group, column: Profile) -> bool:
        kind = other.kinds.get(folded(column.name))
        if column.name == UNNAMED_ARRAY:  # with one score to a row, or two
            return kind == column.kind or {kind, column.kind} == {"fractions", "vectors"}
        may_be_whole = column is not truth.profile and not other.first.is_unnamed and not truth.file
        return kind == column.kind or (may_be_whole and {kind, column.kind} == {"fractions", "whole numbers"})

    alike = (
        other
        for other in groups
        if other is not truth.group
        and (other.form, other.depth, other.says_labels) == (group.form, group.depth, group.says_labels)
        and all(has(other, column) for column in needed)
        and ("id" not in truth.keys or other.first.table.has(truth.keys["id"]))
    )
    return frozenset([group, *alike])
