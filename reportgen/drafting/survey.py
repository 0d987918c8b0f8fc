"""The files under the given paths, in groups that have the same columns, and why any are of no use."""

import glob
import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reportgen.drafting.mlflow import find_experiment, mlflow_stores
from reportgen.drafting.questions import Flags
from reportgen.drafting.samples import (
    SAMPLED_FILES,
    SAVE_EACH_ROW,
    Group,
    Sample,
    is_summary,
    name_says_labels,
    samples_in,
)
from reportgen.errors import InputError
from reportgen.sources.files import File
from reportgen.sources.lakes import MARK_GLOBS
from reportgen.sources.patterns import Pattern
from reportgen.sources.tables.compression import without_compression
from reportgen.sources.tables.formats import UNNAMED_ARRAY, file_format, is_no_table
from reportgen.sources.tables.table import Form, Need, Needs
from reportgen.values import NUMBER

PARAMS_FILES = (".hydra/overrides.yaml", "params.yaml", "params.json", "hparams.yaml", "config.yaml", "config.json")
SUMMARY = "figures for whole runs, and not for each case"
_EVERY_COLUMN = (Need(Pattern.parse("{column}"), "text", required=False), Need("", "text", required=False))
_CROWD = 50  # files


@dataclass
class Survey:
    folder: Path  # the config's, which its paths are relative to
    groups: list[Group] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by the file's name
    unreadable: dict[str, InputError] = field(default_factory=dict)
    mlflow: dict[str, str] | None = None


def survey(paths: Sequence[Path], folder: Path, flags: Flags) -> Survey:
    roots: list[Path] = []
    for path in paths:
        if not (matches := [str(path)] if path.exists() else sorted(glob.glob(str(path)))):
            raise InputError(str(path), "no such file or folder", "Give the folder that holds the predictions.")
        roots += map(Path, matches)
    found, form = Survey(folder), Form(sheet=flags.one("--sheet"), records=flags.one("--records"))
    named = (flags.one(flag) for flag in ("--label", "--score", "--predicted"))
    needs = (*_EVERY_COLUMN, *(Need(name, "text", required=False) for name in named if name))
    if stores := [relative(store, folder) for store in mlflow_stores(roots[0])]:
        found.mlflow, found.groups = find_experiment(stores, folder, flags, needs)
        return found
    names = dict.fromkeys(name for root in roots for name in _names_under(root, relative(root, folder), found))
    groups, found.unreadable = _grouped([File.at(folder, name, form) for name in names], needs)
    for group in groups:
        if is_summary(group.first) and not (flags.one("--label") and flags.one("--score")):
            found.left_out |= dict.fromkeys(group.files, SUMMARY)
        else:
            found.groups.append(group)
    found.groups = [_with_labels_as_columns(group, found.groups) for group in found.groups]
    return found


def relative(path: Path, folder: Path) -> str:
    return os.path.relpath(path.resolve(), folder.resolve()).replace(os.sep, "/")


def _grouped(files: Sequence[File], needs: Needs) -> tuple[list[Group], dict[str, InputError]]:
    """With the error of each file that could not be read.

    Once a few files with one name but for its numbers agree, or a crowd in one folder does, the rest are taken to be
    like them, and are first read when the draft is tried.
    """
    by_columns: dict[object, Group] = {}
    opened: dict[object, list[list[Group]]] = defaultdict(list)  # the groups of each file that was read
    unreadable = {}
    for file in files:
        name = file.name
        namesakes = opened[name.count("/"), NUMBER.sub("", posixpath.basename(name))]
        crowd = opened[posixpath.dirname(name), file_format(name), name_says_labels(name)]
        if _agree(crowd, _CROWD):
            groups = crowd[0]
        elif _agree(namesakes, SAMPLED_FILES):
            groups = namesakes[0]
        else:
            try:
                _refuse_other_files(file)
                groups = [by_columns.setdefault(_columns(own), Group(own, {})) for own in samples_in(file, needs)]
            except InputError as error:
                unreadable[name] = error
                continue
            namesakes.append(groups)
            crowd.append(groups)
        for group in groups:
            group.files[name] = replace(file, form=group.form)
    return list(by_columns.values()), unreadable


def _agree(opened: list[list[Group]], least: int) -> bool:
    return len(opened) >= least and opened.count(opened[0]) == len(opened)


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


def _columns(sample: Sample) -> object:
    """With the kind of each one's values, since a file of labels may have the same header as one of scores."""
    kinds = frozenset((own.name, own.kind) for own in sample.profiles)
    return sample.file.name.count("/"), sample.file.form, kinds, name_says_labels(sample.file.name)


def _with_labels_as_columns(group: Group, groups: Sequence[Group]) -> Group:
    """Arrays as wide as a table of several 0/1 labels have a score for each of those labels."""
    first, *others = group.first.profiles
    if first.name != UNNAMED_ARRAY or others or first.vectors is None:
        return group
    for labels in (other.first.profiles for other in groups):
        if len(labels) == len(first.vectors[1]) and all(own.values.keys() == {0, 1} for own in labels):
            form = Form(tuple(own.name for own in labels))
            files = {name: replace(file, form=form) for name, file in group.files.items()}
            return Group(Sample.of(files[group.first.file.name], group.first.needs), files)
    return group
