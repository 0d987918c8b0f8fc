"""A recorded folder. Users store it, so a change that old ones would not fit needs a new format and a migration.

    report.yaml     written once
    scores/*.npz    one for each setting and fold: its columns, and about.json
    .claims/        what the first writer said of the study and its rows, which later ones must agree with

Every file appears whole, by a rename, so that any number of processes may write while a report reads.
"""

import hashlib
import io
import json
import os
import uuid
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from reportgen.deploy.exact import encoded
from reportgen.errors import InputError, ReportgenError
from reportgen.recording import CONFIG, SCORES
from reportgen.recording.params import checksums, storable
from reportgen.recording.rows import Array, Rows
from reportgen.values import Json, Value

FORMAT = 1
ABOUT = "about.json"
_CLAIMS = ".claims"
START_AFRESH = "Record in a new folder, or delete this one first."


@dataclass(frozen=True)
class About:
    """What one file of scores is of."""

    params: Json  # encoded
    checksums: dict[str, int] = field(default_factory=dict)  # of parameters that are not stored in full
    fold: Value = None
    source: Json = field(default_factory=dict)  # the study and trial, or the search and index
    log_scaled: list[str] = field(default_factory=list)  # the parameters that were drawn on a log scale
    round: int = 0  # of a halving search
    failure: str = ""  # why there are no scores
    format: int = FORMAT

    @classmethod
    def read(cls, data: bytes, file: str) -> Self:
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                stored = json.loads(archive.read(ABOUT))
            if stored["format"] > FORMAT:
                cause = f"this is in format {stored['format']}, and this reportgen reads up to format {FORMAT}"
                raise InputError(file, cause, "Upgrade reportgen.")
            return cls(**{name: stored[name] for name in cls.__dataclass_fields__ if name in stored})
        except (zipfile.BadZipFile, ValueError, LookupError, TypeError, EOFError):
            raise InputError(file, "this is damaged, or was not recorded", "Record it again, or remove it.") from None

    @classmethod
    def of(cls, params: Mapping[Any, Any], **rest: Any) -> Self:
        return cls({str(name): encoded(value) for name, value in storable(params).items()}, checksums(params), **rest)

    @property
    def setting(self) -> str:
        return digest([self.params, self.checksums] if self.checksums else self.params)

    @property
    def file_name(self) -> str:
        return f"{self.setting}-{digest([self.round, str(self.fold)])[:8]}.npz"


@dataclass(frozen=True)
class Folder:
    name: str  # as it was given
    path: Path  # absolute, so that it means the same to a worker

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> Self:
        if "://" in str(path):
            raise InputError("folder", "scores are recorded on a disk", "Name a folder, and copy it afterwards.")
        return cls(str(path), Path(os.path.expanduser(path)).absolute())

    def require(self, subject: str, value: Any, otherwise: str, remedy: str = START_AFRESH) -> None:
        if self.claim(subject, value) != value:
            raise InputError(self.name, otherwise, remedy)

    def claim(self, subject: str, value: Any) -> Any:
        """What the first writer said on this subject."""
        return json.loads(self._written_once(self.path / _CLAIMS / digest(subject), json.dumps(value)))

    def save(self, about: About, rows: Rows | None) -> None:
        """In place of any earlier file for this setting and fold. A fit that failed has no rows."""
        if rows:
            self._require_like_the_others(about, rows)
            if "score" in rows.columns and np.isnan(rows.columns["score"]).all():  # as when training diverges
                about, rows = replace(about, failure="every score is NaN"), None
        path, columns = self.path / SCORES / about.file_name, rows.columns if rows else {}
        with suppress(FileNotFoundError, InputError):  # a damaged file is replaced like any other
            first = About.read(held := path.read_bytes(), path.name)
            if held == _archive(replace(about, source=first.source), columns):
                return  # an equal trial changes nothing, and so cannot disturb a report that is reading
        self._write(path, _archive(about, columns))

    def release_if_unused(self) -> None:
        """A search that failed before it saved any scores must not keep out the mended one."""
        if not (self.path / _CLAIMS / digest("layout")).exists():
            for path in (*self.path.glob(f"{SCORES}/*-*.npz"), *self.path.glob(f"{_CLAIMS}/*")):
                if path.suffix != ".npz" or About.read(path.read_bytes(), path.name).failure:
                    path.unlink()

    def _require_like_the_others(self, about: About, rows: Rows) -> None:
        layout = rows.layout | {"folds": about.fold is not None}
        if (first := self.claim("layout", layout)) != layout:
            raise InputError(self.name, _difference(first, layout), START_AFRESH)
        if "recorded" not in self._written_once(self.path / CONFIG, _config(layout)):
            raise InputError(self.name, f"its {CONFIG} is about other files", "Record in a folder of its own.")
        where = "" if about.fold is None else f" in fold {about.fold}"
        order = "" if "id" in rows.columns else " If only their order differs, pass `id=`."
        self.require(
            f"rows of round {about.round}, fold {about.fold}",
            rows.fingerprint,
            f"it holds scores of other rows{where}",
            f"Score every setting on the same rows, with a seed for any shuffle.{order} {START_AFRESH}",
        )

    def _written_once(self, path: Path, text: str) -> str:
        if not path.exists():
            from filelock import FileLock

            self._make(self.path / _CLAIMS)
            with FileLock(self.path / _CLAIMS / "lock", timeout=60):
                if not path.exists():
                    self._write(path, text.encode())
        return path.read_text("utf-8", "replace")

    def _write(self, path: Path, data: bytes) -> None:
        self._make(path.parent)
        draft = path.with_name(f".{uuid.uuid4().hex}.part")
        try:
            draft.write_bytes(data)
            draft.replace(path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise ReportgenError(f"Cannot record in {self.name} ({error.strerror}).") from None

    def _make(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(self.name, f"cannot make the folder ({error.strerror})", "Name another.") from None


def digest(value: Any) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=8).hexdigest()


def _difference(first: Json, layout: Json) -> str:
    if ("score" in first["columns"]) != ("score" in layout["columns"]):
        return "one setting has scores and another only answers, which can be given as the numbers 1 and 0"
    key = next(key for key in (*layout, *first) if first.get(key) != layout.get(key))
    return f"it was recorded with {key} {first.get(key)}, not {layout.get(key)}"


def _archive(about: About, columns: Mapping[str, Array]) -> bytes:
    """An .npz with no time in it, so that equal scores make equal bytes."""
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(ABOUT), json.dumps(vars(about)))
        for name, array in columns.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            entry.compress_type = zipfile.ZIP_DEFLATED if array.dtype.kind == "U" else zipfile.ZIP_STORED
            with archive.open(entry, "w", force_zip64=array.nbytes > 1 << 30) as member:
                np.save(member, array, allow_pickle=False)
    return data.getvalue()


def _config(layout: Json) -> str:
    def listed(texts: Sequence[str]) -> str:
        return json.dumps(list(texts), ensure_ascii=False).replace("${", "$${")

    roles = [name for name in ("score", "predicted", "id", "weight", "group") if name in layout["columns"]]
    others = [name for name in layout["columns"] if name not in ("y", *roles)]
    lines = [
        "# This file is yours to edit: recording never changes it.",
        "predictions:",
        "  recorded: .",
        "  label: y",
        *(f"  {role}: {role}" for role in roles),
        *(f"  {key}: {listed(layout[key])}" for key in ("classes", "positive") if layout[key]),
        *(["  negative: rest"] if layout["positive"] else []),
        *(["  direction: lower"] if layout.get("direction") == "lower" else []),
        *([f"  # slices: {listed(others)}"] if others else []),
        "",
        "# recommend:",
        "#   by: recall",
        "#   subject_to: fpr <= 5%",
        "",
        "output:",
        "  dir: report",
    ]
    return "\n".join(lines) + "\n"
