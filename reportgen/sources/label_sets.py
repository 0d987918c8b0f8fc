"""Labels of which a row may have any number: a column for each, or one column of lists."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from reportgen.arrays import Bools
from reportgen.config.predictions import PredictionsConfig
from reportgen.errors import InputError, listing
from reportgen.sources.patterns import CLASS, Pattern
from reportgen.sources.tables.column import BLANKS, Categories, Column
from reportgen.sources.tables.table import Needs, Table, positions
from reportgen.sources.tables.vectors import as_lists
from reportgen.values import NO, YES, by_label, folded, label_key

_NO, _YES, _BLANK, _IGNORED, _UNKNOWN = range(5)


class LabelSets(NamedTuple):
    texts: list[str]  # the labels
    cells: Bools  # by label and row
    is_blank: Bools
    is_ignored: Bools
    is_one_hot: bool  # it may only be a way to write one class for each row

    @classmethod
    def of(cls, column: Column, entry: PredictionsConfig) -> Self | None:
        """None if the column holds single values."""
        cells = as_lists(column.cells)
        if isinstance(cells.dtype, pl.Struct):
            named = {
                field.name: replace(column, name=column.name.replace(f"{{{CLASS}}}", field.name), cells=field)
                for field in cells.struct.unnest()
            }
            return cls._of_marks(named, entry, may_be_one_hot=not is_a_pattern(entry.label))
        if not cells.dtype.is_nested():
            return None
        lists = cells.arr.to_list() if isinstance(cells.dtype, pl.Array) else cells
        widths, items = lists.list.len().drop_nulls().unique(), replace(column, cells=lists.explode().drop_nulls())
        if len(widths) > 1 or widths.sum() < 2 or not _is_marks(items, entry):
            return cls._of_names(replace(column, cells=lists), entry)
        names = entry.class_names if len(entry.class_names) == widths[0] and not entry.class_codes else range(widths[0])
        named = {str(name): replace(column, cells=lists.list.get(at)) for at, name in enumerate(names)}
        return cls._of_marks(named, entry, may_be_one_hot=True)

    @classmethod
    def _of_marks(cls, columns: dict[str, Column], entry: PredictionsConfig, may_be_one_hot: bool) -> Self:
        marks = np.array([_marks(column, entry) for column in columns.values()])
        for column, own in zip(columns.values(), marks, strict=True):
            if own.max(initial=0) == _UNKNOWN:
                cause = f"{listing([column.cells[int(own.argmax())]])} in column {column.name!r} is neither yes nor no"
                raise column.error(
                    own.argmax(), cause, "Write 1 or 0, or list it under `positive`, `negative` or `ignore`."
                )
        cells, worst = marks == _YES, marks.max(axis=0)
        is_one_hot = may_be_one_hot and bool((cells.sum(axis=0) == 1).all())
        return cls(list(columns), cells, worst == _BLANK, worst == _IGNORED, is_one_hot)

    @classmethod
    def _of_names(cls, column: Column, entry: PredictionsConfig) -> Self:
        pairs = column.cells.rename("name").to_frame().with_row_index().explode("name").drop_nulls()
        codes, texts = replace(column, cells=pairs["name"]).categories()
        cells = np.zeros((len(texts), len(column.cells)), bool)
        cells[codes, pairs["index"].to_numpy()] = True
        ignored = np.array([label_key(text) in map(label_key, entry.ignore) for text in texts], bool)
        kept = [text for text, is_ignored in zip(texts, ignored, strict=True) if not is_ignored]
        return cls(kept, cells[~ignored], column.cells.is_null().to_numpy(), cells[ignored].any(axis=0), False)

    def without_ignored(self) -> Self:
        kept = ~self.is_ignored
        return self._replace(cells=self.cells[:, kept], is_blank=self.is_blank[kept], is_ignored=self.is_ignored[kept])

    def combinations(self) -> Categories:
        """Each row's labels as one value, which is empty for a blank."""
        found, codes = np.unique(np.vstack([self.is_blank, self.cells]), axis=1, return_inverse=True)
        texts = ["" if is_blank else str(sorted(compress(self.texts, own))) for is_blank, *own in found.T]
        return Categories(codes.ravel(), texts)

    def members(self, classes: Sequence[str]) -> Bools:
        """By row and class."""
        places = {key: at for at, key in enumerate(by_label(classes))}
        members = np.zeros((len(classes), len(self.is_blank)), bool)
        for text, own in zip(self.texts, self.cells, strict=True):
            members[places[label_key(text, places)]] |= own
        return members.T


def is_a_pattern(label: str | None) -> bool:
    return label is not None and Pattern.parse(label).names == [CLASS]


def with_labels_gathered(table: Table, entry: PredictionsConfig, others: Needs) -> Table:
    """With the columns that `label` stands for as one, which goes by that name. `others` have other roles."""
    if not is_a_pattern(entry.label):
        return table
    pattern = Pattern.parse(entry.label_column)
    rivals = [need.name for need in others if isinstance(need.name, str) or _letters(need.name) > _letters(pattern)]
    places = set(positions(table.header, pattern)).difference(*(positions(table.header, name) for name in rivals))
    names = {at: pattern.readings(table.columns[at].name, {})[0][CLASS] for at in sorted(places)}
    if listed := by_label([*entry.class_names, *entry.class_codes]):
        names = {at: name for at, name in names.items() if label_key(name, listed) in listed}
    elif not _letters(pattern):  # any column fits, so its values must tell
        names = {at: name for at, name in names.items() if _is_marks(table.columns[at], entry)}
    if len(set(names.values())) < max(len(names), 2):
        cause = f"`label` fits {listing(names.values()) or 'none'} of the columns {listing(table.header, most=40)}"
        raise InputError(table.file, cause, "Give each of two or more labels one column of 1 and 0.")
    cells = pl.DataFrame({name: table.columns[at].cells for at, name in names.items()}).to_struct()
    gathered = replace(table.columns[next(iter(names))], name=entry.label_column, cells=cells)
    return table.without(names).with_columns({entry.label_column: gathered})


def _letters(pattern: Pattern) -> int:
    return sum(map(len, pattern.literals))


def _marks(column: Column, entry: PredictionsConfig) -> np.ndarray:
    meanings = dict.fromkeys(NO, _NO) | dict.fromkeys(YES, _YES)
    for texts, mark in ((entry.negative, _NO), (entry.positive, _YES), (entry.ignore, _IGNORED)):
        meanings |= dict.fromkeys(map(label_key, texts), mark)
    found = column.categories()
    marks = [meanings.get(label_key(text), _BLANK if folded(text) in BLANKS else _UNKNOWN) for text in found.texts]
    if {0, -1} <= set(map(label_key, found.texts)) and -1 not in map(label_key, (*entry.negative, *entry.ignore)):
        marks = [_UNKNOWN if label_key(text) == -1 else mark for text, mark in zip(found.texts, marks, strict=True)]
    return found.map(marks, np.int8)


def _is_marks(column: Column, entry: PredictionsConfig) -> bool:
    """Whether it holds nothing but yes and no."""
    if column.cells.dtype.is_nested() or len(values := column.cells.unique()) > 8:
        return False
    known = {*YES, *NO, *map(label_key, (*entry.positive, *entry.negative, *entry.ignore))}
    texts = [text for text in replace(column, cells=values).categories().texts if folded(text) not in BLANKS]
    return bool(texts) and all(label_key(text) in known for text in texts)
