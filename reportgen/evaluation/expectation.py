"""What to expect of a rule on new data."""

import math

from reportgen.evaluation.caution import breaking_risk
from reportgen.results.decision import Assessment
from reportgen.results.performance import Basis, ExpectedPerformance, Performance, TargetPerformance
from reportgen.stats.intervals import Estimate, Optimism, corrected_area, usual_auc_size
from reportgen.stats.metrics import AREAS
from reportgen.stats.objective import Objective
from reportgen.stats.posterior import Estimates, estimate_agreement, estimate_metrics
from reportgen.stats.resampling import Bootstrap
from reportgen.stats.selection import Selection


def expect_of_new_rule(
    rule: Assessment, selection: Selection | None, bias: float, objective: Objective, bootstrap: Bootstrap
) -> tuple[ExpectedPerformance, ExpectedPerformance | None]:
    """The best there is to go by, and the figures corrected for the choice if it was resampled."""
    risk = breaking_risk(rule, bias, objective)
    corrected = _expected(rule.observed, "corrected", risk, objective, bootstrap, selection) if selection else None
    if rule.held_out:
        return _expected(rule.held_out, "held_out", risk, objective, bootstrap), corrected
    return corrected or _expected(rule.observed, "observed", risk, objective, bootstrap), corrected


def expect_of_rule_in_use(rule: Assessment, objective: Objective, bootstrap: Bootstrap) -> ExpectedPerformance:
    """It was not chosen on these rows, so they do not flatter it."""
    risk = breaking_risk(rule, 0, objective)
    return _expected(rule.performance, "held_out" if rule.held_out else "fixed", risk, objective, bootstrap)


def _expected(
    performance: Performance,
    basis: Basis,
    risk: float | None,
    objective: Objective,
    bootstrap: Bootstrap,
    selection: Selection | None = None,
) -> ExpectedPerformance:
    """Given the `selection` that led to the rule on these very rows, its optimism is taken off."""
    targets, metric_params = performance.judgeable, objective.metric_params
    of_the_matrix = metric_params.of_the_matrix if performance.agreement else []
    if basis == "observed" or not targets:
        names = [*(metric.name for metric in metric_params.metrics), *AREAS]
        observed = {name: {key: Estimate(own.value(key)) for key in names} for name, own in targets.items()}
        means = {key: Estimate(performance.mean(key)) for key in (*names, *of_the_matrix)}
        return ExpectedPerformance(basis, means, observed, risk)

    def areas(target: TargetPerformance) -> Estimates:
        optimism = selection.area_optimism if selection else {}
        most = {"auc": usual_auc_size(target.auc.value or 0, target.sizes)}
        return {
            name: corrected_area(area, optimism.get(name, 0), most.get(name, math.inf), bootstrap)
            for name, area in target.areas.items()
        }

    optimism = selection.optimism if selection else Optimism()
    flattery = (selection and selection.target_optimism) or [optimism] * len(targets)
    by_target, means = estimate_metrics(
        [target.point.counts for target in targets.values()],
        [target.sizes for target in targets.values()],
        # Flagging all or nothing does the same on any data.
        [
            Optimism() if target.point.kind in ("none", "all") and target.point.counts.is_constant else own
            for target, own in zip(targets.values(), flattery, strict=True)
        ],
        objective,
        bootstrap,
    )
    if performance.agreement:
        means |= estimate_agreement(
            performance.agreement, performance.overall.sizes, optimism, metric_params, bootstrap
        )
    estimates = {name: own | areas(target) for (name, target), own in zip(targets.items(), by_target, strict=True)}
    return ExpectedPerformance(basis, means | areas(performance.overall), estimates, risk)
