"""Labels and scores that the caller holds in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from reportgen.config.predictions import PredictionsConfig
from reportgen.results.provenance import Input
from reportgen.sources.tables.column import Places, to_series
from reportgen.sources.tables.table import Needs, Table

_ROW_FIELDS = ("id", "weight", "fold", "group")


@dataclass(frozen=True, eq=False)
class Arrays:
    """A source like any file. Its first column holds the scores of `model`."""

    name: str
    model: str
    cells: Mapping[str, pl.Series]

    def read(self, needs: Needs) -> tuple[Table, list[Input]]:
        table = Table.of(list(self.cells), dict(enumerate(self.cells.values())), Places.indices(self.name))
        return replace(table, columns={**table.columns, 0: replace(table.columns[0], name=self.model)}), []

    def hashed(self) -> list[Input]:
        return []

    def modified(self) -> float | None:
        return None


def array_sources(
    y: Any, scores: Any, options: dict[str, Any], columns: Mapping[str, Any]
) -> list[tuple[PredictionsConfig, Arrays]]:
    """Each model's arrays, and how to read them. `options` are keys of `predictions`, with arrays for columns.

    `columns` are those that other keys name.
    """
    if len(labels := list(getattr(y, "columns", ()))) > 1 and "classes" not in options:  # a column for each label
        options = options | {"classes": dict(enumerate(labels))}
        scores = scores[labels] if set(labels) <= set(getattr(scores, "columns", ())) else scores
    fields = {key: to_series(options[key], key) for key in _ROW_FIELDS if options.get(key) is not None}
    slices = {name: to_series(values, name) for name, values in dict(options.get("slices", {})).items()}
    shared = slices | {"y": to_series(y, "y"), **fields} | {name: to_series(own, name) for name, own in columns.items()}
    keys = {"label": "y", "score": "score", **options, **{key: key for key in fields}, "slices": list(slices)}
    if isinstance(split := options.get("split"), Mapping) and not isinstance(split.get("column", ""), str):
        shared["split"], keys["split"] = to_series(split["column"], "split"), {**split, "column": "split"}
    if hasattr(scores, "columns") and "classes" not in options:  # a data frame has a column for each model
        scores = {name: scores[name] for name in scores.columns}
    sources = []
    for model, values in scores.items() if isinstance(scores, Mapping) else [(None, scores)]:
        place, column = ("scores", "score") if model is None else (f"scores[{model!r}]", str(model))
        given = {
            name: own.get(model) if isinstance(own, Mapping) else own
            for name, own in options.get("attributes", {}).items()
        }
        attributes, arrays = as_columns(given, "attributes.")
        cells = {"score": to_series(values, place)} | {name: own for name, own in shared.items() if name != "score"}
        cells |= {name: to_series(own, name) for name, own in arrays.items()}
        entry = PredictionsConfig.model_validate({"name": model} | keys | {"attributes": attributes})
        sources.append((entry, Arrays(place, column, cells)))
    return sources


def as_columns(keys: Mapping[str, Any], prefix: str = "") -> tuple[dict[str, Any], dict[str, Any]]:
    """The keys with a column's name in place of each array, and the arrays by those names."""
    arrays = {key: own for key, own in keys.items() if hasattr(own, "__len__") and not isinstance(own, str | Mapping)}
    return {**keys, **{key: prefix + key for key in arrays}}, {prefix + key: own for key, own in arrays.items()}
