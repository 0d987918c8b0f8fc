"""The report's one page, for the screen or for print."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from markupsafe import Markup

from reportgen.report.branding import load_brand
from reportgen.report.document import Report
from reportgen.report.figures.style import ACCENT, HALF
from reportgen.report.front import fit_front_page
from reportgen.report.outline import build_sections
from reportgen.report.parts import Picture, Pictures
from reportgen.report.templating import rendered
from reportgen.version import VERSION

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NARROW_HEIGHT = 270


class Page:
    """matplotlib is loaded only for the figures, so that the page for print can be on its way before then."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._brand = load_brand(report.config.output, report.folder)
        self._front = fit_front_page(report)
        self._sections = build_sections(report, self._front.overflow)
        self._drawn: dict[str, str] = {}

    @property
    def pictures(self) -> list[Picture]:
        parts = [part for section in self._sections.values() for part in section.parts if isinstance(part, Pictures)]
        return [*filter(None, [self._front.picture]), *(picture for part in parts for picture in part.pictures)]

    def figures(self) -> "dict[str, Figure]":
        from reportgen.report.figures.svg import drawing

        with drawing():
            return {picture.name: picture.draw(*picture.size).canvas.figure for picture in self.pictures}

    def svgs(self) -> Iterator[tuple[str, str]]:
        """By name. Each is drawn when it is first reached."""
        for picture in self.pictures:
            if picture.name not in self._drawn:
                self._drawn[picture.name] = self._svg(picture)
            yield picture.name, self._drawn[picture.name]

    def _svg(self, picture: Picture) -> str:
        from reportgen.report.figures.svg import drawing, to_svg

        with drawing():
            svg = to_svg(picture.draw(*picture.size).canvas.figure, picture.name)
        return svg.replace(f'="{ACCENT}"', f'="{self._brand.ink}"')

    def _for_a_phone(self) -> dict[str, str]:
        """Page one's figure again, so narrow that its text needs no shrinking there."""
        main = self._front.picture
        return (
            {f"{main.name}-narrow": self._svg(replace(main, name="narrow", size=(HALF, _NARROW_HEIGHT)))}
            if main
            else {}
        )

    def html(self, printed: bool) -> str:
        report = self._report
        is_explored = not printed and bool(self._sections["ranking"].parts)
        svgs = {} if printed else dict(self.svgs()) | self._for_a_phone()
        context = {
            "verdict": self._front.verdict,
            "front": self._front,
            "sections": self._sections,
            "svgs": {name: Markup(svg) for name, svg in svgs.items()},
            "explorer": report.lead.explorer() if is_explored else None,
            "brand": self._brand,
            "printed": printed,
            "version": VERSION,
        }
        return rendered(context, report.folder, report.config.output.templates)
