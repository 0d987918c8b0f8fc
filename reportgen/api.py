"""The Python interface."""

import time
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from reportgen.arrays import Floats, distinct
from reportgen.config.load import ConfigLike, load_config, open_config, parse_formats
from reportgen.config.model import Config, Statistics
from reportgen.config.output import FILE_NAMES
from reportgen.config.recommend import Recommend
from reportgen.deploy.policy import oriented
from reportgen.deploy.rule import Rule
from reportgen.errors import InputError
from reportgen.evaluation.blas import one_blas_thread
from reportgen.evaluation.workers import Workers
from reportgen.report.document import Report
from reportgen.report.exports import results_dict
from reportgen.report.files import render_files
from reportgen.results.history import Past
from reportgen.runs.history import history_folder, read_past
from reportgen.runs.inputs import refuse_overwriting
from reportgen.runs.outputs import Outputs
from reportgen.runs.run import out_folder, without_pdf
from reportgen.runs.study import study
from reportgen.runs.writing import writing_in
from reportgen.sources.arrays import array_sources, as_columns
from reportgen.sources.plan import plan_sources
from reportgen.stats.areas import roc_auc
from reportgen.stats.curve import Curve

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Results:
    """What `evaluate` found. Pass it to `render` for a report."""

    report: Report

    @property
    def rule(self) -> Rule | None:
        """The best new rule, unless nothing is feasible. Whether to ship it is in `to_dict()["decision"]`."""
        return self.report.new_rule

    def to_dict(self) -> dict[str, Any]:
        """What results.json holds, less `run`."""
        return deepcopy(results_dict(self.report))

    def to_frame(self) -> pl.DataFrame:
        """What settings.csv holds: a row for each setting, best first."""
        rows = self.report.lead.settings_rows()
        return pl.DataFrame({name: [row[name] for row in rows] for name in (rows[0] if rows else ())}, strict=False)

    def figures(self) -> "dict[str, Figure]":
        """The report's figures by name; the main one is "roc"."""
        from reportgen.report.page import Page

        return Page(self.report).figures()

    def _repr_html_(self) -> str:
        """The report, in a frame that keeps its styles apart from the notebook's."""
        files, _ = render_files(self.report, ["html"])
        page = escape(files["html"].decode())
        return f'<iframe title="Report" srcdoc="{page}" style="width: 100%; height: 60rem; border: 0"></iframe>'

    def __repr__(self) -> str:
        return f"<Results: {self.report.verdict.headline}>"


def evaluate(config: ConfigLike, *, jobs: int | None = None, figures: bool = True) -> Results:
    """Evaluates a config, and writes nothing.

    Args:
        config: A YAML file, a recorded folder, or a dict whose paths are relative to the working directory.
        jobs: How many files to work on at once; by default one for each core.
        figures: Without them it is quicker, but the results cannot be rendered as HTML or PDF.
    """
    loaded, origin = load_config(config)
    out = out_folder(loaded.output, origin.folder, origin.stem)
    has_past = not isinstance(config, Mapping) or {"dir", "history"} & loaded.output.model_fields_set
    past = read_past(history_folder(loaded.output, origin.folder, out) if has_past else None)
    with origin.locating(), one_blas_thread():
        return Results(study(loaded, origin, Workers(jobs), past, figures))


def evaluate_scores(y: Any, scores: Any, *, title: str | None = None, figures: bool = True, **options: Any) -> Results:
    """Evaluates labels and scores that are in memory.

    Args:
        y: The true class of each row, or an (n, k) array of 0 and 1 if a row may have several.
        scores: An array, or a mapping or data frame of them whose keys become the parameter `model`.
        title: The report's.
        figures: As for `evaluate`.
        options: `baseline`, `gates`, and keys of `recommend`, `statistics` or `predictions`. Those that name a column
            in a config, such as `weight`, take an array here, and `slices` takes a mapping of arrays. So may `costs`,
            and each of the `attributes` may be a mapping by model.
    """

    def taken(keys: Iterable[str]) -> dict[str, Any]:
        return {key: options.pop(key) for key in keys if key in options}

    recommend, columns = as_columns(taken(["per"]))
    if isinstance(options.get("costs"), Mapping):
        recommend["costs"], costs = as_columns(options.pop("costs"), "costs.")
        columns |= costs
    keys = {"recommend": recommend | taken(Recommend.model_fields), "statistics": taken(Statistics.model_fields)}
    origin = open_config({"title": title, **keys, **taken(["baseline", "gates"])})
    with origin.locating(), one_blas_thread():
        config = Config.model_validate(
            origin.document.data, context={"attributes": list(options.get("attributes", ()))}
        )
        models = plan_sources(array_sources(y, scores, options, columns), config.recommend, origin)
        return Results(study(config, origin, Workers(), Past(), figures, models=models))


def render(results: Results, out: str | PathLike[str], formats: Iterable[str] = tuple(FILE_NAMES)) -> list[Path]:
    """Writes the report, and the rule.json that goes with its decision, into `out`. Returns a path for each format."""
    report, wanted = results.report, formats if isinstance(formats, str) else list(formats)
    refuse_overwriting(report.input_files, report.config, report.folder, [Path(out).absolute()])
    rendered, failure = render_files(report, parse_formats(wanted, "formats"))
    paths = [Path(out, FILE_NAMES[kind]) for kind in rendered]
    with writing_in([Path(out)]):
        Outputs.of(report, rendered, time.time()).write_in(Path(out))
    if failure:
        raise without_pdf(failure, paths)
    return paths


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
    with (origin := open_config({})).locating():
        model, *other_models = plan_sources(array_sources(y, scores, options, {}), Recommend.model_validate({}), origin)
    (candidate,) = model.tasks[0].open().candidates
    target, *other_classes = candidate.load().targets.values()
    if other_models or other_classes:
        raise InputError(
            "scores", "one curve is for one model and class", "Give one array, or name a class under `positive`."
        )
    return Roc(target.curve)
