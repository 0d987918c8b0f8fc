"""What a template is given. Every number in it is already text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from reportgen.config.model import Config
from reportgen.config.predictions import PredictionsConfig
from reportgen.config.recommend import Recommend
from reportgen.report.figures.style import HALF, PANEL
from reportgen.stats.metrics import AREAS, METRIC

if TYPE_CHECKING:
    from reportgen.report.figures.chart import Chart

_WORDS = {*METRIC, *AREAS, *Config.model_fields, *PredictionsConfig.model_fields, *Recommend.model_fields}
CODE = rf"`((?:{'|'.join(sorted(_WORDS))})(?::[^`\\]+)?)`"  # how a sentence quotes the config


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar = "paragraph"
    text: str


@dataclass(frozen=True)
class Bullets:
    kind: ClassVar = "bullets"
    items: Sequence[str]


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]  # the first names the row
    marked: bool = False


@dataclass(frozen=True)
class Order:
    """How a first click on a column sorts the rows: the best first, by value and not by text."""

    rows: Sequence[int]  # those that have a value
    is_ascending: bool

    @classmethod
    def of(cls, values: Sequence[Any], is_ascending: bool = True) -> "Order":
        known = (at for at, value in enumerate(values) if value is not None and value == value)
        return cls(sorted(known, key=values.__getitem__, reverse=not is_ascending), is_ascending)


@dataclass(frozen=True)
class TextTable:
    kind: ClassVar = "table"
    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    words: int = 1  # how many columns, from the left, hold words and not numbers
    style: str = ""
    most_printed: int | None = None  # rows; the screen has them all
    cut_note: str = ""
    orders: Sequence[Order] = ()  # for each column, if the page may sort by it

    @property
    def is_short(self) -> bool:
        """Whether it can move to the next page whole without leaving this one half empty."""
        rows = self.rows[: self.most_printed]
        return sum(1 + max(map(len, row.cells)) // 30 for row in rows) <= 13


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    caption: str
    alt: str
    draw: "Callable[[float, float], Chart]"
    size: tuple[float, float] = (HALF, PANEL)  # in points


@dataclass(frozen=True)
class Pictures:
    """One across the page, or two side by side."""

    kind: ClassVar = "pictures"
    pictures: Sequence[Picture]
    narrow: bool = False


Part = Paragraph | Bullets | TextTable | Pictures
Tone = Literal["good", "warning", "bad"]


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    parts: Sequence[Part]
    is_reference: bool = False  # it belongs in the appendix


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    detail: str
    interval: str = ""
    observed: str = ""


@dataclass(frozen=True)
class Check:
    outcome: Literal["Passed", "Failed"]
    text: str


@dataclass(frozen=True)
class Verdict:
    """Page one in words."""

    title: str
    notes: str
    scope: str
    tone: Tone
    label: str
    headline: str
    reason: str
    tiles_title: str
    tiles: Sequence[Tile]
    lead: str
    action: str = ""  # ship, keep or hold; points alone have none
    columns: str = ""
    parameters: Sequence[tuple[str, str]] = ()  # of a setting that the headline names by its trial or rank
    parameters_note: str = ""
    findings: Sequence[str] = ()  # those for page one
    all_findings: Sequence[str] = ()
    gates: Sequence[Check] = ()

    @property
    def is_long(self) -> bool:
        """Whether the headline needs smaller type."""
        return len(self.headline) > 170


def in_pairs(pictures: Sequence[Picture]) -> list[Pictures]:
    return [Pictures(pictures[at : at + 2], narrow=True) for at in range(0, len(pictures), 2)]
