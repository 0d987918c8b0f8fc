"""The Python interface."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from reportgen.arrays import Floats, distinct
from reportgen.config.load import ConfigLike, load_config, parse_formats
from reportgen.config.model import Recommend, Statistics
from reportgen.config.output import FILE_NAMES
from reportgen.deploy.policy import oriented
from reportgen.errors import InputError
from reportgen.evaluation.study import study_of
from reportgen.evaluation.workers import Workers
from reportgen.report.exports import settings_rows
from reportgen.report.files import render_files
from reportgen.report.verdict import word_verdict
from reportgen.results.export import to_dict
from reportgen.results.model import Study
from reportgen.runs.history import history_folder, read_past
from reportgen.runs.publish import replace_files, writing_in
from reportgen.runs.run import out_folder, without_pdf
from reportgen.sources.arrays import Arrays
from reportgen.sources.plan import plan_models
from reportgen.sources.tables.column import to_series
from reportgen.stats.areas import roc_auc
from reportgen.stats.curve import Curve

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMN_OPTIONS = ("id", "weight", "fold", "group")


@dataclass(frozen=True, repr=False)
class Results:
    """What `evaluate` found. Pass it to `render` for a report."""

    study: Study

    def to_dict(self) -> dict[str, Any]:
        """What results.json holds, less `run`."""
        return to_dict(self.study)

    def to_frame(self) -> pl.DataFrame:
        """What settings.csv holds: a row for each setting, best first."""
        evaluation = self.study.evaluation
        rows = settings_rows(evaluation) if evaluation else []
        return pl.DataFrame({name: [row[name] for row in rows] for name in (rows[0] if rows else ())}, strict=False)

    def figures(self) -> "dict[str, Figure]":
        """The report's figures by name; the main one is "roc"."""
        from reportgen.report.page import Page

        return Page(self.study).figures()

    def _repr_html_(self) -> str:
        """The report, in a frame that keeps its styles apart from the notebook's."""
        page = escape(render_files(self.study, ["html"])[0]["html"].decode())
        return f'<iframe title="Report" srcdoc="{page}" style="width: 100%; height: 60rem; border: 0"></iframe>'

    def __repr__(self) -> str:
        return f"<Results: {word_verdict(self.study).headline}>"


def evaluate(config: ConfigLike, *, jobs: int | None = None, figures: bool = True) -> Results:
    """Evaluates a YAML config, or a dict whose paths are relative to the working directory. Writes nothing.

    Without `figures` it is quicker, but the results cannot be rendered as HTML or PDF.
    """
    return _evaluate(config, jobs, figures)


def evaluate_scores(y: Any, scores: Any, *, title: str | None = None, figures: bool = True, **options: Any) -> Results:
    """Evaluates labels against one array of scores, or a mapping whose keys become the parameter `model`.

    `options` are keys of `recommend`, `statistics` or `predictions`. Those that name a column in a config, such as
    `weight`, take an array here, and `slices` takes a mapping of arrays.
    """
    recommend = {key: options.pop(key) for key in list(options) if key in Recommend.model_fields}
    statistics = {key: options.pop(key) for key in list(options) if key in Statistics.model_fields}
    entries, arrays = _in_memory(y, scores, options)
    return _evaluate(
        {"title": title, "predictions": entries, "recommend": recommend, "statistics": statistics},
        None,
        figures,
        arrays,
    )


def render(results: Results, out: str | PathLike[str], formats: Iterable[str] = tuple(FILE_NAMES)) -> list[Path]:
    """Writes the report into the folder `out`, and returns the paths."""
    wanted = formats if isinstance(formats, str) else list(formats)
    rendered, failure = render_files(results.study, parse_formats(wanted, "formats"))
    files = {Path(out, FILE_NAMES[kind]): content for kind, content in rendered.items()}
    with writing_in([Path(out)]):
        replace_files(files)
    if failure:
        raise without_pdf(failure, list(files), Path(out))
    return list(files)


class Roc:
    """The exact ROC curve. Point i flags the scores from `thresholds[i]` on; point 0 flags nothing."""

    def __init__(self, curve: Curve) -> None:
        self._curve = curve
        self.auc = roc_auc(curve)

    @cached_property
    def _scores(self) -> Floats:
        return distinct(self._curve.pos.scores, self._curve.neg.scores, self._curve.nothing)

    @cached_property
    def thresholds(self) -> Floats:
        """Every distinct score after a first infinity, which is NaN instead if a score is that infinite."""
        thresholds = self._scores[::-1].copy()
        thresholds[0] = np.inf if thresholds[1] < np.inf else np.nan
        return oriented(thresholds, self._curve.direction)

    @cached_property
    def fpr(self) -> Floats:
        return self._curve.neg.flagged(self._scores)[::-1] / self._curve.neg.total

    @cached_property
    def tpr(self) -> Floats:
        return self._curve.pos.flagged(self._scores)[::-1] / self._curve.pos.total

    def __repr__(self) -> str:
        return f"<Roc: AUC {self.auc:.4f}>"


def roc(y: Any, scores: Any, **options: Any) -> Roc:
    """The ROC curve of one array of scores. `options` are keys of `predictions`, such as `positive`."""
    entries, arrays = _in_memory(y, scores, options)
    config, origin = load_config({"predictions": entries})
    (model,) = plan_models(config, origin.folder, arrays)
    (recipe,) = model.tasks[0].open().recipes
    target, *others = recipe.sample().targets().values()
    if others:
        raise InputError("scores", "one curve is for one class", "Name it under `positive`.")
    return Roc(target.curve)


def _in_memory(y: Any, scores: Any, options: dict[str, Any]) -> tuple[list[dict[str, Any]], dict[str, Arrays]]:
    """Entries of `predictions`, and the arrays that stand in for their files."""
    columns = {key: to_series(options[key], key) for key in _COLUMN_OPTIONS if options.get(key) is not None}
    slices = {name: to_series(values, name) for name, values in dict(options.get("slices", {})).items()}
    shared = slices | {"y": to_series(y, "y"), **columns}
    options = options | {key: key for key in columns} | {"slices": list(slices)}
    if hasattr(scores, "columns") and "classes" not in options:  # a data frame has a column for each model
        scores = {name: scores[name] for name in scores.columns}
    entries: list[dict[str, Any]] = []
    arrays = {}
    for name, values in scores.items() if isinstance(scores, Mapping) else [(None, scores)]:
        place, path = "scores" if name is None else f"scores[{name!r}]", str(len(entries))
        arrays[path] = Arrays(place, shared | {"score": to_series(values, place)})
        entries.append({"name": name, "path": path, "label": "y", "score": "score", **options})
    return entries, arrays


def _evaluate(source: ConfigLike, jobs: int | None, figures: bool, arrays: dict[str, Arrays] | None = None) -> Results:
    config, origin = load_config(source)
    out = out_folder(config.output, origin.folder, origin.stem)
    has_past = not isinstance(source, Mapping) or {"dir", "history"} & config.output.model_fields_set
    past = read_past(history_folder(config.output, origin.folder, out) if has_past else None)
    with origin.locating():
        return Results(study_of(config, origin, Workers(jobs), figures, past, arrays))
