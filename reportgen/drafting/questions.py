"""What `init` asks when the evidence does not settle something. Every answer is a set of flags."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from reportgen.errors import InputError

Flag = tuple[str, str]  # such as ("--label", "y_true")
MOST_OPTIONS = 12


@dataclass(frozen=True)
class Flags:
    given: tuple[Flag, ...] = ()

    @classmethod
    def of(cls, options: Mapping[str, str | Sequence[str] | None]) -> Self:
        """From the command's parameters."""
        values = {name: [given] if isinstance(given, str) else given or () for name, given in options.items()}
        return cls(tuple((f"--{name.replace('_', '-')}", value) for name, own in values.items() for value in own))

    def __add__(self, more: Sequence[Flag]) -> "Flags":
        return Flags((*self.given, *more))

    def all(self, flag: str) -> list[str]:
        return [value for name, value in self.given if name == flag]

    def one(self, flag: str) -> str | None:
        return next(reversed(self.all(flag)), None)

    @property
    def words(self) -> list[str]:
        """As typed. A value that starts with a dash must be joined to its flag."""
        return [
            word for flag, value in self.given for word in ([f"{flag}={value}"] if value[:1] == "-" else [flag, value])
        ]


class Option(NamedTuple):
    text: str
    flags: Sequence[Flag]


class Question(InputError):
    def __init__(self, place: str, cause: str, options: Sequence[Option], otherwise: str = "") -> None:
        """`otherwise` says what to do if no option is right."""
        super().__init__(place, cause, otherwise)
        self.options = options[:MOST_OPTIONS]

    def as_menu(self) -> str:
        choices = (f"  {number}. {option.text}" for number, option in enumerate(self.options, 1))
        return "\n".join([f"{self.place}: {self.cause}.", *choices, "  0. None of these"])

    def with_commands(self, command: Sequence[str], flags: Flags) -> InputError:
        """For when nobody is there to ask."""
        choices = (
            f"\n{number}. {option.text}\n   {shlex.join([*command, *(flags + option.flags).words])}"
            for number, option in enumerate(self.options, 1)
        )
        return InputError(self.place, self.cause, f"Run the one that is right:{''.join(choices)}\n{self.fix}".strip())
