"""The one place that turns a metric into text, with the digits that its use needs."""

from collections import defaultdict
from collections.abc import Iterable

from reportgen import wording
from reportgen.stats.intervals import Estimate
from reportgen.stats.metrics import AREAS, METRIC, is_share
from reportgen.stats.objective import Condition

_AMOUNTS = ("cost", "flags", "reviews")
_MOST_EXTRA_DIGITS = 6
_OPPOSITES = {"recall": "fnr", "fnr": "recall", "specificity": "fpr", "fpr": "specificity"}


class Numbers:
    """No figure is rounded onto, or across, a bound that a condition or gate sets on it."""

    def __init__(self, conditions: Iterable[Condition] = ()) -> None:
        self._bounds: dict[str, list[float]] = defaultdict(list)
        self._shown: dict[tuple[str, float | None], str] = {}  # the explorer asks for the same rates many times
        for condition in conditions:
            self._bounds[condition.name].append(condition.bound)
            if condition.name in _OPPOSITES:
                self._bounds[_OPPOSITES[condition.name]].append(1 - condition.bound)

    def shown(self, name: str, value: float | None) -> str:
        """A metric, an area or an attribute, for a column of a table."""
        if (text := self._shown.get((name, value))) is None:
            text = self._shown[name, value] = self._text(name, value, 0, aligned=True)
        return text

    def spoken(self, name: str, value: float | None) -> str:
        """For a sentence."""
        return self._text(name, value, 0)

    def rounded(self, name: str, value: float | None) -> str:
        """For a sentence, to a digit less."""
        return self._text(name, value, -1)

    def estimate(self, name: str, estimate: Estimate, rounded: bool = False) -> tuple[str, str, str]:
        """Its value and its ends, which are empty if it has none. Those that differ read differently."""
        value, low, high = estimate
        extra = -1 if rounded and is_share(name) else 0
        if low is None or high is None:
            return self._text(name, value, extra, aligned=not rounded), "", ""
        for more in range(extra, _MOST_EXTRA_DIGITS):
            middle, first, last = (self._text(name, own, more, aligned=not rounded) for own in estimate)
            if high - low < 1e-9 or (first != last and (more >= 0 or high - low >= 0.03)):
                break
        return middle, first, last

    def with_interval(self, name: str, estimate: Estimate) -> str:
        """As in "82% (71–90%)" or "0.912 (0.883–0.940)"."""
        value, low, high = self.estimate(name, estimate, rounded=True)
        return f"{value} ({low.rstrip('%')}–{high})" if low else value

    def _text(self, name: str, value: float | None, extra_digits: int, aligned: bool = False) -> str:
        bounds = self._bounds.get(name, ())
        if is_share(name):
            return wording.percent(value, 1 + extra_digits, aligned, bounds)
        if name in _AMOUNTS or (name not in METRIC and name not in AREAS):
            return wording.amount(value, 4 + extra_digits, bounds)
        return wording.decimal(value, 3 + extra_digits, bounds)
