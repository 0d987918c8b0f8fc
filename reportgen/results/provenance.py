"""Where results came from: what was read, how, and what was left out."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from reportgen.deploy.transform import ScoreTransform
from reportgen.errors import without_folders
from reportgen.values import Json, Params, StoredParams

Moment = tuple[int, ...]  # sorts in time: a date's year, month, day and time, or a version's numbers


@dataclass(frozen=True)
class Finding:
    """Something that the reader should know."""

    kind: str
    text: str
    prominent: bool = True  # it changes how to read the decision, so it belongs on page one


class Input(NamedTuple):
    """A file that was read."""

    path: str
    hash: str
    bytes: int


@dataclass(frozen=True)
class Provenance:
    """What one setting's predictions are, and where they were read."""

    source: str
    label: str  # the column
    classes: tuple[str, ...]  # of two, the positive is first
    transform: ScoreTransform
    notes: tuple[Finding, ...]
    dates: dict[str, Moment]  # as they are spelt
    dated: float | None  # the newest date in its table's own parameters
    n_read: int
    n_dropped: int = 0  # for lack of a label or a score
    n_ignored: int = 0  # for a label under `ignore`
    is_multilabel: bool = False  # a row may have any number of the classes

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2 and not self.is_multilabel


class Trial(NamedTuple):
    """What was recorded of a setting."""

    source: Json  # its study and trial, or its search and index
    params: Params  # all of them, and not only those that vary
    exact: Json  # encoded: those that a table cannot hold as they were
    log_scaled: list[str]

    @property
    def name(self) -> str:
        """Empty if it came from a plain loop."""
        words = {"trial": "trial", "index": "candidate"}
        return next((f"{word} {self.source[key]}" for key, word in words.items() if key in self.source), "")


@dataclass(frozen=True)
class Skipped:
    params: StoredParams
    place: str
    cause: str
    fix: str
    broken: bool  # and not merely unfinished or superseded
    trial: str = ""  # its name, if it was recorded with one

    @property
    def file(self) -> str:
        """Without its folders, which may be private."""
        return self.place.rpartition("/")[2]

    @property
    def reason(self) -> str:
        return f"{self.file}: {without_folders(self.cause)}"


@dataclass(frozen=True)
class RunInfo:
    """All that may differ between equal runs."""

    started: datetime
    seconds: float
    inputs: list[Input]
