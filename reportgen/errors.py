"""The failures that a user is told about, each with its exit code."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

KeyPath = tuple[str | int, ...]


class ReportgenError(Exception):
    """Something other than the input failed. The message says what was written."""

    exit_code = 1

    @property
    def brief(self) -> str:
        """For sending to others."""
        return without_folders(str(self))


class Stopped(BaseException):
    """A signal, such as SIGTERM, has told the command to end. Its argument is the signal's name."""


class InputError(ReportgenError):
    """Bad config or data: where it is, what is wrong and how to mend it."""

    exit_code = 2

    def __init__(self, place: str, cause: str, fix: str) -> None:
        super().__init__(place, cause, fix)
        self.place, self.cause, self.fix = place, cause, fix

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}. {self.fix}"

    @property
    def brief(self) -> str:
        """Without the remedy, which may quote a row's id."""
        return without_folders(f"{self.place}: {self.cause}.")


class ConfigError(InputError, ValueError):
    """A fault at a key of the config. The config's `Origin` adds the file and line."""

    def __init__(self, key: KeyPath, cause: str, fix: str) -> None:
        super().__init__(".".join(map(str, key)), cause, fix)
        self.key = key
        self.args = (key, cause, fix)


def listing(items: Iterable[object], most: int = 12) -> str:
    """Quoted items for a message, cut short where they are many or long."""
    texts = [str(item) for item in items]
    shown = ", ".join(repr(text if len(text) <= 80 else text[:79] + "…") for text in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The remedy for a word that is not among the choices."""
    by_lower = {choice.lower(): choice for choice in choices}
    endings = [choice for choice in by_lower if choice.endswith((f".{word.lower()}", f"__{word.lower()}"))]
    if near := endings or get_close_matches(word.lower()[:100], by_lower, n=1):
        return f"Did you mean {by_lower[near[0]]!r}?"
    return f"Use one of {listing(by_lower.values(), most=40)}."


def without_folders(text: str) -> str:
    """An absolute path tells about the machine, so only its last part goes into a report or message."""
    return re.sub(r"(?<![^\s(])(?:[A-Za-z]:)?/(?:[^/\n:,]+/)+", "", text)
