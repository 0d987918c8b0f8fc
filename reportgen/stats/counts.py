"""How a rule's answers add up: for one class against the rest, and for a whole confusion matrix."""

import math
from typing import Any, NamedTuple, Self

import numpy as np


class Counts(NamedTuple):
    """Confusion matrices, as floats or as arrays of them that broadcast together.

    `tp`, `fp`, `fn` and `tn` are automatic answers. A case that goes to a person is none of them.
    """

    tp: Any
    fp: Any
    positives: Any
    negatives: Any
    reviewed_pos: Any = 0
    reviewed_neg: Any = 0
    spent: Any = 0  # the total cost, where costs vary by row
    volume: Any = math.nan  # the cases in one period, such as a day; unlike the other fields, it is not a sum

    @property
    def fn(self) -> Any:
        return self.positives - self.tp - self.reviewed_pos

    @property
    def tn(self) -> Any:
        return self.negatives - self.fp - self.reviewed_neg

    @property
    def flagged(self) -> Any:
        return self.tp + self.fp

    @property
    def reviewed(self) -> Any:
        return self.reviewed_pos + self.reviewed_neg

    @property
    def total(self) -> Any:
        return self.positives + self.negatives

    @property
    def tpr(self) -> Any:
        """The share of positives that are flagged. Recall counts those that are reviewed too."""
        return self.tp / self.positives

    @property
    def fpr(self) -> Any:
        return self.fp / self.negatives

    @property
    def fnr(self) -> Any:
        return self.fn / self.positives

    @property
    def is_constant(self) -> Any:
        """Whether all cases are treated alike: flagged, reviewed or cleared."""
        flagged, cleared = self.flagged, self.fn + self.tn
        return ((flagged == 0) | (cleared == 0)) & ((self.reviewed == 0) | (flagged + cleared == 0))

    def at(self, index: Any) -> Self:
        """Some of the matrices. Fields with fewer axes than `tp` are the same for all."""
        return type(self)(*(own[index] if np.ndim(own) == np.ndim(self.tp) else own for own in self))


class Agreement(NamedTuple):
    """The measures of a whole confusion matrix, when each case gets one class or goes to a person.

    Accuracy and its kin are of the automatic answers.
    """

    accuracy: Any
    balanced_accuracy: Any
    review_rate: Any
    cost: Any
    chance: Any  # the accuracy of guessing with the same shares of each class
    spread: Any  # what MCC divides by
    balance: Any  # the share of the rows that balanced accuracy is worth, since it leans on the small classes
    volume: Any

    @classmethod
    def of(cls, by_class: Counts, spent: Any) -> Self:
        """The classes lie along the first axis. `spent` is what each class's own cases cost."""
        actual, total = by_class.positives - by_class.reviewed_pos, by_class.positives.sum(axis=0)
        with np.errstate(all="ignore"):
            answered, present = actual.sum(axis=0), actual > 0
            true, given, classes = actual / answered, by_class.flagged / answered, present.sum(axis=0)
            return cls(
                accuracy=by_class.tp.sum(axis=0) / answered,
                balanced_accuracy=np.where(present, by_class.tp / actual, 0).sum(axis=0) / classes,
                review_rate=1 - answered / total,
                cost=spent.sum(axis=0) / total,
                chance=(true * given).sum(axis=0),
                spread=np.sqrt(((1 - (true**2).sum(axis=0)) * (1 - (given**2).sum(axis=0))).round(14)),
                balance=classes**2 / np.where(present, 1 / true, 0).sum(axis=0),
                volume=by_class.volume,
            )

    @property
    def kappa(self) -> Any:
        return (self.accuracy - self.chance) / (1 - self.chance)

    @property
    def mcc(self) -> Any:
        return np.where(self.spread > 0, np.divide(self.accuracy - self.chance, self.spread), np.nan)[()]

    @property
    def reviews(self) -> Any:
        return self.review_rate * self.volume

    @property
    def is_constant(self) -> Any:
        return self.review_rate == 1


Tally = Counts | Agreement
