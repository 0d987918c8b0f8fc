"""The newest values of a parameter such as `date`."""

import re
from collections.abc import Iterable
from itertools import pairwise

from reportgen.config.grid import Recent
from reportgen.errors import ConfigError, listing
from reportgen.values import Value, ascending

_YEAR_FIRST = re.compile(r"\D*(?:19|20)\d\d(?:\D{1,2}\d{1,2}(?:\D.*)?|(?:0[1-9]|1[0-2]).*|)")
_COUNTER = re.compile(r"\D*(?:\d{1,5}|\d{9,})(?:\.\d+)?")


def newest(name: str, recent: Recent, found: Iterable[Value]) -> tuple[Value, ...]:
    values = sorted(set(found) - {None}, key=lambda value: ascending(_in_digits(value)))
    for value in values:
        if not (_YEAR_FIRST.fullmatch(str(value)) or _COUNTER.fullmatch(str(value))):
            cause = f"cannot tell where {str(value)!r} falls in time"
            raise ConfigError(("grid", name), cause, "Write dates with the year first, as in 2024-03-17.")
    for earlier, later in pairwise(values):
        if _in_digits(earlier) == _in_digits(later):
            raise ConfigError(
                ("grid", name), f"{listing(sorted(map(str, (earlier, later))))} are the same date", "Remove one."
            )
    if len(values) <= recent.skip:
        cause = f"no {name} is left to report on: {len(values)} found with labels, and {recent.skip} skipped"
        raise ConfigError(("grid", name), cause, "Check `path`, `labels_from` and `skip`.")
    return tuple(values[: len(values) - recent.skip][-recent.last :])


def _in_digits(value: Value) -> Value:
    """So that 2024-3-7, 2024_03_07 and 20240307 sort alike."""
    text = str(value)
    if not _YEAR_FIRST.fullmatch(text):
        return value
    return int("".join(piece.zfill(2) for piece in re.findall(r"\d+", text)).ljust(20, "0"))
