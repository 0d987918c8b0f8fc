"""How many flags and reviews a rule brings in each period, such as a day."""

import numpy as np

from reportgen.deploy.policy import Policy
from reportgen.evaluation.second_pass import Reread
from reportgen.results.decision import Workload
from reportgen.stats.objective import Condition


def workloads(rows: Reread, policy: Policy) -> list[Workload]:
    """In the periods of the rows that it is judged on. One that a split cuts in two is counted whole."""
    parts, objective = [rows.judging, *([rows.choosing] if rows.held_out else [])], rows.judging.options.objective
    periods, of_row = np.unique_inverse(np.concatenate([part.predictions.periods for part in parts]))
    is_judged = np.isin(periods, rows.judging.predictions.periods)
    mass = np.concatenate([part.predictions.mass for part in parts])
    flags = [policy.decide(part.scores) for part in parts]
    marked = {"flags": {name: np.concatenate([own[name] for own in flags]) for name in flags[0]}}
    if objective.metric_params.review:
        marked["reviews"] = {"": np.concatenate([policy.reviews(part.scores) for part in parts])}

    found = []
    for metric, by_target in marked.items():
        limits: list[Condition | None] = [
            own for own in objective.conditions if own.name == metric and own.comparison[0] == "<"
        ]
        for limit in limits or ([] if len(by_target) > 1 else [None]):
            wanted = [own for name, own in by_target.items() if not (limit and limit.target) or name == limit.target]
            busiest = np.max([np.bincount(of_row, mass * own)[is_judged] for own in wanted], axis=0)
            overruns = int(np.count_nonzero(limit.gap(busiest) > 0)) if limit else 0
            found.append(Workload(metric, len(busiest), float(busiest.max()), limit, overruns))
    return found
