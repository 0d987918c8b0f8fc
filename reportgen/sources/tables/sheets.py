"""Excel and OpenDocument workbooks."""

import io
import re
from contextlib import suppress
from functools import partial, reduce
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from reportgen.errors import InputError, suggestion
from reportgen.sources.tables.column import Places
from reportgen.sources.tables.headers import HEADER_WITHIN, Recurs, header_rank, header_row, rows_before_data
from reportgen.sources.tables.lists import table_of_lists
from reportgen.sources.tables.table import Form, Header, Needs, SeveralTables, Table, named_count, needed
from reportgen.values import folded

_UNSAVED_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')


def read_workbook(data: bytes, file: str, needs: Needs, form: Form) -> Table:
    """The sheet that has the needed columns. polars' own reader would round the numbers in mixed columns."""
    sheets = _sheets(data, file, form.sheet)
    texts = {name: [_texts(row) for row in rows[:HEADER_WITHIN]] or [()] for name, rows in sheets.items()}
    named = {name: max(named_count(row, needs) for row in rows) for name, rows in texts.items()}
    best = max(sheets, key=lambda name: (named[name], len(sheets[name])))
    is_open = form.columns or not any(need.required for need in needs)  # then only its size speaks for a sheet
    rivals = [
        name
        for name in sheets
        if (10 * len(sheets[name]) > len(sheets[best]) if is_open else named[name] == named[best] > 1)
    ]
    if len(rivals) > 1:
        raise SeveralTables(file, "sheet", rivals)
    header, start = _header(texts[best], partial(_recurs, sheets[best]), file, needs, form)
    rows = {
        number: row
        for number, row in enumerate(sheets[best][start:], start + 1)
        if any(cell != "" and str(cell).strip() for cell in row)
    }
    cells = {at: [None if row[at] == "" else row[at] for row in rows.values()] for at in needed(header, needs)}
    if blank := {at for at, column in cells.items() if None in column and any(need.required for need in needs)}:
        _refuse_unsaved_formulas(data, file, header, blank, sheets[best])
    return table_of_lists(header, cells, Places(file, first=0, offsets=np.array(list(rows), np.intp)))


def _sheets(data: bytes, file: str, sheet: str | None) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [name for name in workbook.sheet_names if sheet is None or folded(name) == folded(sheet)]
        if not names:
            raise InputError(file, f"there is no sheet {sheet!r}", suggestion(sheet or "", workbook.sheet_names))
        opened = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        return {name: worksheet.to_python(skip_empty_area=False) for name, worksheet in opened.items()}
    except CalamineError as error:
        raise OSError(error) from None


def _recurs(rows: list[list[Any]], word: str) -> bool:
    return sum(word in row for row in rows) > 1


def _texts(row: list[Any]) -> Header:
    return tuple(str(cell).removesuffix(".0") for cell in row)


def _header(rows: list[Header], recurs: Recurs, file: str, needs: Needs, form: Form) -> tuple[Header, int]:
    """The names of the columns, and where their rows start."""
    if form.columns:
        if len(form.columns) != len(rows[0]):
            cause = f"the sheet has {len(rows[0])} columns, and the config names {len(form.columns)}"
            raise InputError(file, cause, "Give a name for each.")
        return form.columns, rows_before_data(rows, form.columns, file)
    at = header_row(rows, [header_rank(row, needs) for row in rows], recurs, lambda at: f"{file}, row {at + 1}")
    return rows[at], at + 1


def _refuse_unsaved_formulas(data: bytes, file: str, header: Header, columns: set[int], rows: list[list[Any]]) -> None:
    """A program that writes a formula does not work it out, and the reader then sees an empty cell."""
    with suppress(BadZipFile), ZipFile(io.BytesIO(data)) as archive:
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            for letters, number in _UNSAVED_FORMULA.findall(archive.read(name)):
                at, row = reduce(lambda total, letter: 26 * total + letter - 64, letters, 0) - 1, int(number) - 1
                if at in columns and row < len(rows) and rows[row][at] == "":
                    cause = f"column {header[at]!r} holds a formula whose value was never saved"
                    fix = (
                        "Open the workbook in a spreadsheet program and save it, or write values in place of formulas."
                    )
                    raise InputError(f"{file}, row {row + 1}", cause, fix)
