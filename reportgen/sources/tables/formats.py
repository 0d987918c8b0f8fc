"""A reader for each kind of file."""

import base64
import io
import posixpath
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import Any, cast
from zipfile import BadZipFile

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.sources.tables.column import Places, to_series
from reportgen.sources.tables.compression import Allowance, check_archive, unpacked, without_compression
from reportgen.sources.tables.delimited import plain_scans, read_delimited
from reportgen.sources.tables.records import read_json, read_json_lines
from reportgen.sources.tables.sheets import read_workbook
from reportgen.sources.tables.table import Form, Needs, Scan, Table, columns_at, needed

Reader = Callable[[bytes, str, Needs, Form], Table]
UNNAMED_ARRAY = "(array)"
_DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, EOFError, zlib.error, BadZipFile)
_PARQUET_ROWS = re.compile(rb"\x00\x16([\x80-\xff]{0,9}[\x00-\x7f])\x19")  # Thrift's num_rows, between two lists
_WIDEST_CELL = 16  # bytes, not counting the text or list that it points to
NO_PICKLES = "Pickles can run code, so they are never read. Save it as CSV or Parquet, or with `.astype(str)`."
_ONE_HEADER_AT_A_TIME = Lock()  # NumPy reads one with `ast`, which in Python 3.11 fails now and then on two threads


def read_table(data: bytes, file: str, needs: Needs, form: Form, real_name: str) -> Table:
    if not data:
        raise InputError(file, "the file is empty", "Write it again.")
    allowance = Allowance(file, len(data))
    data, inner = unpacked(data, file, real_name)
    kind = file_format(inner) or next((kind for start, kind in _STARTS.items() if data.startswith(start)), "CSV")
    try:
        if kind in ("NumPy", "a workbook"):
            check_archive(data, allowance, is_numpy=kind == "NumPy")
        elif kind == "Parquet":
            _check_parquet(data, needs, allowance)
        elif kind == "Arrow" and data.startswith(b"ARROW1"):  # a stream does not tell its length
            _check_rows(pl.scan_ipc(data), needs, allowance)
        return _READERS[kind](data, file, needs, form)
    except _DAMAGE as error:
        cause = f"cannot be read as {kind} ({str(error).partition(chr(10))[0][:200]})"
        raise InputError(file, cause, "If the file is cut off or damaged, write it again.") from None


def file_format(file: str) -> str | None:
    return _FORMATS.get(posixpath.splitext(without_compression(file).lower())[1][1:])


def is_no_table(file: str) -> bool:
    """Whether its ending says that it is a picture, a document, a program or a spare copy."""
    return _NOT_TABLES.search(file.lower()) is not None


def can_scan(file: str) -> bool:
    return file_format(file) in ("CSV", "Parquet") and without_compression(file) == file


def scan_table(data: bytes, file: str, needs: Needs) -> Scan | None:
    """How polars would read a file that it `can_scan`, if the content is ordinary."""
    with suppress(*_DAMAGE):
        if file_format(file) == "Parquet":
            _check_parquet(data, needs, Allowance(file, len(data)))
            return _scan_parquet(data, file, needs)
        return next(plain_scans(data, file, needs), None)
    return None


def _check_parquet(data: bytes, needs: Needs, allowance: Allowance) -> None:
    """polars takes as long to count a small file's rows as to read them, so a glance at the footer goes first."""
    if found := _PARQUET_ROWS.search(data, _footer_start(data)):
        rows = sum((byte & 0x7F) << 7 * at for at, byte in enumerate(found[1])) // 2  # a zigzag varint
        columns_at_most = found.start() - _footer_start(data)  # the schema stands before it
        if allowance.covers(rows * columns_at_most * _WIDEST_CELL):
            return
    _check_rows(pl.scan_parquet(_without_fixed_offsets(data)), needs, allowance)


def _check_rows(scan: pl.LazyFrame, needs: Needs, allowance: Allowance) -> None:
    """By the least that the needed columns take in memory. Others are never unpacked, however well they compress."""
    schema = scan.collect_schema()
    types = schema.dtypes()
    bits = sum(_cell_bits(types[at]) for at in needed(tuple(schema), needs))
    allowance.require(scan.select(pl.len()).collect().item() * bits // 8)


def _cell_bits(dtype: pl.DataType) -> int:
    if dtype == pl.String:
        return 8 * _WIDEST_CELL
    return 8 * pl.Series(dtype=dtype).to_numpy().itemsize if dtype.is_numeric() else 1


def _footer_start(parquet: bytes) -> int:
    return max(len(parquet) - 8 - int.from_bytes(parquet[-8:-4], "little"), 0)


def _without_fixed_offsets(data: bytes) -> bytes:
    """polars cannot open a Parquet file whose Arrow schema has a time zone such as +05:30. Its own schema has none."""
    found = re.compile(rb"ARROW:schema\x18[\x80-\xff]*.([\w+/]+)", re.S).search(data, _footer_start(data))
    if found and re.search(rb"\0[+-]\d\d:\d\d\0", base64.b64decode(found[1][: len(found[1]) // 4 * 4])):
        return data[: found.start()] + b"arrow" + data[found.start() + 5 :]
    return data


def _scan_parquet(data: bytes, file: str, needs: Needs) -> Scan:
    return needed_columns(pl.scan_parquet(_without_fixed_offsets(data)), file, needs)


def needed_columns(scan: pl.LazyFrame, file: str, needs: Needs) -> Scan:
    header = tuple(scan.collect_schema())
    wanted = needed(header, needs)
    return Scan(
        scan.select(columns_at(tuple(wanted))),
        lambda frame: Table.of(header, dict(zip(wanted, frame.get_columns(), strict=True)), Places(file)),
    )


def _read_parquet(data: bytes, file: str, needs: Needs, form: Form) -> Table:
    _refuse_names(file, form)
    frame, table = _scan_parquet(data, file, needs)
    return cast(Table, table(frame.collect()))


def _read_arrow(data: bytes, file: str, needs: Needs, form: Form) -> Table:
    _refuse_names(file, form)
    scan = pl.scan_ipc(data) if data.startswith(b"ARROW1") else pl.read_ipc_stream(data).lazy()
    frame, table = needed_columns(scan, file, needs)
    return cast(Table, table(frame.collect()))


def _refuse_names(file: str, form: Form) -> None:
    if form.columns:
        raise InputError(file, "its columns have names of their own", "Use those, and remove `columns`.")


def _read_numpy(data: bytes, file: str, needs: Needs, form: Form) -> Table:
    """A lone array has no name, so unless the config names its columns it is taken for the first one needed."""
    try:
        with _ONE_HEADER_AT_A_TIME:
            arrays: Any = np.load(io.BytesIO(data), allow_pickle=False)
        if isinstance(arrays, np.ndarray) and not arrays.dtype.names:
            name = needs[0].name if isinstance(needs[0].name, str) else UNNAMED_ARRAY
            arrays = _named_columns(arrays, file, form.columns) if form.columns else {name: arrays}
        header = tuple(arrays.dtype.names or () if isinstance(arrays, np.ndarray) else arrays)
        with _ONE_HEADER_AT_A_TIME:
            wanted = {at: arrays[header[at]] for at in needed(header, needs)}
        if not any(need.required for need in needs):  # then a scalar, or a list of classes, may stand beside the rows
            rows = max((array.shape[:1] for array in wanted.values()), default=())
            wanted = {at: array for at, array in wanted.items() if array.shape[:1] == rows and array.ndim in (1, 2)}
        cells = {at: to_series(array, file) for at, array in wanted.items()}
    except (ValueError, MemoryError) as error:
        if "pickle" not in str(error):
            raise OSError(error) from None
        raise InputError(file, "this holds pickled objects", NO_PICKLES) from None
    return Table.of(header, cells, Places.indices(file))


def _named_columns(array: np.ndarray, file: str, names: tuple[str, ...]) -> dict[str, np.ndarray]:
    if len(names) == 1:
        return {names[0]: array}
    if array.shape[1:] != (len(names),):
        cause = f"its shape is {array.shape}, and the config names {len(names)} columns"
        raise InputError(file, cause, "Give a name for each.")
    return dict(zip(names, array.T, strict=True))


def _refuse_pickle(data: bytes, file: str, needs: Needs, form: Form) -> Table:
    raise InputError(file, "this is a pickle", NO_PICKLES)


_READERS: dict[str, Reader] = {
    "CSV": read_delimited,
    "Parquet": _read_parquet,
    "Arrow": _read_arrow,
    "JSON": read_json,
    "JSON Lines": read_json_lines,
    "NumPy": _read_numpy,
    "a workbook": read_workbook,
    "a pickle": _refuse_pickle,
}
_STARTS = {
    b"PAR1": "Parquet",
    b"ARROW1": "Arrow",
    b"\x93NUMPY": "NumPy",
    b'{"': "JSON",
}  # for files with no known ending
_NOT_TABLES = re.compile(
    r"\.(md|rst|html?|pdf|docx?|pptx|tex|png|jpe?g|gif|svg|eps|tiff?|log|ya?ml|toml|ini|cfg"
    r"|pyc?|ipynb|r|rmd|m|sh|js|css|crc|ckpt|safetensors|onnx|h5|keras|tmp|bak|orig|swp)$|~$"
)
_FORMATS = {
    suffix: kind
    for kind, suffixes in {
        "CSV": "csv tsv tab txt arff",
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
