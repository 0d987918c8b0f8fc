"""Files on this machine, or anywhere that fsspec reaches."""

import glob
import os
import re
import string
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import quote

from reportgen.errors import ReportgenError
from reportgen.extras import imported


class Stamp(NamedTuple):
    """It differs whenever a file has been written to."""

    modified: float | None
    size: int
    version: object


class Local:
    def open(self, location: str) -> IO[bytes]:
        return open(location, "rb")

    def stamp(self, location: str) -> Stamp:
        status = os.stat(location)
        return Stamp(status.st_mtime, status.st_size, (status.st_mtime_ns, status.st_ctime_ns, status.st_ino))

    def is_folder(self, location: str) -> bool:
        return os.path.isdir(location)

    def exists(self, location: str) -> bool:
        return os.path.exists(location)

    def files_under(self, location: str) -> list[str]:
        paths = (
            Path(folder, name)
            for folder, _, names in os.walk(location, onerror=_raise, followlinks=True)
            for name in names
        )
        return [path.relative_to(location).as_posix() for path in paths]

    def find(self, folder: Path, pattern: str) -> list[str]:
        """The paths that a glob matches, spelt as the glob is."""
        return sorted(path.replace(os.sep, "/") for path in glob.glob(pattern, root_dir=folder))


class Remote(Local):
    def open(self, location: str) -> IO[bytes]:
        with reaching(location) as (system, path):
            return BytesIO(system.cat_file(path))

    def stamp(self, location: str) -> Stamp:
        with reaching(location) as (system, path):
            info = system.info(path)
            version = [str(info.get(key)) for key in ("ETag", "etag", "mtime", "generation")]
            try:
                return Stamp(system.modified(path).timestamp(), info["size"], version)
            except NotImplementedError:
                from email.utils import mktime_tz, parsedate_tz

                told = parsedate_tz(info.get("Last-Modified", ""))  # by a web server
                return Stamp(told and mktime_tz(told), info["size"], version)

    def is_folder(self, location: str) -> bool:
        with reaching(location) as (system, path):
            return not is_http(location) and bool(system.isdir(path))

    def exists(self, location: str) -> bool:
        with reaching(location) as (system, path):
            return bool(system.exists(path))

    def files_under(self, location: str) -> list[str]:
        with reaching(location) as (system, path):
            return [found.removeprefix(path).lstrip("/") for found in system.find(path)]

    def find(self, folder: Path, pattern: str) -> list[str]:
        with reaching(pattern) as (system, path):
            start, root = _plain_folder(pattern), _plain_folder(path)
            return sorted(start + found.removeprefix(root) for found in system.glob(path))


def _plain_folder(pattern: str) -> str:
    """A glob's folders before any star or escape, which its matches spell as it does."""
    return re.split(r"[*\[]", pattern)[0].rpartition("/")[0]


def _raise(error: OSError) -> None:
    raise error


def is_url(location: str) -> bool:
    return "://" in location


def is_http(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def storage_for(location: str) -> Local:
    return Remote() if is_url(location) else Local()


@contextmanager
def reaching(url: str) -> Iterator[tuple[Any, str]]:
    """A URL's file system and path. Each back end has errors of its own, and all become OSError."""
    fsspec = imported("fsspec", "remote")
    try:
        if not is_http(url):
            yield fsspec.core.url_to_fs(url, use_listings_cache=False)
        elif "?" in url:  # a signature holds for the address as it is spelt, and aiohttp would respell it
            yield fsspec.filesystem("http", encoded=True), quote(url, safe=string.punctuation)
        else:
            yield fsspec.core.url_to_fs(url)
    except ImportError as error:
        raise ReportgenError(f"{url.partition(':')[0]}:// needs another package: {error}") from None
    except Exception as error:  # only its kind is told: its text may hold a signed address
        raise OSError(0, "not found" if isinstance(error, FileNotFoundError) else type(error).__name__) from None
