"""The report's one page, for the screen or for print."""

from functools import cached_property

from markupsafe import Markup
from matplotlib.figure import Figure

from reportgen.errors import InputError
from reportgen.report.branding import brand_of
from reportgen.report.explorer import explorer_of
from reportgen.report.figures.chart import drawing, svg_of
from reportgen.report.figures.style import ACCENT
from reportgen.report.front import front_of
from reportgen.report.outline import sections_of
from reportgen.report.parts import Pictures
from reportgen.report.templating import rendered
from reportgen.results.model import Study
from reportgen.version import VERSION


class Page:
    def __init__(self, study: Study) -> None:
        if study.evaluation and not any(outcome.trace for outcome in study.evaluation.winner.outcomes.values()):
            raise InputError("results", "they were evaluated with figures=False", "Evaluate again without it.")
        self._study = study
        self._brand = brand_of(study.config.output, study.folder)
        self._front = front_of(study)
        self._sections = sections_of(study, self._front)

    def figures(self) -> dict[str, Figure]:
        parts = [part for section in self._sections.values() for part in section.parts if isinstance(part, Pictures)]
        pictures = [*filter(None, [self._front.picture]), *(each for part in parts for each in part.pictures)]
        with drawing():
            return {picture.name: picture.draw() for picture in pictures}

    @cached_property
    def _svgs(self) -> dict[str, Markup]:
        figures = self.figures()
        with drawing():
            return {
                name: Markup(svg_of(each, name).replace(f": {ACCENT}", f": {self._brand.ink}"))
                for name, each in figures.items()
            }

    def html(self, printed: bool) -> str:
        study = self._study
        is_explored = not printed and bool(self._sections["ranking"].parts)
        context = {
            "verdict": self._front.verdict,
            "front": self._front,
            "sections": self._sections,
            "svgs": self._svgs,
            "explorer": explorer_of(study.evaluation) if study.evaluation and is_explored else None,
            "brand": self._brand,
            "printed": printed,
            "version": VERSION,
        }
        return rendered(context, study.folder, study.config.output.templates)
