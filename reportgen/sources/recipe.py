"""A setting whose scores are worked out only when asked for, so that they never pile up."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Ints
from reportgen.config.grid import recent_axes
from reportgen.errors import InputError, listing
from reportgen.results.provenance import Finding
from reportgen.sources.labels import MISSING, Coding
from reportgen.sources.layout import Layout
from reportgen.sources.rows import CONFIRM, UNUSED, Rows, repeated_pair, tag_hash
from reportgen.sources.sample import Sample, pooled
from reportgen.sources.scoring.base import Index, Variant
from reportgen.values import Params

_SEEN_AGAIN = Finding(
    "repeated_cases",
    "The pooled folds have the same labels in the same order. If they are the same cases, name them under `id`: "
    "counted as separate cases, they make every interval too narrow.",
)
_ON_BLANKS = "Fill it in, or set `missing: drop` to leave such rows out."


@dataclass(frozen=True, eq=False)
class Part:
    """One setting's rows in one table."""

    params: Params
    rows: Rows
    index: Index
    variant: Variant
    note: Finding | None

    def sample(self, layout: Layout, coding: Coding) -> Sample:
        rows, index = self.rows, self.index
        if self.variant.error:
            raise self.variant.error
        if rows.label in self.variant.columns:
            raise InputError(
                rows.table.file, f"{rows.label.name!r} is both the label and the score", "Name another column."
            )
        scored, truth = self.variant.score(index, coding), rows.truth[index]
        columns, names = {name: column[index] for name, column in rows.columns.items()}, rows.names
        if layout.pooled:
            fold = self.params.get(layout.pooled)
            columns["fold"] = np.full(len(truth), tag_hash(fold), np.uint64)
            names = {**names, tag_hash(fold): str(fold)}
        notes = tuple(filter(None, (self.note, scored.note)))
        sample = Sample(
            params=self.params,
            name=self.variant.name,
            source=rows.table.file,
            lower=layout.entry.direction == "lower",
            answers=layout.entry.gives_answers,
            classes=coding.classes,
            truth=truth,
            scores=tuple(scored.scores),
            columns=columns,
            names=names,
            notes=notes,
        )
        if "part" in columns and (unused := columns["part"] == UNUSED).any():
            kept = (~unused).nonzero()[0]
            return replace(self, index=kept if isinstance(index, slice) else index[kept])._checked(
                sample.take(kept), layout
            )
        return self._checked(sample, layout)

    def _checked(self, sample: Sample, layout: Layout) -> Sample:
        if layout.entry.missing == "stop" and (blanks := sample.blanks()).any():
            raise self._blank_error(self._row(int(blanks.argmax())))
        if layout.entry.id is not None and (pair := repeated_pair(sample.keys)):
            ids, (first, second) = self.rows.table.column(layout.entry.id, "id"), map(self._row, pair)
            fix = f"Remove the repeat of {ids.cells[second]!r}, or name what tells them apart under `fold` or `grid`."
            raise ids.error(second, f"this id was already used at {ids.places.of(first)}", fix)
        return sample

    def _row(self, position: int) -> int:
        return position if isinstance(self.index, slice) else int(self.index[position])

    def _blank_error(self, row: int) -> InputError:
        label = self.rows.label
        if self.rows.truth[row] == MISSING:
            named = f" If {text!r} is a class, list it under `negative`." if (text := label.cells[row]) else ""
            return label.error(row, f"no label in column {label.name!r}", _ON_BLANKS + named)
        for column in self.variant.columns:
            if column.is_blank(row):
                return column.error(row, f"no value in column {column.name!r}", _ON_BLANKS)
        cause = f"{self.variant.name} gives no number for this row"
        return [*self.variant.columns, label][0].error(
            row, cause, "Mend it, or set `missing: drop` to leave such rows out."
        )


@dataclass(frozen=True, eq=False)
class Recipe:
    params: Params
    layout: Layout
    coding: Coding
    parts: list[Part]  # more than one where a parameter's values are pooled as folds

    @property
    def dates(self) -> list[str]:
        return [
            str(part.params[name])
            for name in recent_axes(self.layout.grid)
            for part in self.parts
            if name in part.params
        ]

    def sample(self, excluded: Ints | None = None) -> Sample:
        """The rows that count. `excluded` are the keys of rows that other settings lack."""
        parts = [part.sample(self.layout, self.coding) for part in self.parts]
        whole = replace(pooled(parts), params=self.params)
        if (
            len(parts) > 1
            and not {"id", "group"} & whole.columns.keys()
            and np.array_equal(parts[0].truth, parts[1].truth)
        ):
            whole = replace(whole, notes=(*whole.notes, _SEEN_AGAIN))
        sample = whole.usable(excluded, has_blanks=self.layout.entry.missing == "drop")
        if (split := self.layout.entry.split) is None:
            sample.require_two_classes()
        else:
            sample.choosing.require_two_classes(f"where {split.column} is {listing(split.choose)}")
            sample.in_part(CONFIRM).require_two_classes(f"where {split.column} is {listing(split.confirm)}")
        return sample.with_repeats_grouped()
