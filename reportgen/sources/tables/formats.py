"""A reader for each kind of file."""

import gzip
import io
import posixpath
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast
from zipfile import BadZipFile

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.sources.tables.column import Places, to_series
from reportgen.sources.tables.delimited import read_delimited, scans_of_tidy
from reportgen.sources.tables.records import read_json, read_json_lines
from reportgen.sources.tables.sheets import read_workbook
from reportgen.sources.tables.table import Needs, Scan, Table, columns_at, needed

Reader = Callable[[bytes, str, Needs], Table]
UNNAMED_ARRAY = "(array)"
_DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, EOFError, zlib.error, BadZipFile)
_NO_PICKLES = "Pickles can run code, so they are never read. Save it as CSV or Parquet, or with `.astype(str)`."


def read_table(data: bytes, file: str, needs: Needs, sheet: str | None = None) -> Table:
    kind = file_format(file) or "CSV"
    if not data:
        raise InputError(file, "the file is empty", "Write it again.")
    try:
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        return read_workbook(data, file, needs, sheet) if kind == "a workbook" else _READERS[kind](data, file, needs)
    except _DAMAGE as error:
        cause = f"cannot be read as {kind} ({str(error).partition(chr(10))[0][:200]})"
        raise InputError(file, cause, "If the file is cut off or damaged, write it again.") from None


def file_format(file: str) -> str | None:
    return _FORMATS.get(posixpath.splitext(file.lower().removesuffix(".gz"))[1][1:])


def scan_table(data: bytes, file: str, needs: Needs) -> Scan | None:
    """How polars would read an ordinary CSV or Parquet file."""
    with suppress(*_DAMAGE):
        if file_format(file) == "Parquet":
            return _scan_parquet(data, file, needs)
        if file_format(file) == "CSV":
            return next(scans_of_tidy(data, file, needs), None)
    return None


def _scan_parquet(data: bytes, file: str, needs: Needs) -> Scan:
    scan = pl.scan_parquet(data)
    header = tuple(scan.collect_schema())
    wanted = needed(header, needs)
    return Scan(
        scan.select(columns_at(tuple(wanted))),
        lambda frame: Table.of(header, dict(zip(wanted, frame.get_columns(), strict=True)), Places(file)),
    )


def _read_parquet(data: bytes, file: str, needs: Needs) -> Table:
    frame, table = _scan_parquet(data, file, needs)
    return cast(Table, table(frame.collect()))


def _read_arrow(data: bytes, file: str, needs: Needs) -> Table:
    frame = pl.read_ipc(data) if data.startswith(b"ARROW1") else pl.read_ipc_stream(data)
    header = tuple(frame.columns)
    return Table.of(header, {at: frame.to_series(at) for at in needed(header, needs)}, Places(file))


def _read_numpy(data: bytes, file: str, needs: Needs) -> Table:
    """A lone array has no name, so it is taken for the first column needed."""
    try:
        arrays: Any = np.load(io.BytesIO(data), allow_pickle=False)
        if isinstance(arrays, np.ndarray) and not arrays.dtype.names:
            arrays = {needs[0].name if isinstance(needs[0].name, str) else UNNAMED_ARRAY: arrays}
        header = tuple(arrays.dtype.names or () if isinstance(arrays, np.ndarray) else arrays)
        cells = {at: to_series(arrays[header[at]], file) for at in needed(header, needs)}
    except (ValueError, MemoryError) as error:
        if "pickle" not in str(error):
            raise OSError(error) from None
        raise InputError(file, "this holds pickled objects", _NO_PICKLES) from None
    return Table.of(header, cells, Places.indices(file))


def _refuse_pickle(data: bytes, file: str, needs: Needs) -> Table:
    raise InputError(file, "this is a pickle", _NO_PICKLES)


_READERS: dict[str, Reader] = {
    "CSV": read_delimited,
    "Parquet": _read_parquet,
    "Arrow": _read_arrow,
    "JSON": read_json,
    "JSON Lines": read_json_lines,
    "NumPy": _read_numpy,
    "a pickle": _refuse_pickle,
}
_FORMATS = {
    suffix: kind
    for kind, suffixes in {
        "CSV": "csv tsv tab txt",
        "Parquet": "parquet pq",
        "Arrow": "arrow arrows feather ipc",
        "JSON": "json",
        "JSON Lines": "jsonl ndjson",
        "NumPy": "npy npz",
        "a workbook": "xlsx xlsm xls ods",
        "a pickle": "pkl pickle joblib pt pth",
    }.items()
    for suffix in suffixes.split()
}
