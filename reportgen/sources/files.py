"""Prediction files, and folders of parts."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, Self
from urllib.parse import unquote

from xxhash import xxh3_128, xxh3_128_hexdigest

from reportgen.config.load import Origin
from reportgen.errors import InputError
from reportgen.lazy import Once
from reportgen.redaction import without_credentials
from reportgen.results.provenance import Finding, Input
from reportgen.sources.lakes import DELTA_LOG, MARK_GLOBS, not_read, read_delta, table_format
from reportgen.sources.patterns import Pattern, literal
from reportgen.sources.storage import Local, Stamp, is_url, storage_for
from reportgen.sources.tables.compression import without_compression
from reportgen.sources.tables.formats import file_format, is_no_table, read_table
from reportgen.sources.tables.table import Form, Needs, Table, concatenated, positions
from reportgen.wording import series

Read = tuple[Table, list[Input]]


class Source(Protocol):
    @property
    def name(self) -> str: ...

    def read(self, needs: Needs) -> Read: ...

    def hashed(self) -> list[Input]:
        """What `read` would say that it read."""

    def modified(self) -> float | None: ...


@dataclass(frozen=True)
class File:
    name: str  # as the config spells it, less any secret
    location: str  # absolute, so that it means the same to a worker
    form: Form = Form()
    most: int = field(default=-1, kw_only=True)  # bytes to read

    @classmethod
    def at(cls, folder: Path, name: str, form: Form = Form()) -> Self:
        if is_url(name):
            return cls(without_credentials(name), name, form)
        return cls(name, os.path.join(folder, os.path.expanduser(name)), form)

    @classmethod
    def named_in(cls, origin: Origin, name: str, form: Form = Form()) -> Self:
        return replace(cls.at(origin.folder, name, form), name=origin.shown(name))

    @property
    def real_name(self) -> str:
        """It tells the format, which a name that hides a variable may not."""
        return posixpath.basename(without_credentials(self.location).rstrip("/"))

    def head(self) -> Self:
        """The file's first lines, if its format can be read in part."""
        is_lines = file_format(name := self.real_name) in ("CSV", "JSON Lines") and without_compression(name) == name
        return replace(self, most=1 << 14) if is_lines else self

    def beside(self, name: str) -> Self:
        """Another file in the same folder."""
        folders = (posixpath.dirname(own) for own in (self.name, self.location))
        shown, location = (posixpath.join(folder, name) for folder in folders)
        return replace(self, name=shown, location=location)

    def content(self) -> bytes:
        with self._failing_clearly(), self._storage.open(self.location) as file:
            return file.read() if self.most < 0 else file.read(self.most) + file.readline()

    def read(self, needs: Needs) -> Read:
        if self.is_folder():
            return self._read_parts(needs)
        before, data = self.stamp(), self.content()
        try:
            table = read_table(data, self.name, needs, self.form, self.real_name)
        finally:
            if self.stamp() != before:  # and that is the cause of any other fault
                raise changed(self.name)
        return table, [self.as_input(data)]

    def as_input(self, data: bytes) -> Input:
        return Input(self.name, xxh3_128_hexdigest(data), len(data))

    def hashed(self) -> list[Input]:
        if self.is_folder():
            return [part_input for path in self.parts() for part_input in self._part(path).hashed()]
        digest = xxh3_128()
        with self._failing_clearly(), self._storage.open(self.location) as file:
            while block := file.read(1 << 20):
                digest.update(block)
            return [Input(self.name, digest.hexdigest(), file.tell())]

    def modified(self) -> float | None:
        files = [self._part(path) for path in self.parts()] if self.is_folder() else [self]
        return max(filter(None, (file.stamp().modified for file in files)), default=None)

    def stamp(self) -> Stamp:
        with self._failing_clearly():
            return self._storage.stamp(self.location)

    def exists(self) -> bool:
        with self._failing_clearly():
            return self._storage.exists(self.location)

    def is_folder(self) -> bool:
        with self._failing_clearly():
            return self._storage.is_folder(self.location)

    def parts(self) -> list[str]:
        """The files of a folder that decide what it holds."""
        return _parts_among(self._files_under())

    def _files_under(self) -> list[str]:
        with self._failing_clearly():
            return sorted(self._storage.files_under(self.location))

    @property
    def _storage(self) -> Local:
        return storage_for(self.location)

    def _part(self, path: str) -> Self:
        return replace(self, name=f"{self.name.rstrip('/')}/{path}", location=f"{self.location.rstrip('/')}/{path}")

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise unreadable(self.name, error) from None

    def _read_parts(self, needs: Needs) -> Read:
        """One table of all the parts, with a column for each `name=value` among their folders."""
        paths = self._files_under()
        if _is_delta(paths):
            inputs = self.hashed()
            return read_delta(self.location, self.name, needs), inputs
        if kind := table_format(paths):
            raise not_read(self.name, kind)
        tables, inputs, parts = [], [], _parts_among(paths)
        for path in parts:
            pairs = (folder.split("=", 1) for folder in path.split("/")[:-1] if "=" in folder)
            partition = {name: unquote(value).replace("__HIVE_DEFAULT_PARTITION__", "") for name, value in pairs}
            own = tuple(
                need for need in needs if not (isinstance(need.name, str) and positions((*partition,), need.name))
            )
            if (part := self._part(path)).stamp().size:
                table, read = part.read(own)
                if not table.columns and (lacking := [need.name for need in own if need.required]):
                    raise table.lacks(lacking[0] if isinstance(lacking[0], str) else lacking[0].fill({}), "path")
                tables.append(table.with_constants(partition))
            else:  # Spark writes one for a partition with no rows
                read = part.hashed()
            inputs += read
        if not tables:
            raise InputError(self.name, "this folder holds no prediction files", "Check `path`.")
        others = [path for path in sorted(set(paths) - set(parts)) if not _is_bookkeeping(path) or file_format(path)]
        others = [path for path in others if not path.startswith((".", "_temporary/"))]
        note = Finding("unread_files", f"Not read as part of the predictions: {series(others)}.", prominent=False)
        return replace(concatenated(tables, self.name), notes=(note,) if others else ()), inputs


def _parts_among(paths: Sequence[str]) -> list[str]:
    if _is_delta(paths):
        return [path for path in paths if path.startswith(DELTA_LOG)]
    return [path for path in paths if not _is_bookkeeping(path) and not is_no_table(path)]


def _is_delta(paths: Sequence[str]) -> bool:
    return any(path.startswith(f"{DELTA_LOG}/") for path in paths)


def _is_bookkeeping(path: str) -> bool:
    """Such as the _SUCCESS, _temporary and .crc that Spark leaves."""
    return any(name.startswith((".", "_")) and "=" not in name for name in path.split("/"))


def refuse_parts_of_tables(folder: Path, names: Sequence[str]) -> None:
    """A path may not pick files or partitions out of a table that has a log."""
    inside = (name for name in names if file_format(name) == "Parquet" or re.search(r"(=[^/]*|/data)$", name))
    roots = {re.sub(r"(/?[^/]+=[^/]*)*$", "", posixpath.dirname(name)) for name in inside}
    for root in sorted(roots | {posixpath.dirname(root) for root in roots if posixpath.basename(root) == "data"})[:20]:
        marks = (posixpath.join(literal(root), mark) for mark in MARK_GLOBS if not root.startswith("http"))
        if kind := table_format(path for mark in marks for path in find(folder, Pattern.parse(mark, is_path=True))):
            raise not_read(without_credentials(root) or ".", kind)


@dataclass(frozen=True)
class Shared:
    """A source that many tasks need, read once. Another process reads it once for each bundle of them."""

    source: Source
    _once: Once[Read] = field(default_factory=Once, repr=False, compare=False)

    @property
    def name(self) -> str:
        return self.source.name

    def read(self, needs: Needs) -> Read:
        return self._once.get(needs, lambda: self.source.read(needs))

    def hashed(self) -> list[Input]:
        return self.source.hashed()

    def modified(self) -> float | None:
        return self.source.modified()


def find(folder: Path, pattern: Pattern) -> list[str]:
    """The paths that may fit the pattern, spelt as it is."""
    text = pattern.fill({})
    try:
        return [text] if is_url(text) and not pattern.fields else storage_for(text).find(folder, pattern.glob)
    except OSError as error:
        raise unreadable(without_credentials(text), error) from None


def unreadable(name: str, error: OSError) -> InputError:
    fix = (
        "Check the address and the credentials." if is_url(name) else "Check the path, which is relative to the config."
    )
    return InputError(name, f"cannot read the file ({error.strerror})", fix)


def changed(name: str) -> InputError:
    return InputError(name, "the file changed while it was being read", "Run again once it is written.")
