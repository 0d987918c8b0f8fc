"""The checks that set the exit code."""

from collections.abc import Sequence

from reportgen.config.scheduling import AGE, OF_BASELINE, Gate
from reportgen.results.model import Evaluation, Judged
from reportgen.stats.metrics import AREAS, METRIC


def judged(gates: Sequence[Gate], evaluation: Evaluation | None, age_days: float | None) -> list[Judged]:
    objection = _objection(evaluation)
    return [_judged(gate, evaluation, age_days, objection) for gate in gates]


def _objection(evaluation: Evaluation | None) -> str:
    """What fails every gate, whatever its value."""
    if evaluation and evaluation.status != "ok":
        return "no point is feasible" if evaluation.status == "infeasible" else "no better than chance"
    return "the scores run backwards" if evaluation and evaluation.winner.flipped else ""


def _judged(gate: Gate, evaluation: Evaluation | None, age_days: float | None, objection: str) -> Judged:
    name = gate.condition.name
    if name.startswith(OF_BASELINE) and evaluation and not evaluation.baseline and not objection:
        return Judged(gate.text, name, None, None, "no baseline yet")
    values = [age_days] if name == AGE else _values(name, evaluation) if evaluation else [None]
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return Judged(gate.text, name, None, False, objection or "it cannot be evaluated")
    worst = max(known, key=gate.condition.gap)
    return Judged(gate.text, name, worst, bool(gate.condition.gap(worst) <= 0) and not objection, objection)


def _values(name: str, evaluation: Evaluation) -> list[float | None]:
    """One for each class."""
    outcomes, subset = evaluation.winner.outcomes.values(), evaluation.detail.confirmed
    if name.startswith(OF_BASELINE):
        name, subset = name.removeprefix(OF_BASELINE), evaluation.baseline.today if evaluation.baseline else None
        if subset is None or name == "auc":
            return [subset.auc.value if subset else None]
    elif evaluation.status == "infeasible":
        return [None]
    elif name in AREAS:
        return [(each.auc if name == "auc" else each.average_precision).value for each in outcomes]
    points = subset.points if subset else [each.choice.point for each in outcomes]
    return [point.metrics[METRIC[name].name] for point in points]
