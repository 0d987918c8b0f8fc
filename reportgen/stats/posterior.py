"""Every metric's interval, from Jeffreys posteriors of each target's two rates and its prevalence."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats, defined
from reportgen.stats.intervals import VARIANCE_INFLATION, EffectiveSizes, Estimate, Optimism
from reportgen.stats.metrics import METRICS, Counts, MetricParams
from reportgen.stats.resampling import Bootstrap

Estimates = dict[str, Estimate]
_DRAWS, _FEWEST_DRAWS, _DRAWS_IN_ALL = 4000, 400, 100_000
SHARED_MISTAKES = 1.5  # one class's miss is another's false alarm, so their mean varies more than if independent


def estimate_metrics(
    counts: Sequence[Counts],
    sizes: Sequence[EffectiveSizes],
    optimism: Sequence[Optimism],
    metric_params: MetricParams,
    bootstrap: Bootstrap,
) -> tuple[list[Estimates], Estimates]:
    """For each target, and for their macro average."""
    observed, size = Counts(*_columns(counts)), EffectiveSizes(*_columns(sizes))
    flattery = Optimism(*_columns(optimism))
    guess, draws = flattery.corrected(observed), _draws(observed, size, flattery, bootstrap.seed)
    by_target: list[Estimates] = [{} for _ in counts]
    means = {}
    for metric in METRICS:
        values, drawn = metric.of(guess, metric_params), metric.of(draws, metric_params)
        for own, estimate in zip(by_target, _estimates(values, drawn, bootstrap.confidence), strict=True):
            own[metric.name] = estimate
        known = np.isfinite(values[:, 0])
        if known.sum() < 2:
            means[metric.name] = by_target[known.argmax()][metric.name]
            continue
        # The priors pull every class the same way, so only the spread of the draws is used.
        mean, spread = values[known].mean(keepdims=True), drawn[known].mean(axis=0, keepdims=True)
        spread = mean + (spread - np.median(spread)) * np.sqrt(SHARED_MISTAKES)
        lowest, highest = -1 if metric.unit == "signed" else 0, np.inf if metric.unit == "number" else 1
        (means[metric.name],) = _estimates(mean, spread.clip(lowest, highest), bootstrap.confidence)
    return by_target, means


def _columns(rows: Sequence[Sequence[float]]) -> Floats:
    """Each field as a column, with a row for each target."""
    return np.array(rows, float).T[..., None]


def _draws(observed: Counts, sizes: EffectiveSizes, optimism: Optimism, seed: int) -> Counts:
    rng, targets = np.random.default_rng([seed, 3]), len(observed.tp)
    shape = (targets, np.clip(_DRAWS_IN_ALL // targets, _FEWEST_DRAWS, _DRAWS))

    def drawn(share: Floats, size: Floats | float) -> Floats:
        return rng.beta(share * size + 0.5, (1 - share) * size + 0.5, shape)

    centre, inflation = optimism.corrected(observed, factor=1), VARIANCE_INFLATION if np.any(optimism) else 1
    prevalence = drawn(observed.positives / observed.total, sizes.cases)
    tpr, fpr = drawn(centre.tpr, sizes.positives / inflation), drawn(centre.fpr, sizes.negatives / inflation)
    return Counts(tpr * prevalence, fpr * (1 - prevalence), prevalence, 1 - prevalence)


def _estimates(values: Floats, drawn: Floats, confidence: float) -> list[Estimate]:
    """Equal-tailed, and stretched to reach the value if they must."""
    tail, ordered = int(drawn.shape[1] * (1 - confidence) / 2), np.sort(drawn)
    lows, highs = np.minimum(ordered[:, tail], values[:, 0]), np.maximum(ordered[:, -1 - tail], values[:, 0])
    return [Estimate(*map(defined, row)) for row in np.column_stack([values, lows, highs]).tolist()]
