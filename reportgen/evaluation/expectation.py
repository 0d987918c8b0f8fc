"""What to expect of a rule on new data."""

import numpy as np

from reportgen.results.decision import Assessment
from reportgen.results.performance import Basis, ExpectedPerformance, Performance
from reportgen.stats.intervals import Estimate, Optimism, RatePosterior
from reportgen.stats.metrics import METRICS
from reportgen.stats.objective import Objective
from reportgen.stats.resampling import Bootstrap


def corrected_performance(
    observed: Performance, optimism: Optimism, objective: Objective, bootstrap: Bootstrap
) -> ExpectedPerformance | None:
    """Of a rule that was chosen on these very rows. There is no correction for several classes."""
    is_constant = observed.overall.point.kind in ("none", "all")  # those two do the same on any data
    optimism = Optimism() if is_constant else optimism
    return None if observed.pooled else _with_intervals(observed, "corrected", optimism, objective, bootstrap)


def expected_performance(
    rule: Assessment,
    corrected: ExpectedPerformance | None,
    objective: Objective,
    bootstrap: Bootstrap,
    is_fixed: bool = False,
) -> ExpectedPerformance:
    """From the held-out rows, else corrected, else as observed. A rule that `is_fixed` was not chosen in this run."""
    if corrected and not rule.held_out:
        return corrected
    basis: Basis = "held_out" if rule.held_out else "fixed" if is_fixed else "observed"
    if basis == "observed" or rule.performance.pooled:
        means = {metric.name: Estimate(rule.performance.mean(metric.name)) for metric in METRICS}
        return ExpectedPerformance(basis, means, [])
    return _with_intervals(rule.performance, basis, Optimism(), objective, bootstrap)


def _with_intervals(
    performance: Performance, basis: Basis, optimism: Optimism, objective: Objective, bootstrap: Bootstrap
) -> ExpectedPerformance:
    posterior = RatePosterior.about(performance.overall.point.counts, performance.overall.sizes, bootstrap, optimism)
    holds = [float(np.mean(gap <= 0)) for gap in objective.observed_gaps(posterior.draws)]
    return ExpectedPerformance(basis, posterior.estimates(objective.metric_params, bootstrap), holds)
