"""Prediction files, and folders of parts."""

import glob
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, Self
from urllib.parse import unquote

import polars as pl
from xxhash import xxh3_128_hexdigest

from reportgen.errors import InputError
from reportgen.lazy import Once
from reportgen.results.model import Input
from reportgen.sources.tables.formats import format_of, read_table
from reportgen.sources.tables.table import Needs, Table, concatenated, positions

Read = tuple[Table, list[Input]]


class Source(Protocol):
    @property
    def name(self) -> str: ...

    def read(self, needs: Needs) -> Read: ...


@dataclass(frozen=True)
class File:
    name: str  # as the config spells it
    location: str  # absolute, so that it means the same to a worker
    sheet: str | None = None
    most: int = field(default=-1, kw_only=True)  # bytes to read

    @classmethod
    def at(cls, folder: Path, name: str, sheet: str | None = None) -> Self:
        return cls(name, os.path.join(folder, os.path.expanduser(name)), sheet)

    def head(self) -> Self:
        """The file's first lines, if its format can be read in part."""
        is_lines = format_of(self.name) in ("CSV", "JSON Lines") and not self.name.lower().endswith(".gz")
        return replace(self, most=1 << 14) if is_lines else self

    def content(self) -> bytes:
        try:
            with open(self.location, "rb") as file:
                return file.read() if self.most < 0 else file.read(self.most) + file.readline()
        except OSError as error:
            fix = "Check the path, which is relative to the config."
            raise InputError(self.name, f"cannot read the file ({error.strerror})", fix) from None

    def read(self, needs: Needs) -> Read:
        if os.path.isdir(self.location):
            return self._read_parts(needs)
        data = self.content()
        return read_table(data, self.name, needs, self.sheet), [Input(self.name, xxh3_128_hexdigest(data), len(data))]

    def parts(self) -> list[str]:
        """A folder's files, less the _SUCCESS, _temporary and .crc that Spark leaves."""
        paths = (path.replace(os.sep, "/") for path in glob.glob("**/*.*", root_dir=self.location, recursive=True))
        kept = (path for path in paths if format_of(path) and not any(map(_is_bookkeeping, path.split("/"))))
        return sorted(path for path in kept if os.path.isfile(os.path.join(self.location, path)))

    def _read_parts(self, needs: Needs) -> Read:
        """One table of all the parts, with a column for each `name=value` among their folders."""
        tables, inputs = [], []
        for path in self.parts():
            pairs = (folder.split("=", 1) for folder in path.split("/")[:-1] if "=" in folder)
            partition = {name: unquote(value).replace("__HIVE_DEFAULT_PARTITION__", "") for name, value in pairs}
            own = tuple(
                need for need in needs if not (isinstance(need.name, str) and positions((*partition,), need.name))
            )
            part = replace(self, name=f"{self.name.rstrip('/')}/{path}", location=os.path.join(self.location, path))
            table, read = part.read(own)
            tables.append(
                table.with_cells({name: pl.repeat(value, len(table), eager=True) for name, value in partition.items()})
            )
            inputs += read
        if not tables:
            raise InputError(self.name, "this folder holds no prediction files", "Check `path`.")
        return concatenated(tables, self.name), inputs


def _is_bookkeeping(name: str) -> bool:
    return name.startswith("_") and "=" not in name


@dataclass(frozen=True)
class Shared:
    """A source that many tasks need, read once in each process."""

    source: Source
    _once: Once[Read] = field(default_factory=Once, repr=False, compare=False)

    @property
    def name(self) -> str:
        return self.source.name

    def read(self, needs: Needs) -> Read:
        return self._once.get(needs, lambda: self.source.read(needs))


def find(folder: Path, pattern: str) -> list[str]:
    """The paths that a glob matches, spelt as the glob is."""
    return sorted(path.replace(os.sep, "/") for path in glob.glob(pattern, root_dir=folder))
