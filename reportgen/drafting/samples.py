"""A file read whole to be looked at, and a group of files with the same columns."""

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from reportgen.drafting.profile import Profile, profile_columns
from reportgen.drafting.vocabulary import Sense, senses
from reportgen.errors import InputError
from reportgen.lazy import lazy
from reportgen.sources.files import File
from reportgen.sources.tables.compression import without_compression
from reportgen.sources.tables.formats import UNNAMED_ARRAY
from reportgen.sources.tables.headers import NoHeader
from reportgen.sources.tables.table import Form, Need, Needs, SeveralTables, Table
from reportgen.values import folded

SAVE_EACH_ROW = (
    "reportgen needs a score for each row, with its true class. A search keeps only one figure for each trial, so "
    "run it again with `reportgen.record_search` or `reportgen.record`. See docs/recording.md."
)
SAMPLED_FILES, _SAMPLED_ROWS = 3, 20_000
_MOST_TABLES = 12  # in one file


@dataclass(frozen=True, eq=False)
class Sample:
    """A file that has been read whole."""

    file: File
    table: Table
    needs: Needs

    @classmethod
    def of(cls, file: File, needs: Needs) -> Self:
        return cls(file, file.read(needs)[0], needs)

    @property
    def is_unnamed(self) -> bool:
        return bool(self.file.form.columns) or len(self.table.header) == 1

    @lazy
    def file_senses(self) -> frozenset[Sense]:
        return _file_senses(self.file.name)

    @lazy
    def columns(self) -> list[Profile]:
        own = profile_columns(self.table)
        if self.file.form.columns[:1] == ("column1",):  # names that we gave say nothing
            own = [replace(column, senses=frozenset()) for column in own]
        is_alone = sum("id" not in column.senses for column in own) == 1
        return [replace(column, senses=column.senses or self.file_senses) for column in own] if is_alone else own

    @lazy
    def rows(self) -> np.ndarray:
        """Those that the evidence is taken from."""
        size = len(self.table)
        return np.sort(np.random.default_rng(0).choice(size, min(size, _SAMPLED_ROWS), replace=False))

    @lazy
    def profiles(self) -> list[Profile]:
        return self.columns if len(self.rows) == len(self.table) else [own.take(self.rows) for own in self.columns]


@dataclass(eq=False)
class Group:
    """Files at one depth with the same columns."""

    first: Sample
    files: dict[str, File]
    _opened: dict[str, Sample | None] = field(default_factory=dict)

    @property
    def form(self) -> Form:
        return self.first.file.form

    @property
    def depth(self) -> int:
        return self.first.file.name.count("/")

    @lazy
    def kinds(self) -> dict[str, str]:
        return {folded(column.name): column.kind for column in self.first.profiles}

    @lazy
    def says_labels(self) -> bool:
        return name_says_labels(self.first.file.name)

    @lazy
    def samples(self) -> list[Sample]:
        files = list(self.files.values())
        places = np.unique(np.linspace(0, len(files) - 1, SAMPLED_FILES).astype(int))
        return [self.first, *filter(None, (self.sample(files[at].name) for at in places[1:]))]

    def sample(self, name: str) -> Sample | None:
        """None if the file cannot be read."""
        if name == self.first.file.name:
            return self.first
        if name not in self._opened:
            try:
                self._opened[name] = Sample.of(self.files[name], self.first.needs)
            except InputError:
                self._opened[name] = None
        return self._opened[name]


def _file_senses(name: str) -> frozenset[Sense]:
    folder, name = posixpath.split(without_compression(name))
    return senses(posixpath.splitext(name)[0]) or senses(posixpath.basename(folder)) & {"truth", "answer"}


def name_says_labels(name: str) -> bool:
    own = _file_senses(name)
    return "truth" in own or (bool(own & {"label", "outcome"}) and not own & {"answer", "score", "chance"})


def samples_in(file: File, needs: Needs) -> list[Sample]:
    """A workbook or a JSON file may hold several, and any may have no header."""
    try:
        sample = Sample.of(file, needs)
    except NoHeader as error:
        samples = [Sample.of(_with_numbered_columns(file, len(error.cells)), needs)]
        # This is pandas' header, if the number of predictions says so.
        if error.cells == ("0",) and name_says_labels(file.name):
            samples.append(Sample.of(file, (Need("0", "text"),)))
        return samples
    except SeveralTables as error:
        samples = []
        for option in error.options[:_MOST_TABLES]:
            with suppress(InputError):
                form = file.form._replace(sheet=option) if error.key == "sheet" else file.form._replace(records=option)
                samples += samples_in(replace(file, form=form), needs) if form != file.form else []
        if not samples:
            raise
        return samples
    header = sample.table.header
    if len(header) == 1 and re.fullmatch(r"-?[1-9]\d*", header[0]):  # a first score of 1
        return [Sample.of(_with_numbered_columns(file, 1), needs)]
    if not sample.columns or not len(sample.table):
        raise InputError(file.name, "this holds no table", SAVE_EACH_ROW)
    if header == (UNNAMED_ARRAY,) and (vectors := sample.profiles[0].vectors) and not sample.profiles[0].values:
        is_whole = (np.modf(vectors[1])[0] == 0).all(axis=1)
        if is_whole.any() and np.ptp(vectors[1][is_whole]):  # a table of labels and scores
            return [Sample.of(_with_numbered_columns(file, len(is_whole)), needs)]
    return [sample]


def _with_numbered_columns(file: File, width: int) -> File:
    return replace(file, form=file.form._replace(columns=tuple(f"column{at + 1}" for at in range(width))))


def is_summary(sample: Sample) -> bool:
    """Whether it holds figures for whole runs, such as their accuracy."""
    figures = [column for column in sample.columns if "summary" in column.senses and "feature" not in column.senses]
    others = [column for column in sample.columns if column not in figures]
    return len(figures) >= min(2, len(sample.columns) / 2) and not any(
        own.senses & {"score", "chance", "answer", "truth"} for own in others
    )
