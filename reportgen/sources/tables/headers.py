"""Which row of a text file or a sheet is the header, if any is. A row that looks like the rest is data."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Literal

from reportgen.errors import InputError
from reportgen.sources.tables.column import BLANKS
from reportgen.sources.tables.table import Header, Needs, named_count
from reportgen.values import folded

Recurs = Callable[[str], bool]  # whether a word stands in the file more than once

HEADER_WITHIN = 100  # rows
_COMPARED = 60  # rows
_LONG = 8  # characters, at which a number is no parameter's value
_WHOLE = re.compile(r"[+-]?\d+")
_FRACTION = re.compile(r"[*+−-]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)? ?%?|inf(?:inity)?)", re.I)


class Likeness(IntEnum):
    """Of a cell to the others in its column. A row is data if its cells' come to more than nothing."""

    WORD_OVER_NUMBERS = -10_000
    NEW_WORD = -100  # among a few that keep coming back
    GAP = -2
    UNLIKE = -1
    UNKNOWN = 0
    ALIKE = 1
    SAME_KIND = 2  # a fraction among fractions, or a word that the column has
    MEASUREMENT = 200  # a fraction too long to be a name


class NoHeader(InputError):
    def __init__(self, place: str, cells: Header, has_header_below: bool) -> None:
        if has_header_below:
            super().__init__(place, "this looks like data, but it stands above the header", "Move the header up.")
        else:
            fix = f"Add one, or list the names of its {len(cells)} columns under `columns` (or `labels_columns`)."
            super().__init__(place, "this looks like data, so the file has no header", fix)
        self.cells = cells

    def __reduce__(self) -> tuple[type[InputError], tuple[str, ...]]:
        return InputError, self.args


def header_rank(cells: Header, needs: Needs) -> tuple[int, int]:
    """How much a row looks like the header: the needed columns that it names, then its words."""
    return named_count(cells, needs), sum(_kind(cell) == "word" for cell in cells)


def header_row(
    rows: Sequence[Header], ranks: Sequence[tuple[int, ...]], recurs: Recurs, place: Callable[[int], str]
) -> int:
    """The row with the highest rank that has no data above it. A rank starts with how many needs the row names."""

    def is_data(at: int) -> bool:
        return sum(_likenesses(rows[at], rows[at + 1 :], recurs)) > 0

    best = max(range(len(rows)), key=ranks.__getitem__)
    named = ranks[best][0]
    is_surely_header = named > 0 and _is_numbered(rows[best])
    data = next(filter(is_data, range(best if is_surely_header else best + 1)), None)
    if data is None:
        return best
    above = max((at for at in range(data) if any(rows[at])), key=ranks.__getitem__, default=None)
    if above is None or ranks[above][0] < named or abs(len(rows[data]) - len(rows[above])) > 1:
        raise NoHeader(place(data), rows[data], has_header_below=named > 0 and not is_data(best))
    return above


def rows_before_data(rows: Sequence[Header], names: Header, file: str) -> int:
    """Of a file whose columns the config names: how many rows are plainly a title, or a header to be replaced."""
    for at, row in enumerate(rows[:20]):
        found = _likenesses(row, rows[at + 1 :], lambda word: False)
        if _is_numbered(row) and len(row) > 1 and Likeness.UNLIKE in found:
            cause = "its first row could be data, or the numbers that pandas gives columns with no names"
            raise InputError(file, cause, "If they are names, remove `columns` and use them, as in `label: 0`.")
        is_title = len(row) != len(names) and all(_kind(cell) in ("word", "blank") for cell in row)
        has_names = any(folded(cell) == folded(name) for cell, name in zip(row, names, strict=False))
        is_header = has_names or (Likeness.WORD_OVER_NUMBERS in found and max(found) <= 0)
        if any(row) and not (is_title or is_header):
            return at
    return 0


def is_fraction(cell: str) -> bool:
    return _kind(cell) == "fraction"


def _is_numbered(cells: Header) -> bool:
    """As pandas names columns that have no names."""
    names = [cell for cell in cells if cell]
    return bool(names) and names == [str(at) for at in range(len(names))]


def _likenesses(cells: Header, later: Sequence[Header], recurs: Recurs) -> list[Likeness]:
    """Of each cell, if the rows after it are as wide."""
    rows = [row for row in later if len(row) == len(cells) and any(row)][:_COMPARED]
    if len(cells) > 1 and cells in rows and header_rank(cells, ())[1] == len(cells) and rows.count(cells) == 1:
        rows.remove(cells)  # a header comes again where files were joined
    if not rows or len(rows) < len(later[:_COMPARED]) / 4:
        return []
    columns = zip(cells, zip(*rows, strict=True), strict=True)
    return [_likeness(cell.strip(), [other.strip() for other in column], recurs) for cell, column in columns]


def _likeness(cell: str, column: list[str], recurs: Recurs) -> Likeness:
    kind, filled = _kind(cell), [other for other in column if _kind(other) != "blank"]
    if kind == "blank" or not filled:
        return Likeness.GAP if not cell and len(filled) == len(column) else Likeness.UNKNOWN
    kinds, values = [_kind(other) for other in filled], set(filled)
    has_few_values = 4 * len(values) <= len(filled) or len(values) <= 2 < len(filled)
    if 5 * kinds.count("word") > len(kinds):
        if cell in values or (has_few_values and recurs(cell)):
            return Likeness.SAME_KIND
        if has_few_values:
            return Likeness.NEW_WORD
        is_like = any(map(str.isdigit, cell)) and _shape(cell) in map(_shape, values)
        return Likeness.ALIKE if is_like else Likeness.UNKNOWN
    if kind == "word":
        return Likeness.WORD_OVER_NUMBERS
    if kind == "fraction":
        return Likeness.MEASUREMENT if len(cell) >= _LONG else Likeness.SAME_KIND if kind in kinds else Likeness.UNLIKE
    if kind not in kinds:
        return Likeness.UNLIKE
    return Likeness.ALIKE if cell in values or not has_few_values or cell in ("0", "1") else Likeness.UNLIKE


@lru_cache(maxsize=1 << 14)
def _kind(cell: str) -> Literal["blank", "whole", "fraction", "word"]:
    if (cell := cell.strip()).lower() in BLANKS:
        return "blank"
    return "whole" if _WHOLE.fullmatch(cell) else "fraction" if _FRACTION.fullmatch(cell) else "word"


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)
