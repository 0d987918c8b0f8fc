"""A score for each class, as the classes under evaluation need them."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from reportgen.arrays import Floats
from reportgen.deploy.transform import ScoreTransform
from reportgen.errors import InputError, listing
from reportgen.sources.labels import POSITIVE, Coding, as_names
from reportgen.sources.scoring.base import Context, Index, Scored, Variant
from reportgen.sources.tables.column import Column
from reportgen.sources.tables.vectors import is_vector, read_vectors
from reportgen.values import OBVIOUS_PAIRS, Params, by_label, label_key

ROUNDING = 0.02  # how far rounded probabilities may sum from 1


def column_variant(params: Params, column: Column, numbers: Callable[[], Floats]) -> Variant:
    transform = ScoreTransform("column", (column.name,))
    return Variant(params, column.name, lambda rows, _: Scored([numbers()[rows]], transform), [column])


def vector_variant(params: Params, column: Column, context: Context) -> Variant:
    listed, table = context.entry.class_names, context.table
    if is_vector(column):
        columns = [column]
        names, arrays = read_vectors(column)
    else:  # Weka spreads a distribution over a named column and unnamed ones after it
        columns = table.with_unnamed_after(column)
        names, arrays = (), [part.numbers() for part in columns]
    if len(arrays) == 1 and not names:
        return column_variant(params, column, lambda: arrays[0])
    classes = tuple(as_names(names, context.entry.class_codes)) or listed or _implied_classes(len(arrays), context)
    if len(classes) != len(arrays):
        told = f"`classes` lists {len(classes)}" if classes else f"the labels are {listing(context.labels.values())}"
        cause = f"column {column.name!r} holds {len(arrays)} scores to a row, and {told}"
        raise InputError(table.file, cause, "List under `classes` the class of each score, in their order.")
    return class_variant(params, column.name, classes, lambda: arrays, columns, context)


def _implied_classes(width: int, context: Context) -> tuple[str, ...]:
    """Labels that are their own positions in the vector."""
    labels = context.labels
    for yes, no in OBVIOUS_PAIRS:
        if width == 2 and labels.keys() == {yes, no}:
            return labels[no], labels[yes]
    is_position = 0 in labels and len(labels) > 2 and all(key in range(width) for key in labels)
    return tuple(map(str, range(width))) if is_position else ()


def class_variant(
    params: Params,
    name: str,
    classes: tuple[str, ...],
    read: Callable[[], Sequence[Floats]],
    columns: Sequence[Column],
    context: Context,
) -> Variant:
    by_key = by_label(classes)

    @cache
    def arranged(coding: Coding) -> Scored:
        wanted = [key for key, code in coding.codes.items() if coding.is_multiclass or code == POSITIVE]
        wanted = [
            key if coding.is_multiclass else label_key(context.labels.get(key, str(key)), by_key) for key in wanted
        ]
        if unscored := [key for key in wanted if key not in by_key]:
            cause = f"there is no score for the class {listing(unscored)}, only for {listing(classes)}"
            raise InputError(context.table.file, cause, "Spell the classes like the labels.")
        arrays, softmax = read(), context.entry.softmax
        positive = () if coding.is_multiclass else tuple(by_key[key] for key in wanted)
        # Two logits rank by their difference, and the positive's own may rank quite otherwise.
        are_logits = (len(arrays), len(positive)) == (2, 1) and not softmax and not _have_a_constant_sum(arrays)
        names = tuple(column.name for column in columns)
        transform = ScoreTransform("difference" if are_logits else "classes", names, classes, positive, softmax=softmax)
        scores = transform.apply(arrays.__getitem__)
        if coding.is_multiclass:
            by_class = dict(zip(by_key, scores, strict=True))
            scores = [by_class[key] for key in wanted]
        return Scored(scores, transform)

    def score(rows: Index, coding: Coding) -> Scored:
        whole = arranged(coding)
        return Scored([scores[rows] for scores in whole.scores], whole.transform)

    return Variant(params, name, score, columns, classes)


def _have_a_constant_sum(arrays: Sequence[Floats]) -> bool:
    with np.errstate(invalid="ignore"):
        sums = np.sum(arrays, axis=0)
        sums = sums[~np.isnan(sums)]
        return not len(sums) or bool(np.ptp(sums) <= 2 * ROUNDING * abs(sums).max())
