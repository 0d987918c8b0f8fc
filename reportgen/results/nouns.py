"""What to call the classes in a sentence."""

from dataclasses import dataclass
from typing import Self

from reportgen.deploy.policy import Cutoff
from reportgen.values import label_key
from reportgen.wording import exact

_YES, _NO = (1, "true", "yes"), (0, -1, "false", "no")


@dataclass(frozen=True)
class Nouns:
    positive: str
    negative: str

    @classmethod
    def of(cls, positive: str, negative: str = "other") -> Self:
        if label_key(positive) in _YES and label_key(negative) in _NO:
            return cls("positive", "negative")
        return cls(class_name(positive), class_name(negative))

    @property
    def positives(self) -> str:
        return f"{self.positive} cases"

    @property
    def negatives(self) -> str:
        return f"{self.negative} cases"


def class_name(label: str) -> str:
    """A label that would not read as a noun, such as 3 or no, becomes "class 3"."""
    key = label_key(label)
    return label if isinstance(key, str) and key not in (*_YES, *_NO) else f"class {label}"


def threshold_text(point: Cutoff) -> str:
    """A threshold, as in "≥ 0.42"."""
    if point.threshold is None:
        return {"none": "flag none", "all": "flag all", "answers": "as answered"}[point.kind]
    return f"{'≥' if point.direction == '>=' else '≤'} {exact(point.threshold)}"
