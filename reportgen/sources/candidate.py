"""A setting whose scores are worked out only when asked for, so that they never pile up."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.deploy.policy import Direction
from reportgen.errors import InputError, listing
from reportgen.lazy import Once
from reportgen.results.provenance import Finding, Moment, Provenance
from reportgen.results.setting import SettingId
from reportgen.sources.labels import MISSING, NEGATIVE, POSITIVE, Coding
from reportgen.sources.layout import Layout
from reportgen.sources.patterns import Pattern
from reportgen.sources.predictions import Predictions
from reportgen.sources.rows import CHOOSE, CONFIRM, UNUSED, Rows, merged, repeated_pair
from reportgen.sources.scoring.base import Index, Variant
from reportgen.values import Params, is_number, parse_value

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
    logged: Params
    dates: dict[str, Moment]
    dated: float | None
    rows: Rows
    index: Index
    variant: Variant
    notes: tuple[Finding, ...]
    n_ignored: int

    def load(self, layout: Layout, coding: Coding) -> Predictions:
        rows, index = self.rows, self.index
        if isinstance(self.variant.score, InputError):
            raise self.variant.score
        if rows.label in self.variant.columns:
            cause = f"{rows.label.name!r} is both the label and the score"
            raise InputError(rows.table.file, cause, "Name another column.")
        scored, truth, fields = self.variant.score(index, coding), rows.truth[index], rows.fields.take(index)
        if layout.entry.attributes:
            fields = replace(fields, attributes=self.attributes(layout))
        if layout.pooled:
            fields = fields.within_fold([self.params.get(name) for name in layout.pooled], len(truth))
        transform = scored.transform.comparing(scored.scores)
        provenance = Provenance(
            source=rows.table.file,
            label=rows.label.name,
            classes=coding.classes,
            transform=transform,
            notes=tuple(filter(None, (*self.notes, scored.note))),
            dates=self.dates,
            dated=self.dated,
            n_read=len(truth) + self.n_ignored,
            n_ignored=self.n_ignored,
            is_multilabel=coding.is_multilabel,
        )
        direction: Direction = "<=" if layout.entry.direction == "lower" else ">="
        predictions = Predictions(provenance, direction, truth, tuple(scored.scores), fields)
        if fields.parts is not None and (unused := fields.parts == UNUSED).any():
            kept = (~unused).nonzero()[0]
            used = replace(self, index=kept if isinstance(index, slice) else index[kept])
            return used._checked(predictions.take(kept), layout)
        return self._checked(predictions, layout)

    def attributes(self, layout: Layout) -> dict[str, Floats]:
        return {name: self._attribute(name, source) for name, source in layout.entry.attributes.items()}

    def _attribute(self, name: str, source: float | str) -> Floats:
        """For each row: a column's value, else a logged value or a parameter, else the number given."""
        table, value = self.rows.table, parse_value(source)
        if isinstance(source, str):
            if table.has(column := Pattern.parse(source).fill(self.params)):
                return table.column(column, "attributes").numbers()[self.index].astype(float)
            value = parse_value((self.logged | self.params).get(source))
        if not is_number(value):
            cause = f"the attribute {name} needs {source!r}, which is neither a column here nor a logged number"
            raise InputError(table.file, cause, "Add it to every setting, or mend `attributes`.")
        return np.broadcast_to(float(value), len(self.rows.truth[self.index]))

    def _require_costs(self, predictions: Predictions, layout: Layout) -> None:
        """A cost of misses need not be given for a negative case, nor one of false alarms for a positive."""
        truth, is_binary = predictions.truth, predictions.provenance.is_binary
        for outcome, costs in predictions.fields.costs.items():
            if (unknown := ~np.isfinite(costs)).any():
                other = (
                    {"fn": NEGATIVE, "tp": NEGATIVE, "fp": POSITIVE, "tn": POSITIVE}.get(outcome) if is_binary else None
                )
                if (unknown := unknown & (truth != MISSING) & (truth != other)).any():
                    cause = f"`costs.{outcome}` ({layout.costs[outcome]}) gives no number for this row"
                    raise self.rows.label.error(self._row(int(unknown.argmax())), cause, "Fill in its amounts.")

    def _checked(self, predictions: Predictions, layout: Layout) -> Predictions:
        if layout.entry.missing == "stop" and (blanks := predictions.blanks()).any():
            raise self._blank_error(self._row(int(blanks.argmax())))
        self._require_costs(predictions, layout)
        if layout.entry.id is not None and (pair := repeated_pair(predictions.keys)):
            ids, (first, second) = self.rows.table.column(layout.entry.id, "id"), map(self._row, pair)
            fix = f"Remove the repeat of {ids.cells[second]!r}, or name what tells them apart under `fold` or `grid`."
            raise ids.error(second, f"this id was already used at {ids.places.of(first)}", fix)
        return predictions

    def _row(self, position: int) -> int:
        return position if isinstance(self.index, slice) else int(self.index[position])

    def _blank_error(self, row: int) -> InputError:
        label = self.rows.label
        if self.rows.truth[row] == MISSING:
            text = "" if label.cells.dtype.is_nested() else label.cells[row]
            named = f" If {text!r} is a class, list it under `negative`." if text else ""
            return label.error(row, f"no label in column {label.name!r}", _ON_BLANKS + named)
        for column in self.variant.columns:
            if column.is_blank(row):
                return column.error(row, f"no value in column {column.name!r}", _ON_BLANKS)
        cause = f"{self.variant.name} gives no number for this row"
        return [*self.variant.columns, label][0].error(
            row, cause, "Mend it, or set `missing: drop` to leave such rows out."
        )


@dataclass(frozen=True, eq=False)
class Candidate:
    """All that leaves `sources`: files, MLflow and arrays each give these."""

    id: SettingId
    layout: Layout
    coding: Coding
    parts: list[Part]  # more than one where a parameter's values are pooled
    kept: "Once[Predictions]"

    def load(self, excluded: Ints | None = None) -> Predictions:
        """The rows that count. `excluded` are the keys of rows that other settings lack."""
        return self.kept.get(None, self._load) if excluded is None else self._load(excluded)

    def _load(self, excluded: Ints | None = None) -> Predictions:
        whole, entry = self._pooled([part.load(self.layout, self.coding) for part in self.parts]), self.layout.entry
        usable = whole.usable(excluded, has_blanks=entry.missing == "drop")
        if entry.split is None:
            self._require_two_classes(usable)
        else:
            for part, names in ((CHOOSE, entry.split.choose), (CONFIRM, entry.split.confirm)):
                self._require_two_classes(usable.part(part), f" where {entry.split.column} is {listing(names)}")
        return usable.with_repeats_grouped()

    def _pooled(self, parts: list[Predictions]) -> Predictions:
        if len(parts) == 1:
            return parts[0]
        first, fields = parts[0].provenance, merged([part.fields for part in parts], np.concatenate)
        for other in (part.provenance for part in parts):
            if other.transform.method != first.transform.method:
                cause = f"its two scores to a row are not of the kind in {first.source}: only one has a constant sum"
                raise InputError(other.source, cause, "Save them alike. If they are logits, set `softmax: true`.")
        truth = np.concatenate([part.truth for part in parts])
        scores = tuple(map(np.concatenate, zip(*(part.scores for part in parts), strict=True)))
        is_anonymous = fields.ids is None and fields.groups is None
        seen_again = (
            self.layout.pooled and is_anonymous and parts[0].coverage().sequence == parts[1].coverage().sequence
        )
        provenance = replace(
            first,
            transform=first.transform.comparing(scores),
            notes=(*first.notes, _SEEN_AGAIN) if seen_again else first.notes,
            n_read=sum(part.provenance.n_read for part in parts),
            n_ignored=sum(part.provenance.n_ignored for part in parts),
            dates={date: moment for part in parts for date, moment in part.provenance.dates.items()},
        )
        whole = Predictions(provenance, parts[0].direction, truth, scores, fields)
        if self.layout.as_columns and (pair := repeated_pair(whole.keys)):
            ends = np.cumsum([len(part) for part in parts])
            earlier, later = (parts[ends.searchsorted(row, "right")].provenance.source for row in pair)
            raise InputError(later, f"it shares ids with {earlier}", "Give each case an id of its own, or remove `id`.")
        return whole

    def _require_two_classes(self, predictions: Predictions, where: str = "") -> None:
        if self.coding.is_multilabel:
            if not any(target.has_both_classes for target in predictions.targets.values()):
                cause = f"no label has rows both with it and without it{where}"
                raise InputError(predictions.provenance.source, cause, "Evaluate on more rows.")
            return
        left = [name for name, rows in zip(self.coding.classes, predictions.totals(), strict=True) if rows]
        if len(left) < 2:
            which = f"the setting {self.id.name}" if self.id.params else "it"
            has = f"only the class {left[0]!r}" if left else "no rows"
            cause = f"two classes are needed, but {which} has {has} to score{where}"
            fix = "Evaluate on rows that include both classes, each with a label and a score."
            raise InputError(predictions.provenance.source, cause, fix)
