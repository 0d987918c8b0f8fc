"""Parameter values and labels: how they are read, compared, ordered and shown.

Two values are the same setting if their `value_key` is equal, and two labels the same class if their `label_key` is.
Both tell 1.10 from 1.1 only once a set of values has been settled: by `sources.parameters.settled`, or `by_label`.
That goes by `spelling` and `meaning`, and so does `as_found`, which looks a config's value up in the data.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeGuard

Value = int | float | str | bool | None
Params = dict[str, Value]
StoredParams = dict[str, Any]  # the same, in a type that lets the cache give back a `Spelt` number
Key = int | float | str | None
Json = dict[str, Any]

YES, NO = (1, "true", "yes"), (0, -1, "false", "no")  # as keys
OBVIOUS_PAIRS: tuple[tuple[Key, Key], ...] = ((1, 0), (1, -1), ("true", "false"), ("yes", "no"))
NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_REPEATS = ("seed", "fold", "date", "day", "repeat", "rep", "replicate", "resample", "kfold")
_REPEAT_NAMES = ("random_state", "fold_id", "fold_idx", "fold_index", "cv", "week", "month")
_WORDS: dict[str, Value] = {"true": True, "false": False, "None": None, "null": None, "": None}


class Spelt:
    """A number that is shown as it was written, such as 1e-3 or 007."""

    text: str

    def __repr__(self) -> str:
        return self.text

    __str__ = __repr__


class _SpeltInt(Spelt, int):
    pass


class _SpeltFloat(Spelt, float):
    pass


def folded(text: str) -> str:
    """Text as it is compared: trimmed, ignoring case and the forms of its characters."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def parse_value(raw: object) -> Value:
    """What a scalar means: "1e-3" is a number, "True" a boolean and "None" null."""
    if raw is None or isinstance(raw, bool):
        return raw
    return _read(str(raw).strip())


@lru_cache(maxsize=4096)
def _read(text: str) -> Value:
    if len(text) > 300 or not NUMBER.fullmatch(text) or re.fullmatch(r"\d{3,}e\d{2,}", text):  # a commit's hash
        return _WORDS.get(text, _WORDS.get(text.lower(), text))
    number = int(text) if text.lstrip("+-").isdigit() else float(text)
    if isinstance(number, float) and not math.isfinite(number):
        return text
    number = int(number) if number == int(number) and abs(number) < 1e15 else number
    if (text := text.removesuffix(".0") or "0") == str(number):
        return number
    spelt = _SpeltInt(number) if isinstance(number, int) else _SpeltFloat(number)
    spelt.text = text
    return spelt


def plain_value(value: Value) -> Value:
    """Without its spelling."""
    return value + 0 if isinstance(value, _SpeltInt | _SpeltFloat) else value


def plain_params(params: Mapping[str, Value]) -> Params:
    return {name: plain_value(value) for name, value in params.items()}


def value_key(value: Value) -> Key:
    """Equal for values that count as the same. True is not 1, and the text "1.10" is not 1.1."""
    if not isinstance(value, str | bool):
        return plain_value(value)
    number = parse_value(value)
    return number if type(number) in (int, float) else folded(str(value))


def params_key(params: Mapping[str, Value]) -> frozenset[tuple[str, Key]]:
    return frozenset((name, value_key(value)) for name, value in params.items())


def meaning(value: Value) -> Key:
    """Equal for any two spellings of a number."""
    return value_key(parse_value(value) if isinstance(value, str) and NUMBER.fullmatch(value) else value)


def spelling(value: Value) -> Key:
    """Equal only for values that are written alike, but for case and a final .0."""
    return value_key(value.text if isinstance(value, Spelt) else value)


def spells_a_number_twice(values: Iterable[Value]) -> bool:
    values = list(values)
    return len(set(map(meaning, values))) < len(set(map(spelling, values)))


def as_text_values(values: Iterable[Value]) -> list[Value]:
    return [str(value) if is_number(value) else value for value in values]


def as_found(wanted: Sequence[Value], found: Iterable[Value]) -> list[Value]:
    """Each wanted value as the data has it: the one written alike, else the same number, else as it was."""
    by_spelling = {spelling(value): value for value in found}
    claimed = set(map(spelling, wanted))
    by_meaning = {meaning(value): value for key, value in by_spelling.items() if key not in claimed}
    return [
        by_spelling[key] if (key := spelling(value)) in by_spelling else by_meaning.pop(meaning(value), value)
        for value in wanted
    ]


def label_key(text: str, among: Container[Key] = ()) -> Key:
    """Like `value_key`, but "None" is a class like any other. The keys `among` may tell 1.10 from 1.1."""
    as_written, meant = _label_keys(text)
    return as_written if as_written in among else meant


def written_label_key(text: str) -> Key:
    """Equal only for labels that are written alike."""
    return _label_keys(text)[0]


@lru_cache(maxsize=4096)
def _label_keys(text: str) -> tuple[Key, Key]:
    value = parse_value(text)
    return (folded(text), folded(text)) if value is None else (spelling(value), value_key(value))


def by_label(texts: Iterable[str]) -> dict[Key, str]:
    """The first of each label, by its key. Two spellings of a number are two labels."""
    return dict(_by_label(tuple(texts)))


@lru_cache(maxsize=32)  # the files of a sweep have the same labels
def _by_label(texts: tuple[str, ...]) -> dict[Key, str]:
    written: dict[Key, str] = {}
    for text in texts:
        written.setdefault(written_label_key(text), text)
    meant = Counter(map(label_key, written.values()))
    return {key if meant[label_key(text)] > 1 else label_key(text): text for key, text in written.items()}


def target_key(name: str) -> Key:
    """Like `label_key`, but 1, true and yes are one class: files spell the positive class in all three ways."""
    return YES[0] if label_key(name) in YES else label_key(name)


def is_obvious_pair(labels: Iterable[Key]) -> bool:
    """Whether these are two classes of which the positive goes without saying, such as 1 and 0."""
    return set(labels) in map(set, OBVIOUS_PAIRS)


def is_number(value: Value) -> TypeGuard[int | float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def ascending(value: Value) -> tuple[int, float, list[str]]:
    """A sort key: numbers, then text with "fold2" before "fold10", then null."""
    if isinstance(value, int | float):
        return 0, value, []
    pieces = re.split(r"(\d+)", folded(value or ""))
    return 1 + (value is None), 0, [piece.zfill(30) if piece.isdigit() else piece for piece in pieces]


def setting_name(params: Mapping[str, Value]) -> str:
    """A setting's name, such as "svm, C=10". A model's name speaks for itself."""
    return ", ".join(
        value if name == "model" and isinstance(value, str) else f"{name}={value}" for name, value in params.items()
    )


def is_repeat(name: str) -> bool:
    """Whether a parameter is named like a seed, fold or date."""
    words = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", name)
    return (words[-1].lower() in _REPEATS and words[0].lower() not in ("n", "num")) or name.lower() in _REPEAT_NAMES
