"""The report's one page, for the screen or for print."""

from functools import cached_property
from typing import TYPE_CHECKING

from markupsafe import Markup

from reportgen.errors import InputError
from reportgen.report.branding import load_brand
from reportgen.report.explorer import explorer_data
from reportgen.report.figures.style import ACCENT
from reportgen.report.front import fit_front_page
from reportgen.report.outline import build_sections
from reportgen.report.parts import Picture, Pictures
from reportgen.report.templating import rendered
from reportgen.results.model import Study
from reportgen.version import VERSION

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Page:
    """matplotlib is loaded only for the figures, so that the page for print can be on its way before then."""

    def __init__(self, study: Study) -> None:
        if study.evaluation and not any(outcome.trace for outcome in study.evaluation.winner.outcomes.values()):
            raise InputError("results", "they were evaluated with figures=False", "Evaluate again without it.")
        self._study = study
        self._brand = load_brand(study.config.output, study.folder)
        self._front = fit_front_page(study)
        self._sections = build_sections(study, self._front)

    @property
    def pictures(self) -> list[Picture]:
        parts = [part for section in self._sections.values() for part in section.parts if isinstance(part, Pictures)]
        return [*filter(None, [self._front.picture]), *(each for part in parts for each in part.pictures)]

    def figures(self) -> "dict[str, Figure]":
        from reportgen.report.figures.svg import drawing

        with drawing():
            return {picture.name: picture.draw(*picture.size).canvas.figure for picture in self.pictures}

    @cached_property
    def svgs(self) -> dict[str, str]:
        from reportgen.report.figures.svg import drawing, to_svg

        figures, ink = self.figures(), self._brand.ink
        with drawing():
            return {name: to_svg(each, name).replace(f'="{ACCENT}"', f'="{ink}"') for name, each in figures.items()}

    def html(self, printed: bool) -> str:
        study = self._study
        is_explored = not printed and bool(self._sections["ranking"].parts)
        context = {
            "verdict": self._front.verdict,
            "front": self._front,
            "sections": self._sections,
            "svgs": {} if printed else {name: Markup(svg) for name, svg in self.svgs.items()},
            "explorer": explorer_data(study.evaluation) if study.evaluation and is_explored else None,
            "brand": self._brand,
            "printed": printed,
            "version": VERSION,
        }
        return rendered(context, study.folder, study.config.output.templates)
