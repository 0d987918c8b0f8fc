"""Excel and OpenDocument workbooks."""

import io
from typing import Any

import numpy as np

from reportgen.errors import InputError, listing, suggestion
from reportgen.sources.tables.column import Places
from reportgen.sources.tables.delimited import HEADER_WITHIN, header_rank
from reportgen.sources.tables.records import table_of_lists
from reportgen.sources.tables.table import Header, Needs, Table, needed
from reportgen.values import folded


def read_workbook(data: bytes, file: str, needs: Needs, sheet: str | None) -> Table:
    """The sheet that has the needed columns. polars' own reader would round the numbers in mixed columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [name for name in workbook.sheet_names if sheet is None or folded(name) == folded(sheet)]
        opened = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        sheets = {name: worksheet.to_python(skip_empty_area=False) for name, worksheet in opened.items()}
    except CalamineError as error:
        raise OSError(error) from None
    if not sheets:
        raise InputError(file, f"there is no sheet {sheet!r}", suggestion(sheet or "", workbook.sheet_names))
    headers = {name: _find_header(rows, needs) for name, rows in sheets.items()}
    needed_in = {name: named for name, (named, _, _) in headers.items()}
    best = max(sheets, key=lambda name: (needed_in[name], len(sheets[name])))
    named, start, header = headers[best]
    if named > 1 and len(rivals := [name for name in sheets if needed_in[name] == named]) > 1:
        raise InputError(file, f"the sheets {listing(rivals)} all have these columns", "Name one under `sheet`.")
    rows = {
        number: row
        for number, row in enumerate(sheets[best][start + 1 :], start + 2)
        if any(cell != "" and str(cell).strip() for cell in row)
    }
    cells = {at: [None if row[at] == "" else row[at] for row in rows.values()] for at in needed(header, needs)}
    return table_of_lists(header, cells, Places(file, first=0, offsets=np.array(list(rows), np.intp)))


def _find_header(rows: list[list[Any]], needs: Needs) -> tuple[int, int, Header]:
    """How many needed columns it names, its row and its cells."""
    heads = [tuple(str(cell).removesuffix(".0") for cell in row) for row in rows[:HEADER_WITHIN]] or [()]
    start = max(range(len(heads)), key=lambda at: header_rank(heads[at], needs))
    named, _ = header_rank(heads[start], needs)
    return named, start, heads[start]
