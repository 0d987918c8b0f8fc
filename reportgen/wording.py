"""Numbers and lists as a reader sees them. Rounding never fakes none or all."""

import math
import re
from collections.abc import Sequence

UNDEFINED = "n/a"
_JOINTED = re.compile(r".{3,24}?(?:[_/=](?![_/])|(?<=[^\W\d]{2})[.-]|$)|.{1,20}", re.DOTALL)
PIECE = re.compile(r"\d+(?:[.,]\d+)*(?:e[+-]?\d+)?|[^\W\d_]{1,20}|.", re.DOTALL)  # a number, a word or a mark


def decimal(value: float | None, digits: int = 3, clear_of: Sequence[float] = ()) -> str:
    """A number to so many decimals, with more where it would pass for 0, 1 or one of these bounds, or cross one."""
    if value is None or math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return _clear_of(value, 0 if abs(value) >= 1000 else digits, (0, 1, -1, *clear_of))


def percent(share: float | None, digits: int = 1, aligned: bool = False, clear_of: Sequence[float] = ()) -> str:
    """The same, and with two digits of any distance under 1% from none or all. With `aligned`, trailing zeros stay."""
    if share is None or not math.isfinite(share):
        return UNDEFINED
    if 1e-12 < (distance := min(abs(share), abs(1 - share))) < 0.00995:
        digits = max(digits, -1 - math.floor(math.log10(distance)))
    text = _clear_of(100 * share, digits, (0, 100, *(100 * bound for bound in clear_of)))
    return (text.rstrip("0").rstrip(".") if "." in text and not aligned else text) + "%"


def _clear_of(value: float, digits: int, bounds: Sequence[float]) -> str:
    # A half goes up, whichever way the arithmetic's last bit fell, so that one count reads the same everywhere.
    nudged = value * (1 + 1e-13)
    for bound in bounds:
        if 1e-10 < abs(value - bound) < 1:
            while (round(nudged, digits) - bound) * math.copysign(1, value - bound) < 1e-12:
                digits += 1
    return f"{round(nudged, digits) + 0.0:,.{digits}f}".replace("-", "−")


def count(number: float) -> str:
    """A number of rows, or a sum of weights."""
    if (number == int(number) or abs(number) >= 1000) and abs(number) < 1e15:
        return f"{number:,.0f}"
    return f"{number:.4g}"


def amount(value: float | None, digits: int = 4, clear_of: Sequence[float] = ()) -> str:
    """A price, a time or the like, to so many significant digits."""
    if not value or not 1e-9 < abs(value) < 1e15:
        return UNDEFINED if value is None or math.isnan(value) else f"{value + 0:.{digits}g}"
    text = _clear_of(value, max(digits - 1 - math.floor(math.log10(abs(value))), 0), clear_of)
    return text.rstrip("0").rstrip(".") if "." in text else text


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
        for word in re.findall(r"[\S\xa0]*\s*", text)
        for piece in (_JOINTED.findall(word) if len(word) > 12 else [word])
    ]


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def chance(probability: float) -> str:
    """A probability that was itself estimated, and so is never certain."""
    if 0.01 <= probability <= 0.99:
        return f"about {probability:.0%}"
    return "under 1%" if probability < 0.5 else "over 99%"
