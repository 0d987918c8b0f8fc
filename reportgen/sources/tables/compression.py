"""Compressed files, and zip archives of one file."""

import io
import re
from zipfile import ZipFile

from reportgen.errors import InputError, listing

_ENDING = re.compile(r"\.(gz|gzip|bz2|xz|zst|zstd|zip)$", re.I)
_GZIP = b"\x1f\x8b"


def without_compression(file: str) -> str:
    return _ENDING.sub("", file)


def unpacked(data: bytes, file: str, real_name: str) -> tuple[bytes, str]:
    """The content, and the name that tells its format."""
    if not (_ENDING.search(real_name) or data.startswith(_GZIP)):
        return data, real_name
    from xopen import xopen

    try:
        if real_name.lower().endswith(".zip"):
            return _only_member(ZipFile(io.BytesIO(data)), file)
        with xopen(io.BytesIO(data), "rb", threads=0) as stream:
            return stream.read(), real_name
    except InputError:
        raise
    except Exception as error:  # each codec has errors of its own
        fix = "If the file is cut off or damaged, write it again."
        raise InputError(file, f"cannot be unpacked ({str(error)[:200]})", fix) from None


def _only_member(archive: ZipFile, file: str) -> tuple[bytes, str]:
    names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|(^|/)\.", name)]
    if len(names) != 1:
        cause = f"the archive holds {listing(names, most=4) or 'nothing'}, and not one file"
        raise InputError(file, cause, "Unpack it, and name its files under `path`.")
    return archive.read(names[0]), names[0]
