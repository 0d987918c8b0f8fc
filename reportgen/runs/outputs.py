"""An output folder, here or published, holds the files of one result."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from reportgen.config.output import FILE_NAMES, Format
from reportgen.deploy.rule import RULE_FILE
from reportgen.report.document import Report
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
    """Which result a folder holds, and when the run that wrote it started."""

    result: str
    started: float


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
        return cls(files | ({RULE_FILE: rule.to_json()} if rule else {}), Stamp(report.fingerprint, started))

    def update(self, stamp: bytes) -> Update | None:
        """Of a folder with this stamp. None if a run that started later has written another result there."""
        held = Stamp("", 0)
        with suppress(msgspec.MsgspecError):
            held = msgspec.json.decode(stamp, type=Stamp)
        names = sorted(self.files, key=list(CONTENT_TYPES).index)
        writing = {name: self.files[name] for name in names}
        if held.result == self.stamp.result:
            latest = Stamp(held.result, max(held.started, self.stamp.started))
            return Update([], writing | {STAMP: msgspec.json.encode(latest)})
        if self.stamp.started < held.started <= time.time():  # one from the future is from a clock that was wrong
            return None
        # The first file is replaced in one step, so that a page that is being served never goes missing.
        removing = [STAMP, *(name for name in reversed(CONTENT_TYPES) if name not in names[:1])]
        return Update(removing, writing | {STAMP: msgspec.json.encode(self.stamp)})

    def write_in(self, folder: Path, others: Mapping[Path, bytes] = {}) -> bool:
        """False if they are superseded, though `others` are written all the same. Call it with the folder locked."""
        stamp = b""
        with suppress(OSError):
            stamp = (folder / STAMP).read_bytes()
        removing, writing = update = self.update(stamp) or Update([], {})
        paths = [path for name in removing if not (path := folder / name).is_dir()]
        replace_files({**{folder / name: content for name, content in writing.items()}, **others}, paths)
        return bool(update.writing)

    def publish(self, destination: str, folder: Path) -> bool:
        """To a URL, or to a path relative to `folder`. An object store replaces each file whole by itself."""
        if (target := local_folder(destination, folder)) is not None:
            with writing_in([target]):
                return self.write_in(target)
        with reaching(destination) as (system, root):
            paths = {name: f"{root.rstrip('/')}/{name}" for name in (STAMP, *CONTENT_TYPES)}
            stamp = b""
            with suppress(FileNotFoundError):
                stamp = system.cat_file(paths[STAMP])
            removing, writing = self.update(stamp) or Update([], {})
            for name in removing:
                if system.exists(paths[name]):
                    system.rm_file(paths[name])
            for name, content in writing.items():
                system.pipe_file(
                    paths[name], content, **_typed(destination, CONTENT_TYPES.get(name, "application/json"))
                )
        return bool(writing)


def local_folder(destination: str, folder: Path) -> Path | None:
    if is_url(destination) and not destination.startswith("file://"):
        return None
    return folder / Path(destination.removeprefix("file://")).expanduser()


def _typed(url: str, content_type: str) -> dict[str, str]:
    """Without a content type, a browser downloads the page. Each back end has its own word for it."""
    key = {"s3": "ContentType", "s3a": "ContentType", "gs": "content_type", "gcs": "content_type"}.get(
        url.partition(":")[0]
    )
    return {key: content_type} if key else {}
