"""The columns that say which case a row is, and which setting, fold or part it belongs to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Ints, grouped
from reportgen.drafting.profile import Profile, combined, determines
from reportgen.drafting.vocabulary import PARTS, are_folds

_START = 24  # rows


class Factors(NamedTuple):
    id: Profile | None
    group: Profile | None  # an id that comes back within a setting and fold
    columns: list[Profile]


def find_factors(free: Sequence[Profile], label: Profile | None) -> Factors:
    """Among the columns with no other role. `label` is None if it is not in this table."""
    plain = [column for column in free if column.vectors is None and column.distinct > 1]
    few = [column for column in plain if column.distinct <= max(len(column) / 4, 2) and "answer" not in column.senses]
    named = [own for own in few if is_fold(own) or is_part(own) or ("setting" in own.senses and not own.is_fractional)]
    even = [column for column in few if column not in named and _is_even(column)]
    keys = [column for column in plain if column not in named and _may_name_cases(column)]
    keys.sort(key=lambda column: ("id" not in column.senses, column.is_counter))
    for key in keys:
        if len(key) >= 1.5 * key.distinct and (determines(key.codes, label.codes) if label else "id" in key.senses):
            varying = [*named, *(own for own in even if own is not key and not determines(key.codes, own.codes))]
            if varying and _is_unique([key, *varying]):  # each case comes back under each setting or fold
                return Factors(key, None, _fewest(varying, key, named))
    for key in (key for key in keys if key.senses == {"id"} and len(key) >= 1.5 * key.distinct):
        for task in (own for own in few if own.numbers is None and own not in named and not own.senses & {"id"}):
            if _is_unique([key, task, *named]) and not _is_unique([key, *named]):  # a label for each of several tasks
                return Factors(key, key, [*named, task])
    columns = _fewest([*named, *(_stacked(even, named, label) if label and even else ())], None, named)
    unique = [key for key in keys if "id" in key.senses and _is_unique([key, *columns])]
    if any(not is_fold(column) and not is_part(column) for column in columns):  # then it only numbers the table's rows
        unique = [key for key in unique if key.distinct < len(key)]
    subjects = [key for key in keys if not _is_unique([key, *columns]) and _names_subjects(key, label)]
    return Factors(next(iter(unique), None), next(iter(subjects), None), columns)


def is_fold(column: Profile) -> bool:
    return not column.is_fractional and "time" not in column.senses and are_folds(column.name, column.values.values())


def is_part(column: Profile) -> bool:
    return bool(column.values) and {text.lower() for text in column.values.values()} <= set(PARTS)


def _is_even(column: Profile) -> bool:
    counts = np.bincount(column.codes)
    return bool(counts.max() <= 2 * counts.min())


def _may_name_cases(column: Profile) -> bool:
    if column.is_fractional or column.column.cells.has_nulls():
        return False
    return column.distinct >= 4 if "id" in column.senses else column.numbers is None and column.distinct >= 8


def _names_subjects(key: Profile, label: Profile | None) -> bool:
    """Whether its rows are of one subject: by its name, or because they always share a label."""
    is_an_id = key.senses == {"id"} and 20 <= key.distinct <= len(key) / 1.5
    return key.name.lower().startswith(("patient", "subject")) or bool(
        is_an_id and label and determines(key.codes, label.codes)
    )


def _is_unique(columns: Sequence[Profile]) -> bool:
    rows = len(columns[0])
    return any(own.distinct == rows for own in columns) or bool(combined(columns, rows).max() == rows - 1)


def _fewest(columns: Sequence[Profile], key: Profile | None, named: Sequence[Profile]) -> list[Profile]:
    """Less those that only restate the others. Folds and parts always stay."""
    kept, rows = list(columns), len(columns[0]) if columns else 0

    def cells(own: Sequence[Profile]) -> int:
        return int(combined([*own, *filter(None, [key])], rows).max())

    def dispensable(column: Profile) -> tuple[bool, bool, int]:
        return bool(column.senses & {"summary", "other_number", "score"}), column not in named, column.distinct

    for column in sorted(columns, key=dispensable, reverse=True):
        rest = [own for own in kept if own is not column]
        if not (is_fold(column) or is_part(column)) and cells(rest) == cells(kept):
            kept = rest
    return kept


def _stacked(columns: Sequence[Profile], named: Sequence[Profile], label: Profile) -> list[Profile]:
    """With no id to go by: the columns under whose values the same labels come in the same order."""
    rows, classes = len(label), label.codes.max() + 1

    def is_balanced(codes: Ints) -> bool:
        counts = np.bincount(codes * classes + label.codes, minlength=(codes.max() + 1) * classes).reshape(-1, classes)
        return bool((counts * rows == counts.sum(axis=1, keepdims=True) * counts.sum(axis=0)).all())

    balanced = [own for own in columns if own.distinct * classes < 1e7 and is_balanced(own.codes)]
    codes = combined([*balanced, *(own for own in named if is_balanced(own.codes) and not is_fold(own))], rows)
    if not balanced or np.ptp(np.bincount(codes)):
        return [column for column in columns if _start_alike(column, label)][:1]
    sequences = label.codes[codes.argsort(kind="stable")].reshape(codes.max() + 1, -1)
    return balanced if (sequences == sequences[0]).all() or sequences.shape[1] >= 50 else []


def _start_alike(column: Profile, label: Profile) -> bool:
    """As settings do when one of them lacks a few rows."""
    starts = {label.codes[rows[:_START]].tobytes(): label.codes[rows[:_START]] for rows in grouped(column.codes)}
    first, *others = starts.values()
    return not others and len(first) == _START and int(np.count_nonzero(np.diff(first))) >= 5
