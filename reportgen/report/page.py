"""The report's one page, for the screen or for print."""

import re
from base64 import b64encode
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from reportgen.errors import InputError
from reportgen.report.figures.chart import drawing, svg_of
from reportgen.report.front import front_of
from reportgen.report.outline import sections_of
from reportgen.report.parts import CODE, Picture, Pictures
from reportgen.results.model import Study
from reportgen.version import VERSION

TEMPLATES = files("reportgen.templates")


class Page:
    def __init__(self, study: Study) -> None:
        if study.evaluation and not any(outcome.trace for outcome in study.evaluation.winner.outcomes.values()):
            raise InputError("results", "they were evaluated with figures=False", "Evaluate again without it.")
        self.front = front_of(study)
        self.sections = sections_of(study, self.front)
        with drawing():
            self._svgs = {picture.name: svg_of(picture.draw(), picture.name) for picture in self.pictures}

    @property
    def pictures(self) -> list[Picture]:
        parts = (part for section in self.sections for part in section.parts)
        return [
            *filter(None, [self.front.picture]),
            *(each for part in parts if isinstance(part, Pictures) for each in part.pictures),
        ]

    def html(self, printed: bool) -> str:
        return (
            _environment()
            .get_template("report.html")
            .render(
                verdict=self.front.verdict,
                front=self.front,
                sections={section.name: section for section in self.sections},
                svgs={name: Markup(svg) for name, svg in self._svgs.items()},
                printed=printed,
                version=VERSION,
            )
        )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(str(TEMPLATES)),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"prose": _prose, "data_url": _data_url}
    environment.globals["font"] = lambda name: _data_url((TEMPLATES / "fonts" / name).read_bytes(), "font/ttf")
    return environment


def _prose(text: str) -> Markup:
    """Escaped text in which a config's `key: value` is set as code. A user's own backticks stay."""
    return Markup(re.sub(CODE, r"<code>\1</code>", str(escape(text))))


def _data_url(content: str | bytes, media_type: str) -> Markup:
    data = content.encode() if isinstance(content, str) else content
    return Markup(f"data:{media_type};base64,{b64encode(data).decode()}")
