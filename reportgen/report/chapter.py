"""What the predictions add to each output."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reportgen.config.output import SectionName
from reportgen.errors import InputError
from reportgen.lazy import lazy
from reportgen.report.document import Chapter
from reportgen.report.findings import find_all
from reportgen.report.parts import Part, Picture, Verdict
from reportgen.report.results_json import evaluation_fields
from reportgen.report.settings_csv import settings_rows
from reportgen.report.verdict import word_verdict
from reportgen.results.evaluation import Evaluation
from reportgen.results.history import Past, Record
from reportgen.results.provenance import Finding
from reportgen.values import Json


@dataclass(frozen=True, eq=False)
class PredictionsChapter(Chapter):
    """What only a page needs is imported only for a page."""

    evaluation: Evaluation
    past: Past
    today: Record

    @lazy
    def findings(self) -> list[Finding]:
        return find_all(self.evaluation, self.past, self.today)

    def fields(self) -> Json:
        return evaluation_fields(self.evaluation, self.findings)

    def verdict(self) -> Verdict:
        return word_verdict(self.evaluation, self.findings)

    def settings_rows(self) -> list[Json]:
        return settings_rows(self.evaluation)

    def main_picture(self, height: float) -> Picture:
        from reportgen.report.main_picture import main_picture

        if not self.evaluation.traces:
            raise InputError("results", "they were evaluated with figures=False", "Evaluate again without it.")
        return main_picture(self.evaluation, height)

    def sections(self, leads: bool) -> Mapping[SectionName, Iterable[Part]]:
        from reportgen.report.outline import evaluation_sections

        return evaluation_sections(self.evaluation, self.past.trend(self.today))

    def titles(self) -> dict[SectionName, str]:
        return {"classes": "Label by label"} if self.evaluation.subject.provenance.is_multilabel else {}

    def explorer(self) -> Json:
        from reportgen.report.explorer import explorer_data

        return explorer_data(self.evaluation)
