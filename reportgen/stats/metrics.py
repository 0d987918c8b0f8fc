"""Every metric, defined once: one row serves the config, the choice, the report and the glossary."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import numpy as np

from reportgen.arrays import Floats, defined
from reportgen.stats.counts import Agreement, Counts, Tally


@dataclass(frozen=True)
class Costs:
    """Of each outcome. A gain is negative, and a reviewed case costs `review` plus the cost of the right answer."""

    fp: Any = 1.0  # floats or, where they vary by row, arrays
    fn: Any = 1.0
    tp: Any = 0.0
    tn: Any = 0.0
    review: Any = 0.0

    def of_positives(self, c: Counts) -> Any:
        return self.fn * c.fn + self.tp * (c.tp + c.reviewed_pos) + self.review * c.reviewed_pos

    def of_negatives(self, c: Counts) -> Any:
        return self.fp * c.fp + self.tn * (c.tn + c.reviewed_neg) + self.review * c.reviewed_neg

    @property
    def of_one_answer(self) -> "Costs":
        """Where each case gets one class, a wrong answer is a miss of one and a false alarm of another."""
        return replace(self, fn=self.fn + self.fp)


@dataclass(frozen=True)
class MetricParams:
    """What the metrics need to know besides the counts."""

    beta: float = 1.0
    costs: Costs = Costs()
    prevalence: float | None = None
    costs_by_row: bool = False  # the counts then carry their total cost
    review: bool = False  # unsure cases go to a person
    per: str = ""  # the column of periods, such as days

    def at_prevalence(self, counts: Counts) -> Counts:
        """The counts as they would be at the prevalence. Costs by row are at it already."""
        if self.prevalence is None:
            return counts
        positives, negatives = self.prevalence * counts.total, (1 - self.prevalence) * counts.total
        scaled = Counts(counts.tpr * positives, counts.fpr * negatives, positives, negatives, 0, 0, *counts[-2:])
        if not self.review:
            return scaled
        return scaled._replace(
            reviewed_pos=scaled.fn - counts.fnr * positives,
            reviewed_neg=scaled.tn - counts.tn / counts.negatives * negatives,
        )

    def agreement(self, by_class: Counts) -> Agreement:
        spent = by_class.spent if self.costs_by_row else self.costs.of_one_answer.of_positives(by_class)
        return Agreement.of(by_class, spent)

    @property
    def metrics(self) -> "tuple[Metric, ...]":
        """Those that have a meaning here."""
        return _meaningful(self.review, bool(self.per))

    @property
    def of_the_matrix(self) -> list[str]:
        """Those that a whole confusion matrix has here."""
        optional = {"review_rate", "reviews"} - {metric.name for metric in self.metrics}
        return [name for name in OF_THE_MATRIX if name not in optional]


@dataclass(frozen=True)
class Metric:
    name: str
    aliases: tuple[str, ...]
    label: str
    other_names: str
    better: Literal["higher", "lower"]
    unit: Literal["share", "signed", "number"]
    formula: str
    meaning: str
    reading: str
    compute: Callable[[Counts, MetricParams], Any]

    @property
    def sign(self) -> int:
        return 1 if self.better == "higher" else -1

    def of(self, counts: Tally, metric_params: MetricParams) -> Floats:
        """The metric at each confusion matrix; NaN where it divides by zero."""
        with np.errstate(all="ignore"):
            if isinstance(counts, Agreement):
                values: Floats = getattr(counts, self.name)
            else:
                values = self.compute(metric_params.at_prevalence(counts), metric_params)
        return values


def _ratio(top: Any, bottom: Any) -> Any:
    """A quotient that is NaN, not infinite, over zero."""
    return np.where(bottom == 0, np.nan, top / bottom)[()]


def _fbeta(c: Counts, beta: float) -> Any:
    return (1 + beta**2) * c.tp / (beta**2 * c.positives + c.tp + c.fp)


def _cost(c: Counts, metric_params: MetricParams) -> Any:
    costs = metric_params.costs
    return (c.spent if metric_params.costs_by_row else costs.of_positives(c) + costs.of_negatives(c)) / c.total


def _mcc(c: Counts) -> Any:
    spread = (c.tp + c.fp) / c.positives * ((c.fn + c.tn) / c.negatives)
    return (c.tpr - c.fpr) / np.sqrt(spread)


def _kappa(c: Counts) -> Any:
    return 2 * (c.tpr - c.fpr) / ((c.tp + c.fp) / c.positives + (c.fn + c.tn) / c.negatives)


# fmt: off
METRICS = (
    Metric("recall", ("tpr", "sensitivity"), "recall", "true positive rate, hit rate, detection rate",
           "higher", "share", "{TP} / ({TP} + {FN})", "The share of positive cases that are caught.",
           "It catches {value} of the {positives}.", lambda c, _: (c.tp + c.reviewed_pos) / c.positives),
    Metric("specificity", ("tnr",), "specificity", "true negative rate, selectivity",
           "higher", "share", "{TN} / ({TN} + {FP})", "The share of negative cases that are left alone.",
           "It leaves {value} of the {negatives} alone.", lambda c, _: (c.negatives - c.fp) / c.negatives),
    Metric("precision", ("ppv",), "precision", "positive predictive value",
           "higher", "share", "{TP} / ({TP} + {FP})", "The share of flags that are right.",
           "A flag is right {value} of the time.", lambda c, _: c.tp / (c.tp + c.fp)),
    Metric("npv", (), "NPV", "negative predictive value",
           "higher", "share", "{TN} / ({TN} + {FN})", "The share of unflagged cases that are negative.",
           "An all-clear is right {value} of the time.", lambda c, _: c.tn / (c.tn + c.fn)),
    Metric("fpr", (), "false alarm rate", "false positive rate, fall-out, type I error rate",
           "lower", "share", "{FP} / ({FP} + {TN})", "The share of negative cases that are flagged.",
           "It falsely flags {value} of the {negatives}.", lambda c, _: c.fpr),
    Metric("fnr", (), "miss rate", "false negative rate, type II error rate",
           "lower", "share", "{FN} / ({FN} + {TP})", "The share of positive cases that are missed.",
           "It misses {value} of the {positives}.", lambda c, _: c.fnr),
    Metric("accuracy", (), "accuracy", "proportion correct",
           "higher", "share", "({TP} + {TN}) / {all}", "The share of all cases that are called correctly.",
           "It is right on {value} of all cases.",
           lambda c, _: (c.tp + c.tn) / (c.tp + c.tn + c.fp + c.fn)),
    Metric("balanced_accuracy", (), "balanced accuracy", "mean class recall",
           "higher", "share", "({recall} + {specificity}) / 2", "Accuracy if both classes were equally common.",
           "A coin flip would get 50%.", lambda c, _: (1 + c.tpr - c.fpr) / 2),
    Metric("f1", (), "F1", "F-score, F-measure, Dice coefficient",
           "higher", "share", "2×{TP} / (2×{TP} + {FP} + {FN})", "The harmonic mean of precision and recall.",
           "Precision and recall combine to {about}.", lambda c, _: _fbeta(c, 1)),
    Metric("fbeta", (), "F-beta", "weighted F-score",
           "higher", "share", "(1+{β}²)×{TP} / ((1+{β}²)×{TP} + {FP} + {β}²×{FN})",
           "Like F1, with recall counting β times as much as precision.",
           "F1 with recall weighted {β} to 1.", lambda c, metric_params: _fbeta(c, metric_params.beta)),
    Metric("mcc", (), "MCC", "Matthews correlation coefficient, phi coefficient",
           "higher", "signed", "({TP}×{TN} − {FP}×{FN}) / √({flagged} × {unflagged} × {P} × {N})",
           "The correlation between flags and the truth.",
           "0 is guessing and 1 is perfect.", lambda c, _: _mcc(c)),
    Metric("kappa", (), "kappa", "Cohen’s kappa, Heidke skill score",
           "higher", "signed", "2×({TP}×{TN} − {FP}×{FN}) / ({flagged}×{N} + {unflagged}×{P})",
           "Agreement with the truth beyond what luck gives.",
           "0 is luck and 1 is full agreement.", lambda c, _: _kappa(c)),
    Metric("youden", (), "Youden index", "Youden’s J, informedness",
           "higher", "signed", "{recall} + {specificity} − 1", "The height above the coin-flip diagonal.",
           "0 is a coin flip and 1 is perfect.", lambda c, _: c.tpr - c.fpr),
    Metric("corner_distance", (), "corner distance", "closest to top left, distance to (0, 1)",
           "lower", "number", "√(({fpr})² + ({fnr})²)", "The distance to the perfect top-left corner.",
           "0 is perfect; a coin flip gets 0.707.",
           lambda c, _: np.sqrt(c.fpr**2 + c.fnr**2)),
    Metric("cost", (), "cost", "expected cost, misclassification cost",
           "lower", "number", "{total cost} / {all}", "The mean cost per case.",
           "A case costs {value} on average.", _cost),
    Metric("flag_rate", (), "flag rate", "alert rate, predicted positive rate",
           "lower", "share", "({TP} + {FP}) / {all}", "The share of all cases that are flagged.",
           "It flags {value} of all cases.", lambda c, _: c.flagged / c.total),
    Metric("review_rate", (), "review rate", "referral rate, rejection rate, one less the coverage",
           "lower", "share", "{reviewed} / {all}", "The share of all cases that go to a person.",
           "It sends {value} of all cases to a person.", lambda c, _: c.reviewed / c.total),
    Metric("flags", (), "flags", "alert volume",
           "lower", "number", "({TP} + {FP}) / {periods}", "The mean number of flags in a period, such as a day.",
           "It raises {value} flags per {per}, on average.", lambda c, _: c.flagged / c.total * c.volume),
    Metric("reviews", (), "reviews", "review volume",
           "lower", "number", "{reviewed} / {periods}", "The mean number of reviews in a period, such as a day.",
           "It asks for {value} reviews per {per}, on average.", lambda c, _: c.reviewed / c.total * c.volume),
    Metric("lr_positive", (), "LR+", "positive likelihood ratio",
           "higher", "number", "{recall} / {fpr}", "What a flag multiplies the odds of a positive by.",
           "A flag multiplies the odds by {value}.", lambda c, _: _ratio(c.tpr, c.fpr)),
    Metric("lr_negative", (), "LR−", "negative likelihood ratio",
           "lower", "number", "{fnr} / {specificity}", "What no flag multiplies the odds of a positive by.",
           "No flag multiplies the odds by {value}.",
           lambda c, _: _ratio(c.fnr, c.tn / c.negatives)),
)
# fmt: on
METRIC = {name: metric for metric in METRICS for name in (metric.name, *metric.aliases)}

# Measures of a whole curve. They can choose a setting, but not a threshold.
AREAS = {"auc": "AUC", "average_precision": "average precision", "eer": "equal error rate"}

WITH_REVIEW = ("recall", "specificity", "precision", "npv", "fpr", "fnr", "accuracy", "cost", "flag_rate")
OF_THE_MATRIX = ("accuracy", "balanced_accuracy", "mcc", "kappa", "cost", "review_rate", "reviews")  # under `top`


@cache
def _meaningful(review: bool, has_periods: bool) -> tuple[Metric, ...]:
    wanting = {"review_rate": review, "flags": has_periods, "reviews": review and has_periods}
    return tuple(own for own in METRICS if wanting.get(own.name, own.name in WITH_REVIEW or not review))


_ALWAYS_NAMED = dict.fromkeys(metric.name for metric in MetricParams().metrics)


def all_metrics(counts: Counts, metric_params: MetricParams) -> dict[str, float | None]:
    """Every metric of one confusion matrix. One that is undefined, or has no meaning here, is None."""
    with np.errstate(invalid="ignore", divide="ignore"):
        scalars = Counts(*map(np.float64, counts))
        scalars = metric_params.at_prevalence(scalars) if scalars.positives and scalars.negatives else scalars
        values = {metric.name: defined(metric.compute(scalars, metric_params)) for metric in metric_params.metrics}
    return _ALWAYS_NAMED | values


def sign_of(name: str) -> int:
    """1 where more of a metric or an area is better, else -1."""
    return METRIC[name].sign if name in METRIC else -1 if name == "eer" else 1


def is_share(name: str) -> bool:
    """Whether it is told as a percentage."""
    return name == "eer" or (name in METRIC and METRIC[name].unit == "share")


def metric_label(name: str) -> str:
    return AREAS.get(name) or METRIC[name].label
