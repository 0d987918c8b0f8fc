"""Which files under the given paths are predictions, and how a config refers to them."""

import glob
import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.drafting.names import PARTS, literal, shared_pattern
from reportgen.drafting.roles import looks_like_scores
from reportgen.errors import InputError, listing
from reportgen.sources.discovery.mlflow_stores import store_at
from reportgen.sources.files import File
from reportgen.sources.patterns import Pattern
from reportgen.sources.tables.formats import file_format
from reportgen.sources.tables.table import Need, Table
from reportgen.values import folded

EVERY_COLUMN = (Need(Pattern.parse("{column}"), "text", required=False),)
_PARAMS_FILES = (".hydra/overrides.yaml", "params.yaml", "params.json", "hparams.yaml", "config.yaml", "config.json")
_LABEL_WORDS = ("label", "solution", "truth", "y_true", "y_test", "y_val", "target", "answer", "actual")


@dataclass(frozen=True)
class Survey:
    keys: dict[str, Any]  # of `predictions`
    files: list[File]
    labels: list[File] = field(default_factory=list)  # files that may hold the labels
    grid: dict[str, Any] = field(default_factory=dict)


def read_all_columns(file: File) -> Table:
    return file.read(EVERY_COLUMN)[0]


def survey(paths: Sequence[Path], folder: Path, columns: Sequence[str]) -> Survey:
    """`folder` is the config's, which its paths are relative to. `columns` are known to be in the files."""
    roots = [
        Path(match) for path in paths for match in ([str(path)] if path.exists() else sorted(glob.glob(str(path))))
    ]
    if not roots:
        raise InputError(str(paths[0]), "no such file or folder", "Give the folder that holds the predictions.")
    if stores := _mlflow_stores(roots[0]):
        return _survey_mlflow([_relative(store, folder) for store in stores], folder)
    found = dict.fromkeys(_relative(path, folder) for root in roots for path in _data_files(root))
    if not found:
        fix = "reportgen reads CSV, TSV, Parquet, Arrow, JSON, JSON Lines, xlsx, npy and npz."
        raise InputError(str(paths[0]), "no prediction files here", fix)
    names, others, unreadable = _largest_family(list(found), folder, columns)
    files, labels = [File.at(folder, name) for name in names], [File.at(folder, name) for name in others]
    parents = [posixpath.dirname(name) for name in names]
    in_own_folders = len(set(parents)) == len(names) > 1
    for beside in _PARAMS_FILES:
        if in_own_folders and all((folder / parent / beside).is_file() for parent in parents):
            levels = zip(*(name.split("/") for name in names), strict=True)
            starred = "/".join(literal(level[0]) if len(set(level)) == 1 else "*" for level in levels)
            return Survey({"path": starred, "params_from": beside}, files, labels)
    if (pattern := shared_pattern(names, is_path=True)) is None:
        cause = f"the names {listing(names, most=4)} share no pattern"
        raise InputError(
            str(paths[0]), cause, "Name only the files of one sweep, as in `reportgen init runs/svm*.csv`."
        )
    fitting = Pattern.parse(pattern, is_path=True)
    keys = {"path": pattern} | ({"on_error": "skip"} if any(fitting.readings(name, {}) for name in unreadable) else {})
    parts = {fitting.readings(name, {})[0].get("part", "").lower() for name in names}
    grid = {"part": [min(parts, key=PARTS.index)]} if parts <= set(PARTS) else {}
    return Survey(keys, files, labels, grid)


def _relative(path: Path, folder: Path) -> str:
    return os.path.relpath(path.resolve(), folder.resolve()).replace(os.sep, "/")


def _data_files(path: Path) -> Iterator[Path]:
    if path.is_file() or _is_in_parts(path):
        yield path
    elif not (path / "results.json").exists() or not any(path.glob("report.*")):  # not an earlier report
        for child in sorted(path.iterdir()):
            is_data = file_format(child.name) not in (None, "a pickle") and child.name not in _PARAMS_FILES
            if not child.name.startswith((".", "_", "~$")) and (is_data or child.is_dir()):
                yield from _data_files(child)


def _is_in_parts(folder: Path) -> bool:
    return (folder / "_SUCCESS").exists() or any(folder.glob("part-*"))


def _largest_family(names: list[str], folder: Path, columns: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """The files of one depth, format and set of columns that look most like predictions; the others; the unreadable."""
    families = defaultdict(list)
    for name in names:
        is_labels = any(word in posixpath.basename(name).lower() for word in _LABEL_WORDS) and len(names) > 1
        families[name.count("/"), file_format(name), is_labels, _header(File.at(folder, name))].append(name)

    def promise(family: tuple[int, str | None, bool, frozenset[str]]) -> tuple[int, ...]:
        *_, is_labels, header = family
        named = {folded(name) for name in header}
        has_scores = any(looks_like_scores(name) for name in header) or "pred" in families[family][0].lower()
        return (
            bool(header),
            sum(folded(name) in named for name in columns),
            has_scores,
            len(families[family]),
            not is_labels,
            len(header),
        )

    best = max(families, key=promise)
    others, unreadable = [], []
    for family, members in families.items():
        *_, header = family
        if not header:
            unreadable += members
        elif family != best:
            others += members
    return families[best], others, unreadable


def _header(file: File) -> frozenset[str]:
    for attempt in (file.head(), file):
        with suppress(InputError):
            return frozenset(read_all_columns(attempt).header)
    return frozenset()


def _mlflow_stores(path: Path) -> list[Path]:
    databases = [file for file in (path, path / "mlflow.db") if file.is_file() and file.suffix in (".db", ".sqlite")]
    return databases + [root for root in (path, path / "mlruns") if any(root.glob("*/*/meta.yaml"))]


def _survey_mlflow(paths: list[str], folder: Path) -> Survey:
    """The experiment with the newest finished run that logged a table."""
    for uri in (path if (folder / path).is_dir() else f"sqlite:///{path}" for path in paths):
        store = store_at(uri, folder)
        runs = [(run, name) for name, number in store.experiments().items() for run in store.runs(number)]
        finished = [(run, experiment) for run, experiment in runs if run.status == "FINISHED"]
        for run, experiment in sorted(finished, key=lambda pair: -pair[0].started):
            for name in store.artifact(run, "", run.name).parts():
                if len(_header(file := store.artifact(run, name, name))) > 1:
                    return Survey({"mlflow": {"uri": uri, "experiment": experiment, "artifact": name}}, [file])
    raise InputError(paths[0], "no finished run here has logged a table", "Log the predictions as an artifact.")
