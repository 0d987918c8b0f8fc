"""Everything that a config asks for."""

import time
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from reportgen.config.model import Config
from reportgen.evaluation.evaluate import evaluate
from reportgen.evaluation.geometry import geometry_of
from reportgen.evaluation.workers import Workers
from reportgen.results.model import Run, Study
from reportgen.sources.files import Source
from reportgen.sources.plan import plan_of


def study_of(
    config: Config, folder: Path, workers: Workers, drawn: bool, in_memory: Mapping[str, Source] | None = None
) -> Study:
    """Without `drawn`, leaves out the work that only figures need."""
    started, clock = datetime.now(UTC), time.perf_counter()
    evaluation, inputs = (
        evaluate(config, plan_of(config, folder, in_memory), workers, drawn) if config.predictions else (None, [])
    )
    geometry, more = geometry_of(config.points, folder, config.statistics.seed) if config.points else (None, [])
    return Study(config, folder, evaluation, geometry, Run(started, time.perf_counter() - clock, inputs + more))
