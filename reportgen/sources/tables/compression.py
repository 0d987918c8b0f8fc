"""Compressed files, zip archives of one file, and the limit on what any file may expand to."""

import bz2
import copy
import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, ZipFile, ZipInfo, is_zipfile

from reportgen.errors import InputError, listing

MOST_BYTES, MOST_TIMES = 10**9, 100  # a file may expand past either, but not past both
_ENDING = re.compile(r"\.(gz|gzip|bz2|xz|zst|zstd|zip)$", re.I)
_GZIP = b"\x1f\x8b"
_CHUNK = 1 << 20
_ALWAYS_KEPT = 1 << 26  # bytes, however well they were packed
_BEST_DEFLATE = 1032  # times; the format allows no more

Chunks = Callable[[io.BytesIO], Iterator[bytes]]


class Allowance(NamedTuple):
    """What a file may expand to. It goes by the size as stored, however many layers are inside."""

    file: str
    stored: int

    def covers(self, size: int) -> bool:
        return size <= max(MOST_BYTES, MOST_TIMES * self.stored)

    def require(self, size: int) -> None:
        if not self.covers(size):
            cause = f"it expands past the limit of {MOST_BYTES / 1e9:g} GB and {MOST_TIMES} times its size"
            raise InputError(self.file, cause, "If it really holds so much, split it, or save it as uncompressed CSV.")


def without_compression(file: str) -> str:
    return _ENDING.sub("", file)


def unpacked(data: bytes, file: str, real_name: str) -> tuple[bytes, str]:
    """The content, and the name that tells its format."""
    if not (_ENDING.search(real_name) or data.startswith(_GZIP)):
        return data, real_name
    with _explaining_damage(file):
        if not real_name.lower().endswith(".zip"):
            return _gathered(_stream_chunks, data, file), real_name
        member = _only_member(ZipFile(io.BytesIO(data)), file)
        Allowance(file, len(data)).require(member.file_size)
        return _gathered(lambda packed: _member_chunks(ZipFile(packed), member), data, file), member.filename


def check_archive(data: bytes, allowance: Allowance, is_numpy: bool) -> None:
    """Refuses a workbook or .npz that expands too far, before a library unpacks it. Its declared sizes may lie."""
    if not (data.startswith(b"PK") and is_zipfile(io.BytesIO(data))):
        return
    with _explaining_damage(allowance.file), ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        allowance.require(sum(member.file_size for member in members))
        at_most = _BEST_DEFLATE * sum(member.compress_size for member in members)
        if all(map(_is_deflated, members)) and allowance.covers(at_most):
            return
        size = 0
        for member in members:
            if is_numpy and _is_array(archive, member):  # NumPy reads those in pieces, and stops at the declared size
                allowance.require(size := size + member.file_size)
            else:
                for chunk in _member_chunks(archive, member):
                    allowance.require(size := size + len(chunk))


@contextmanager
def _explaining_damage(file: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each codec has errors of its own
        fix = "If the file is cut off or damaged, write it again."
        raise InputError(file, f"cannot be unpacked ({str(error)[:200]})", fix) from None


def _gathered(chunks: Chunks, data: bytes, file: str) -> bytes:
    """In one pass, unless it swells at a rate that could break the limit: then it is measured before it is kept."""
    packed, content, allowance = io.BytesIO(data), io.BytesIO(), Allowance(file, len(data))
    is_measured = False
    for chunk in chunks(packed):
        content.write(chunk)
        if not is_measured and content.tell() > max(_ALWAYS_KEPT, MOST_TIMES * packed.tell()):
            size, is_measured = 0, True
            for counted in chunks(io.BytesIO(data)):
                allowance.require(size := size + len(counted))
    return content.getvalue()


def _stream_chunks(packed: io.BytesIO) -> Iterator[bytes]:
    from xopen import xopen

    with xopen(packed, "rb", threads=0) as stream:
        yield from iter(partial(stream.read, _CHUNK), b"")


def _member_chunks(archive: ZipFile, member: ZipInfo) -> Iterator[bytes]:
    """All that it really holds, whatever size it declares."""
    entry = copy.copy(member)
    entry.file_size = sys.maxsize
    if member.compress_type == ZIP_BZIP2:  # zipfile would unpack gigabytes in one step; bzip2 has its own checksums
        entry.compress_type = ZIP_STORED
        del entry.CRC
    with archive.open(entry) as opened:
        stream = bz2.BZ2File(opened) if member.compress_type == ZIP_BZIP2 else opened
        # For LZMA the size bounds what goes in, and not what comes out.
        yield from iter(partial(stream.read, 4096 if member.compress_type == ZIP_LZMA else _CHUNK), b"")


def _is_deflated(member: ZipInfo) -> bool:
    return member.compress_type in (ZIP_STORED, ZIP_DEFLATED)


def _is_array(archive: ZipFile, member: ZipInfo) -> bool:
    if not _is_deflated(member):
        return False
    with archive.open(member) as opened:
        return opened.read(6) == b"\x93NUMPY"


def _only_member(archive: ZipFile, file: str) -> ZipInfo:
    names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|(^|/)\.", name)]
    if len(names) != 1:
        cause = f"the archive holds {listing(names, most=4) or 'nothing'}, and not one file"
        raise InputError(file, cause, "Unpack it, and name its files under `path`.")
    return archive.getinfo(names[0])
