"""Telling reportgen's outputs, of any release, from a user's files of the same names."""

import re
import zlib
from contextlib import suppress

_MARKS = {
    "report.html": rb'<meta name="generator" content="reportgen ',
    "results.json": rb'^\{\s*"format": ?\d+,',
    "rule.json": rb'^\{\s*"format": ?\d+,',
    "settings.csv": rb"^(\xef\xbb\xbf)?rank,name\b",
    "summary.md": rb"(?s)^# .*?\n\n[^\n]+: \*\*[^\n]+\*\*\n\n",
    "report.pdf": rb"/Creator ?\(reportgen ",
}
_PACKED = re.compile(rb"/Type /ObjStm[^>]*>>\s*stream\r?\n")


def is_own(name: str, content: bytes) -> bool:
    if name == "report.pdf" and (packed := _PACKED.search(content)):
        with suppress(zlib.error):
            content = zlib.decompressobj().decompress(content[packed.end() :], 1 << 24)
    return bool(re.search(_MARKS[name], content))
