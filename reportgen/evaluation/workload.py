"""How many flags and reviews a rule brings in each period, such as a day."""

import numpy as np

from reportgen.deploy.policy import Policy
from reportgen.evaluation.second_pass import Reread
from reportgen.results.decision import Workload
from reportgen.stats.objective import MATRIX, Condition


def workloads(rows: Reread, policy: Policy) -> list[Workload]:
    """In the periods of the rows that it is judged on. One that a split cuts in two is counted whole."""
    parts, objective = [rows.judging, *([rows.choosing] if rows.held_out else [])], rows.judging.options.objective
    periods, of_row = np.unique_inverse(np.concatenate([part.predictions.periods for part in parts]))
    is_judged = np.isin(periods, rows.judging.predictions.periods)
    weights = (part.weights_at_prevalence(next(iter(part.targets.values()))) for part in parts)
    mass = np.concatenate(
        [np.ones(len(part.predictions)) if own is None else own for part, own in zip(parts, weights, strict=True)]
    )
    flags = [policy.decide(part.scores) for part in parts]
    marked = {"flags": {name: np.concatenate([own[name] for own in flags]) for name in flags[0]}}
    if objective.metric_params.review:
        marked["reviews"] = {MATRIX: np.concatenate([policy.reviews(part.scores) for part in parts])}

    found = []
    for metric, by_target in marked.items():
        totals = {name: np.bincount(of_row, mass * own)[is_judged] for name, own in by_target.items()}
        busiest = max(totals, key=lambda name: totals[name].sum())
        limits: list[Condition | None] = [
            own for own in objective.conditions if own.name == metric and own.comparison[0] == "<"
        ]
        for limit in limits or ([] if len(totals) > 1 else [None]):
            name = limit.target if limit and limit.target in totals else busiest
            own = totals[name or busiest]
            overruns = int(np.count_nonzero(limit.gap(own) > 0)) if limit else 0
            target = name if len(totals) > 1 else None
            found.append(Workload(metric, target, len(own), float(own.mean()), float(own.max()), limit, overruns))
    return found
