"""A score for each class: in a column for each, or in one column of vectors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.drafting.evidence import best_separation, midranks, top_class_separation
from reportgen.drafting.names import one_field_pattern
from reportgen.drafting.profile import Profile
from reportgen.drafting.scores.base import NAMED, Scoring, are_chances
from reportgen.sources.patterns import Pattern, literal
from reportgen.values import NUMBER, label_key

_LOOKED_FOR = 100  # classes, among the columns' names
_SUM_TO_ONE = 5  # points


def in_class_columns(numeric: Sequence[Profile], label: Profile) -> Iterator[Scoring]:
    if named := _named_after_classes(numeric, label):
        for text, own in named.items():
            pattern = Pattern.parse(text)
            fitting = {found[0]["class"]: column for column in numeric if (found := pattern.readings(column.name, {}))}
            columns = fitting if _sum_to_one(_matrix(list(fitting.values()))) else own  # a class may have no rows
            yield from _scoring(
                text, {}, list(columns.values()), _matrix(list(columns.values())), tuple(columns), label
            )
        return
    chances = tuple(column for column in numeric if are_chances(column.numbers) and column.is_fractional)
    for family in dict.fromkeys([chances, tuple(own for own in chances if own.senses & {"chance", "score"})]):
        if len(family) == len(label.values) and _sum_to_one(_matrix(family)):  # so the labels are codes for their names
            text = one_field_pattern([column.name for column in family], "class")
            names = [Pattern.parse(text).readings(column.name, {})[0]["class"] for column in family]
            order, doubt = tuple(label.values.values()), _doubt_of_order(_matrix(family), label)
            keys = {"classes": dict(zip(order, names, strict=True))}
            yield from (
                replace(own, doubt=doubt) for own in _scoring(text, keys, family, _matrix(family), order, label)
            )


def in_vectors(column: Profile, label: Profile) -> Scoring | None:
    if column.vectors is None or column.values:
        return None
    (names, matrix), doubt = column.vectors, ""
    keys: dict[str, Any] = {}
    positions = [key for key in label.values if key in range(len(matrix))]
    if not names and 0 in positions and len(positions) >= max(len(label.values) - 1, min(len(matrix), 3)):
        names = tuple(map(str, range(len(matrix))))
        keys = {"classes": names} if len(positions) < len(label.values) else {}
    elif not names and len(matrix) == len(label.values):
        names, doubt = tuple(label.values.values()), _doubt_of_order(matrix, label)
        keys = {"classes": names}
    found = _scoring(literal(column.name), keys, [column], matrix, names, label)
    return next((replace(own, flag=("--score", column.name), doubt=doubt) for own in found), None)


def _named_after_classes(numeric: Sequence[Profile], label: Profile) -> dict[str, dict[str, Profile]]:
    """For each pattern such as "p_{class}" that most classes have a column for: those columns."""
    texts = [text.removesuffix(".0") for text in label.values.values()][:_LOOKED_FOR]
    by_pattern: dict[str, dict[str, Profile]] = defaultdict(dict)
    for column in numeric:
        for text in texts:
            head, found, tail = column.name.lower().rpartition(text.lower())
            if found and not (NUMBER.fullmatch(text) and (head[-1:].isdigit() or tail[:1].isdigit())):
                head, tail = column.name[: len(head)], column.name[len(column.name) - len(tail) :]
                by_pattern[f"{literal(head)}{{class}}{literal(tail)}"][text] = column
    return {pattern: own for pattern, own in by_pattern.items() if len(own) >= max(2, 0.6 * len(texts))}


def _scoring(
    score: str, keys: dict[str, Any], columns: Sequence[Profile], matrix: Floats, names: tuple[str, ...], label: Profile
) -> Iterator[Scoring]:
    """If two of the label's classes, at least, have a score. `matrix` has a row for each of `names`."""
    places = {key: at for at, key in enumerate(label.values)}
    codes = np.array([places.get(label_key(name, places), len(places)) for name in names], np.intp)
    if (codes < len(places)).sum() < 2:
        return
    if len(matrix) == 2:
        with np.errstate(invalid="ignore"):
            essence = midranks(matrix[codes.argmax()] - matrix[codes.argmin()])
        found = best_separation(essence, label.classes)
    else:
        essence = np.nan_to_num(matrix, nan=-np.inf).argmax(axis=0)
        found = top_class_separation(codes[essence.astype(np.intp)], label.classes)
    is_named = all(column.senses & {"score", "chance"} for column in columns)
    are_inputs = any(column.senses & {"feature", "truth"} for column in columns) or not (np.modf(matrix)[0] != 0).any()
    points = 1 + NAMED * is_named + _SUM_TO_ONE * _sum_to_one(matrix) + 2 * (label.numbers is None) - 6 * are_inputs
    yield Scoring(("--score", score), {"score": score, **keys}, columns, points, found, essence.tobytes(), names)


def _doubt_of_order(matrix: Floats, label: Profile) -> str:
    """Scores usually stand in their classes' sorted order. They do if each class's rows favour its own score."""
    classes, scores = range(len(label.values)), np.nan_to_num(matrix, posinf=0, neginf=0)
    favoured = np.array([scores[:, label.classes == code].mean(axis=1) for code in classes]).argmax(axis=0)
    return "" if (favoured == classes).mean() > 0.75 else "the scores may be in another order, which --classes can give"


def _matrix(columns: Sequence[Profile]) -> Floats:
    return np.array([column.numbers for column in columns])


def _sum_to_one(matrix: Floats) -> bool:
    return are_chances(matrix) and not (abs(matrix.sum(axis=0) - 1) > 0.03).any()
