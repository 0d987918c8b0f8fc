"""Whether polars can be trusted with a text file, told from its bytes without parsing them."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np

from reportgen.arrays import Ints

_NEWLINE, _QUOTE = b'\n"'
_CHUNK = 1 << 18
_SAMPLE, _SAMPLE_EVERY = 512, 65_521  # bytes; a prime, so as not to fall in step with the rows
_CELL, _NEGLIGIBLE = 16, 1 << 25  # bytes of memory


def is_hollow(data: bytes, separator: str, width: int, columns: int) -> bool:
    """Whether a sample has so many empty or short lines that polars, which pads each to a row, would far outgrow it."""
    if len(data) * columns * _CELL < _NEGLIGIBLE:
        return False
    starts, mark, filler = range(0, len(data), _SAMPLE_EVERY), separator.encode(), f' \t\r"{separator}'.encode()
    pieces = [data[start : start + _SAMPLE] for start in starts]
    most_lines = 2 * sum(map(len, pieces)) / (columns * _CELL)
    if sum(piece.count(b"\n") for piece in pieces) <= most_lines:
        return False

    def is_wasteful(samples: Iterable[bytes]) -> bool:
        lines = (line for sample in samples for line in sample.split(b"\n")[1:-1])
        hollow = sum(line.count(mark) < width - 1 or not line.strip(filler) for line in lines)
        return hollow > most_lines

    # Lines within a quoted cell are no rows. Telling which they are takes a pass over the file, so it comes second.
    quotes = accumulate((data.count(b'"', start, start + _SAMPLE_EVERY) for start in starts), initial=0)
    unquoted = (b"_".join(piece.split(b'"')[seen % 2 :: 2]) for piece, seen in zip(pieces, quotes, strict=False))
    return is_wasteful(pieces) and (count_of(data, _QUOTE) % 2 == 1 or is_wasteful(unquoted))


def _chunks(data: bytes) -> Iterator[Ints]:
    whole = np.frombuffer(data, np.uint8)
    return (whole[start : start + _CHUNK] for start in range(0, len(whole), _CHUNK))


def count_of(data: bytes, byte: int) -> int:
    return sum(int(np.count_nonzero(chunk == byte)) for chunk in _chunks(data))


def row_offsets(data: bytes, separator: int, width: int) -> range | Ints | None:
    """Each row's line, counted from the one after the header; None unless every row has `width` fields.

    polars pads short rows and, when it reads only some columns, lets long ones through.
    """
    quoted = b'"' in data
    if quoted and _has_stray_quotes(data, separator):
        return None
    found, row_ends, lines, is_open = [], [], 0, False
    for chunk in _chunks(data):
        is_mark = (chunk == separator) | (chunk == _NEWLINE)
        marks = chunk.compress(is_mark | (chunk == _QUOTE) if quoted else is_mark)
        if quoted and len(marks):
            is_quote = marks == _QUOTE
            inside = np.logical_xor.accumulate(is_quote) ^ is_open
            ends_row = ~inside.compress(marks == _NEWLINE)
            row_ends.append(ends_row.nonzero()[0] + lines)
            marks, lines, is_open = marks.compress(~(inside | is_quote)), lines + len(ends_row), bool(inside[-1])
        found.append(marks)
    is_unended = int(data[-1] != _NEWLINE and not is_open)
    marks = np.concatenate([*found, np.full(is_unended, _NEWLINE, np.uint8)])
    offsets = np.concatenate([*row_ends, np.full(is_unended, lines)])[:-1] if quoted else None
    rows = len(marks) // width
    if marks.tobytes() != (bytes([separator]) * (width - 1) + b"\n") * rows:
        return None
    return range(rows - 1) if offsets is None else offsets


def _has_stray_quotes(data: bytes, separator: int) -> bool:
    """Whether a quote opens or closes inside a cell, as in 5" disk. polars would swallow the rows up to the next."""
    whole = np.frombuffer(data, np.uint8, offset=len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0)
    is_edge, seen = np.isin(np.arange(256), [separator, *b'\r\n"']), 0
    for start in range(0, len(whole), _CHUNK):
        quotes = (whole[start : start + _CHUNK] == _QUOTE).nonzero()[0] + start
        beside = np.concatenate([quotes[seen % 2 :: 2] - 1, quotes[1 - seen % 2 :: 2] + 1])
        if not is_edge[whole.take(beside, mode="clip")].all():
            return True
        seen += len(quotes)
    return False
