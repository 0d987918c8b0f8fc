"""Writing files so that each is always whole, whatever kills the run."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from reportgen.errors import ReportgenError
from reportgen.sources.storage import is_url, reaching

_DRAFT = ".reportgen-draft"


@contextmanager
def writing_in(folders: Iterable[Path]) -> Iterator[None]:
    """Has the folders to itself, cleared of any drafts that a killed run left."""
    try:
        with ExitStack() as locks:
            for folder in sorted({folder.resolve() for folder in folders}):
                folder.mkdir(parents=True, exist_ok=True)
                locks.enter_context(FileLock(folder / ".lock"))
                for draft in folder.glob(f".*{_DRAFT}"):
                    draft.unlink()
            yield
    except OSError as error:
        raise ReportgenError(
            f"{error.filename or 'The report'}: cannot write ({error.strerror}). Nothing was written."
        ) from None


def replace_files(files: Mapping[Path, bytes | None]) -> None:
    """Every file is on the disk in full before any is moved into place. One whose content is None is removed."""
    drafts = {path: path.with_name(f".{path.name}{_DRAFT}") for path, content in files.items() if content is not None}
    try:
        for path, draft in drafts.items():
            if path.is_dir():
                raise OSError(0, "a folder has its name", str(path))
            with draft.open("wb") as file:
                file.write(files[path] or b"")
                file.flush()
                os.fsync(file.fileno())
        for path in files.keys() - drafts.keys():
            path.unlink(missing_ok=True)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def copy_to(destination: str, files: Mapping[str, bytes | None], folder: Path) -> None:
    """To a URL, or to a path relative to `folder`. An object store replaces each file whole by itself."""
    if is_url(destination) and not destination.startswith("file://"):
        with reaching(destination) as (system, root):
            for name, content in files.items():
                path = f"{root.rstrip('/')}/{name}"
                if content is not None:
                    system.pipe_file(path, content)
                elif system.exists(path):
                    system.rm_file(path)
    else:
        target = folder / Path(destination.removeprefix("file://")).expanduser()
        with writing_in([target]):
            replace_files({target / name: content for name, content in files.items()})
