"""A task reads its files once and gives the settings that they hold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from reportgen.config.grid import refuse_past_limit
from reportgen.lazy import Once
from reportgen.results.provenance import Finding, Input
from reportgen.results.setting import SettingId
from reportgen.sources.candidate import Candidate, Part
from reportgen.sources.files import Source
from reportgen.sources.join import LABEL, joined
from reportgen.sources.labels import Coding, distinct_labels
from reportgen.sources.layout import Layout
from reportgen.sources.rows import Rows, read_rows
from reportgen.sources.scoring.base import Context, Variant
from reportgen.sources.stacks import find_stacks, only_listed
from reportgen.sources.tables.column import Categories, Column
from reportgen.sources.tables.table import Table, positions
from reportgen.values import Key, Params


class Piece(NamedTuple):
    """A file, with the parameters that it settles and the file that has its labels."""

    source: Source
    params: Params
    labels: Source | None = None


class Contents(NamedTuple):
    candidates: list[Candidate]
    inputs: list[Input]


class _Opened(NamedTuple):
    params: Params
    table: Table
    label: Column
    labels: Categories
    rows: Callable[[Coding], Rows]
    stacked: list[str]
    note: Finding | None
    inputs: list[Input]


@dataclass(frozen=True, eq=False)
class Task:
    layout: Layout
    pieces: Sequence[Piece]  # more than one where files are pooled as folds
    kept: "Once[Contents]" = field(default_factory=lambda: Once(keep=False), repr=False)

    @property
    def params(self) -> Params:
        return self._of_setting(self.pieces[0].params)

    @property
    def sources(self) -> list[Source]:
        return [source for piece in self.pieces for source in (piece.source, piece.labels) if source]

    @property
    def identity(self) -> str:
        """All but its files' content that decides what it gives. Other files' values in the grid do not."""
        layout, own = self.layout, self.pieces[0].params
        grid = [
            (name, None if name in own and isinstance(axis, tuple | str) else axis)
            for name, axis in layout.grid.items()
        ]
        return repr((layout.entry_identity, grid, layout.optional, [piece.params for piece in self.pieces]))

    def open(self) -> Contents:
        return self.kept.get(None, self._open)

    def _open(self) -> Contents:
        layout, entry = self.layout, self.layout.entry
        files = [self._read(piece) for piece in self.pieces]
        labels = distinct_labels([text for file in files for text in file.labels.texts], entry.declared_labels)
        variants = [list(self._variants(file, labels)) for file in files]
        coding = Coding.of(files[0].label, labels, entry, variants[0][0].classes)
        candidates: dict[SettingId, Candidate] = {}
        for file, own in zip(files, variants, strict=True):
            rows = file.rows(coding)
            stacks = find_stacks(file.table, file.stacked, layout.grid)
            refuse_past_limit(len(own) * len(stacks))
            for variant in own:
                for stack, index in stacks:
                    part = Part(file.params | variant.params | stack, rows, index, variant, file.note)
                    setting = SettingId(self._of_setting(part.params), variant.name)
                    candidates.setdefault(setting, Candidate(setting, layout, coding, [])).parts.append(part)
        return Contents(list(candidates.values()), [read for file in files for read in file.inputs])

    def _of_setting(self, params: Params) -> Params:
        return {name: params[name] for name in self.layout.grid if name in params and name not in self.layout.repeats}

    def _read(self, piece: Piece) -> _Opened:
        layout, label, note = self.layout, self.layout.entry.label_column, None
        table, inputs = piece.source.read(layout.needs)
        table.require_rows()
        if piece.labels:
            labels, more = piece.labels.read(layout.label_needs)
            labels.require_rows()
            join = joined(table, labels, layout.entry, piece.params)
            table, inputs, label, note = join.table, inputs + more, LABEL, join.note
        stacked = [name for name in layout.stacked if name not in layout.optional or table.has(name)]
        table = only_listed(table, stacked, layout.grid)
        column = table.column(label, "label")
        found = column.categories()
        rows = cache(lambda coding: read_rows(table, column, coding.truth(found), layout.entry, layout.fold_column))
        return _Opened(piece.params, table, column, found, rows, stacked, note, inputs)

    def _variants(self, file: _Opened, labels: dict[Key, str]) -> Iterator[Variant]:
        layout = self.layout
        roles = layout.roles if layout.entry.labels_from else (layout.label, *layout.roles)
        taken = frozenset(
            at for name in (LABEL, *(need.name for need in roles)) for at in positions(file.table.header, name)
        )
        grid = layout.grid | {name: (value,) for name, value in file.params.items()}
        return layout.scorer.variants(Context(layout.entry, file.table, labels, grid, taken, file.rows))
