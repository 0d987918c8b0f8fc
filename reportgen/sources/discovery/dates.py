"""The order in time of a parameter's values: dates however they are spelt, counters and versions."""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

from reportgen.config.grid import Grid, Recent
from reportgen.errors import ConfigError, listing
from reportgen.results.provenance import Moment
from reportgen.values import Value

_YEAR_FIRST = re.compile(r"\D*(?:19|20)\d\d(?:\D{1,2}\d{1,2}(?:\D.*)?|(?:0[1-9]|1[0-2]).*|)")
_YEAR_LAST = re.compile(r"(\d\d?)[-./_ ](\d\d?)[-./_ ](?:19|20)\d\d(?:\D.*)?")
_COUNTER = re.compile(r"\D*(?:\d{1,5}|\d{9,})(?:\.\d+)*")
_MONTH = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.I)
_DATE_NAME = re.compile(r"(?i:(?<![a-z])(date|datetime|day|night|week|month|dt|ds|timestamp|time))$|[a-z]Date$")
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


def newest_date(grid: Grid, values: Mapping[str, Sequence[Value]], are_by_run: bool = False) -> float | None:
    """As a timestamp. It is of the parameters that go by `latest` or, if none do, of those named like a date."""
    texts = {name: [str(value) for value in own] for name, own in values.items()}
    recent = [name for name in texts if isinstance(grid.get(name), Recent)]
    named = [name for name in texts if _DATE_NAME.search(name)]
    parts = [texts[name] for part in ("year", "month", "day") for name in texts if name.lower() == part]
    found = [_timestamps(name, texts[name]) for name in recent or named]
    if len(parts) > 1 and are_by_run:  # as in year=2024/month=3/day=17
        found.append(_timestamps("", ["-".join(date) for date in zip(*parts, strict=True)]))
    # A day that has not begun anywhere is one that is forecast, and says nothing of when the forecast was made.
    return max((own for stamps in found for own in stamps if own < time.time() + 86_400), default=None)


def _timestamps(name: str, texts: Sequence[str]) -> list[float]:
    """Empty unless all are dates."""
    with suppress(ConfigError, ValueError, OverflowError, OSError):
        moments = moments_of(name, set(texts) - {"None"})
        return [_as_date(str(text), moment).timestamp() for text, moment in moments.items()]
    return []


def _as_date(text: str, moment: Moment) -> datetime:
    """A week, month or quarter is its first day."""
    with suppress(ValueError):
        return datetime.fromisoformat(text)  # it knows weeks and offsets from UTC
    year, month, day, hour, minute, second, *_ = moment
    if re.search(r"\d\W?Q\d$", text, re.I):
        month = 3 * month - 2
    elif re.search(r"\d\W?W(eek)?\W?\d\d?$", text, re.I):
        return datetime.fromisocalendar(year, month, 1)
    return datetime(year, month, day or 1, hour, minute, second)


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
