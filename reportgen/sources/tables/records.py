"""JSON and JSON Lines."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

import msgspec
import numpy as np
import polars as pl
from pydantic_core import from_json, to_json

from reportgen.decoding import decode
from reportgen.errors import InputError, suggestion
from reportgen.sources.tables.column import LONG_WHOLE, Places
from reportgen.sources.tables.json_shapes import SHAPES, Shape, of_records, repeated, shapes_in
from reportgen.sources.tables.lists import table_of_lists
from reportgen.sources.tables.table import Form, Needs, SeveralTables, Table, named_count, needed
from reportgen.sources.tables.tidiness import count_of

_LOG_ONCE = "MLflow's log_table appends when it is called again: log the table once, or keep one copy."


def read_json(data: bytes, file: str, needs: Needs, form: Form) -> Table:
    text, places = decode(data), Places(file)
    if re.match(r"\s*[{\[].*[}\]]\s*[\r\n]\s*[{\[]", text[:100_000]):  # a record to a line, whatever the name says
        return _read_lines(text, file, needs, form)
    if not form.columns and (records := _lone_list(data, file, needs, form.records)):
        head = records[:65_536]
        table = _read_uniform(records, needs, places, lambda: from_json(head, allow_partial=True)[:-1][0], pl.read_json)
        if table:
            return table
    root = _parsed(text, file, 0)
    _refuse_repeated_keys(root, {0: text}, file)
    shape = _chosen(list(shapes_in(root, "", places, needs, form.columns)), file, needs, form.records)
    table = _table(shape, needs, places)
    if isinstance(root, dict) and root.keys() == {"columns", "data"}:
        _refuse_appended(table, needs, root["data"])
    return table


def read_json_lines(data: bytes, file: str, needs: Needs, form: Form) -> Table:
    table = _read_uniform(
        data, needs, Places.lines(file, 1), lambda: from_json(data[: data.find(b"\n")]), pl.read_ndjson
    )
    if table and len(table) == count_of(data, ord("\n")) + (not data.endswith(b"\n")):
        return table
    is_one_value = re.match(rb"\s*[\[{]\s*[\r\n]", data) or b"\n" not in data.strip()
    return read_json(data, file, needs, form) if is_one_value else _read_lines(decode(data), file, needs, form)


def _lone_list(data: bytes, file: str, needs: Needs, key: str | None) -> bytes | None:
    """The only place that could hold the records: the whole file or, if that is an object, its longest value."""
    if not re.match(rb"\s*\{", data):
        return None if key else data
    if not any(need.required for need in needs):  # without names to go by, any value could
        return None
    with suppress(msgspec.MsgspecError, ValueError, RecursionError, InputError):
        values = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
        name = max(values, key=lambda name: len(values[name]))
        records = bytes(values[name])
        rest = decode(data.replace(records, b"[]", 1))
        _refuse_repeated_keys(root := _parsed(rest, file, 0), {0: rest}, file)
        has_rivals = any(named_count(shape.header, needs) for shape in shapes_in(root, "", Places(file), needs, ()))
        if key in (None, name) and "columns" not in root and not has_rivals:
            return records
    return None


def _read_lines(text: str, file: str, needs: Needs, form: Form) -> Table:
    text, lines, number, end = text.replace("\r\n", "\n").replace("\r", "\n"), {}, 1, 0
    for line in re.finditer(r"\S[^\n]*", text):  # so that empty lines cost nothing
        number, end = number + text.count("\n", end, line.start()), line.end()
        lines[number] = line[0]
    records = [_parsed(line, file, number) for number, line in lines.items()]
    _refuse_repeated_keys(records, lines, file)
    places = Places.lines(file, 0, np.array(list(lines), np.intp))
    return _table(of_records(records, "", places, needs, form.columns), needs, places)


def _chosen(shapes: list[Shape], file: str, needs: Needs, records: str | None) -> Shape:
    """The one that has the needed columns or, where none is named, the one that is much the largest."""
    if records is not None:
        if not (shapes_there := [shape for shape in shapes if shape.path == records.strip(".")]):
            paths = [shape.path for shape in shapes if shape.path]
            fix = suggestion(records, paths) if paths else "Remove `records`."
            raise InputError(file, f"there are no records at {records!r}", fix)
        shapes = shapes_there
    if not shapes:
        raise InputError(file, "this JSON is not a table", SHAPES)
    named = [named_count(shape.header, needs) for shape in shapes]
    shapes = [shape for shape, own in zip(shapes, named, strict=True) if own == max(named)]
    best = max(shapes, key=lambda shape: (shape.rows, len(shape.columns)))
    if not max(named):
        if any(need.required for need in needs):
            return best
        shapes = [own for own in shapes if 10 * own.rows > best.rows and not own.path.startswith(best.path)] + [best]
    elif any(shape.path in ("", "data") for shape in shapes):  # what is deeper is then an aside, such as examples
        return min(shapes, key=lambda shape: (shape.path not in ("", "data"), -shape.rows))
    if len(paths := sorted({shape.path or "." for shape in shapes})) > 1:
        raise SeveralTables(file, "records", paths)
    return best


def _table(shape: Shape, needs: Needs, places: Places) -> Table:
    header = shape.header
    return table_of_lists(header, {at: shape.columns[header[at]]() for at in needed(header, needs)}, places)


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
        schema = {header[at]: pl.Float64 if kind == "number" else pl.String for at, kind in kinds.items()}
        frame = read(data, schema=schema)
        has_ones = any(cells.is_in([0.0, 1.0]).any() for cells in frame if cells.dtype.is_float())
        if has_ones and re.search(rb":\s*(true|false)", data):  # which polars reads as 1 and 0
            frame = read(data, schema=dict.fromkeys(schema, pl.String))
        were_numbers = (header[at] for at in kinds if kinds[at] == "text" and not isinstance(record[header[at]], str))
        if any(frame[name].str.contains(".0000", literal=True).any() for name in were_numbers):
            return None  # polars spells 1e-07 out in full
        is_once = all(data.count(to_json(header[at])) == frame.height for at in kinds)  # or a record may repeat it
        if is_once and not any(frame.null_count().row(0)):
            return Table.of(header, dict(zip(kinds, frame, strict=True)), places)
    return None


def _parsed(text: str, file: str, line: int) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        problem, _, where = str(error).partition(" at line ")
        place = f"{file}:{line or where.partition(' ')[0]}"
        raise InputError(place, f"not valid JSON ({problem})", "If the file was cut off, write it again.") from None


def _refuse_repeated_keys(parsed: Any, texts: dict[int, str], file: str) -> None:
    """Readers differ on which value counts. Only if writing it again gives fewer keys is it parsed a second time."""
    whole = "\n".join(texts.values())
    spaced_colons = len(re.findall(r":(?<=\s:)", whole))  # quicker than a pattern that starts with the space
    if to_json(parsed).count(b'":') == whole.count('":') + spaced_colons:
        return
    for line, text in texts.items():

        def check(pairs: list[tuple[str, Any]], line: int = line) -> None:
            if len(dict(pairs)) < len(pairs):
                cause = f"a record has the key {repeated([key for key, _ in pairs])!r} twice"
                raise InputError(f"{file}:{line}" if line else file, cause, "Write each key once.")

        json.loads(text, object_pairs_hook=check)


def _refuse_appended(table: Table, needs: Needs, rows: Sequence[Any]) -> None:
    """A table that was logged again has its rows again, or at least their labels, with nothing to tell them apart."""
    kinds = needed(table.header, needs)
    names = list(zip(*(column.cells for at, column in table.columns.items() if kinds[at] != "number"), strict=True))
    for copies in (copies for copies in range(2, 21) if len(rows) % copies == 0):
        size = len(rows) // copies
        is_same = rows[:-size] == rows[size:] and len(set(map(repr, rows[:50]))) > 10
        if is_same or (names[:-size] == names[size:] and _is_irregular(names[:size])):
            raise InputError(table.file, f"the same {size:,} cases stand {copies} times over", _LOG_ONCE)


def _is_irregular(labels: list[Any]) -> bool:
    """Whether it would be no coincidence for these to come again. Sorted or alternating labels would."""
    runs = [len(list(run)) for _, run in groupby(labels)]
    is_periodic = any(labels[period:] == labels[:-period] for period in range(1, min(len(labels) // 2, 100) + 1))
    return len(runs) >= 16 and not is_periodic
