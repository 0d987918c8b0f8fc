"""Parameter values and labels: how they are read, compared, ordered and shown."""

import math
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

Value = int | float | str | bool | None
Params = dict[str, Value]
Key = int | float | str | None
Json = dict[str, Any]

YES, NO = (1, "true", "yes"), (0, -1, "false", "no")  # as keys
NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_REPEATS = ("seed", "fold", "date", "day", "repeat", "rep", "replicate", "resample", "kfold")
_REPEAT_NAMES = ("random_state", "fold_id", "fold_idx", "fold_index", "cv", "week", "month")
_WORDS: dict[str, Value] = {"true": True, "false": False, "None": None, "null": None, "": None}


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
    if text.lstrip("+-").isdigit():
        return int(text)
    number = float(text)
    if not math.isfinite(number):
        return text
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def value_key(value: Value) -> Key:
    """Equal for values that count as the same. True is not 1."""
    return folded(str(value)) if isinstance(value, str | bool) else value


@lru_cache(maxsize=4096)
def label_key(text: str) -> Key:
    """Like `value_key`, but "None" is a class like any other."""
    value = parse_value(text)
    return folded(text) if value is None else value_key(value)


def target_key(name: str) -> Key:
    """Like `label_key`, but 1, true and yes are one class: files spell the positive class in all three ways."""
    return YES[0] if label_key(name) in YES else label_key(name)


def params_key(params: Mapping[str, Value]) -> frozenset[tuple[str, Key]]:
    return frozenset((name, value_key(value)) for name, value in params.items())


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def ascending(value: Value) -> tuple[int, float, list[str]]:
    """A sort key: numbers, then text with "fold2" before "fold10", then null."""
    if isinstance(value, int | float):
        return 0, value, []
    pieces = re.split(r"(\d+)", folded(value or ""))
    return 1 + (value is None), 0, [piece.zfill(30) if piece.isdigit() else piece for piece in pieces]


def setting_name(params: Mapping[str, Value], joiner: str = "=") -> str:
    """A setting's name, such as "svm, C=10". A model's name speaks for itself."""
    return ", ".join(
        value if name == "model" and isinstance(value, str) else f"{name}{joiner}{value}"
        for name, value in params.items()
    )


def is_repeat(name: str) -> bool:
    """Whether a parameter is named like a seed, fold or date."""
    words = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", name)
    return (words[-1].lower() in _REPEATS and words[0].lower() not in ("n", "num")) or name.lower() in _REPEAT_NAMES
