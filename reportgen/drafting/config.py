"""A config in the making, with what each key was taken for."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.config.document import parse_yaml
from reportgen.config.load import Origin
from reportgen.config.model import Config
from reportgen.config.predictions import PredictionsConfig
from reportgen.errors import InputError
from reportgen.sources.model import Model
from reportgen.sources.plan import plan_models


@dataclass
class Draft:
    folder: Path
    entry: dict[str, Any] = field(default_factory=dict)  # of `predictions`
    grid: dict[str, Any] = field(default_factory=dict)
    told: list[str] = field(default_factory=list)  # what was taken for what
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by the file's name
    advice: list[str] = field(default_factory=list)  # the last lines

    @property
    def text(self) -> str:
        lines = ["# Drafted by `reportgen init`. Check the guesses, then use `reportgen run`."]
        if self.grid:
            lines.append("grid:  # The values to use; `auto` takes all that are found.")
            lines += [f"  {plain(name)}: {plain(axis)}" for name, axis in self.grid.items()]
        lines.append("predictions:")
        for key, about in PredictionsConfig.model_fields.items():
            if key in self.entry:
                lines.append(f"  {key}: {plain(self.entry[key])}  # {about.description}")
        return "\n".join([*lines, *self.advice]) + "\n"

    @contextmanager
    def planned(self) -> Iterator[Model]:
        """As `run` would read it. An error in the block is about the draft, and shows it."""
        text = self.text
        document = parse_yaml(text, "the draft")
        origin = Origin(self.folder, "", document)
        try:
            with origin.locating():
                yield plan_models(Config.model_validate(document.data), origin)[0]
        except InputError as error:
            fix = f"{error.fix}\nNothing was written. The draft was:\n\n{text}"
            raise InputError(error.place, error.cause, fix) from None


def plain(value: Any, within_list: bool = False) -> str:
    """YAML for a value, quoted only where it must be."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(plain(str(item), within_list=True) for item in value)}]"
    is_safe = isinstance(value, str) and re.fullmatch(r"[\w./][\w./{}=*-]*", value) and value.lower() != "null"
    return (
        value if is_safe and not (within_list and re.search("[{}]", value)) else json.dumps(value, ensure_ascii=False)
    )
