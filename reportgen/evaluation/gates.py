"""The user's own checks, on the new rule, the rule in use and the age of the data."""

from collections.abc import Callable, Sequence

import numpy as np

from reportgen.config.gates import Gate
from reportgen.config.model import Config
from reportgen.results.decision import Assessment, GateResult
from reportgen.results.performance import ExpectedPerformance


def check_gates(
    config: Config,
    new: Assessment | None,
    expected: ExpectedPerformance,
    in_use: Assessment | None,
    age: Callable[[], float | None],
    is_in_doubt: bool,
) -> list[GateResult]:
    """A bare gate reads what is `expected` of the new rule. One that compares two rules reads both as observed."""
    results = []
    for gate in config.gates:
        name = gate.condition.name
        if gate.subject == "age":
            values = [age()]
        elif gate.needs_baseline or new is None:
            values = _by_class(new if gate.subject == "new" else in_use, name)
        else:
            values = [own[name].value for own in expected.by_target.values()]
        result = _check(gate, values, [0.0] * len(values) if gate.factor is None else _by_class(in_use, name))
        # Scores that are in doubt pass no gate. With `among`, the doubt is about the new rule alone.
        is_void = is_in_doubt and (gate.subject == "new" or not config.recommend.among)
        results.append(result._replace(passed=False) if is_void else result)
    return results


def _check(gate: Gate, values: Sequence[float | None], others: Sequence[float | None]) -> GateResult:
    """It must hold for each class that has rows. One that cannot be evaluated fails."""
    if not values or len(values) != len(others) or None in (*values, *others):
        return GateResult(gate, None, None, is_met=False, passed=False)
    gaps = gate.condition.gap(np.array(values) - (gate.factor or 0) * np.array(others))
    worst, is_met = int(gaps.argmax()), bool(gaps.max() <= 0)
    return GateResult(gate, values[worst], None if gate.factor is None else others[worst], is_met, passed=is_met)


def _by_class(rule: Assessment | None, name: str) -> list[float | None]:
    """The classes are in the order of their names, and so pair up."""
    return [target.value(name) for target in rule.performance.judgeable.values()] if rule else []
