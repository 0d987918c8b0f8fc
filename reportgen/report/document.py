"""A report is made of chapters: one for the predictions, one for the points, or both."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic_core import to_json
from xxhash import xxh3_64_hexdigest

from reportgen.config.model import Config
from reportgen.config.output import SectionName
from reportgen.deploy.rule import Rule
from reportgen.lazy import lazy
from reportgen.report.parts import Part, Picture, Verdict
from reportgen.results.decision import Decision
from reportgen.results.history import Record
from reportgen.results.provenance import RunInfo
from reportgen.sources.files import File
from reportgen.values import Json


class Chapter(ABC):
    """What one analysis adds to each output."""

    @abstractmethod
    def fields(self) -> Json:
        """Of results.json."""

    @abstractmethod
    def verdict(self) -> Verdict: ...

    @abstractmethod
    def main_picture(self, height: float) -> Picture | None: ...

    @abstractmethod
    def sections(self, leads: bool) -> Mapping[SectionName, Iterable[Part]]:
        """`leads` says whether page one is this chapter's."""

    def titles(self) -> dict[SectionName, str]:
        """Of the sections that do not go by their usual ones."""
        return {}

    def settings_rows(self) -> list[Json]:
        return []

    def explorer(self) -> Json | None:
        return None


@dataclass(frozen=True, eq=False)
class Report:
    config: Config
    folder: Path  # that its paths are relative to
    run: RunInfo
    chapters: list[Chapter]
    input_files: list[File]
    # Points alone decide nothing, and leave these empty.
    decision: Decision | None = None
    new_rule: Rule | None = None
    record: Record | None = None

    @property
    def lead(self) -> Chapter:
        return self.chapters[0]

    @lazy
    def fields(self) -> Json:
        """Of results.json."""
        return {name: value for chapter in self.chapters for name, value in chapter.fields().items()}

    @lazy
    def fingerprint(self) -> str:
        """Equal for reports of the same result, whatever their formats, their looks and the runs before them."""
        numbers = {name: value for name, value in self.fields.items() if name not in ("findings", "gates")}
        gates = [(gate["condition"], gate["passed"]) for gate in self.fields.get("gates", ())]  # an age keeps growing
        return xxh3_64_hexdigest(
            to_json([numbers, gates, [file.hash for file in self.run.inputs]], inf_nan_mode="null")
        )

    @lazy
    def verdict(self) -> Verdict:
        return self.lead.verdict()
