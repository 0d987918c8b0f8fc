"""Numbers and lists as a reader sees them. Rounding never fakes none or all."""

import math
import re
from collections.abc import Sequence

UNDEFINED = "n/a"
_JOINTED = re.compile(r".{3,24}?(?:[_/=](?![_/])|(?<=[^\W\d]{2})[.-]|$)|.{1,20}", re.DOTALL)
PIECE = re.compile(r"\d+(?:[.,]\d+)*(?:e[+-]?\d+)?|[^\W\d_]{1,20}|.", re.DOTALL)  # a number, a word or a mark


def decimal(value: float | None, digits: int = 3) -> str:
    """A number to so many decimals, with more where it would pass for exactly 0 or 1."""
    if value is None or math.isnan(value):
        return UNDEFINED
    if abs(value) >= 1000:
        return f"{value:,.0f}".replace("-", "−")
    return _clear_of(value, digits, (0, 1, -1))


def percent(share: float | None, digits: int = 1, aligned: bool = False) -> str:
    """With `aligned`, trailing zeros stay, so that a column lines up."""
    if share is None or math.isnan(share):
        return UNDEFINED
    text = _clear_of(100 * share, digits, (0, 100))
    return (text.rstrip("0").rstrip(".") if "." in text and not aligned else text) + "%"


def _clear_of(value: float, digits: int, ends: tuple[int, ...]) -> str:
    if all(abs(value - end) > 1e-10 for end in ends):
        while round(value, digits) in ends:
            digits += 1
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def count(number: float) -> str:
    """A number of rows, or a sum of weights."""
    if (number == int(number) or abs(number) >= 1000) and abs(number) < 1e15:
        return f"{number:,.0f}"
    return f"{number:.4g}"


def amount(value: float | None) -> str:
    """A price, a time or the like, to four digits."""
    return UNDEFINED if value is None else re.sub("^-", "−", count(value))


def exact(number: float) -> str:
    """The shortest text that reads back as this very number: thresholds must work as printed."""
    return repr(float(number)).removesuffix(".0")


def plural(number: float, noun: str, nouns: str = "") -> str:
    return f"{count(number)} {noun if number == 1 else nouns or noun + 's'}"


def series(items: Sequence[str], most: int = 6, comma: str = ", ") -> str:
    """Items in a sentence: "a, b and c", or "a, b and 7 more"."""
    shown = list(items) if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [comma.join(shown[:-1]), *shown[-1:]]))


def sentences(*texts: str) -> str:
    """Those that are not empty, as one paragraph."""
    return " ".join(filter(None, texts))


def shortened(text: str, most: int) -> str:
    """Text cut in the middle, since long names tend to differ at either end: between words, and never in a number."""
    if len(text) <= most:
        return text
    head = max(found.start() for found in PIECE.finditer(text[: most + 40]) if found.start() <= most // 2)
    start = max(len(text) - most - 40, 0)
    cuts = (start + found.start() for found in PIECE.finditer(text[start:]))
    tail = next((cut for cut in cuts if len(text) - cut < most - head), len(text))
    if not head and tail == len(text) and not text[0].isdigit():  # no whole word fits
        return f"{text[: most - 1]}…"
    return f"{text[:head]}…{text[tail:]}"


def joints(text: str) -> list[str]:
    """Its pieces, between which a line may break: after a space, and after the marks that join a long name's words."""
    return [
        piece
        for word in re.findall(r"\S*\s*", text)
        for piece in (_JOINTED.findall(word) if len(word) > 12 else [word])
    ]


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def chance(probability: float) -> str:
    """A probability that was itself estimated, and so is never certain."""
    if 0.01 <= probability <= 0.99:
        return f"about {probability:.0%}"
    return "under 1%" if probability < 0.5 else "over 99%"
