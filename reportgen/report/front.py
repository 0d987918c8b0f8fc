"""Page one: the verdict, and a main figure as tall as the words leave room for."""

from dataclasses import dataclass, replace

from reportgen.report.figures.roc import main_picture
from reportgen.report.figures.typeface import wrapped
from reportgen.report.parts import Picture, Verdict
from reportgen.report.sections.points import scatter_picture
from reportgen.report.verdict import word_verdict
from reportgen.results.model import Study

# In points, as the stylesheet lays page one out.
_PAGES, _WIDTH, _FIXED, _LOGO = {"A4": 744, "Letter": 694}, 496, 175, 95
_SHORTEST, _TALLEST = 270, 400


@dataclass(frozen=True)
class Front:
    verdict: Verdict
    picture: Picture | None
    overflow: list[str]  # the findings that come after page one
    stands_alone: bool  # it fills a page of its own


def fit_front_page(study: Study) -> Front:
    verdict = word_verdict(study)
    output = study.config.output
    room = (
        _PAGES[output.paper]
        - _FIXED
        - _height(verdict.title, 20, _LOGO * bool(output.logo), bold=True)
        - _height(verdict.headline, 11 if verdict.is_long else 15, 28, bold=True)
    )
    room -= _height(verdict.notes, 9.5) + _height(verdict.reason, 9.5, 28) + _height(verdict.lead, 9.5)
    room -= 16 + 25 * any(tile.observed for tile in verdict.tiles)
    room -= 1.5 * _height(" ".join(f"{gate.outcome}: {gate.text}" for gate in verdict.gates), 8.4, inset=120)
    kept: list[str] = []
    for text in verdict.findings:
        needed = _height(text, 9, 16) + 3
        if kept and room - needed < _SHORTEST - 40:
            break
        kept.append(text)
        room -= needed
    overflow = [finding.text for finding in study.findings if finding.text not in kept]
    if more := len(verdict.findings) - len(kept):
        kept.append(f"See the next page for {more} more.")
        room -= _height(kept[-1], 9)
    height = min(max(room, _SHORTEST - 50), _TALLEST)
    picture = scatter_picture(study.geometry) if study.geometry else None
    if study.evaluation:
        picture = main_picture(study.evaluation, height)
    return Front(replace(verdict, findings=kept), picture, overflow, stands_alone=study.evaluation is not None)


def _height(text: str, size: float, inset: float = 0, bold: bool = False) -> float:
    return len(wrapped(text, size, 0.97 * (_WIDTH - inset), bold)) * size * (1.25 if bold else 1.45)
