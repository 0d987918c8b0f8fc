"""The order in time of a parameter's values: dates however they are spelt, counters and versions."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

from reportgen.config.grid import Grid, Recent
from reportgen.errors import ConfigError, listing
from reportgen.results.provenance import Moment
from reportgen.values import NUMBER, Value, is_repeat

_YEAR_FIRST = re.compile(r"\D*(?:19|20)\d\d(?:\D{1,2}\d{1,2}(?:\D.*)?|(?:0[1-9]|1[0-2]).*|)")
_YEAR_LAST = re.compile(r"(\d\d?)[-./_ ](\d\d?)[-./_ ](?:19|20)\d\d(?:\D.*)?")
_COUNTER = re.compile(r"\D*(?:\d{1,5}|\d{9,})(?:\.\d+)*")
_MONTH = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.I)
_WRITE_ISO = "Write dates with the year first, as in 2024-03-17."


def newest(name: str, recent: Recent, found: Iterable[Value]) -> dict[Value, Moment]:
    moments = moments_of(name, found)
    values = sorted(moments, key=moments.__getitem__)
    for earlier, later in pairwise(values):
        if moments[earlier] == moments[later]:
            cause = f"{listing(sorted(map(str, (earlier, later))))} are the same date"
            raise ConfigError(("grid", name), cause, "Remove one.")
    if len(values) <= recent.skip:
        cause = f"no {name} is left to report on: {len(values)} found with labels, and {recent.skip} skipped"
        raise ConfigError(("grid", name), cause, "Check `path`, `labels_from` and `skip`.")
    return {value: moments[value] for value in values[: len(values) - recent.skip][-recent.last :]}


def newest_date(grid: Grid, values: Mapping[str, Iterable[Value]]) -> float | None:
    """As a timestamp, among the parameters whose values are all dates. Only one that goes by `latest` may be months."""
    found = []
    for name, own in values.items():
        is_recent, texts = isinstance(grid.get(name), Recent), {str(value) for value in own if value is not None}
        may_be_dates = is_recent or all(
            len(text) >= 8 and (not NUMBER.fullmatch(text) or is_repeat(name)) for text in texts
        )
        with suppress(ConfigError, ValueError, OverflowError, OSError):
            dates = [_as_date(moment, is_recent) for moment in moments_of(name, texts).values()] if may_be_dates else []
            found += [date.timestamp() for date in dates]
    return max(found, default=None)


def _as_date(moment: Moment, may_be_month: bool) -> datetime:
    year, month, day, hour, minute, second, *_ = moment
    return datetime(year, month, day or may_be_month, hour, minute, second)


def moments_of(name: str, found: Iterable[Value]) -> dict[Value, Moment]:
    """A sort key for each value. A date's is its year, month, day and time, so that any two spellings compare."""
    values = [value for value in dict.fromkeys(found) if value is not None]
    is_day_first = _is_day_first(name, [str(value) for value in values])
    return {value: _moment(name, str(value), is_day_first) for value in values}


def _is_day_first(name: str, texts: Sequence[str]) -> bool:
    """A number over 12 in one date settles it for all."""
    pairs = {text: (int(found[1]), int(found[2])) for text in texts if (found := _YEAR_LAST.fullmatch(text))}
    day_first, month_first = (any(pair[at] > 12 for pair in pairs.values()) for at in (0, 1))
    if day_first == month_first and (doubtful := [text for text, (one, other) in pairs.items() if one != other]):
        cause = f"cannot tell the day from the month in {listing(doubtful, most=3)}"
        raise ConfigError(("grid", name), cause, _WRITE_ISO)
    return day_first


def _moment(name: str, text: str, is_day_first: bool) -> Moment:
    if _YEAR_LAST.fullmatch(text) or (_MONTH.search(text) and re.search(r"(?:19|20)\d\d|\d\W\w+\W\d\d", text)):
        from dateutil import parser

        with suppress(ValueError, OverflowError):
            date = parser.parse(text.replace("_", " "), default=datetime(2000, 1, 1), dayfirst=is_day_first)
            return date.timetuple()[:6]
    if _YEAR_FIRST.fullmatch(text):
        digits = "".join(piece.zfill(2) for piece in re.findall(r"\d+", text)).ljust(14, "0")
        rest = [int(digits[14:].ljust(9, "0"))] if digits[14:].strip("0") else []
        return int(digits[:4]), *(int(digits[at : at + 2]) for at in range(4, 14, 2)), *rest
    if _COUNTER.fullmatch(text) and not _YEAR_LAST.fullmatch(text):
        return tuple(map(int, re.findall(r"\d+", text)))
    raise ConfigError(("grid", name), f"cannot tell where {text!r} falls in time", _WRITE_ISO)
