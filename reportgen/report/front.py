"""Page one: the verdict, and a main figure as tall as the words leave room for."""

from dataclasses import dataclass, replace

from reportgen.report.document import Report
from reportgen.report.figures.typeface import text_width, wrapped
from reportgen.report.parts import Picture, Verdict

# In points, as the stylesheet lays page one out.
_PAGES, _WIDTH, _FIXED, _LOGO = {"A4": 744, "Letter": 694}, 496, 175, 95
_SHORTEST, _TALLEST = 270, 400


@dataclass(frozen=True)
class Front:
    verdict: Verdict
    picture: Picture | None
    overflow: list[str]  # the findings that come after page one
    stands_alone: bool  # it fills a page of its own


def fit_front_page(report: Report) -> Front:
    verdict, output = report.verdict, report.config.output
    room = (
        _PAGES[output.paper]
        - _FIXED
        - _height(verdict.title, 20, _LOGO if output.logo else 0, bold=True)
        - _height(verdict.headline, 11 if verdict.is_long else 15, 28, bold=True)
    )
    room -= _height(verdict.notes, 9.5) + _height(verdict.reason, 9.5, 28) + _height(verdict.lead, 9.5)
    room -= _height(verdict.columns, 8) + 3 + (41 if any(tile.interval for tile in verdict.tiles) else 16)
    room -= 1.5 * _height(" ".join(f"{gate.outcome}: {gate.text}" for gate in verdict.gates), 8.4, inset=120)
    room -= _parameters_height(verdict)
    kept: list[str] = []
    for text in verdict.findings:
        needed = _height(text, 9, 16) + 3
        if kept and room - needed < _SHORTEST - 40:
            break
        kept.append(text)
        room -= needed
    overflow = [text for text in verdict.all_findings if text not in kept]
    if more := len(verdict.findings) - len(kept):
        kept.append(f"See the next page for {more} more.")
        room -= _height(kept[-1], 9)
    picture = report.lead.main_picture(min(max(room, _SHORTEST - 50), _TALLEST))
    return Front(replace(verdict, findings=kept), picture, overflow, stands_alone=bool(verdict.action))


def _parameters_height(verdict: Verdict) -> float:
    rows, left = 0, 0.0
    for name, value in verdict.parameters:
        width = max(text_width(name, 8), text_width(value, 9.5, bold=True)) + 14
        rows, left = (rows, left - width) if width <= left else (rows + 1, _WIDTH - 28 - width)
    return rows and 26 * rows + 10 + _height(verdict.parameters_note, 8, 28)


def _height(text: str, size: float, inset: float = 0, bold: bool = False) -> float:
    return len(wrapped(text, size, 0.97 * (_WIDTH - inset), bold)) * size * (1.25 if bold else 1.45)
