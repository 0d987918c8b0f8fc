"""One column of a file, read as numbers, categories or ids, with errors that name the line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config.grid import MOST_SETTINGS
from reportgen.errors import InputError, listing
from reportgen.lazy import lazy
from reportgen.values import NUMBER, Value, parse_value

BLANKS = frozenset({"", "na", "n/a", "nan", "null", "?", "#n/a", "<na>"})
LONG_WHOLE = re.compile(r"^[+-]?\d{16,}$")  # a double may not hold it
_THOUSANDS = r"^[+-]?[1-9]\d{{0,2}}[{}]\d{{3}}$"


@dataclass(frozen=True)
class Places:
    """Where a table's rows stand in their file: at `first`, plus each row's offset or position."""

    file: str
    first: int = 1
    offsets: Ints | None = None
    form: str = "{file}, row {number}"
    parts: "Sequence[tuple[int, Places]]" = ()  # of a table made of several, each with its number of rows

    @classmethod
    def lines(cls, file: str, first: int, offsets: Ints | None = None) -> Self:
        return cls(file, first, offsets, form="{file}:{number}")

    @classmethod
    def indices(cls, file: str) -> Self:
        return cls(file, first=0, form="{file}, index {number}")

    def of(self, row: int) -> str:
        offset = row if self.offsets is None else int(self.offsets[row])
        for rows, part in self.parts:
            if offset < rows:
                return part.of(offset)
            offset -= rows
        return self.form.format(file=self.file, number=self.first + offset)

    def take(self, rows: Ints) -> Self:
        return replace(self, offsets=rows if self.offsets is None else self.offsets[rows])


class Categories(NamedTuple):
    codes: Ints
    texts: list[str]  # trimmed; different texts may still mean the same value

    def map(self, targets: list[int], dtype: type[np.integer]) -> Ints:
        """Each row's target, given one for each text."""
        if targets in ([0, 1], [1, 0]):  # the usual labels need no lookup
            return (self.codes ^ 1 if targets[0] else self.codes).astype(dtype)
        return np.array(targets, dtype)[self.codes]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pl.Series
    places: Places
    separator: str = ""  # of the text file that it came from: a clue to what a comma in a number means

    def error(self, row: int | np.integer, cause: str, fix: str) -> InputError:
        return InputError(self.places.of(int(row)), cause, fix)

    def take(self, rows: Ints) -> Self:
        """Row -1 is a blank."""
        index = pl.Series(rows)
        return replace(self, cells=self.cells.gather(index.set(index < 0, None)), places=self.places.take(rows))

    def has_same_cells(self, other: "Column") -> bool:
        return self is other or self.cells.equals(other.cells)

    def is_blank(self, row: int) -> bool:
        return str(self.cells[row]).strip().lower() in (*BLANKS, "none")

    def numbers(self) -> Floats:
        """The cells in their own precision, with NaN for a blank."""
        cells = self.cells
        if cells.dtype.is_float():
            return cells.to_numpy()
        if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
            numbers = cells.cast(pl.Float64)
        else:
            text = self.text()
            numbers = text.cast(pl.Float64, strict=False)
            if numbers.null_count() > text.null_count() or self.separator == ";":
                numbers = self._typed_numbers(text)
        self._refuse_merged(numbers)
        return numbers.to_numpy()

    def _refuse_merged(self, numbers: pl.Series) -> None:
        """Different whole numbers that became the same double would pass for ties."""
        if len(rows := (numbers.abs() >= 2**53).arg_true()):
            text = self.text().gather(rows)
            is_whole = text.str.contains(LONG_WHOLE.pattern)
            if text.filter(is_whole).n_unique() > numbers.gather(rows).filter(is_whole).n_unique():
                cause = f"the whole numbers in {self.name!r} have too many digits to be told apart"
                raise self.error(rows.filter(is_whole)[0], cause, "Subtract a constant from them, or save their ranks.")

    def _typed_numbers(self, text: pl.Series) -> pl.Series:
        """Numbers as people and spreadsheets write them: 0,5 or 50% or −1, and NA for none."""
        for mark, point in ((",", r"\."), (r"\.", ","), (r"[\s'’]", "[.,]?")):  # 1,234.5 or 1.234,5 or 1 234
            grouped = rf"^[+-]?[1-9]\d{{0,2}}({mark}\d{{3}})+"
            if text.str.contains(rf"{grouped}{point}\d*$").any():  # one such cell settles what the mark means
                is_grouped = text.str.contains(rf"{grouped}({point}\d*)?$").fill_null(False)
                text = text.str.replace_all(mark, "").zip_with(is_grouped, text)
        self._refuse_ambiguous_marks(text)
        plain = text.str.replace_many([",", "−", "∞"], [".", "-", "inf"]).str.replace(r"\s*%$", "e-2")
        plain = plain.str.strip_prefix("*")  # Weka stars the winning class
        numbers = plain.cast(pl.Float64, strict=False)
        failed = numbers.is_null().arg_true()
        is_text = ~text.gather(failed).fill_null("").str.to_lowercase().is_in([*BLANKS, "none"])
        if is_text.any():
            row = failed.filter(is_text)[0]
            fix = "Mend that cell, or name a column of numbers."
            if text.n_unique() <= 2:
                fix += " Yes/no answers go under `predicted`."
            raise self.error(row, f"{listing([text[row]])} in column {self.name!r} is not a number", fix)
        return numbers

    def _refuse_ambiguous_marks(self, text: pl.Series) -> None:
        commas, points = (text.filter(text.str.contains(mark, literal=True)) for mark in ",.")
        if self.separator == ";" and len(points):
            whole = text.str.contains(r"^[+-]?\d{2,3}$").any()
            unclear = points if len(commas) or whole else commas
            doubtful = unclear.str.contains(_THOUSANDS.format(".")).all()
        else:
            unclear = commas
            doubtful = self.separator != ";" and unclear.str.contains(_THOUSANDS.format(",")).all()
        if len(unclear) and doubtful:
            cause = f"{unclear[0]!r} in column {self.name!r} may be a decimal or a number of thousands"
            fix = "Save the column with a decimal point and no thousands separator, as comma-separated text."
            raise self.error((text == unclear[0]).arg_true()[0], cause, fix)

    def categories(self) -> Categories:
        cells = self.cells
        is_number = cells.dtype.is_integer() or cells.dtype.is_float() or cells.dtype == pl.Boolean
        if is_number and str(cells.dtype) not in ("Int128", "UInt128") and not cells.has_nulls() and len(cells):
            # A column in chunks must be copied, and the narrowest type makes that quick.
            array = (cells.shrink_dtype() if cells.dtype.is_integer() and cells.n_chunks() > 1 else cells).to_numpy()
            low, high = array.min(), array.max()
            is_high = array == high
            if low != high and (is_high | (array == low)).all():
                return Categories(is_high.view(np.int8), [str(low), str(high)])
            values = np.unique(array)
            self._refuse_too_many(len(values))
            return Categories(values.searchsorted(array), [str(value) for value in values])
        text = self.text(trim=False).fill_null("")
        found = text.unique(maintain_order=True)
        self._refuse_too_many(len(found))
        codes = text.cast(pl.Enum(found)).to_physical().to_numpy()
        return Categories(codes, [self._with_decimal_point(cell.strip()) for cell in found])

    def _refuse_too_many(self, values: int) -> None:
        if values > MOST_SETTINGS:
            cause = f"column {self.name!r} has {values:,} different values, past the limit of {MOST_SETTINGS:,}"
            raise InputError(self.places.file, cause, "Name a column of classes, folds or settings.")

    def _with_decimal_point(self, text: str) -> str:
        dotted = text.replace(",", ".")
        return dotted if self.separator in (";", "\t") and NUMBER.fullmatch(dotted) else text

    @lazy
    def values(self) -> tuple[Ints, list[Value]]:
        """Categories read as a parameter's values."""
        codes, texts = self.categories()
        return codes, [None if text in ("NA", "NaN", "nan", "<NA>") else parse_value(text) for text in texts]

    def names(self) -> pl.Series:
        """The cells as text, less the .0 that a missing value gives every whole number in pandas."""
        text = self.text()
        may_be_float = not self.cells.dtype.is_integer() and text.str.ends_with(".0").any()
        return text.str.replace(r"^(-?\d+)\.0$", "$1") if may_be_float else text

    def ids(self, needed: Bools | bool = True) -> Ints:
        """A 64-bit hash of each cell's text, so that 007 is not 7, though 7.0 is."""
        text = self.names()
        if (blank := (text.fill_null("") == "").to_numpy() & needed).any():
            raise self.error(blank.argmax(), f"column {self.name!r} is empty here", "Give every row a value in it.")
        return text.hash(seed=0).to_numpy()

    def text(self, trim: bool = True) -> pl.Series:
        dtype = self.cells.dtype
        if dtype.is_nested() or dtype in (pl.Binary, pl.Object, pl.Duration):
            cause = f"column {self.name!r} holds {dtype.base_type()} cells, not single numbers or words"
            raise InputError(self.places.file, cause, "Name a column with one value to a row.")
        text = self.cells.cast(pl.String)
        return text.str.strip_chars() if trim and not dtype.is_numeric() else text


def to_series(values: Any, name: str) -> pl.Series:
    """A list, or a NumPy, pandas or polars array, as a column's cells."""
    if isinstance(values, pl.Series):
        return values
    if hasattr(values, "filled"):  # a masked array
        values = values.astype(object).filled("") if values.dtype.kind in "USO" else values.astype(float).filled(np.nan)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(name, "its rows differ in length", "Give every row the same number of values.") from None
    if array.ndim not in (1, 2) or array.dtype.kind in "cV":
        cause = f"an array of shape {array.shape} and type {array.dtype} is not a column"
        raise InputError(name, cause, "Give a value, or a vector of class scores, for each row.")
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.dtype.kind == "O" and array.ndim == 1:  # None, pandas' NA or mixed types: read as a CSV cell is
        return pl.Series([None if cell is None else str(cell) for cell in array], dtype=pl.String)
    return pl.Series(array.astype(str if array.dtype.kind in "SO" else array.dtype.newbyteorder("="), copy=False))
