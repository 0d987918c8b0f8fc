"""Names with parameters in them, such as "runs/depth{depth}.csv" or "svm_{C}"."""

import glob
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from reportgen.config.grid import Axis
from reportgen.errors import InputError
from reportgen.values import Key, Params, meaning, parse_value, setting_name, value_key

Reading = dict[str, str]
Listed = Mapping[str, frozenset[Key]]

CLASS = "class"  # the field that stands for each class, and not for a parameter
_FIELD = r"\{\{|\}\}|\{\s*([^\W\d][\w.\-]*)\s*\}"
_MOST_READINGS = 64  # two are already an error; the cap keeps a hopeless name quick to refuse
_ANYTHING = ""  # the name of a `*`


def listed_keys(grid: Mapping[str, Axis]) -> Listed:
    return {name: frozenset(map(meaning, axis)) for name, axis in grid.items() if isinstance(axis, tuple)}


def literal(text: str) -> str:
    """A pattern for just this text."""
    return text.replace("{", "{{").replace("}", "}}")


def read_values(reading: Reading) -> Params:
    return {name: parse_value(text) for name, text in reading.items()}


@dataclass(frozen=True)
class Pattern:
    """Fields between literal texts. In a path `*` is a nameless field; in a column name case is ignored."""

    literals: tuple[str, ...]
    fields: tuple[str, ...]
    is_path: bool

    @classmethod
    def parse(cls, text: str, is_path: bool = False) -> Self:
        literals, fields, at = [""], [], 0
        for match in re.finditer(_FIELD + (r"|\*+" if is_path else ""), text):
            literals[-1] += text[at : match.start()]
            at = match.end()
            if match[0] in ("{{", "}}"):
                literals[-1] += match[0][0]
            elif match[0].startswith("**"):
                raise InputError(text[:80], "a path cannot hold **", "Write one * for each level of folders.")
            else:
                fields.append(match[1] or _ANYTHING)
                literals.append("")
        literals[-1] += text[at:]
        if len(fields) > 100:
            raise InputError(text[:60], "this has more than 100 parameters", "Use fewer.")
        return cls(tuple(literals), tuple(fields), is_path)

    @property
    def names(self) -> list[str]:
        return [name for name in dict.fromkeys(self.fields) if name != _ANYTHING]

    @property
    def glob(self) -> str:
        return "*".join(map(glob.escape, self.literals))

    def fill(self, values: Mapping[str, object]) -> str:
        """The text with these values in it, and the other fields as they were written."""
        filled = [str(values.get(name, f"{{{name}}}" if name else "*")) for name in self.fields]
        return "".join(literal + value for literal, value in zip(self.literals, [*filled, ""], strict=True))

    def match(self, text: str, listed: Listed, place: str) -> Reading | None:
        """The fields' texts, if `text` fits with listed values. Fitting in two ways is an error."""
        found = self.readings(text, listed)
        if len(found) > 1:
            cause = f"the name {text!r} can be read as {setting_name(found[0])} or as {setting_name(found[1])}"
            raise InputError(place, cause, "List the values under `grid`, or set them apart in the name.")
        return found[0] if found else None

    def readings(self, text: str, listed: Listed) -> list[Reading]:
        plain = text if self.is_path else _lower(text)
        literals = self.literals if self.is_path else [_lower(literal) for literal in self.literals]
        if not plain.startswith(literals[0]):
            return []
        reached: dict[int, list[Reading]] = {len(literals[0]): [{}]}
        for name, literal in zip(self.fields, literals[1:], strict=True):
            reached, starts = {}, reached
            for start, readings in starts.items():
                end = start - (name == _ANYTHING)  # a star may stand for nothing
                while (end := plain.find(literal, end + 1)) != -1:
                    piece = text[start:end]
                    if self.is_path and "/" in piece:
                        break
                    if name not in listed or value_key(parse_value(piece)) in listed[name]:
                        _extend(reached.setdefault(end + len(literal), []), readings, name, piece)
        return reached.get(len(text), [])


def _extend(found: list[Reading], readings: list[Reading], name: str, piece: str) -> None:
    for reading in readings:
        if len(found) == _MOST_READINGS:
            return
        if name not in reading or value_key(parse_value(reading[name])) == value_key(parse_value(piece)):
            longer = {**reading, name: reading.get(name, piece)} if name != _ANYTHING else reading
            if longer not in found:
                found.append(longer)


def _lower(text: str) -> str:
    """Lower case with every character in its place."""
    return text.lower() if text.isascii() else "".join(character.lower()[0] for character in text)
