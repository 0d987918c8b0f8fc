"""The files under the given paths, in groups that have the same columns, and why any are of no use."""

import glob
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from reportgen.drafting.profile import Profile, profile_columns
from reportgen.drafting.questions import Flags, Option, Question
from reportgen.drafting.vocabulary import Sense, senses
from reportgen.errors import InputError
from reportgen.lazy import lazy
from reportgen.sources.discovery.mlflow_stores import Store, store_at
from reportgen.sources.files import File
from reportgen.sources.lakes import MARK_GLOBS
from reportgen.sources.patterns import Pattern
from reportgen.sources.tables.compression import without_compression
from reportgen.sources.tables.formats import UNNAMED_ARRAY, file_format, is_no_table
from reportgen.sources.tables.headers import NoHeader
from reportgen.sources.tables.table import Form, Need, Needs, SeveralTables, Table
from reportgen.values import NUMBER, folded

PARAMS_FILES = (".hydra/overrides.yaml", "params.yaml", "params.json", "hparams.yaml", "config.yaml", "config.json")
SUMMARY = "figures for whole runs, and not for each case"
SAVE_EACH_ROW = (
    "reportgen needs a score for each row, with its true class. A search keeps only one figure for each trial, so "
    "run it again with `reportgen.record_search` or `reportgen.record`. See docs/recording.md."
)
_EVERY_COLUMN = (Need(Pattern.parse("{column}"), "text", required=False), Need("", "text", required=False))
_SAMPLED_FILES, _SAMPLED_ROWS = 3, 20_000
_CROWD = 50  # files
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
        is_numbered = self.file.form.columns[:1] == ("column1",)
        own = profile_columns(self.table, frozenset() if is_numbered else None)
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
        return _says_labels(self.first.file.name)

    @lazy
    def samples(self) -> list[Sample]:
        files = list(self.files.values())
        places = np.unique(np.linspace(0, len(files) - 1, _SAMPLED_FILES).astype(int))
        return [self.first, *filter(None, (self.sample(files[at].name) for at in places[1:]))]

    def sample(self, name: str) -> Sample | None:
        if name not in self._opened:
            self._opened[name] = self.first if name == self.first.file.name else None
            with suppress(InputError):
                self._opened[name] = self._opened[name] or Sample.of(self.files[name], self.first.needs)
        return self._opened[name]


@dataclass
class Survey:
    folder: Path  # the config's, which its paths are relative to
    groups: list[Group] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by the file's name
    unreadable: dict[str, InputError] = field(default_factory=dict)
    mlflow: dict[str, Any] | None = None


def survey(paths: Sequence[Path], folder: Path, flags: Flags) -> Survey:
    roots: list[Path] = []
    for path in paths:
        if not (matches := [str(path)] if path.exists() else sorted(glob.glob(str(path)))):
            raise InputError(str(path), "no such file or folder", "Give the folder that holds the predictions.")
        roots += map(Path, matches)
    found, form = Survey(folder), Form(sheet=flags.one("--sheet"), records=flags.one("--records"))
    named = (flags.one(flag) for flag in ("--label", "--score", "--predicted"))
    needs = (*_EVERY_COLUMN, *(Need(name, "text", required=False) for name in named if name))
    if stores := _mlflow_stores(roots[0]):
        return _survey_mlflow([relative(store, folder) for store in stores], found, flags, needs)
    by_columns: dict[object, Group] = {}
    by_shape: dict[object, list[list[Group]]] = defaultdict(list)
    for name in dict.fromkeys(name for root in roots for name in _names_under(root, relative(root, folder), found)):
        file, alike = File.at(folder, name, form), by_shape[name.count("/"), NUMBER.sub("", posixpath.basename(name))]
        crowd = by_shape[posixpath.dirname(name), file_format(name), _says_labels(name)]
        alike = crowd if len(crowd) >= _CROWD and crowd.count(crowd[0]) == len(crowd) else alike
        try:
            # Once a few files with this name but for its numbers agree, or a crowd does, the rest wait for the draft.
            if len(alike) < _SAMPLED_FILES or any(groups != alike[0] for groups in alike):
                _refuse_other_files(file)
                alike.append([by_columns.setdefault(_columns(own), Group(own, {})) for own in _tables_in(file, needs)])
                crowd.append(alike[-1])
            for group in alike[-1]:
                group.files[name] = replace(file, form=group.form)
        except InputError as error:
            found.unreadable[name] = error
    for group in by_columns.values():
        if _is_summary(group.first) and not (flags.one("--label") and flags.one("--score")):
            found.left_out |= dict.fromkeys(group.files, SUMMARY)
        else:
            found.groups.append(group)
    found.groups = [_with_labels_as_columns(group, found.groups) for group in found.groups]
    return found


def relative(path: Path, folder: Path) -> str:
    return os.path.relpath(path.resolve(), folder.resolve()).replace(os.sep, "/")


def _names_under(path: Path, name: str, found: Survey) -> Iterator[str]:
    if not path.is_dir() or _is_in_parts(path):
        yield name
    elif (path / "results.json").exists() and any(path.glob("report.*")):
        found.left_out[f"{name}/"] = "an earlier report"
    else:
        for child in sorted(os.scandir(path), key=lambda child: child.name):
            own = posixpath.normpath(f"{name}/{child.name}")
            if child.name.startswith((".", "__", "~$")):
                found.left_out[own] = "hidden"
            elif child.is_dir():
                yield from _names_under(Path(child), own, found)
            elif is_no_table(child.name) or child.name in PARAMS_FILES or file_format(child.name) == "a pickle":
                found.left_out[own] = "pickles are never read" if file_format(own) == "a pickle" else "not a table"
            else:
                yield own


def _is_in_parts(folder: Path) -> bool:
    return any(any(folder.glob(mark)) for mark in ("_SUCCESS", "part-[0-9]*", *MARK_GLOBS))


def _refuse_other_files(file: File) -> None:
    """By their first bytes, since they may be large."""
    if file_format(file.name) is None and without_compression(file.name) == file.name and not file.is_folder():
        start = replace(file, most=100).content()[:100]
        if start.startswith(b"SQLite"):
            raise InputError(file.name, "this database holds no score for each case", SAVE_EACH_ROW)
        if b"\0" in start and not start.startswith((b"PAR1", b"ARROW1", b"\x93NUMPY", b"\xff\xfe")):
            raise InputError(file.name, "this is not a table", SAVE_EACH_ROW)


def _file_senses(name: str) -> frozenset[Sense]:
    folder, name = posixpath.split(without_compression(name))
    return senses(posixpath.splitext(name)[0]) or senses(posixpath.basename(folder)) & {"truth", "answer"}


def _says_labels(name: str) -> bool:
    own = _file_senses(name)
    return "truth" in own or (bool(own & {"label", "outcome"}) and not own & {"answer", "score", "chance"})


def _tables_in(file: File, needs: Needs) -> list[Sample]:
    """A workbook or a JSON file may hold several, and any may have no header."""
    try:
        sample = Sample.of(file, needs)
    except NoHeader as error:
        samples = [Sample.of(_with_numbered_columns(file, len(error.cells)), needs)]
        if error.cells == ("0",) and _says_labels(file.name):  # pandas' header, if the number of predictions says so
            samples.append(Sample.of(file, (Need("0", "text"),)))
        return samples
    except SeveralTables as error:
        samples = []
        for option in error.options[:_MOST_TABLES]:
            with suppress(InputError):
                form = file.form._replace(sheet=option) if error.key == "sheet" else file.form._replace(records=option)
                samples += _tables_in(replace(file, form=form), needs) if form != file.form else []
        if not samples:
            raise
        return samples
    if (
        re.fullmatch(r"-?[1-9]\d*", "".join(sample.table.header)) and len(sample.table.header) == 1
    ):  # a first score of 1
        return [Sample.of(_with_numbered_columns(file, 1), needs)]
    if not sample.columns or not len(sample.table):
        raise InputError(file.name, "this holds no table", SAVE_EACH_ROW)
    if (
        sample.table.header == (UNNAMED_ARRAY,)
        and (vectors := sample.profiles[0].vectors)
        and not sample.profiles[0].values
    ):
        is_whole = (np.modf(vectors[1])[0] == 0).all(axis=1)
        if is_whole.any() and np.ptp(vectors[1][is_whole]):  # a table of labels and scores
            return [Sample.of(_with_numbered_columns(file, len(is_whole)), needs)]
    return [sample]


def _with_numbered_columns(file: File, width: int) -> File:
    return replace(file, form=file.form._replace(columns=tuple(f"column{at + 1}" for at in range(width))))


def _columns(sample: Sample) -> object:
    """With the kind of each one's values, since a file of labels may have the same header as one of scores."""
    kinds = frozenset((own.name, own.kind) for own in sample.profiles)
    return sample.file.name.count("/"), sample.file.form, kinds, _says_labels(sample.file.name)


def _is_summary(sample: Sample) -> bool:
    figures = [column for column in sample.columns if "summary" in column.senses and "feature" not in column.senses]
    others = [column for column in sample.columns if column not in figures]
    return len(figures) >= min(2, len(sample.columns) / 2) and not any(
        own.senses & {"score", "chance", "answer", "truth"} for own in others
    )


def _with_labels_as_columns(group: Group, groups: Sequence[Group]) -> Group:
    """Arrays as wide as a table of several 0/1 labels have a score for each of those labels."""
    first, *others = group.first.profiles
    for other in groups if first.name == UNNAMED_ARRAY and first.vectors and not others else ():
        labels = other.first.profiles
        if (
            first.vectors
            and len(labels) == len(first.vectors[1])
            and all(own.values.keys() == {0, 1} for own in labels)
        ):
            form = Form(tuple(own.name for own in labels))
            files = {name: replace(file, form=form) for name, file in group.files.items()}
            return Group(Sample.of(files[group.first.file.name], group.first.needs), files)
    return group


def _mlflow_stores(path: Path) -> list[Path]:
    databases = [file for file in (path, path / "mlflow.db") if file.is_file() and _is_mlflow_database(file)]
    return databases + [root for root in (path, path / "mlruns") if any(root.glob("*/*/meta.yaml"))]


def _is_mlflow_database(file: Path) -> bool:
    with file.open("rb") as content:
        start = content.read(1 << 20)
    return start.startswith(b"SQLite") and b"run_uuid" in start


def _survey_mlflow(paths: list[str], found: Survey, flags: Flags, needs: Needs) -> Survey:
    by_experiment: dict[str, tuple[str, list[Group]]] = {}
    for uri in (path if (found.folder / path).is_dir() else f"sqlite:///{path}" for path in paths):
        store = store_at(uri, found.folder)
        for name, number in store.experiments().items():
            if flags.one("--experiment") in (None, name) and (groups := _logged_tables(store, number, needs)):
                by_experiment.setdefault(name, (uri, groups))
    if not by_experiment:
        raise InputError(paths[0], "no finished run here has logged a table", "Log the predictions as an artifact.")
    if len(by_experiment) > 1:
        options = [Option(name, [("--experiment", name)]) for name in by_experiment]
        raise Question(paths[0], "cannot tell which experiment to report on", options)
    ((name, (uri, found.groups)),) = by_experiment.items()
    found.mlflow = {"uri": uri, "experiment": name}
    return found


def _logged_tables(store: Store, experiment: str, needs: Needs) -> list[Group]:
    """Those of the newest finished run that has any."""
    for run in sorted(store.runs(experiment), key=lambda run: -run.started):
        groups = []
        for name in store.artifact(run, "", run.name).parts() if run.status == "FINISHED" else ():
            with suppress(InputError):
                tables = _tables_in(store.artifact(run, name, name), needs)
                groups += [Group(own, {name: own.file}) for own in tables if own.columns[1:] and not _is_summary(own)]
        if groups:
            return groups
    return []
