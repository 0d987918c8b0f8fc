"""How a text file is laid out: its separator, its header and where its rows start."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from importlib.util import find_spec, module_from_spec
from itertools import islice
from types import ModuleType
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.sources.tables.headers import header_rank, header_row, is_fraction, rows_before_data
from reportgen.sources.tables.table import Header, Needs, named_count, needed

_SEPARATORS = ",;\t| "


def _private_csv() -> ModuleType:
    """A second instance of the parser behind `csv`, for cells of any length.

    `csv.field_size_limit` would change the limit for the whole process. CPython keeps it in the module's state,
    so this instance has a limit, and an `Error`, of its own.
    """
    spec = find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


CSV = _private_csv()


class Dialect(NamedTuple):
    header: Header
    separator: str  # a space stands for any run of spaces and tabs
    start: int  # the line that the rows start on, from 0


def split(line: str, separator: str) -> Header:
    line = line.replace("\t", " ").strip() if separator == " " else line
    return tuple(next(CSV.reader([line], delimiter=separator, skipinitialspace=True), ()))


@lru_cache(maxsize=64)
def plain_dialect(line: bytes, needs: Needs) -> Dialect | None:
    """If this first line names all that is required, in words that could not be data."""
    required = sum(need.required for need in needs)
    with suppress(UnicodeDecodeError, CSV.Error):
        for separator in () if line.startswith(b"# ") else _SEPARATORS.strip(" "):
            header = split(line.decode("utf-8-sig"), separator)
            if len(header) > 1 and named_count(header, needs) == required > 0:
                is_doubtful = any(is_fraction(header[at]) for at in needed(header, needs))
                return None if is_doubtful or not header_rank(header, needs)[1] else Dialect(header, separator, 1)
    return None


def find_dialect(lines: list[str], text: str, file: str, needs: Needs) -> Dialect:
    """From a file's first lines. A title above the header is passed over, and data never is."""
    if plain := plain_dialect(lines[0].encode(), needs) if lines[0].count('"') % 2 == 0 else None:
        return _with_row_names(plain, lines)
    if arff := _arff_dialect(lines):
        return arff
    filled = [(at, line) for at, line in enumerate(lines) if line.strip()] or [(0, "")]
    widths = {separator: _usual_width(filled, separator) for separator in _SEPARATORS}

    def rank(line: str, separator: str) -> tuple[int, bool, bool, int]:
        cells = _names(line, separator)
        named, words = header_rank(cells, needs)
        lacks_row_names = len(cells) == widths[separator] - 1 and _may_lack_row_names(line, separator)
        fits = len(cells) > 1 and (len(cells) == widths[separator] or lacks_row_names)
        fits |= len(cells) == max(widths.values()) and (len(cells) == 1 or line.startswith("# "))
        return named, fits, separator != " " and len(cells) > 1, words

    options = ((line, mark) for _, line in filled for mark in _SEPARATORS if mark in line or mark == ",")
    line, in_header = max(options, key=lambda option: rank(*option))
    separator = in_header
    if widths[separator] == 1 and max(widths.values()) == len(_names(line, separator)):
        separator = max(widths, key=widths.__getitem__)  # NumPy leaves a header as it was typed
    rows = [split(line, separator) for _, line in filled]
    place = header_row(
        rows,
        [rank(line, in_header) for _, line in filled],
        partial(_recurs, text),
        lambda at: f"{file}:{filled[at][0] + 1}",
    )
    at, line = filled[place]
    header = _names(line, in_header)
    if line.count('"') % 2:  # a name may run over several lines
        reader = CSV.reader((f"{own}\n" for own in lines[at:]), delimiter=separator, skipinitialspace=True)
        header, at = tuple(next(reader)), at + reader.line_num - 1
    return _with_row_names(Dialect(header, separator, at + 1), lines)


def given_dialect(lines: list[str], file: str, names: Header) -> Dialect:
    """For a file whose columns the config names."""
    filled = [(at, line) for at, line in enumerate(lines) if line.strip()]
    widths = {separator: _usual_width(filled, separator) for separator in ";\t,| "}  # a comma may be a decimal one
    separator = next((separator for separator, width in widths.items() if width == len(names)), None)
    if separator is None:
        cause = f"its lines have {max(widths.values())} fields, and the config names {len(names)} columns"
        raise InputError(file, cause, "Give a name for each.")
    start = rows_before_data([split(line, separator) for _, line in filled], names, file)
    return Dialect(names, separator, filled[start][0])


def _names(line: str, separator: str) -> Header:
    """Less the mark that makes a header a comment."""
    return split(re.sub(r"^[#%] +", "", line), separator)


def _usual_width(filled: Sequence[tuple[int, str]], separator: str) -> int:
    """Of the last lines. Spaces part columns only if they do so on nearly every line, and not within a few words."""
    lines = filled[-20 if separator == " " else -5 :]
    widths = [len(split(line, separator)) if separator in line or separator == " " else 1 for _, line in lines]
    usual = max(reversed(widths), key=widths.count, default=0)
    return 1 if separator == " " and 1 in widths[len(widths) // 2 :] else usual


def _recurs(text: str, word: str) -> bool:
    return len(list(islice(re.finditer(rf"{re.escape(word)}(?![^,;|\s\"])", text), 3))) > 1


def _may_lack_row_names(line: str, separator: str) -> bool:
    """Decimal commas also make rows longer, and so does a last column with no name under a first that has one."""
    starts_with_id = re.match(r"(?i)\W*(\w*[_.])?(id|index|idx|name|file\w*|sample|patient|key|row)\b", line)
    return line.startswith('"') or (separator != "," and not starts_with_id)


def _with_row_names(dialect: Dialect, lines: list[str]) -> Dialect:
    """R gives the column of row names no header."""
    header, separator, start = dialect
    rows = [row for line in lines[start:] if any(row := split(line, separator))]
    names = {row[0] for row in rows if len(row) == len(header) + 1 and not is_fraction(row[0])}
    is_shifted = (
        _may_lack_row_names(lines[start - 1], separator)
        and len(names) == len(rows) > 1
        and any(row[-1].strip() for row in rows)
    )
    return dialect._replace(header=("", *header)) if is_shifted else dialect


def _arff_dialect(lines: list[str]) -> Dialect | None:
    """Weka's format declares each column on a line of its own."""
    start = next((at for at, line in enumerate(lines, 1) if line.strip().lower() == "@data"), 0)
    declared = (re.match(r"""(?i)\s*@attribute\s+(?:'(.*?)'|"(.*?)"|(\S+))""", line) for line in lines[:start])
    names = tuple("".join(found.groups("")) for found in declared if found)
    return Dialect(names, ",", start) if names else None
