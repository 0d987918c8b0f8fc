"""Which row of a text file or a sheet is the header, if any is. A row that looks like the rest is data."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal

from reportgen.errors import InputError
from reportgen.sources.tables.column import BLANKS
from reportgen.sources.tables.table import Header, Needs, named_count

HEADER_WITHIN = 100  # rows
_COMPARED = 60  # rows
_WHOLE = re.compile(r"[+-]?\d+")
_FRACTION = re.compile(r"[*+−-]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)? ?%?|inf(?:inity)?)", re.I)
_LONG = 8  # characters, at which a number is no parameter's value
_SURELY_A_NAME = -1000


class NoHeader(InputError):
    def __init__(self, place: str, width: int, has_header_below: bool) -> None:
        if has_header_below:
            super().__init__(place, "this looks like data, but it stands above the header", "Move the header up.")
        else:
            fix = f"Add one, or list the names of its {width} columns under `columns` (or `labels_columns`)."
            super().__init__(place, "this looks like data, so the file has no header", fix)
        self.width = width

    def __reduce__(self) -> tuple[type[InputError], tuple[str, ...]]:
        return InputError, self.args


def header_rank(cells: Header, needs: Needs) -> tuple[int, int]:
    """How much a row looks like the header: the needed columns that it names, then its words."""
    return named_count(cells, needs), sum(_kind(cell.strip()) == "word" for cell in cells)


def header_row(rows: Sequence[Header], ranks: Sequence[tuple[int, ...]], place: Callable[[int], str]) -> int:
    """The row with the highest rank that has no data above it. A rank starts with how many needs the row names."""
    best = max(range(len(rows)), key=ranks.__getitem__)
    named = ranks[best][0]
    is_numbered = [cell for cell in rows[best] if cell] == [str(at) for at in range(sum(map(bool, rows[best])))]
    data = _first_data_row(rows, best + (not (named and is_numbered)))  # pandas numbers columns that have no names
    if data is None:
        return best
    above = max((at for at in range(data) if any(rows[at])), key=ranks.__getitem__, default=None)
    is_as_wide = above is not None and len(rows[data]) - len(rows[above]) in (0, 1, -1)
    if above is None or ranks[above][0] < named or not is_as_wide:
        raise NoHeader(place(data), len(rows[data]), named > 0 and not _looks_like_data(rows[best], rows[best + 1 :]))
    return above


def rows_before_data(rows: Sequence[Header]) -> int:
    """How many rows of title, or of a header that is not wanted, stand at the top. No cell of them may be like data."""
    start = _first_data_row(rows, min(len(rows), 20)) or 0
    return next((at for at in range(start) if max(_likenesses(rows[at], rows[start:]), default=0) > 0), start)


def is_fraction(cell: str) -> bool:
    return _kind(cell.strip()) == "fraction"


def _first_data_row(rows: Sequence[Header], within: int) -> int | None:
    return next((at for at in range(within) if _looks_like_data(rows[at], rows[at + 1 :])), None)


def _looks_like_data(cells: Header, later: Sequence[Header]) -> bool:
    """Whether it is more like the rows after it than like their names."""
    return sum(_likenesses(cells, later)) > 0


def _likenesses(cells: Header, later: Sequence[Header]) -> list[int]:
    """Of each cell, if the rows after it are as wide."""
    rows = [row for row in later if len(row) == len(cells) and any(row)][:_COMPARED]
    if len(cells) > 1 and rows.count(cells) == 1 and header_rank(cells, ())[1]:
        rows.remove(cells)  # a header comes again where files were joined
    if not rows or len(rows) < len(later[:_COMPARED]) / 4:
        return []
    columns = zip(cells, zip(*rows, strict=True), strict=True)
    return [_likeness(cell.strip(), [other.strip() for other in column]) for cell, column in columns]


def _likeness(cell: str, column: list[str]) -> int:
    """Above zero if the cell is like the others in its column, and below if it is more like a name."""
    kind, filled = _kind(cell), [other for other in column if _kind(other) != "blank"]
    if kind == "blank":
        return -(not cell and len(filled) == len(column))
    kinds, values = [_kind(other) for other in filled], set(filled)
    is_categorical = 4 * len(values) <= len(filled)
    if 5 * kinds.count("word") > len(kinds):
        if cell in values or is_categorical:
            return 2 if cell in values else -2
        return int(any(map(str.isdigit, cell)) and _shape(cell) in map(_shape, values))
    if kind == "word":
        return _SURELY_A_NAME if filled else 0
    if kind not in kinds:
        return -1
    if kind == "whole":
        return 1 if cell in values or not is_categorical else -1
    return 2 * (len(cell) + 1 >= min(sorted(map(len, filled))[len(filled) // 2], _LONG))


@lru_cache(maxsize=1 << 14)
def _kind(cell: str) -> Literal["blank", "whole", "fraction", "word"]:
    if cell.lower() in BLANKS:
        return "blank"
    return "whole" if _WHOLE.fullmatch(cell) else "fraction" if _FRACTION.fullmatch(cell) else "word"


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)
