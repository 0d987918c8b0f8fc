"""The user's own checks, on the new rule, the rule in use and the age of the data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.config.gates import Gate
from reportgen.results.decision import GateResult
from reportgen.results.performance import ExpectedPerformance, Performance
from reportgen.stats.metrics import OF_THE_MATRIX


class Contender(NamedTuple):
    """A rule as the gates see it."""

    performance: Performance
    attributes: Mapping[str, float]
    expected: ExpectedPerformance | None = None

    def values(self, gate: Gate, is_expected: bool) -> list[float | None]:
        """Of each class that the gate is about. They are in the order of their names, and so pair up."""
        name, target, expected = gate.condition.name, gate.condition.target, self.expected if is_expected else None
        if not gate.is_on_metric:
            return [self.attributes[name]]
        if self.performance.agreement and name in OF_THE_MATRIX:
            return [expected.metrics[name].value if expected else self.performance.mean(name)]
        return [
            expected.by_target[key][name].value if expected else own.value(name)
            for key, own in self.performance.judgeable.items()
            if target in (None, key)
        ]


def check_gates(
    gates: Sequence[Gate],
    new: Contender | None,
    in_use: Contender | None,
    age: Callable[[], float | None],
    in_doubt: Collection[str],
) -> list[GateResult]:
    """A bare gate reads what is expected of the new rule. One that compares two rules reads both as observed.

    Scores that are in doubt pass no gate: `in_doubt` names the subjects that this holds for.
    """
    results = []
    for gate in gates:
        rule, values = new if gate.subject == "new" else in_use, []
        if gate.subject == "age":
            values = [age()]
        elif rule:
            values = rule.values(gate, is_expected=not gate.needs_baseline)
        others = in_use.values(gate, is_expected=False) if in_use and gate.factor is not None else []
        result = _check(gate, values, [0.0] * len(values) if gate.factor is None else others)
        results.append(result._replace(passed=False) if gate.subject in in_doubt else result)
    return results


def _check(gate: Gate, values: Sequence[float | None], others: Sequence[float | None]) -> GateResult:
    """It must hold for each class that has rows. One that cannot be evaluated fails."""
    if not values or len(values) != len(others) or None in (*values, *others):
        return GateResult(gate, None, None, is_met=False, passed=False)
    gaps = gate.condition.gap(np.array(values) - (gate.factor or 0) * np.array(others))
    worst, is_met = int(gaps.argmax()), bool(gaps.max() <= 0)
    return GateResult(gate, values[worst], None if gate.factor is None else others[worst], is_met, passed=is_met)
