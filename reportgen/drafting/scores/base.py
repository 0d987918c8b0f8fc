"""One way to get scores from a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from reportgen.arrays import Floats
from reportgen.drafting.evidence import Separation
from reportgen.drafting.profile import Profile
from reportgen.drafting.questions import Flag
from reportgen.errors import listing

NAMED = 4  # points for a name that only a model's output has
AN_INPUT = "nothing shows that it is not one of the model's inputs"


@dataclass(frozen=True, eq=False)
class Scoring:
    flag: Flag
    keys: dict[str, Any]  # of the config
    columns: Sequence[Profile]
    own_points: int  # from the columns alone
    separation: Separation
    essence: bytes  # equal for scores that rank the rows alike
    classes: tuple[str, ...] = ()  # those that it scores or predicts, if it knows of them
    grid: dict[str, Any] = field(default_factory=dict)
    is_sweep: bool = False  # each column is one setting's
    doubt: str = ""

    @property
    def points(self) -> int:
        return self.own_points + self.separation.points

    @property
    def are_answers(self) -> bool:
        return self.flag[0] == "--predicted"

    @property
    def text(self) -> str:
        text = listing((column.name for column in self.columns), most=6)
        if self.is_sweep:
            text = f"each of {text}"
        if self.are_answers:
            text = f"the answers in {text}"
        if order := self.keys.get("levels") or self.keys.get("classes"):
            text += f", as {listing(order.values() if isinstance(order, dict) else order)}"
        return text

    def names_classes_of(self, label: Profile) -> bool:
        """Whether its columns, or its answers, use the label's own words."""
        is_worded = label.numbers is None or len(label.values) > 2
        return is_worded and bool(self.classes) and self.separation.points > 0 and "classes" not in self.keys


def are_chances(numbers: Floats | None) -> bool:
    return numbers is not None and not ((numbers < 0) | (numbers > 1)).any()
