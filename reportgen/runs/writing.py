"""Writing files so that each is always whole, whatever kills the run."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.errors import ReportgenError

_DRAFT = ".reportgen-draft"
LOCK = ".lock"
LOCK_WITHIN = 30  # seconds, where writing takes a fraction of one


@contextmanager
def writing_in(folders: Iterable[Path]) -> Iterator[None]:
    """Has the folders to itself, cleared of any drafts that a killed run left."""
    try:
        with ExitStack() as locks:
            for folder in sorted({folder.resolve() for folder in folders}):
                folder.mkdir(parents=True, exist_ok=True)
                locks.enter_context(_locked(folder))
                for draft in folder.glob(f".*{_DRAFT}"):
                    draft.unlink()
            yield
    except OSError as error:
        raise ReportgenError(
            f"{error.filename or 'The report'}: cannot write ({error.strerror}). Nothing was written."
        ) from None


def _locked(folder: Path) -> AbstractContextManager[object]:
    lock = FileLock(folder / LOCK)
    with suppress(Timeout):
        return lock.acquire(timeout=1)
    print(f"Waiting up to {LOCK_WITHIN} seconds for another run to finish writing.", file=sys.stderr, flush=True)
    try:
        return lock.acquire(timeout=LOCK_WITHIN)
    except Timeout:
        cause = f"{lock.lock_file}: another process has held this lock for {LOCK_WITHIN} seconds"
        raise ReportgenError(f"{cause}. Stop it, and run again. Nothing was written.") from None


def replace_files(files: Mapping[Path, bytes], removing: Iterable[Path] = ()) -> None:
    """Every file is on the disk in full before any is removed, and then they are moved into place in their order."""
    drafts = {path: path.with_name(f".{path.name}{_DRAFT}") for path in files}
    try:
        for path, draft in drafts.items():
            if path.is_dir():
                raise OSError(0, "a folder has its name", str(path))
            with draft.open("wb") as file:
                file.write(files[path])
                file.flush()
                os.fsync(file.fileno())
        for path in removing:
            path.unlink(missing_ok=True)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
