"""The tables that a piece of JSON holds, wherever they stand in it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from reportgen.errors import InputError
from reportgen.sources.tables.column import Places
from reportgen.sources.tables.table import Header, Needs, named_count
from reportgen.sources.tables.vectors import is_spark_vector

SHAPES = 'Save a list of records, one record to a line, or {"columns": [...], "data": [...]}.'
KEY, CLASS, VALUE = "index", "class", "scores"  # the names for what JSON leaves unnamed
_MOST_KEYS = 200  # past which an object is a lookup table, and its keys are not columns


class Shape(NamedTuple):
    path: str
    rows: int
    columns: Mapping[str, Callable[[], list[Any]]]

    @property
    def header(self) -> Header:
        return tuple(self.columns)


def shapes_in(node: Any, path: str, places: Places, needs: Needs, names: Header) -> Iterator[Shape]:
    """`names` are for the cells of rows that are lists."""
    match node:
        case {"columns": list(header), "data": list(rows)}:
            yield _of_rows(rows, path, places, tuple(map(str, header)))
        case [_, *_]:
            yield of_records(node, path, places, needs, names)
        case dict() if node:
            yield from _of_object(node, path, needs)
            for name, child in node.items() if len(node) <= _MOST_KEYS else ():
                if isinstance(child, dict) or (child and isinstance(child, list) and isinstance(child[0], dict | list)):
                    with suppress(InputError):
                        yield from shapes_in(child, f"{path}.{name}".lstrip("."), places, needs, names)


def of_records(records: Sequence[Any], path: str, places: Places, needs: Needs, names: Header) -> Shape:
    if names:
        return _of_rows([row if isinstance(row, list) else [row] for row in records], path, places, names)
    if not any(isinstance(record, dict) for record in records):
        return Shape(path, len(records), {VALUE: partial(list, records)})
    for row, record in enumerate(records):
        if not isinstance(record, dict):
            raise InputError(places.of(row), "this is not a record", SHAPES)
    indexed = [need.name for need in needs if isinstance(need.name, str) and re.search(r"\.\d+(\.|$)", need.name)]
    if not any(need.required for need in needs):
        indexed = [*indexed, *_first_items(records[0])]
    items = {name: [_item(record, name.split(".")) for record in records] for name in indexed}
    found = {name: cells.copy for name, cells in items.items() if any(cell is not None for cell in cells)}
    return Shape(path, len(records), found | dict(_fields(records, "")))


def _first_items(record: dict[str, Any]) -> Iterator[str]:
    """The names of what its lists of records start with, unless they are a score for each label."""
    for name, cell in record.items():
        if _is_column(cell) and isinstance(cell[0], dict) and "label" not in cell[0]:
            yield from (f"{name}.0.{key}" for key in cell[0])


def _item(node: Any, steps: list[str]) -> Any:
    """A number among the steps is a place in a list, as in answers.0.score."""
    for step in steps:
        if isinstance(node, list):
            node = node[int(step)] if step.isdecimal() and int(step) < len(node) else None
        else:
            node = node.get(step) if isinstance(node, dict) else None
    return node


def _fields(records: Sequence[dict[str, Any]], prefix: str) -> Iterator[tuple[str, Callable[[], list[Any]]]]:
    """Each key, and then the keys within it, joined with dots."""
    names = dict.fromkeys(name for record in records for name in record)
    for name in () if prefix and (len(names) > _MOST_KEYS or is_spark_vector(names)) else names:
        yield prefix + name, partial(_cells, records, name)
        if isinstance(next((record[name] for record in records if record.get(name) is not None), None), dict):
            inner = [cell if isinstance(cell, dict) else {} for cell in _cells(records, name)]
            yield from _fields(inner, f"{prefix}{name}.")


def _cells(records: Sequence[dict[str, Any]], name: str) -> list[Any]:
    return [record.get(name) for record in records]


def _of_rows(rows: Sequence[Any], path: str, places: Places, header: Header) -> Shape:
    for row, cells in enumerate(rows):
        if not isinstance(cells, list) or len(cells) != len(header):
            raise InputError(places.of(row), f"this row does not have {len(header)} cells", SHAPES)
    columns = {name: partial(lambda at: [row[at] for row in rows], at) for at, name in enumerate(header)}
    if len(columns) < len(header):
        raise InputError(places.file, f"the column {repeated(header)!r} is listed twice", "Rename one.")
    return Shape(path, len(rows), columns)


def repeated(names: Sequence[str]) -> str:
    return Counter(names).most_common(1)[0][0]


def _of_object(node: dict[str, Any], path: str, needs: Needs) -> Iterator[Shape]:
    cells = list(node.values())
    if lists := _lists(node, needs):
        yield Shape(path, max(map(len, lists.values())), {name: own.copy for name, own in lists.items()})
    if _are_scores_by_class(node, needs):
        keys = [name for name, own in node.items() for _ in own]
        yield Shape(path, len(keys), {CLASS: keys.copy, VALUE: lambda: [score for own in cells for score in own]})
    if not any(isinstance(cell, dict) for cell in cells) and len(cells) > (_MOST_KEYS if lists else 2):
        yield Shape(path, len(cells), {KEY: partial(list, node), VALUE: cells.copy})
    if all(isinstance(cell, dict) for cell in cells):  # pandas' default has a key for each column; "index", each row
        by_column, by_row = ((named_count(tuple(keys), needs), -len(keys)) for keys in (node, cells[0]))
        if by_row > by_column and not all(isinstance(cell, list) for cell in cells[0].values()):
            yield Shape(path, len(cells), {KEY: partial(list, node), **dict(_fields(cells, ""))})
        elif by_row <= by_column and not any(isinstance(cell, dict) for cell in cells[0].values()):
            rows = list(dict.fromkeys(row for column in cells for row in column))
            columns = {name: partial(lambda own: list(map(own.get, rows)), own) for name, own in node.items()}
            yield Shape(path, len(rows), {KEY: rows.copy, **columns})


def _are_scores_by_class(node: dict[str, Any], needs: Needs) -> bool:
    """As in {"real": [0.1, ...], "fake": [0.9, ...]}, where no list could be the labels."""
    if (
        len(node) < 2
        or named_count(tuple(node), needs)
        or not all(_is_column(cells) and isinstance(cells[0], float | int) for cells in node.values())
    ):
        return False
    if any(need.required for need in needs):
        return named_count((CLASS, VALUE), needs) > 0
    return len(node) == 2 and all(any(isinstance(cell, float) and cell % 1 for cell in own) for own in node.values())


def _lists(node: dict[str, Any], needs: Needs) -> dict[str, list[Any]]:
    """Its lists, as columns. Those one level down count if all are of one length."""
    if len(node) > _MOST_KEYS and not named_count(tuple(node), needs):
        return {}
    own = {name: cells for name, cells in node.items() if _is_column(cells)}
    groups = {name: group for name, group in node.items() if isinstance(group, dict)}
    inner = {
        f"{name}.{key}": cells for name, group in groups.items() for key, cells in group.items() if _is_column(cells)
    }
    if all(isinstance(cells[0], dict) for cells in (own | inner).values()):
        return {}  # those are tables of their own
    if len(set(map(len, (own | inner).values()))) == 1:
        return own | inner
    if not own or any(need.required for need in needs):
        return own | inner if own else {}
    length = max(
        map(len, own.values()), key=lambda length: length * sum(len(cells) == length for cells in own.values())
    )
    return {name: cells for name, cells in own.items() if len(cells) == length}


def _is_column(cells: Any) -> bool:
    return isinstance(cells, list) and len(cells) > 0
