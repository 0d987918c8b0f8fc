"""How to read the files of one entry of `predictions`."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.config.grid import Grid, recent_axes
from reportgen.config.predictions import PredictionsConfig
from reportgen.deploy.formula import parse_formula
from reportgen.sources.label_sets import is_a_pattern
from reportgen.sources.patterns import Pattern
from reportgen.sources.scoring.base import Scorer
from reportgen.sources.tables.table import Need, Needs


@dataclass(frozen=True)
class Layout:
    entry: PredictionsConfig
    scorer: Scorer
    grid: Grid  # every parameter, in order
    stacked: tuple[str, ...]  # those that are columns
    optional: tuple[str, ...]  # those of them that may belong to another model instead
    as_columns: tuple[str, ...]  # those that stand in for a column, such as the label, so that their files are pooled
    per: str | None  # the column of periods
    costs: dict[str, str]  # those that are formulas

    @cached_property
    def pooled(self) -> list[str]:
        """The parameters whose values are folds."""
        return [name for name in self.entry.fold if name in self.grid]

    @cached_property
    def dates(self) -> list[str]:
        """The parameters of which only the newest values are read."""
        return list(recent_axes(self.grid))

    @cached_property
    def repeats(self) -> set[str]:
        """The parameters that are no part of a setting."""
        return {*self.pooled, *self.as_columns, *self.dates}

    @cached_property
    def entry_identity(self) -> str:
        return repr(self.entry.model_copy(update={"grid": {}}))

    @property
    def fold_columns(self) -> list[str]:
        return [name for name in self.entry.fold if name not in self.grid]

    @property
    def has_subsets(self) -> bool:
        return bool(self.entry.slices or self.entry.split)

    @cached_property
    def roles(self) -> Needs:
        """The columns needed besides labels and scores."""
        entry = self.entry
        texts = (entry.id, *self.fold_columns, entry.group, entry.split.column if entry.split else None, self.per)
        priced = [name for formula in self.costs.values() for name in parse_formula(formula)[1]]
        return (
            *(Need(name, "text", name not in self.as_columns) for name in (*texts, *entry.slices) if name is not None),
            *(Need(name, "number") for name in (entry.weight, *priced) if name is not None),
            *(Need(_column_or_pattern(name), "number", False) for name in entry.attribute_sources),
            *(Need(name, "text", name not in self.optional) for name in self.stacked),
        )

    @property
    def label(self) -> Need:
        name = self.entry.label_column
        return Need(Pattern.parse(name) if is_a_pattern(name) else name, "label", name not in self.as_columns)

    @cached_property
    def needs(self) -> Needs:
        """Of a prediction file. With a labels file, any role but the id may be filled from there."""
        if self.entry.labels_from is None:
            return (*self.scorer.needs, self.label, *self.roles)
        return (*self.scorer.needs, *(need._replace(required=need.name == self.entry.id) for need in self.roles))

    @cached_property
    def label_needs(self) -> Needs:
        """Of a labels file."""
        folds, key = [Need(name, "text") for name in self.pooled], self.entry.id if self.entry.pair == "id" else None
        plain = (need for need in (*self.roles, *folds, *self.scorer.needs) if isinstance(need.name, str))
        return (
            self.label,
            *(need._replace(required=need.name == key) for need in plain if need.name != self.label.name),
        )


def _column_or_pattern(name: str) -> str | Pattern:
    return pattern if (pattern := Pattern.parse(name)).names else name
