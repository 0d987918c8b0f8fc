"""Figures as small SVG, with the same bytes on every run."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib.figure import Figure

from reportgen.report.figures.typeface import FAMILIES

_SETTINGS: dict[Any, Any] = {"svg.fonttype": "none", "text.parse_math": False, "path.simplify_threshold": 0.3}
_NO_METADATA = dict.fromkeys(["Date", "Creator", "Format", "Type"])
_USUAL = {"stroke-linecap": "butt", "text-anchor": "start", "font-family": "'Inter'"}


class NotebookFigure(Figure):
    def _repr_svg_(self) -> str:
        """Shows it in a notebook that has not set matplotlib up."""
        with drawing():
            return to_svg(self, str(id(self)))


@contextmanager
def drawing() -> Iterator[None]:
    """matplotlib's defaults in place of the user's, so that a report looks the same everywhere."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_SETTINGS)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def to_svg(figure: Figure, name: str) -> str:
    """Call it while `drawing`. The ids clash with no other name's."""
    matplotlib.rcParams["svg.hashsalt"] = name
    buffer = io.StringIO()
    figure.savefig(buffer, format="svg", metadata=_NO_METADATA)
    root = ElementTree.fromstring(buffer.getvalue())
    _slim(root)
    root.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "font-family": FAMILIES, "stroke-linejoin": "round"}
    return ElementTree.tostring(root, encoding="unicode")


def _slim(element: ElementTree.Element) -> None:
    """Fewer elements and digits, and attributes in place of CSS: that halves the time WeasyPrint spends on a figure."""
    element.tag = element.tag.rpartition("}")[2]  # HTML takes no namespaces
    declarations = element.attrib.pop("style", "").split("; ")
    styles = dict(declaration.split(": ", 1) for declaration in declarations if declaration)
    element.attrib = {
        name.rpartition("}")[2]: re.sub(r"(\.\d\d)\d+", r"\1", " ".join(value.split()))
        for name, value in (element.attrib | styles).items()
        if _USUAL.get(name) != value and not value.startswith("rotate(-0 ") and (element.tag, name) != ("g", "id")
    }
    children: list[ElementTree.Element] = []
    for child in element:
        _slim(child)
        if child.tag == "g" and not child.attrib:  # a mere wrapper
            children += list(child)
        elif child.tag != "style":
            children.append(child)
    element[:], element.tail = children, None
    element.text = element.text if element.tag == "text" else None
