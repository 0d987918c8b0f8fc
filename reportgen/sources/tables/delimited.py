"""CSV and TSV. A tidy file goes straight to polars; any other is read line by line."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import polars as pl

from reportgen.decoding import decode
from reportgen.errors import InputError
from reportgen.sources.tables.column import LONG_WHOLE, Places
from reportgen.sources.tables.dialects import CSV, Dialect, find_dialect, given_dialect, plain_dialect
from reportgen.sources.tables.headers import HEADER_WITHIN
from reportgen.sources.tables.table import Form, Kind, Needs, Scan, Table, columns_at, needed
from reportgen.sources.tables.tidiness import count_of, is_hollow, row_offsets
from reportgen.values import NUMBER

_CHUNK = 1 << 18
LONGEST_LINE, MOST_FIELDS = 10_000_000, 500_000  # on a line that Python must take apart


def read_delimited(data: bytes, file: str, needs: Needs, form: Form) -> Table:
    if not form.columns and (table := _collected(plain_scans(data, file, needs))):
        return table
    text = decode(data).replace("\r\n", "\n").replace("\r", "\n").rstrip("\n\x1a") + "\n"
    if text.isspace() or "\0" in text[:1000]:
        cause = "the file is empty" if len(data.strip()) < 4 else "this is not text in a known encoding"
        raise InputError(file, cause, "Save the predictions as UTF-8 CSV.")
    _refuse_vast_lines(text, file)
    head = text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]
    dialect = given_dialect(head, file, form.columns) if form.columns else find_dialect(head, text, file, needs)
    text = text[sum(len(line) + 1 for line in head[: dialect.start]) :]
    if dialect.separator == " " and '"' not in text and ("  " in text or "\t" in text or " \n" in text):
        text = pl.Series([text]).str.replace_all(r"[ \t]+", " ").str.replace_all(r"(?m)^ | $", "").item()
    if table := _read_tidied(text, file, needs, dialect):
        return table
    try:
        return _read_untidy(text, file, needs, dialect)
    except InputError:
        if '\\"' not in text:
            raise
        doubled = re.sub(r'\\([\\"])', lambda found: found[1].replace('"', '""'), text)  # Spark escapes its quotes
        return _read_tidied(doubled, file, needs, dialect) or _read_untidy(doubled, file, needs, dialect)


def plain_scans(data: bytes, file: str, needs: Needs) -> Iterator[Scan]:
    """If the header is the first line."""
    line = data[: data.find(b"\n", 0, LONGEST_LINE) + 1]
    if not _has_too_many_fields(line) and (dialect := plain_dialect(line, needs)):
        yield from _scans(data, needs, dialect, Places.lines(file, 2))


def _read_tidied(text: str, file: str, needs: Needs, dialect: Dialect) -> Table | None:
    """Of the rows alone, once the empty ones are taken out."""
    if text.count('"') % 2:  # no scan would be accepted, and all after the open quote would count as filled
        return None
    header = dialect.separator.join("_" * len(dialect.header)) + "\n"
    if table := _collected(_scans((header + text).encode(), needs, dialect, Places.lines(file, dialect.start + 1))):
        return table
    kept, offsets = [header.encode()], [np.empty(0, np.uint32)]
    first, quotes = 0, 0
    for block in _blocks(text):
        if not re.search(f"\n[ {dialect.separator}]*\n", f"\n{block}"):
            kept.append(block.encode())
            offsets.append(np.arange(first, first + block.count("\n"), dtype=np.uint32))
        elif quotes % 2 or block.strip(f" \n{dialect.separator}"):
            every = pl.Series([block.removesuffix("\n")]).str.split("\n").explode()
            is_in_quotes = (every.str.count_matches('"', literal=True).cum_sum() + quotes % 2) % 2 == 1
            filled = ((every.str.strip_chars(f" {dialect.separator}") != "") | is_in_quotes).arg_true()
            kept.append(every.gather(filled).str.join("\n").item().encode() + b"\n")
            offsets.append(filled.to_numpy() + first)
        first, quotes = first + block.count("\n"), quotes + block.count('"')
    tidied, places = b"".join(kept), Places.lines(file, dialect.start + 1, np.concatenate(offsets))
    del kept, offsets
    return _collected(_scans(tidied, needs, dialect, places))


def _blocks(text: str) -> Iterator[str]:
    """Whole lines, some at a time: all at once, short ones would take many times the room of their text."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK) + 1 or len(text)
        yield text[start:end]
        start = end


def _refuse_vast_lines(text: str, file: str) -> None:
    end = 0
    for block in _blocks(text):
        end += len(block)
        last = block[block.rfind("\n", 0, -1) + 1 : -1]  # the others are shorter than a chunk
        if len(last) > LONGEST_LINE or _has_too_many_fields(last.encode()):
            number = text.count("\n", 0, end)
            cause = f"this line is past the limit of {LONGEST_LINE:,} characters or {MOST_FIELDS:,} fields"
            raise InputError(f"{file}:{number}", cause, "Write a row to a line, or save the table as Parquet.")


def _has_too_many_fields(line: bytes) -> bool:
    return len(line) >= MOST_FIELDS and max(map(line.count, b",;\t|")) >= MOST_FIELDS


def _collected(scans: Iterator[Scan]) -> Table | None:
    for scan in scans:
        with suppress(pl.exceptions.PolarsError):
            return scan.table(scan.frame.collect())
    return None


def _scans(data: bytes, needs: Needs, dialect: Dialect, places: Places) -> Iterator[Scan]:
    """Of the lines after the first: one with the first row's types, then one as text."""
    header, separator, _ = dialect
    kinds = needed(header, needs)
    if is_hollow(data, separator, len(header), len(kinds)):
        return

    def table(frame: pl.DataFrame) -> Table | None:
        cells = frame.get_columns()
        # With a value in every last cell no row is short, and then a count of separators shows that none is long.
        is_full = len(header) - 1 in kinds and not cells[-1].has_nulls() and b'"' not in data
        is_even = is_full and count_of(data, ord(separator)) == (len(header) - 1) * (frame.height + 1)
        offsets = range(frame.height) if is_even else row_offsets(data, ord(separator), len(header))
        if offsets is None or frame.height != len(offsets) or _may_have_empty_rows(cells):
            return None
        own = places if isinstance(offsets, range) else places.take(offsets)
        return Table.of(header, dict(zip(kinds, cells, strict=True)), own, separator)

    header_end = data.find(b"\n") + 1
    first_row = data[header_end : data.find(b"\n", header_end)].split(separator.encode(), len(header))
    guess = {at: _likely_type(kind, first_row[at : at + 1], separator) for at, kind in kinds.items()}
    for types in (guess, {}) if kinds else ():
        schema = {str(at): types.get(at, pl.String) for at in range(len(header))}
        frame = pl.scan_csv(data, has_header=False, skip_lines=1, separator=separator, schema=schema)
        yield Scan(frame.select(columns_at(tuple(kinds))), table)


def _likely_type(kind: Kind, first_cell: list[bytes], separator: str) -> type[pl.DataType]:
    cell = b"".join(first_cell).strip(b'\r"').decode("ascii", "replace")
    if kind == "number" and separator != ";" and NUMBER.fullmatch(cell) and not LONG_WHOLE.match(cell):
        return pl.Float64
    return pl.Int16 if kind == "label" and cell.lstrip("-").isdigit() else pl.String


def _may_have_empty_rows(columns: list[pl.Series]) -> bool:
    """Whether a row is blank in every column that was read."""
    if any(cells.dtype != pl.String and not cells.has_nulls() for cells in columns):
        return False
    blank = (pl.lit(cells).cast(pl.String).str.strip_chars().fill_null("") == "" for cells in columns)
    return bool(pl.select(pl.all_horizontal(blank).any()).item())


def _read_untidy(text: str, file: str, needs: Needs, dialect: Dialect) -> Table:
    header, separator, start = dialect
    records, width = _records(text, file, start, separator), len(header)
    least = max((at + 1 for at, name in enumerate(header) if name.strip()), default=0)
    cells: dict[int, list[str]] = {at: [] for at in needed(header, needs)}
    lines = []
    while batch := list(islice(records, 10_000)):
        for line, row in batch:
            if len(row) != width:
                if len(row) < least or "".join(row[width:]).strip():
                    raise _ragged(f"{file}:{line}", len(row), width, separator)
                row += [""] * (width - len(row))
        lines += [line for line, _ in batch]
        for at, column in cells.items():
            column += [row[at] for _, row in batch]
    columns = {at: pl.Series(column, dtype=pl.String) for at, column in cells.items()}
    return Table.of(header, columns, Places.lines(file, 0, np.array(lines, np.intp)), separator)


def _records(text: str, file: str, skipped: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with the line that it starts on."""
    text = re.sub(f'" +(?=[{separator}\n])', '"', text)
    line, blank = skipped + 1, f" \t\n{separator}"

    def lines() -> Iterator[str]:
        nonlocal line, skipped
        open_for = 0  # characters in the blocks that lie wholly within one row
        for block in _blocks(text):
            is_between_rows = line == skipped + reader.line_num + 1
            if is_between_rows and not block.strip(blank):
                skipped += block.count("\n")
                line = skipped + reader.line_num + 1
                continue
            before = line
            yield from io.StringIO(block)
            open_for = open_for + len(block) if line == before else 0
            if open_for > LONGEST_LINE:
                raise CSV.Error

    reader = CSV.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = skipped + reader.line_num + 1
    except CSV.Error:
        fix = "Close the quote. If the file was cut off, write it again."
        raise InputError(f"{file}:{line}", "a quote opens here and is not closed properly", fix) from None


def _ragged(place: str, fields: int, width: int, separator: str) -> InputError:
    if fields < width:
        fix = "Complete or remove the line. If the file was cut off, write it again."
    elif separator == ",":
        fix = "Put quotes round cells that hold a comma. For decimal commas, separate the columns with semicolons."
    else:
        fix = "Put quotes round cells that hold the separator, and give every column a header."
    return InputError(place, f"the header has {width} fields and this line has {fields}", fix)
