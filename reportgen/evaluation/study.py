"""Everything that a config asks for."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from reportgen.config.load import Origin
from reportgen.config.model import Config
from reportgen.config.scheduling import AGE
from reportgen.errors import InputError
from reportgen.evaluation.evaluate import evaluate
from reportgen.evaluation.gates import judged
from reportgen.evaluation.geometry import measure_points
from reportgen.evaluation.workers import Workers
from reportgen.results.history import Past
from reportgen.results.model import Study
from reportgen.results.provenance import RunInfo
from reportgen.sources.files import Source
from reportgen.sources.plan import Model, plan_models


def study_of(
    config: Config,
    origin: Origin,
    workers: Workers,
    drawn: bool,
    past: Past,
    in_memory: Mapping[str, Source] | None = None,
) -> Study:
    """Without `drawn`, leaves out the work that only figures need."""
    started, clock, folder = datetime.now(UTC), time.perf_counter(), origin.folder
    models = plan_models(config, folder, in_memory) if config.predictions else []
    evaluation, inputs = evaluate(config, models, workers, drawn, past) if models else (None, [])
    geometry, more = measure_points(config.points, folder, config.statistics.seed) if config.points else (None, [])
    is_aged = any(gate.condition.name == AGE for gate in config.gates)
    gates = judged(config.gates, evaluation, _age_days(models, started) if is_aged else None)

    inputs = [each._replace(path=origin.hidden(each.path)) for each in (*inputs, *more)]
    if evaluation:
        skipped = [
            replace(each, place=origin.hidden(each.place), cause=origin.hidden(each.cause))
            for each in evaluation.skipped
        ]
        evaluation = replace(evaluation, skipped=skipped)
    return Study(config, folder, evaluation, geometry, gates, RunInfo(started, time.perf_counter() - clock, inputs))


def _age_days(models: Sequence[Model], now: datetime) -> float | None:
    """Of the predictions alone: fresh labels must not hide a job that has stopped."""
    times = []
    for source in {piece.source for model in models for task in model.tasks for piece in task.pieces}:
        with suppress(InputError):  # it was skipped
            times.append(source.modified())
    newest = max(filter(None, times), default=None)
    return None if newest is None else max(now.timestamp() - newest, 0) / 86_400
