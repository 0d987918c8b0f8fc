"""An output folder, here or published, holds the files of one result."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from reportgen.config.output import FILE_NAMES, Format
from reportgen.deploy.rule import RULE_FILE
from reportgen.report.document import Report
from reportgen.runs.own_files import is_own
from reportgen.runs.writing import replace_files, writing_in
from reportgen.sources.storage import is_url, reaching

STAMP = ".result"
CONTENT_TYPES = {
    "report.html": "text/html; charset=utf-8",
    "results.json": "application/json",
    "report.pdf": "application/pdf",
    "settings.csv": "text/csv; charset=utf-8",
    "summary.md": "text/markdown; charset=utf-8",
    RULE_FILE: "application/json",
}


class Stamp(msgspec.Struct):
    """Which result a folder holds, in which files, and when the run that wrote it started."""

    result: str
    started: float
    files: list[str] = msgspec.field(default_factory=list)


class Update(NamedTuple):
    """At every step of it, the files that are there are all of one result."""

    removing: list[str]
    writing: dict[str, bytes]


class Outputs(NamedTuple):
    files: Mapping[str, bytes]
    stamp: Stamp

    @classmethod
    def of(cls, report: Report, rendered: Mapping[Format, bytes], started: float) -> "Outputs":
        """rule.json is the new rule after ship, the rule in use after keep, and absent after hold."""
        rule = report.decision.rule if report.decision else None
        files = {name: rendered[kind] for kind, name in FILE_NAMES.items() if kind in rendered}
        files |= {RULE_FILE: rule.to_json()} if rule else {}
        return cls(files, Stamp(report.fingerprint, started, sorted(files)))

    def update(self, read: Callable[[str], bytes]) -> Update:
        """Of a folder whose files are read so. Empty if a run that started later has written another result there."""
        held = Stamp("", 0)
        with suppress(msgspec.MsgspecError):
            held = msgspec.json.decode(read(STAMP), type=Stamp)
        writing = {name: self.files[name] for name in CONTENT_TYPES if name in self.files}
        if held.result == self.stamp.result:
            latest = Stamp(held.result, max(held.started, self.stamp.started), sorted({*held.files, *writing}))
            return Update([], writing | {STAMP: msgspec.json.encode(latest)})
        if self.stamp.started < held.started <= time.time():  # one from the future is from a clock that was wrong
            return Update([], {})
        ours = {*writing, *held.files, RULE_FILE}  # any rule that stayed after a hold could be deployed
        old = [name for name in CONTENT_TYPES if name in ours or is_own(name, read(name))]
        replaced_in_place = next(iter(writing), None)  # so that a page that is being served never goes missing
        removing = [STAMP, *(name for name in reversed(old) if name != replaced_in_place)]
        return Update(removing, writing | {STAMP: msgspec.json.encode(self.stamp)})

    def write_in(self, folder: Path, others: Mapping[Path, bytes] = {}) -> bool:
        """False if they are superseded, though `others` are written all the same. Call it with the folder locked."""
        removing, writing = self.update(lambda name: content_of(folder / name))
        paths = [path for name in removing if not (path := folder / name).is_dir()]
        replace_files({**{folder / name: content for name, content in writing.items()}, **others}, paths)
        return bool(writing)

    def publish(self, destination: str, folder: Path, out: Path) -> bool:
        """To a URL, or to a path relative to `folder`. A store has no lock, so runs take turns by that of `out`."""
        if (target := local_folder(destination, folder)) is not None:
            with writing_in([target]):
                return self.write_in(target)
        with writing_in([out]), reaching(destination) as (system, root):
            paths = {name: f"{root.rstrip('/')}/{name}" for name in (STAMP, *CONTENT_TYPES)}
            removing, writing = self.update(
                lambda name: system.cat_file(paths[name]) if system.exists(paths[name]) else b""
            )
            for name in removing:
                if system.exists(paths[name]):
                    system.rm_file(paths[name])
            for name, content in writing.items():  # a store replaces each file whole by itself
                system.pipe_file(
                    paths[name], content, **_typed(destination, CONTENT_TYPES.get(name, "application/json"))
                )
        return bool(writing)


def content_of(path: Path) -> bytes:
    """Enough to know it by. Empty if it is not there."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(1 << 25)
    return b""


def local_folder(destination: str, folder: Path) -> Path | None:
    if is_url(destination) and not destination.startswith("file://"):
        return None
    return folder / os.path.expanduser(destination.removeprefix("file://"))


def _typed(url: str, content_type: str) -> dict[str, str]:
    """Without a content type, a browser downloads the page. Each back end has its own word for it."""
    key = {"s3": "ContentType", "s3a": "ContentType", "gs": "content_type", "gcs": "content_type"}.get(
        url.partition(":")[0]
    )
    return {key: content_type} if key else {}
