"""Table formats that keep old files beside the live ones, so that only their log can say which rows count."""

import re
from collections.abc import Iterable
from typing import cast

import polars as pl

from reportgen.errors import InputError
from reportgen.extras import imported
from reportgen.sources.tables.formats import needed_columns
from reportgen.sources.tables.table import Needs, Table

DELTA_LOG = "_delta_log"
_MARKS = {"Delta": rf"(^|/){DELTA_LOG}/", "Iceberg": r"(^|/)metadata/[^/]*metadata\.json", "Hudi": r"(^|/)\.hoodie/"}
MARK_GLOBS = (f"{DELTA_LOG}/*", "metadata/*metadata.json*", ".hoodie/*")


def table_format(paths: Iterable[str]) -> str | None:
    """Of a folder with these files under it."""
    return next((kind for path in paths for kind, mark in _MARKS.items() if re.search(mark, path)), None)


def not_read(place: str, kind: str) -> InputError:
    cause = f"the files of this {kind} table include rows that were since deleted or replaced"
    if kind == "Delta":
        return InputError(place, cause, "Give `path` the table's own folder, and list its partitions under `grid`.")
    return InputError(place, cause, f"{kind} tables are not read. Export this one to Parquet.")


def read_delta(location: str, name: str, needs: Needs) -> Table:
    deltalake = imported("deltalake", "delta")
    try:
        scan = needed_columns(pl.scan_delta(location), name, needs)
        frame = scan.frame.collect()
    except (deltalake.exceptions.DeltaError, pl.exceptions.PolarsError, OSError) as error:
        cause = f"cannot be read as a Delta table ({str(error).partition(chr(10))[0][:200]})"
        raise InputError(name, cause, "Export it to Parquet.") from None
    return cast(Table, scan.table(frame))
