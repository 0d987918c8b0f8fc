"""An operating point: which rows are flagged, and how that turns out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.deploy.policy import Cutoff
from reportgen.stats.metrics import Counts, MetricParams, all_metrics


@dataclass(frozen=True)
class Point(Cutoff):
    """The counts are sums of weights where there are weights. An undefined metric is None."""

    tp: int | float
    fp: int | float
    fn: int | float
    tn: int | float
    metrics: dict[str, float | None]

    @classmethod
    def of(cls, cutoff: Cutoff, counts: Counts, metric_params: MetricParams) -> Self:
        tp, fp, fn, tn = (_whole(float(count)) for count in (counts.tp, counts.fp, counts.fn, counts.tn))
        return cls(cutoff.kind, cutoff.threshold, cutoff.direction, tp, fp, fn, tn, all_metrics(counts, metric_params))

    @property
    def counts(self) -> Counts:
        return Counts(*map(np.float64, (self.tp, self.fp, self.tp + self.fn, self.fp + self.tn)))

    def value(self, metric: str) -> float:
        """A metric, with NaN where it is undefined."""
        value = self.metrics[metric]
        return np.nan if value is None else value


def _whole(count: float) -> float:
    return int(count) if count.is_integer() and count < 2**53 else count
