"""Small files read together: polars takes longer to start a read than to finish a small one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from reportgen.errors import InputError
from reportgen.results.provenance import Input
from reportgen.sources.files import File, Read
from reportgen.sources.storage import Stamp, is_url
from reportgen.sources.tables.formats import scan_table
from reportgen.sources.tables.table import Needs, Scan
from reportgen.sources.task import Task

_SMALL, _IN_ALL = 1 << 20, 1 << 25  # bytes


@dataclass(frozen=True)
class _AlreadyRead(File):
    found: Read | None = None

    def read(self, needs: Needs) -> Read:
        assert self.found is not None
        return self.found


def read_together(tasks: Sequence[Task]) -> tuple[list[Task], bool]:
    """The same tasks with their small, ordinary files read, and whether that came to a file or more for each task.

    Any other file is left to be read, and explained, alone.
    """
    pending: dict[tuple[Task, File], tuple[Scan, Stamp, Input]] = {}
    room = _IN_ALL if len(tasks) > 1 else 0
    for task in tasks:
        for file in (piece.source for piece in task.pieces):
            if type(file) is File and not file.form.columns and not is_url(file.location):
                with suppress(InputError):
                    if (stamp := file.stamp()).size < min(_SMALL, room):
                        data, room = file.content(), room - stamp.size
                        if scan := scan_table(data, file.name, task.layout.needs):
                            pending[task, file] = scan, stamp, file.as_input(data)
    read: dict[tuple[Task, object], File] = {}
    with suppress(InputError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        frames = pl.collect_all([scan.frame for scan, _, _ in pending.values()]) if pending else []
        for ((task, file), (scan, stamp, found)), frame in zip(pending.items(), frames, strict=True):
            if (table := scan.table(frame)) and file.stamp() == stamp:
                read[task, file] = _AlreadyRead(file.name, file.location, found=(table, [found]))

    def with_files_read(task: Task) -> Task:
        pieces = [piece._replace(source=read.get((task, piece.source), piece.source)) for piece in task.pieces]
        return replace(task, pieces=pieces)

    return [with_files_read(task) for task in tasks], len(read) >= len(tasks)
