"""Small files read together: polars takes longer to start a read than to finish a small one."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeGuard

import polars as pl

from reportgen.errors import InputError
from reportgen.results.provenance import Input
from reportgen.sources.files import File, Read, Source
from reportgen.sources.storage import Stamp, is_url
from reportgen.sources.tables.formats import scan_table
from reportgen.sources.tables.table import Needs, Scan, Table
from reportgen.sources.task import Piece, Task

_SMALL, _IN_ALL = 1 << 20, 1 << 25  # bytes
_FEW_CELLS, _CELL = 1 << 17, 8


@dataclass(frozen=True)
class _AlreadyRead(File):
    found: Read | None = None

    def read(self, needs: Needs) -> Read:
        assert self.found is not None
        return self.found


def is_small(source: Source) -> TypeGuard[File]:
    with suppress(OSError, ValueError):
        if type(source) is File and not is_url(source.location):
            status = os.stat(source.location)
            return stat.S_ISREG(status.st_mode) and status.st_size < _SMALL
    return False


def read_together(tasks: Sequence[Task]) -> tuple[list[Task], bool]:
    """The same tasks with their small files read, and whether each of their files was, and has few cells.

    Any other file is left to be read, and explained, alone.
    """
    pending: dict[tuple[Task, File], tuple[Scan, Stamp, Input]] = {}
    read: dict[tuple[Task, Source], Read] = {}
    room, sources = _IN_ALL, [(task, piece.source) for task in tasks for piece in task.pieces]
    for task, file in sources if len(sources) > 1 else ():
        if room > 0 and is_small(file):
            with suppress(InputError):
                stamp, data = file.stamp(), file.content()
                if not file.form.columns and (scan := scan_table(data, file.name, task.layout.needs)):
                    pending[task, file], room = (scan, stamp, file.as_input(data)), room - stamp.size
                else:
                    table, _ = read[task, file] = file.parse(data, stamp, task.layout.needs)
                    room -= _cells(table) * _CELL

    with suppress(InputError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        frames = pl.collect_all([scan.frame for scan, _, _ in pending.values()]) if pending else []
        for ((task, file), (scan, stamp, found)), frame in zip(pending.items(), frames, strict=True):
            if (scanned := scan.table(frame)) and file.stamp() == stamp:
                read[task, file] = scanned, [found]

    def with_file_read(task: Task, piece: Piece) -> Piece:
        if isinstance(file := piece.source, File) and (found := read.get((task, file))):
            return piece._replace(source=_AlreadyRead(file.name, file.location, found=found))
        return piece

    are_small = len(read) == len(sources) and all(_cells(table) < _FEW_CELLS for table, _ in read.values())
    return [
        Task(own.layout, [with_file_read(own, piece) for piece in own.pieces], own.kept) for own in tasks
    ], are_small


def _cells(table: Table) -> int:
    return len(table) * len(table.columns)
