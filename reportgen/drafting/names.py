"""The pattern that a set of names share, such as "depth{depth}_lr{lr}.csv"."""

import re
from collections.abc import Sequence
from os.path import commonprefix

from reportgen.drafting.vocabulary import PARTS
from reportgen.sources.patterns import Pattern, literal
from reportgen.values import is_number, parse_value, spelling

_NUMBER = r"\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"
_DATE = r"\d{4}-\d\d-\d\d"
_SUFFIX = r"\.[A-Za-z]+(?:\.(?:gz|bz2|xz|zst|zip))?$"
# Ways to cut a name into tokens, from fine to coarse. The first that gives every name the same shape wins.
_TOKENISERS = [
    re.compile(f"{_SUFFIX}|{_DATE}|{tokens}|.")
    for tokens in (
        rf"(?<==)-?{_NUMBER}|{_NUMBER}|[^\W\d_]+",
        rf"-?{_NUMBER}|None|[^\W\d_]+?(?=None)|[^\W\d_]+",
        rf"(?<==)(?:(?!{_SUFFIX})[^,=])+(?=,|{_SUFFIX}|$)|{_NUMBER}|[^\W\d_]+",
        rf"(?<==)(?:(?!{_SUFFIX})[^_,/])+|-?{_NUMBER}|[^\W\d_]+",
        rf"{_NUMBER}|(?:(?!{_SUFFIX})[^\d/])+",
        rf"(?:(?!{_SUFFIX})[^/])+",
    )
] + [re.compile(".+")]
_FILLER = {
    "pred", "preds", "prediction", "predictions", "score", "scores", "result", "results", "out", "output", "runs",
    "test", "val", "y", "p",
}  # fmt: skip


def shared_pattern(names: Sequence[str], is_path: bool, taken: Sequence[str] = ()) -> str | None:
    """A pattern that reads each name in just one way, and no two alike."""
    if not is_path:
        return _segment(names, is_path=False, used=list(taken), fields={})
    used, fields = list(taken), dict[tuple[str, ...], str]()
    levels = zip(*(name.split("/") for name in names), strict=True)
    segments = [_segment(level, is_path=True, used=used, fields=fields) for level in levels]
    return None if None in segments else "/".join(segment or "" for segment in segments)


def one_field_pattern(names: Sequence[str], field: str) -> str:
    """What the names start and end with, and a field for the rest."""
    head, _, tail = _trimmed(tuple(names))
    return f"{literal(head)}{{{field}}}{literal(tail)}"


def _segment(names: Sequence[str], is_path: bool, used: list[str], fields: dict[tuple[str, ...], str]) -> str | None:
    for tokeniser in _TOKENISERS:
        rows, trial = [tokeniser.findall(name) for name in names], dict(fields)
        has_two_endings = len({row[-1] for row in rows if len(row) > 1 and re.fullmatch(_SUFFIX, row[-1])}) > 1
        if len(set(map(len, rows))) > 1 or (has_two_endings and is_path):
            continue
        if _tells_apart(text := _pattern(rows, list(used), trial), set(names), is_path):
            fields |= trial
            used += trial.values()
            return text
    return None


def _pattern(rows: list[list[str]], used: list[str], fields: dict[tuple[str, ...], str]) -> str:
    text = since_field = ""
    for tokens in zip(*rows, strict=True):
        if len(set(tokens)) == 1:
            text, since_field = text + literal(tokens[0]), since_field + tokens[0]
            continue
        head, values, tail = _trimmed(tokens)
        if values not in fields:  # the same values again, as in a folder and its file, are the same parameter
            fields[values] = _unused(_field_name(since_field + head, values), used)
        text, since_field = f"{text}{literal(head)}{{{fields[values]}}}{literal(tail)}", tail
    return text


def _trimmed(tokens: tuple[str, ...]) -> tuple[str, tuple[str, ...], str]:
    """The tokens less the whole words that they all begin or end with."""
    head = re.sub(r"[^_ =,(]*$", "", commonprefix(tokens))
    tail = re.sub(r"^[^_ ,)]*", "", commonprefix([token[len(head) :][::-1] for token in tokens])[::-1])
    return head, tuple(token[len(head) : len(token) - len(tail)] for token in tokens), tail


def _field_name(before: str, values: Sequence[str]) -> str:
    """From the words just before the value."""
    if all(re.fullmatch(_DATE, value) for value in values):
        return "date"
    if {value.lower() for value in values} <= set(PARTS):
        return "part"
    words = [word for word in re.findall(r"[^\W\d_]+", re.split(r"[/,]|\d", before)[-1]) if word.lower() not in _FILLER]
    is_numeric = any(is_number(parse_value(value)) for value in values)
    follows_a_value = before[:1] in "_-"  # as "kernel" does in C1_kernel_rbf
    if words and (is_numeric or before.endswith("=") or follows_a_value):
        is_compound = len(words) > 1 and (
            words[-2] in ("n", "max", "min", "num") or words[-1] in ("rate", "size", "decay", "state")
        )
        return "_".join(words[-2:] if is_compound else words[-1:])
    return "run" if is_numeric else "model"


def _unused(name: str, used: list[str]) -> str:
    candidates = (name, *(f"{name}{number}" for number in range(2, 200)))
    unused = next(candidate for candidate in candidates if candidate not in (*used, "class"))
    used.append(unused)
    return unused


def _tells_apart(text: str, names: set[str], is_path: bool) -> bool:
    pattern = Pattern.parse(text, is_path)
    unambiguous = [readings[0] for name in names if len(readings := pattern.readings(name, {})) == 1]
    keys = {tuple(spelling(parse_value(value)) for value in reading.values()) for reading in unambiguous}
    return len(keys) == len(names)
