"""The user's own checks, on the new rule, the rule in use and the age of the data."""

import time
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from reportgen.arrays import Floats
from reportgen.config.gates import Gate
from reportgen.config.model import Config
from reportgen.errors import InputError
from reportgen.results.decision import Assessment, GateResult
from reportgen.sources.plan import Model


def check_gates(
    config: Config, new: Assessment | None, in_use: Assessment | None, models: Sequence[Model], is_in_doubt: bool
) -> list[GateResult]:
    """Scores that are in doubt pass no gate. With `among`, the doubt is about the new rule alone."""
    results = []
    for gate in config.gates:
        result = _check(gate, new, in_use, models)
        is_void = is_in_doubt and (gate.subject == "new" or not config.recommend.among)
        results.append(result._replace(passed=False) if is_void else result)
    return results


def _check(gate: Gate, new: Assessment | None, in_use: Assessment | None, models: Sequence[Model]) -> GateResult:
    """It must hold for each class that has rows. One that cannot be evaluated fails."""
    name = gate.condition.name
    if gate.subject == "age":
        values = np.array([_age_days(models)], float)
    else:
        values = _by_class(new if gate.subject == "new" else in_use, name)
    others = np.zeros(len(values)) if gate.factor is None else _by_class(in_use, name)
    if len(values) != len(others) or np.isnan([values, others]).any():
        return GateResult(gate, None, None, is_met=False, passed=False)
    gaps = gate.condition.gap(values - (gate.factor or 0) * others)
    worst, is_met = gaps.argmax(), bool(gaps.max() <= 0)
    other = None if gate.factor is None else float(others[worst])
    return GateResult(gate, float(values[worst]), other, is_met, passed=is_met)


def _by_class(rule: Assessment | None, name: str) -> Floats:
    """NaN where it is undefined. The classes are in the order of their names, and so pair up."""
    targets = rule.performance.by_target.values() if rule else ()
    return np.array([target.value(name) for target in targets if target.n_pos] or [None], float)


def _age_days(models: Sequence[Model]) -> float | None:
    """Of the predictions alone: fresh labels must not hide a job that has stopped."""
    times = []
    for source in {piece.source for model in models for task in model.tasks for piece in task.pieces}:
        with suppress(InputError):  # it was skipped
            times.append(source.modified())
    newest = max(filter(None, times), default=None)
    return None if newest is None else max(time.time() - newest, 0) / 86_400
