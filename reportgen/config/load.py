"""From a file or a dict to a checked config, with errors that point at the line."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reportgen.config.document import LARGEST, Document, parse_yaml, read_yaml
from reportgen.config.environment import Variables
from reportgen.config.model import Config
from reportgen.config.output import Format, Output
from reportgen.config.section import ConfigSection, as_word
from reportgen.errors import ConfigError, InputError, KeyPath
from reportgen.recording import CONFIG
from reportgen.redaction import redacted, without_credentials

ConfigLike = str | PathLike[str] | Mapping[str, Any]

Part = TypeVar("Part", bound=ConfigSection)

_EXPECTED = {
    "model_type": "keys and their values",
    "dict_type": "keys and their values",
    "string_type": "one piece of text",
    "too_short": "at least one entry",
}


@dataclass(frozen=True)
class Origin:
    """Where a config came from. Its paths are relative to `folder`."""

    folder: Path
    stem: str
    document: Document
    variables: Variables = field(default_factory=Variables)
    file: Path | None = None

    def config(self) -> Config:
        with self.locating():
            return Config.model_validate(self.variables.expanded(self.document.data)).require_inputs()

    def section(self, key: str, kind: type[Part], only: Collection[str]) -> Part | None:
        """Some keys of one part of the config, if they are there and sound."""
        with suppress(InputError, ValidationError):
            own = {name: value for name, value in self.as_typed(key).items() if name in only}
            return kind.model_validate(self.variables.expanded(own, (key,)))
        return None

    def as_typed(self, key: str) -> dict[Any, Any]:
        """One part of the config, unchecked. Empty unless it holds keys."""
        part = {as_word(name): value for name, value in self.document.data.items()}.get(key)
        return {as_word(name): value for name, value in part.items()} if isinstance(part, dict) else {}

    def hidden(self, text: str) -> str:
        return self.variables.hidden(text)

    def shown(self, address: str) -> str:
        """A file's name as every output has it."""
        return redacted(self.hidden(address), is_path=True)

    def located(self, error: ConfigError) -> InputError:
        lines = {tuple(str(part).lower() for part in key): line for key, line in self.document.lines.items()}
        found: tuple[str, ...] = ()
        shown = []
        for part in error.key:
            if (deeper := (*found, str(part).lower())) in lines:
                found = deeper
            elif part == 0:  # a list of one may be written as its only item
                continue
            shown.append(str(part))
        file = f"{self.document.name}:{lines[found]}" if lines.get(found) else self.document.name
        return InputError(": ".join(filter(None, [file, ".".join(shown)])), error.cause, error.fix)

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Gives the config's file and line to errors about its keys, and keeps secrets out of every error."""
        try:
            yield
        except ValidationError as invalid:
            first, *more = (self.located(_explained(problem, self.hidden)) for problem in _causes(invalid)[:10])
            raise self._safe(first, *map(str, more)) from None
        except InputError as error:
            raise self._safe(self.located(error) if isinstance(error, ConfigError) else error) from None

    def _safe(self, error: InputError, *more: str) -> InputError:
        return InputError(*map(self.hidden, (error.place, error.cause, "\n".join([error.fix, *more]))))


def load_config(source: ConfigLike, overrides: Sequence[str] = ()) -> tuple[Config, Origin]:
    origin = open_config(source, overrides)
    return origin.config(), origin


def open_config(source: ConfigLike, overrides: Sequence[str] = ()) -> Origin:
    """`overrides` are "key.path=value" texts, with the value in YAML."""
    if isinstance(source, Mapping):
        origin = Origin(Path.cwd(), "report", Document("config", dict(source)))
    else:
        path = Path(source, CONFIG) if Path(source).is_dir() else Path(source)
        origin = Origin(path.absolute().parent, path.stem, _read(path), file=path.absolute())
    document = origin.document
    if not isinstance(document.data, dict):
        fix = "The smallest config is: predictions: {path: runs.csv, label: y_true, score: y_score}"
        raise InputError(document.name, "the config holds no keys", fix)
    for override in overrides:
        _override(document, override)
    return origin


def parse_formats(given: str | list[str], place: str) -> tuple[Format, ...]:
    with Origin(Path(), "", Document(place)).locating():
        return Output.model_validate({"formats": given}).formats


def _read(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            return read_yaml(file.read(LARGEST + 1), str(path))
    except OSError as error:
        raise InputError(str(path), f"cannot read the config ({error.strerror})", "Check the path.") from None


def _override(document: Document, override: str) -> None:
    path, equals, text = override.partition("=")
    place = f"--set {without_credentials(path)}"
    if not equals or not path.strip():
        raise InputError(place, "expected key.path=value", "For example: --set recommend.by=f1")
    key = path.strip().split(".")
    if key[-2:-1] != ["grid"] and "grid" in key[:-1] and key[-1] not in ("from", "to", "step", "count", "scale"):
        start = key.index("grid") + 1  # a parameter's name may hold dots
        key[start:] = [".".join(key[start:])]
    document.data = _with(document.data, key, parse_yaml(text, place).data, place)
    for given in document.lines:
        if [str(part) for part in given[: len(key)]] == key:
            document.lines[given] = 0  # the file's line no longer holds the value


def _with(data: Any, key: list[str], value: Any, place: str) -> Any:
    """A copy of `data` with one value changed; YAML aliases may share the original."""
    if not key:
        return value
    head, *rest = key
    if isinstance(data, list):
        if not head.isdecimal() or int(head) >= len(data):
            raise InputError(place, f"{head!r} is not a place in the list", f"Use 0 to {len(data) - 1}.")
        return [_with(item, rest, value, place) if at == int(head) else item for at, item in enumerate(data)]
    mapping = data if isinstance(data, dict) else {}
    if head not in mapping:
        head = next((name for name in mapping if name.lower() == head), head)
    return mapping | {head: _with(mapping.get(head), rest, value, place)}


def _causes(invalid: ValidationError) -> list[ErrorDetails]:
    """The problems, less a list's complaint that it is empty once its bad items are left out."""
    problems = invalid.errors()
    return [problem for problem in problems if problem["type"] != "too_short"] or problems


def _explained(problem: ErrorDetails, hidden: Callable[[str], str]) -> ConfigError:
    key: KeyPath = problem["loc"]
    raised = problem.get("ctx", {}).get("error")
    if isinstance(raised, ConfigError):
        return ConfigError((*key, *raised.key), raised.cause, raised.fix)
    if problem["type"] == "missing":
        return ConfigError(key[:-1], f"the key {key[-1]!r} is missing", "Add it.")
    if problem["type"] == "too_long":
        return ConfigError(key, f"this is longer than the limit of {problem['ctx']['max_length']:,}", "Shorten it.")
    expected = _EXPECTED.get(problem["type"]) or problem["msg"].removeprefix("Input should be ")
    given = "this" if key[:1] == ("notify",) else hidden(repr(problem["input"]))[:60]
    return ConfigError(key, f"{given} does not fit here", f"Give {expected.split(', unable')[0]}.")
