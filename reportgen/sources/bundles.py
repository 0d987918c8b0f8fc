"""Small files read together: polars takes longer to start a read than to finish a small one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import polars as pl

from reportgen.errors import InputError
from reportgen.results.provenance import Input
from reportgen.sources.files import File, Read, Shared, Source
from reportgen.sources.storage import Stamp, is_url
from reportgen.sources.tables.formats import can_scan, scan_table
from reportgen.sources.tables.table import Needs, Scan
from reportgen.sources.task import Task

_SMALL, _IN_ALL = 1 << 20, 1 << 25  # bytes


@dataclass(frozen=True)
class _AlreadyRead(Shared):
    found: Read | InputError = field(kw_only=True)

    def read(self, needs: Needs) -> Read:
        if isinstance(self.found, InputError):
            raise self.found
        return self.found


def read_together(tasks: Sequence[Task]) -> Iterator[tuple[Task, int]]:
    """Each task with its files read, and their rows. Any but small, ordinary files are read only in their turn."""
    scanned = _scan_small_files([task for task in tasks if not task.kept.keeps])
    return (_with_files_read(task, scanned) for task in tasks)


def _with_files_read(task: Task, scanned: dict[tuple[Task, Source], Read]) -> tuple[Task, int]:
    if task.kept.keeps:  # it has its files, or will keep them
        return task, 0
    pieces, rows = [], 0
    found: Read | InputError
    for piece in task.pieces:
        try:
            found = scanned.pop((task, piece.source), None) or piece.source.read(task.layout.needs)
            rows += len(found[0])
        except InputError as error:
            found = error
        pieces.append(piece._replace(source=_AlreadyRead(piece.source, found=found)))
    return Task(task.layout, pieces), rows


def _scan_small_files(tasks: Sequence[Task]) -> dict[tuple[Task, Source], Read]:
    pending: dict[tuple[Task, File], tuple[Scan, Stamp, Input]] = {}
    room, sources = _IN_ALL, [(task, piece.source) for task in tasks for piece in task.pieces]
    for task, file in sources if len(sources) > 1 else ():
        if type(file) is File and can_scan(file.name) and not file.form.columns and not is_url(file.location):
            with suppress(InputError):
                if (stamp := file.stamp()).size < min(_SMALL, room):
                    data, room = file.content(), room - stamp.size
                    if scan := scan_table(data, file.name, task.layout.needs):
                        pending[task, file] = scan, stamp, file.as_input(data)

    read: dict[tuple[Task, Source], Read] = {}
    with suppress(InputError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        frames = pl.collect_all([scan.frame for scan, _, _ in pending.values()]) if pending else []
        for ((task, file), (scan, stamp, found)), frame in zip(pending.items(), frames, strict=True):
            if (table := scan.table(frame)) and file.stamp() == stamp:
                read[task, file] = table, [found]
    return read
