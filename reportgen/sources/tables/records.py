"""JSON and JSON Lines."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl
from pydantic_core import from_json

from reportgen.decoding import decode
from reportgen.errors import InputError
from reportgen.sources.tables.column import LONG_WHOLE, Places
from reportgen.sources.tables.table import Needs, Table, needed

_SHAPES = 'Save a list of records, one record to a line, or {"columns": [...], "data": [...]}.'


def read_json(data: bytes, file: str, needs: Needs) -> Table:
    text = decode(data)
    if re.match(r"\s*[{\[].*[}\]]\s*[\r\n]\s*[{\[]", text[:100_000]):  # a record to a line, whatever the name says
        return _read_lines(text, file, needs)
    if table := _read_uniform(
        data, needs, Places(file), lambda: from_json(data[:65_536], allow_partial=True)[:-1][0], pl.read_json
    ):
        return table
    match _parsed(text, file, 0):
        case {"columns": list(header), "data": list(rows)}:
            return _from_rows([str(name) for name in header], rows, file, needs)
        case list(records) | {"data": [dict(), *_] as records}:
            return _from_records(records, Places(file), needs)
        case dict(columns) if all(isinstance(cells, dict) for cells in columns.values()):  # pandas' default
            rows = list(dict.fromkeys(row for cells in columns.values() for row in cells))
            return _from_columns({name: list(map(cells.get, rows)) for name, cells in columns.items()}, file, needs)
        case dict(columns):
            return _from_columns(
                {name: cells for name, cells in columns.items() if isinstance(cells, list)}, file, needs
            )
    raise InputError(file, "this JSON is not a table", _SHAPES)


def read_json_lines(data: bytes, file: str, needs: Needs) -> Table:
    table = _read_uniform(
        data, needs, Places.lines(file, 1), lambda: from_json(data[: data.find(b"\n")]), pl.read_ndjson
    )
    if table and len(table) == data.count(b"\n") + (not data.endswith(b"\n")):
        return table
    is_one_list = re.match(rb"\s*\[\s*[\r\n]", data)
    return read_json(data, file, needs) if is_one_list else _read_lines(decode(data), file, needs)


def _read_lines(text: str, file: str, needs: Needs) -> Table:
    lines = {number: line for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()}
    records = [_parsed(line, file, number) for number, line in lines.items()]
    return _from_records(records, Places.lines(file, 0, np.array(list(lines), np.intp)), needs)


def _read_uniform(
    data: bytes, needs: Needs, places: Places, first: Callable[[], Any], read: Callable[..., pl.DataFrame]
) -> Table | None:
    """Through polars, if every record is like the first: flat, with all that is needed."""
    with suppress(ValueError, TypeError, LookupError, pl.exceptions.PolarsError):
        record = dict(first())
        header = tuple(record)
        kinds = needed(header, needs)
        if any(isinstance(record[header[at]], list | dict) for at in kinds) or len(kinds) < len(needs):
            return None
        numbers = [record[header[at]] for at, kind in kinds.items() if kind == "number"]
        if any(isinstance(cell, bool) or LONG_WHOLE.match(str(cell)) for cell in numbers):
            return None
        number = pl.String if b"true" in data or b"false" in data else pl.Float64  # polars would read those as 1 and 0
        frame = read(data, schema={header[at]: number if kind == "number" else pl.String for at, kind in kinds.items()})
        if not any(frame.null_count().row(0)):
            return Table.of(header, dict(zip(kinds, frame, strict=True)), places)
    return None


def _parsed(text: str, file: str, line: int) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        problem, _, where = str(error).partition(" at line ")
        place = f"{file}:{line or where.partition(' ')[0]}"
        raise InputError(place, f"not valid JSON ({problem})", "If the file was cut off, write it again.") from None


def _from_records(records: Sequence[Any], places: Places, needs: Needs) -> Table:
    records = [{"scores": record} if isinstance(record, list) else record for record in records]
    for row, record in enumerate(records):
        if not isinstance(record, dict):
            raise InputError(places.of(row), "this is not a record", _SHAPES)
    header = tuple(dict.fromkeys(name for record in records for name in record))
    cells = {at: [record.get(header[at]) for record in records] for at in needed(header, needs)}
    return table_of_lists(header, cells, places)


def _from_rows(header: list[str], rows: list[Any], file: str, needs: Needs) -> Table:
    for row, cells in enumerate(rows):
        if not isinstance(cells, list) or len(cells) != len(header):
            raise InputError(Places(file).of(row), f"this row does not have {len(header)} cells", _SHAPES)
    half = len(rows) // 2
    if rows[:half] == rows[half:] and len(set(map(repr, rows[:50]))) > 10:
        fix = "MLflow's log_table appends when it is called again: log the table once, or keep one half."
        raise InputError(file, "the second half of the table repeats the first", fix)
    return table_of_lists(header, {at: [row[at] for row in rows] for at in needed(tuple(header), needs)}, Places(file))


def _from_columns(columns: Mapping[str, list[Any]], file: str, needs: Needs) -> Table:
    header = tuple(columns)
    return table_of_lists(header, {at: columns[header[at]] for at in needed(header, needs)}, Places(file))


def table_of_lists(header: Sequence[str], cells: Mapping[int, list[Any]], places: Places) -> Table:
    columns = {}
    for at, values in cells.items():
        types = set(map(type, values)) - {type(None)}
        if len(types) > 1 and not types <= {int, float}:  # polars would turn True into 1, and text into null
            values = [None if value is None else str(value) for value in values]
        try:
            columns[at] = pl.Series(values, strict=False)
        except (TypeError, OverflowError, ValueError):
            raise InputError(
                places.file, f"the cells of column {header[at]!r} are of different shapes", _SHAPES
            ) from None
    return Table.of(header, columns, places)
