"""Prediction files."""

import glob
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from xxhash import xxh3_128_hexdigest

from reportgen.errors import InputError
from reportgen.results.model import Input
from reportgen.sources.formats import read_table
from reportgen.sources.patterns import Pattern
from reportgen.sources.table import Needs, Table


class Source(Protocol):
    @property
    def name(self) -> str: ...

    def read(self, needs: Needs) -> tuple[Table, list[Input]]: ...


@dataclass(frozen=True)
class File:
    name: str  # as the config spells it
    location: str  # absolute, so that it means the same to a worker

    @classmethod
    def at(cls, folder: Path, name: str) -> "File":
        return cls(name, os.path.join(folder, os.path.expanduser(name)))

    def content(self) -> bytes:
        try:
            with open(self.location, "rb") as file:
                return file.read()
        except OSError as error:
            fix = "Check the path, which is relative to the config."
            raise InputError(self.name, f"cannot read the file ({error.strerror})", fix) from None

    def read(self, needs: Needs) -> tuple[Table, list[Input]]:
        data = self.content()
        return read_table(data, self.name, needs), [Input(self.name, xxh3_128_hexdigest(data), len(data))]


def find_files(folder: Path, pattern: Pattern) -> list[File]:
    """The files that may fit the pattern, by name."""
    names = sorted(glob.glob(pattern.glob, root_dir=folder))
    return [File.at(folder, name.replace(os.sep, "/")) for name in names]
