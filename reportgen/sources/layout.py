"""How to read the files of one entry of `predictions`."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.config.grid import Grid, recent_axes
from reportgen.config.predictions import PredictionsConfig
from reportgen.sources.scoring.base import Scorer
from reportgen.sources.tables.table import Need, Needs


@dataclass(frozen=True)
class Layout:
    entry: PredictionsConfig
    scorer: Scorer
    grid: Grid  # every parameter, in order
    stacked: tuple[str, ...]  # those that are columns
    optional: tuple[str, ...]  # those of them that may belong to another model instead

    @property
    def pooled(self) -> str | None:
        """The parameter whose values are repeats to pool."""
        return self.entry.fold if self.entry.fold in self.grid else None

    @cached_property
    def dates(self) -> list[str]:
        """The parameters of which only the newest values are read."""
        return list(recent_axes(self.grid))

    @cached_property
    def repeats(self) -> set[str | None]:
        """The parameters that are no part of a setting."""
        return {self.pooled, *self.dates}

    @cached_property
    def entry_identity(self) -> str:
        return repr(self.entry.model_copy(update={"grid": {}}))

    @property
    def fold_column(self) -> str | None:
        return None if self.pooled else self.entry.fold

    @property
    def has_subsets(self) -> bool:
        return bool(self.entry.slices or self.entry.split)

    @cached_property
    def roles(self) -> Needs:
        """The columns needed besides labels and scores."""
        entry = self.entry
        texts = (entry.id, self.fold_column, entry.group, entry.split.column if entry.split else None)
        return (
            *(Need(name, "text") for name in (*texts, *entry.slices) if name is not None),
            *(Need(name, "number") for name in (entry.weight,) if name is not None),
            *(Need(name, "text", name not in self.optional) for name in self.stacked),
        )

    @property
    def label(self) -> Need:
        return Need(self.entry.label_column, "label")

    @cached_property
    def needs(self) -> Needs:
        """Of a prediction file. With a labels file, any role but the id may be filled from there."""
        if self.entry.labels_from is None:
            return (*self.scorer.needs, self.label, *self.roles)
        return (*self.scorer.needs, *(need._replace(required=need.name == self.entry.id) for need in self.roles))

    @cached_property
    def label_needs(self) -> Needs:
        """Of a labels file."""
        fold = [Need(self.pooled, "text")] if self.pooled else []
        plain = (need for need in (*self.roles, *fold, *self.scorer.needs) if isinstance(need.name, str))
        return (
            self.label,
            *(need._replace(required=need.name == self.entry.id) for need in plain if need.name != self.label.name),
        )
