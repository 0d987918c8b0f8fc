"""The report's font, and the room that text takes in it."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

from PIL import ImageFont

from reportgen.wording import joints, shortened

FAMILIES = "Inter, 'Helvetica Neue', Arial, sans-serif"
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def font_file(bold: bool) -> str:
    return str(files("reportgen.templates") / "fonts" / f"Inter-{'SemiBold' if bold else 'Regular'}.ttf")


@cache
def _face(bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file(bold), 1000, layout_engine=ImageFont.Layout.BASIC)


@cache
def _advance(character: str, bold: bool) -> float:
    """In ems. A character that the font lacks will come from another, so it gets generous room."""
    advance = _face(bold).getlength(character)
    if advance == _face(bold).getlength("\uffff") and not character.isascii():
        return 1.25 if unicodedata.east_asian_width(character) in "WF" else 0.8
    return advance / 1000


def text_width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in text)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def wrapped(text: str, size: float, width: float, bold: bool = False) -> list[str]:
    """Lines no wider than `width`, broken at spaces, else at the joints of a name, else anywhere."""
    lines: list[str] = []
    for word in printable(text).split():
        if lines and text_width(f"{lines[-1]} {word}", size, bold) <= width:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for joint in joints(word):
            for piece in [joint] if text_width(joint, size, bold) <= width else joint:
                if lines[-1] and text_width(lines[-1] + piece, size, bold) > width:
                    lines.append("")
                lines[-1] += piece
    return lines


def fitted(text: str, size: float, width: float, bold: bool = False) -> str:
    """One line no wider than `width`, cut in the middle if it must be."""
    text = short = printable(text)
    most = min(len(text), int(width / size * 4))
    while most > 1 and text_width(short, size, bold) > width:
        most -= 1
        short = shortened(text, most)
    return short
