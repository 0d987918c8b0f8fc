"""Everything that a config asks for, as a report that has yet to be written."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from reportgen.config.load import Origin
from reportgen.config.model import Config
from reportgen.evaluation.evaluate import Evaluator
from reportgen.evaluation.workers import Workers
from reportgen.report.chapter import PredictionsChapter
from reportgen.report.document import Report
from reportgen.results.evaluation import Evaluation
from reportgen.results.history import Past, Record, Topic
from reportgen.results.provenance import RunInfo
from reportgen.runs.inputs import input_files, refuse_overwriting
from reportgen.sources.model import Model
from reportgen.sources.plan import plan_models
from reportgen.values import folded, target_key


def study(
    config: Config,
    origin: Origin,
    workers: Workers,
    past: Past,
    keep_curves: bool,
    *,
    models: Sequence[Model] = (),
    outputs: Sequence[str | Path | None] = (),
    history: Path | None = None,
) -> Report:
    """`models` stand in for the config's `predictions`. `outputs` are the folders that the report is to go to."""
    started, clock, inputs = datetime.now(UTC), time.perf_counter(), []
    models = models or plan_models(config, origin)
    report = Report(config, origin.folder, RunInfo(started, 0, []), [], input_files(config, origin, models))
    refuse_overwriting(report.input_files, config, origin.folder, outputs, history)
    if models:
        with closing(workers.companions):
            evaluation = Evaluator(models, config, origin, workers, keep_curves).evaluate()
        record = Record.of(evaluation, _topic(evaluation, models), _fingerprint(evaluation), started)
        report = replace(report, decision=evaluation.decision, new_rule=evaluation.new_rule, record=record)
        report.chapters.append(PredictionsChapter(evaluation, past, record))
        inputs += evaluation.inputs
    if config.points:
        from reportgen.distances.chapter import PointsChapter
        from reportgen.distances.measure import measure_points

        geometry, read = measure_points(config.points, origin, config.statistics.seed)
        report.chapters.append(PointsChapter(config, geometry))
        inputs += read
    return replace(report, run=RunInfo(started, time.perf_counter() - clock, inputs))


def _topic(evaluation: Evaluation, models: Sequence[Model]) -> Topic:
    entries, provenance = [model.layout.entry for model in models], evaluation.winner.provenance
    kinds = {"top": evaluation.objective.top, "review": evaluation.objective.metric_params.review}
    scores = {entry.score or entry.formula or entry.confidence or entry.predicted or "" for entry in entries}
    return Topic(
        labels=sorted({folded(entry.label_column) for entry in entries}),
        positive=str(target_key(provenance.classes[0])) if provenance.is_binary else "",
        scores=sorted(map(folded, scores)),
        by=evaluation.objective.by,
        policy=" ".join(kind for kind, applies in kinds.items() if applies),
    )


def _fingerprint(evaluation: Evaluation) -> str:
    """Equal for runs on the same inputs and config, wherever their reports go, unless the data has since gone stale."""
    asked = [value for key, value in evaluation.config if key not in ("output", "notify")]
    hashes, names = [file.hash for file in evaluation.inputs], [setting.name for setting in evaluation.settings]
    return xxh3_64_hexdigest(ascii((asked, hashes, names, evaluation.period, [*evaluation.decision.reasons])).encode())
