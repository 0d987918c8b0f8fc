"""Every metric, defined once: one row serves the config, the choice, the report and the glossary."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from reportgen import wording
from reportgen.arrays import Floats, defined


class Counts(NamedTuple):
    """Confusion matrices, as floats or as arrays of them that broadcast together."""

    tp: Any
    fp: Any
    positives: Any
    negatives: Any

    @property
    def fn(self) -> Any:
        return self.positives - self.tp

    @property
    def tn(self) -> Any:
        return self.negatives - self.fp

    @property
    def total(self) -> Any:
        return self.positives + self.negatives

    @property
    def tpr(self) -> Any:
        return self.tp / self.positives

    @property
    def fpr(self) -> Any:
        return self.fp / self.negatives


@dataclass(frozen=True)
class MetricParams:
    """What the metrics need to know besides the counts."""

    beta: float = 1.0
    cost_fp: float = 1.0
    cost_fn: float = 1.0
    prevalence: float | None = None

    def at_prevalence(self, counts: Counts) -> Counts:
        """The counts as they would be at the prevalence."""
        if self.prevalence is None:
            return counts
        positives, negatives = self.prevalence * counts.total, (1 - self.prevalence) * counts.total
        return Counts(counts.tpr * positives, counts.fpr * negatives, positives, negatives)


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

    def of(self, counts: Counts, metric_params: MetricParams) -> Floats:
        """The metric at each confusion matrix; NaN where it divides by zero."""
        with np.errstate(all="ignore"):
            values: Floats = self.compute(metric_params.at_prevalence(counts), metric_params)
        return values

    def show(self, value: float | None, digits: int = 1) -> str:
        return wording.percent(value, digits) if self.unit == "share" else wording.decimal(value, digits + 2)


def _ratio(top: Any, bottom: Any) -> Any:
    """A quotient that is NaN, not infinite, over zero."""
    return np.where(bottom == 0, np.nan, top / bottom)[()]


def _fbeta(c: Counts, beta: float) -> Any:
    return (1 + beta**2) * c.tp / (beta**2 * c.positives + c.tp + c.fp)


def _mcc(c: Counts) -> Any:
    spread = (c.tp + c.fp) / c.positives * ((c.fn + c.tn) / c.negatives)
    return (c.tpr - c.fpr) / np.sqrt(spread)


def _kappa(c: Counts) -> Any:
    return 2 * (c.tpr - c.fpr) / ((c.tp + c.fp) / c.positives + (c.fn + c.tn) / c.negatives)


# fmt: off
METRICS = (
    Metric("recall", ("tpr", "sensitivity"), "recall", "true positive rate, hit rate, detection rate",
           "higher", "share", "{TP} / ({TP} + {FN})", "The share of positive cases that are caught.",
           "It catches {value} of the {positives}.", lambda c, _: c.tpr),
    Metric("specificity", ("tnr",), "specificity", "true negative rate, selectivity",
           "higher", "share", "{TN} / ({TN} + {FP})", "The share of negative cases that are left alone.",
           "It leaves {value} of the {negatives} alone.", lambda c, _: c.tn / c.negatives),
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
           "It misses {value} of the {positives}.", lambda c, _: c.fn / c.positives),
    Metric("accuracy", (), "accuracy", "proportion correct",
           "higher", "share", "({TP} + {TN}) / {all}", "The share of all cases that are called correctly.",
           "It is right on {value} of all cases.", lambda c, _: (c.tp + c.tn) / c.total),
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
           lambda c, _: np.sqrt(c.fpr**2 + (c.fn / c.positives) ** 2)),
    Metric("cost", (), "cost", "expected cost, misclassification cost",
           "lower", "number", "({FP cost}×{FP} + {FN cost}×{FN}) / {all}", "The mean cost of mistakes per case.",
           "Mistakes cost {value} per case.",
           lambda c, metric_params: (metric_params.cost_fp * c.fp + metric_params.cost_fn * c.fn) / c.total),
    Metric("flag_rate", (), "flag rate", "alert rate, predicted positive rate",
           "lower", "share", "({TP} + {FP}) / {all}", "The share of all cases that are flagged.",
           "It flags {value} of all cases.", lambda c, _: (c.tp + c.fp) / c.total),
    Metric("lr_positive", (), "LR+", "positive likelihood ratio",
           "higher", "number", "{recall} / {fpr}", "What a flag multiplies the odds of a positive by.",
           "A flag multiplies the odds by {value}.", lambda c, _: _ratio(c.tpr, c.fpr)),
    Metric("lr_negative", (), "LR−", "negative likelihood ratio",
           "lower", "number", "{fnr} / {specificity}", "What no flag multiplies the odds of a positive by.",
           "No flag multiplies the odds by {value}.",
           lambda c, _: _ratio(c.fn / c.positives, c.tn / c.negatives)),
)
# fmt: on
METRIC = {name: metric for metric in METRICS for name in (metric.name, *metric.aliases)}

# Measures of a whole curve. They can choose a setting, but not a threshold.
AREAS = {"auc": "AUC", "average_precision": "average precision"}


def all_metrics(counts: Counts, metric_params: MetricParams) -> dict[str, float | None]:
    """Every metric of one confusion matrix."""
    with np.errstate(invalid="ignore", divide="ignore"):
        scalars = Counts(*map(np.float64, counts))
        scalars = metric_params.at_prevalence(scalars) if scalars.positives and scalars.negatives else scalars
        return {metric.name: defined(metric.compute(scalars, metric_params)) for metric in METRICS}


def metric_label(name: str) -> str:
    return AREAS.get(name) or METRIC[name].label


def shown(name: str, value: float | None) -> str:
    """A metric or an area, for a column of a table."""
    is_share = name in METRIC and METRIC[name].unit == "share"
    return wording.percent(value, aligned=True) if is_share else wording.decimal(value)


def spoken(name: str, value: float | None) -> str:
    """A metric or an area, for a sentence."""
    return METRIC[name].show(value) if name in METRIC else wording.decimal(value)
