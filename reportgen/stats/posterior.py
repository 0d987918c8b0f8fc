"""Every metric's interval, from Jeffreys posteriors of each target's two rates and its prevalence."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats, defined
from reportgen.stats.counts import Agreement, Counts
from reportgen.stats.intervals import VARIANCE_INFLATION, EffectiveSizes, Estimate, Optimism
from reportgen.stats.margin import Margin
from reportgen.stats.metrics import METRIC, MetricParams
from reportgen.stats.objective import Objective
from reportgen.stats.resampling import Bootstrap

Estimates = dict[str, Estimate]
_DRAWS, _FEWEST_DRAWS, _DRAWS_IN_ALL = 4000, 400, 100_000
SHARED_MISTAKES = 1.5  # one class's miss is another's false alarm, so their mean varies more than if independent


def estimate_metrics(
    counts: Sequence[Counts],
    sizes: Sequence[EffectiveSizes],
    optimism: Sequence[Optimism],
    objective: Objective,
    bootstrap: Bootstrap,
) -> tuple[list[Estimates], Estimates]:
    """For each target, and for their macro average."""
    observed = Counts(*_columns(counts))
    flattery = Optimism(*_columns(optimism))
    metric_params = objective.metric_params
    guess, draws = flattery.corrected(observed), _draws(observed, sizes, flattery, metric_params, bootstrap.seed)
    by_target: list[Estimates] = [{} for _ in counts]
    means = {}
    for metric in metric_params.metrics:
        values, drawn = metric.of(guess, metric_params), metric.of(draws, metric_params)
        for own, estimate in zip(by_target, _estimates(values, drawn, bootstrap.confidence), strict=True):
            own[metric.name] = estimate
        if objective.top and metric.unit == "share":  # a class that is never given has a precision of 0
            values = np.nan_to_num(values)
        known = np.isfinite(values[:, 0])
        if known.sum() < 2:
            means[metric.name] = by_target[known.argmax()][metric.name]
            continue
        # The priors pull every class the same way, so only the spread of the draws is used.
        mean, spread = values[known].mean(keepdims=True), drawn[known].mean(axis=0, keepdims=True)
        spread = mean + (spread - np.median(spread)) * np.sqrt(SHARED_MISTAKES)
        lowest = -np.inf if metric.name == "cost" else -1 if metric.unit == "signed" else 0
        spread = spread.clip(lowest, np.inf if metric.unit == "number" else 1)
        (means[metric.name],) = _estimates(mean, spread, bootstrap.confidence)
    return by_target, means


def estimate_agreement(
    observed: Agreement, sizes: EffectiveSizes, optimism: Optimism, metric_params: MetricParams, bootstrap: Bootstrap
) -> Estimates:
    """The measures of a whole confusion matrix, with Wilson's intervals."""
    metrics = [METRIC[name] for name in metric_params.of_the_matrix]
    margin = Margin(bootstrap.z, sizes.times(1 / VARIANCE_INFLATION) if any(optimism) else sizes)
    bounds = margin.outcomes(metrics, optimism.corrected(observed, factor=1), metric_params)
    estimates = {}
    for metric, (low, high) in zip(metrics, bounds, strict=True):
        value, most = metric.of(optimism.corrected(observed), metric_params), np.inf if metric.unit == "number" else 1
        estimates[metric.name] = Estimate(*map(defined, np.minimum([value, min(low, value), max(high, value)], most)))
    return estimates


def _columns(rows: Sequence[Sequence[float]]) -> Floats:
    """Each field as a column, with a row for each target."""
    return np.array(rows, float).T[..., None]


def _draws(
    observed: Counts, sizes: Sequence[EffectiveSizes], optimism: Optimism, metric_params: MetricParams, seed: int
) -> Counts:
    rng, targets = np.random.default_rng([seed, 3]), len(observed.tp)
    shape = (targets, np.clip(_DRAWS_IN_ALL // targets, _FEWEST_DRAWS, _DRAWS))

    def drawn(share: Floats, size: Floats | float) -> Floats:
        return rng.beta(share * size + 0.5, (1 - share) * size + 0.5, shape)

    def flagged_and_reviewed(flagged: Floats, reviewed: Floats, size: Floats) -> tuple[Floats, Floats | float]:
        if not metric_params.review:
            return drawn(flagged, size), 0
        shares = (flagged, reviewed, np.maximum(1 - flagged - reviewed, 0))
        dirichlet = np.array([rng.gamma(share * size + 0.5, size=shape) for share in shares])
        return tuple(dirichlet[:2] / dirichlet.sum(axis=0))

    centre, inflation = optimism.corrected(observed, factor=1), VARIANCE_INFLATION if np.any(optimism) else 1
    positives, negatives, cases = _columns([(own.positives, own.negatives, own.cases) for own in sizes])
    share = drawn(observed.positives / observed.total, cases)
    tp, asked_pos = flagged_and_reviewed(centre.tpr, centre.reviewed_pos / centre.positives, positives / inflation)
    fp, asked_neg = flagged_and_reviewed(centre.fpr, centre.reviewed_neg / centre.negatives, negatives / inflation)
    spent, rest = centre.spent / centre.total, 1 - share
    if metric_params.costs_by_row:
        spent = spent + [own.cost.times(1 / inflation).shift(rng.normal(size=shape[1])) for own in sizes]
    return Counts(tp * share, fp * rest, share, rest, asked_pos * share, asked_neg * rest, spent, observed.volume)


def _estimates(values: Floats, drawn: Floats, confidence: float) -> list[Estimate]:
    """Equal-tailed, and stretched to reach the value if they must."""
    tail, ordered = int(drawn.shape[1] * (1 - confidence) / 2), np.sort(drawn)
    lows, highs = np.minimum(ordered[:, tail], values[:, 0]), np.maximum(ordered[:, -1 - tail], values[:, 0])
    return [Estimate(*map(defined, row)) for row in np.column_stack([values, lows, highs]).tolist()]
