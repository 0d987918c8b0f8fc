"""Where results came from: what was read, how, and what was left out."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from reportgen.deploy.transform import ScoreTransform
from reportgen.errors import without_folders
from reportgen.values import StoredParams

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


@dataclass(frozen=True)
class Skipped:
    params: StoredParams
    place: str
    cause: str
    fix: str
    broken: bool  # and not merely unfinished or superseded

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
