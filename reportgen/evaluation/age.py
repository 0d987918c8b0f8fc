"""How old the predictions are."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from reportgen.errors import InputError
from reportgen.evaluation.sweep import Sweep
from reportgen.sources.model import Model


def age_in_days(models: Sequence[Model], sweep: Sweep) -> float | None:
    """By the data's own dates if it has any, since a copy or a clone makes every file look new."""
    dates = [*(model.dated for model in models), *(setting.provenance.dated for setting in sweep.settings.values())]
    newest = max(filter(None, dates), default=None) or max(filter(None, _written(models)), default=None)
    return None if newest is None else max(time.time() - newest, 0) / 86_400


def _written(models: Sequence[Model]) -> Iterator[float | None]:
    """Of the predictions alone: fresh labels must not hide a job that has stopped."""
    for model in models:
        for task, run in model.runs.items():
            with suppress(InputError):  # it was skipped
                yield from [run.written] if run.written else (piece.source.modified() for piece in task.pieces)
