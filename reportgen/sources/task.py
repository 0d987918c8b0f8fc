"""A task reads its files once and gives the settings that they hold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from reportgen.config.grid import refuse_past_limit
from reportgen.errors import InputError
from reportgen.lazy import Once
from reportgen.results.provenance import Finding, Input, Moment
from reportgen.results.setting import SettingId
from reportgen.sources.candidate import Candidate, Part
from reportgen.sources.files import Source
from reportgen.sources.join import LABEL, joined
from reportgen.sources.label_sets import LabelSets, with_labels_gathered
from reportgen.sources.labels import MISSING, Coding, class_categories, distinct_labels, ignored_rows, renamed
from reportgen.sources.layout import Layout
from reportgen.sources.roles import read_rows
from reportgen.sources.rows import Rows
from reportgen.sources.scoring.base import Context, Variant
from reportgen.sources.stacks import Stacking
from reportgen.sources.storage import is_url
from reportgen.sources.tables.column import Column
from reportgen.sources.tables.table import Table, positions
from reportgen.values import Key, Params, params_key


class Piece(NamedTuple):
    """A file, with the parameters that it settles and the file that has its labels."""

    source: Source
    params: Params
    dates: dict[str, Moment]
    labels: Source | None
    logged: Params  # the values that `attributes` name


class Contents(NamedTuple):
    candidates: list[Candidate]
    inputs: list[Input]


class FileRead(NamedTuple):
    piece: Piece
    table: Table
    label: str
    notes: tuple[Finding, ...]
    inputs: list[Input]


class _Labelled(NamedTuple):
    """A file's rows, less those whose labels are ignored."""

    piece: Piece
    table: Table
    ignored: Table | None
    label: Column
    texts: list[str]  # the different labels
    rows: Callable[[Coding], Rows]
    notes: tuple[Finding, ...]

    @classmethod
    def of(cls, read: FileRead, layout: Layout, sets: LabelSets | None) -> Self:
        """`sets` are its labels, if a row may have any number."""
        table, entry, ignored = read.table, layout.entry, None
        if entry.ignore:
            is_ignored = sets.is_ignored if sets else ignored_rows(table.column(read.label, "label"), entry)
            if is_ignored.any():
                table, ignored = table.take((~is_ignored).nonzero()[0]), table.take(is_ignored.nonzero()[0])
                sets = sets and sets.without_ignored()
        column = table.column(read.label, "label")
        found = (
            sets._replace(texts=renamed(sets.texts, entry.class_codes))
            if sets
            else class_categories(column, entry.class_codes)
        )

        @cache
        def rows(coding: Coding) -> Rows:
            if isinstance(found, LabelSets):
                return read_rows(
                    table, column, MISSING * found.is_blank.view(np.int8), found.members(coding.classes), layout
                )
            return read_rows(table, column, coding.truth(found), None, layout)

        return cls(read.piece, table, ignored, column, found.texts, rows, read.notes)

    def ignored_by_stack(self, stacking: Stacking) -> Counter[Hashable]:
        if self.ignored is None:
            return Counter()
        rows = np.arange(len(self.ignored))
        return Counter({params_key(stack): len(rows[index]) for stack, index in stacking.stacks(self.ignored)})


@dataclass(frozen=True, eq=False)
class Task:
    layout: Layout
    pieces: Sequence[Piece]  # more than one where files are pooled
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
        pieces = [(piece.params, piece.dates, piece.logged) for piece in self.pieces]
        return repr((layout.entry_identity, grid, layout.optional, layout.as_columns, layout.per, layout.costs, pieces))

    @property
    def can_move(self) -> bool:
        """Whether another process may open it. That would lack a file that is kept here, and a store's session."""
        return not self.kept.keeps and not any(is_url(source.name) for source in self.sources)

    def open(self) -> Contents:
        return self.kept.get(None, self._open)

    def _open(self) -> Contents:
        layout, entry = self.layout, self.layout.entry
        read = [self.read(piece) for piece in self.pieces]
        stacked = [name for name in layout.stacked if name not in layout.optional or read[0].table.has(name)]
        stacking = Stacking.of([own.table for own in read], stacked, layout.grid)
        allowed = [own._replace(table=stacking.only_allowed(own.table)) for own in read]
        sets = [LabelSets.of(own.table.column(own.label, "label"), entry) for own in allowed]
        is_multilabel = any(own and not own.is_one_hot for own in sets)
        files = [
            _Labelled.of(file, layout, own if is_multilabel else None) for file, own in zip(allowed, sets, strict=True)
        ]
        ignored = sum((file.ignored_by_stack(stacking) for file in files), Counter())
        if not (files := [file for file in files if len(file.table)]):
            raise InputError(read[0].table.file, "every row has a label that is ignored", "Check `ignore`.")
        labels = distinct_labels([text for file in files for text in file.texts], entry.declared_labels)
        variants = [list(self._variants(file, labels)) for file in files]
        coding = Coding.of(files[0].label, labels, entry, variants[0][0].classes, is_multilabel)
        parts: dict[SettingId, list[Part]] = defaultdict(list)
        for file, own in zip(files, variants, strict=True):
            rows, stacks = file.rows(coding), stacking.stacks(file.table)
            refuse_past_limit(len(own) * len(stacks))
            for variant, (stack, index) in product(own, stacks):
                params, dates = file.piece.params | variant.params | stack, file.piece.dates | stacking.dates(stack)
                n_ignored, logged = ignored[params_key(stack)], file.piece.logged
                part = Part(params, logged, dates, stacking.dated, rows, index, variant, file.notes, n_ignored)
                parts[SettingId(self._of_setting(params), variant.name)].append(part)
            ignored -= Counter({params_key(stack): ignored[params_key(stack)] for stack, _ in stacks})  # now counted
        keep = self.kept.keeps and len(parts) == 1  # a lone setting is then sorted once for all the passes
        candidates = [Candidate(setting, layout, coding, own, Once(keep)) for setting, own in parts.items()]
        return Contents(candidates, [file for own in read for file in own.inputs])

    def _of_setting(self, params: Params) -> Params:
        return {name: params[name] for name in self.layout.grid if name in params and name not in self.layout.repeats}

    def read(self, piece: Piece) -> FileRead:
        layout = self.layout
        table, inputs = piece.source.read(layout.needs)
        table.require_rows()
        table = table.with_constants({name: str(piece.params.get(name)) for name in layout.as_columns})
        if piece.labels is None:
            table = with_labels_gathered(table, layout.entry, (*layout.scorer.needs, *layout.roles))
            return FileRead(piece, table, layout.entry.label_column, table.notes, inputs)
        labels, more = piece.labels.read(layout.label_needs)
        labels.require_rows()
        join = joined(table, with_labels_gathered(labels, layout.entry, layout.roles), layout.entry, piece.params)
        return FileRead(piece, join.table, LABEL, (*table.notes, *labels.notes, *join.notes), inputs + more)

    def _variants(self, file: _Labelled, labels: dict[Key, str]) -> Iterator[Variant]:
        layout = self.layout
        names = [
            LABEL if layout.entry.labels_from else layout.entry.label_column,
            *(need.name for need in layout.roles),
        ]
        taken = frozenset(at for name in names for at in positions(file.table.header, name))
        grid = layout.grid | {name: (value,) for name, value in file.piece.params.items()}
        return layout.scorer.variants(Context(layout.entry, file.table, labels, grid, taken, file.rows))
