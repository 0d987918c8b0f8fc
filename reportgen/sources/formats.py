"""A reader for each kind of file."""

from collections.abc import Callable
from pathlib import PurePosixPath

import polars as pl

from reportgen.errors import InputError
from reportgen.sources.column import Places
from reportgen.sources.delimited import read_delimited
from reportgen.sources.table import Needs, Table, needed

Reader = Callable[[bytes, str, Needs], Table]


def read_table(data: bytes, file: str, needs: Needs) -> Table:
    kind, reader = _READERS.get(PurePosixPath(file).suffix.lower(), ("CSV", read_delimited))
    try:
        return reader(data, file, needs)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = f"cannot be read as {kind} ({str(error).partition(chr(10))[0][:200]})"
        raise InputError(file, cause, "If the file is cut off or damaged, write it again.") from None


def _read_parquet(data: bytes, file: str, needs: Needs) -> Table:
    header = tuple(pl.read_parquet_schema(data))
    wanted = list(needed(header, needs))
    frame = pl.read_parquet(data, columns=[header[at] for at in wanted])
    return Table.of(header, dict(zip(wanted, frame.get_columns(), strict=False)), Places(file))


_READERS: dict[str, tuple[str, Reader]] = {
    ".parquet": ("Parquet", _read_parquet),
    ".pq": ("Parquet", _read_parquet),
}
