"""Where the true classes of a file's rows could be: in a column of its own, in another file, or in its name."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from reportgen.arrays import Ints
from reportgen.drafting.profile import Profile
from reportgen.drafting.samples import Group, Sample
from reportgen.drafting.vocabulary import words_in
from reportgen.errors import InputError
from reportgen.sources.tables.formats import UNNAMED_ARRAY, file_format
from reportgen.values import folded

_MOST_GROUPS, _MOST_FILES = 8, 3  # to look for labels in: groups, and the files of each whose names are nearest


@dataclass(frozen=True, eq=False)
class Truth:
    profile: Profile  # of the sample's rows
    file: str = ""  # that it is in, if another
    kind: tuple[str, ...] = ()  # the words of that file's name that all the predictions' files of labels share
    group: Group | None = None  # of that file
    keys: dict[str, Any] = field(default_factory=dict)  # of the config, that join that file
    rivals: int = 0  # other columns beside it that could be classes
    parameter: str = ""  # of the path, if the files' names say their class

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def text(self) -> str:
        if self.parameter:
            return "the names of the files"
        return self.file if self.name == UNNAMED_ARRAY else repr(self.name) + (f" in {self.file}" if self.file else "")

    @property
    def name_points(self) -> int:
        senses = self.profile.senses
        if "truth" in senses:
            return 5
        if senses & {"answer", "chance"}:
            return -5
        if senses & {"label", "outcome"}:
            return 4 if "label" in senses else 2
        return -5 if senses & {"fold", "setting", "id", "score"} else -2 if "other_number" in senses else 0

    @property
    def points(self) -> int:
        return self.name_points + (len(self.profile.values) == 2) - bool(self.file)


def own_truths(sample: Sample) -> list[Truth]:
    return _among(sample.profiles)


def truths_elsewhere(sample: Sample, own: Group, groups: Sequence[Group], wanted_file: str | None) -> Iterator[Truth]:
    others = [group for group in groups if group is not own and sample.file.name not in group.files]
    others = [group for group in others if wanted_file in (None, *group.files)]
    others = [group for group in others if any(column.may_be_classes for column in group.first.profiles)]
    for group in sorted(others, key=_promise, reverse=True)[:_MOST_GROUPS]:
        names = sorted(group.files, key=lambda name: (name == wanted_file, _likeness(name, sample.file.name)))
        for labels in filter(None, map(group.sample, names[: -_MOST_FILES - 1 : -1])):
            if join := _join(sample, labels):
                yield from _in_other_file(sample, labels, group, *join)


def _promise(group: Group) -> int:
    return max(Truth(column).name_points for column in group.first.profiles) + 5 * group.says_labels


def _in_other_file(sample: Sample, labels: Sample, group: Group, rows: Ints, keys: dict[str, Any]) -> Iterator[Truth]:
    is_narrow = len(labels.columns) <= 2  # then the file's name says as much as the column's
    columns = [
        replace(whole.take(rows[sample.rows]), senses=whole.senses | labels.file_senses if is_narrow else whole.senses)
        for whole, profile in zip(labels.columns, labels.profiles, strict=True)
        if profile.may_be_classes
    ]
    kind = tuple(word for word in words_in(labels.file.name) if word not in words_in(sample.file.name))
    return (replace(truth, file=labels.file.name, kind=kind, group=group, keys=keys) for truth in _among(columns))


def _among(profiles: Sequence[Profile]) -> list[Truth]:
    possible = [Truth(profile) for profile in profiles if profile.may_be_classes]
    rivals = sum(truth.name_points >= 0 for truth in possible) - 1
    return [replace(truth, rivals=rivals) for truth in possible]


def _likeness(name: str, other: str) -> int:
    return len(set(words_in(name)) & set(words_in(other))) + (posixpath.dirname(name) == posixpath.dirname(other))


def _join(sample: Sample, labels: Sample) -> tuple[Ints, dict[str, Any]] | None:
    """Each row's place among the labels, by a column of ids or else by position, and the keys that say so."""
    names = list(labels.file.form.columns)
    keys: dict[str, Any] = {"labels_columns": names} if names else {}
    pairs = [(ours, theirs) for theirs in _keys(labels) for ours in sample.columns if not ours.is_fractional]
    for ours, theirs in sorted(pairs, key=lambda pair: folded(pair[0].name) != folded(pair[1].name)):
        is_same_name = folded(ours.name) == folded(theirs.name)
        may_rename = (names or file_format(labels.file.name) == "CSV") and not labels.table.has(ours.name)
        is_alike = ours.numbers is None or "id" in ours.senses & theirs.senses or sample.is_unnamed or labels.is_unnamed
        rows = _matches(ours, theirs) if is_same_name or (may_rename and is_alike) else None
        # Two counters overlap by chance, so under different names every number must be found, and neither be an index.
        is_chance = ours.numbers is not None and (not is_same_name or sample.is_unnamed)
        if rows is not None and not (is_chance and ((rows < 0).any() or ours.name.startswith("Unnamed"))):
            if not is_same_name:
                keys["labels_columns"] = [
                    ours.name if own == theirs.column.name else own for own in labels.table.header
                ]
            return rows, keys | {"id": ours.name} | ({"missing": "drop"} if (rows < 0).any() else {})
        if is_same_name and "id" in ours.senses and not (sample.is_unnamed or ours.name.startswith("Unnamed")):
            return None  # they name other cases
    if len(sample.table) != len(labels.table):
        return None
    is_bare = labels.table.header == (UNNAMED_ARRAY,)
    return np.arange(len(sample.table)), keys | ({} if is_bare else {"pair": "position"})


def _keys(labels: Sample) -> list[Profile]:
    """The columns that name each row."""
    unique = (own for own in labels.columns[:50] if own.vectors is None and own.distinct == len(own))
    return [own for own in unique if not own.is_fractional and len(labels.columns) > 1][:3]


def _matches(ours: Profile, theirs: Profile) -> Ints | None:
    with suppress(InputError):
        if ours.vectors is None and ours.distinct > max(len(ours) / 100, 3):
            wanted, known = pl.DataFrame({"key": ours.column.ids()}), pl.DataFrame({"key": theirs.column.ids()})
            matched = wanted.join(known.with_row_index().unique("key"), "key", "left", maintain_order="left")
            rows = matched["index"].cast(pl.Int64).fill_null(-1).to_numpy()
            is_key = "id" in ours.senses or ours.distinct == len(ours) or ours.numbers is None
            return rows if is_key and (rows >= 0).mean() > 0.5 else None
    return None
