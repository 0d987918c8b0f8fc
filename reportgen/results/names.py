"""What every output calls the parameters, their values and the settings: short, and never the same for two."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from os.path import commonprefix

from reportgen.results.setting import SettingId
from reportgen.values import Params, Value
from reportgen.wording import PIECE, shortened

_FEWEST_DIGITS, _ALL_DIGITS = 3, 17
_LONG_VALUE, _WORDY_VALUE, _LONGEST_VALUE = 24, 32, 48  # characters
_WORTH_CUTTING = 7
_BEFORE_A_PART = re.compile(r"(?<=[^_]__)(?=\w)|(?<=\D\.)(?=\w)|(?<=\d\.)(?=[^\W\d])")
_SAYS_NOTHING = re.compile(r"(?<=\w)(\.|__)(name|type|kind|_target_|value|enabled|id|class)$", re.IGNORECASE)


class Names:
    def __init__(self, settings: Iterable[Params]) -> None:
        settings = list(settings)
        values: dict[str, dict[Value, None]] = {}
        for params in settings:
            for name, value in params.items():
                values.setdefault(name, {})[value] = None
        self._parameters = _short_parameters(values)
        self._words = {
            name: _short_values([own for own in found if isinstance(own, str)]) for name, found in values.items()
        }
        self._digits = _digits(settings, [name for name, found in values.items() if any(map(_may_round, found))])
        self._settings: dict[SettingId, str] = {}

    def parameter(self, name: str) -> str:
        return self._parameters.get(name, name)

    def value(self, name: str, value: Value) -> str:
        if isinstance(value, str):
            return self._words.get(name, {}).get(value) or shortened(value, _LONGEST_VALUE)
        return _number(value, self._digits.get(name, _FEWEST_DIGITS))

    def params(self, params: Params, joiner: str = "=", bare: Collection[str] = ("model",)) -> str:
        """The words that are values of the `bare` parameters speak for themselves."""
        return ", ".join(
            ("" if name in bare and isinstance(value, str) else self.parameter(name) + joiner) + self.value(name, value)
            for name, value in params.items()
        )

    def setting(self, setting: SettingId) -> str:
        if setting not in self._settings:
            self._settings[setting] = (self.params(setting.params) or setting.score_name) + setting.suffix
        return self._settings[setting]

    def are_exact(self, params: Params) -> bool:
        return all(self.value(name, value) == str(value) for name, value in params.items())


def _short_parameters(names: Collection[str]) -> dict[str, str]:
    """The shortest ending of each that no other has: `model.optimizer.lr` is `lr`, and `model.head.name` is `head`."""

    def endings(name: str) -> list[str]:
        stem = _SAYS_NOTHING.sub("", name)
        own = [whole[at.start() :] for whole in (name, stem) for at in _BEFORE_A_PART.finditer(whole)]
        parts = _BEFORE_A_PART.split(stem)
        own += [part + parts[-1] for part in parts[:-2]]  # without the middle, as in encoder.dropout
        return sorted(
            {stem, name, *own} - {name.removeprefix(stem).lstrip("._")},
            key=lambda ending: (len(_BEFORE_A_PART.split(ending)), not name.endswith(ending), len(ending), ending),
        )

    options = {name: [ending for ending in endings(name) if not ending.isdigit()] for name in names}
    uses = Counter(ending for own in options.values() for ending in own)
    return {name: next((ending for ending in own if uses[ending] == 1), name) for name, own in options.items()}


def _short_values(texts: list[str]) -> dict[str, str]:
    """Long ones lose the folders or package that they share and then, if need be, their shared words."""
    short = texts
    if max(map(len, texts), default=0) > _LONG_VALUE and len(texts) > 1:
        shared = re.match(r".*(/|(?<!\d)\.)|", commonprefix([text[:-1] for text in texts]))
        cut = shared.end() if shared and " " not in shared[0] else 0
        short = [text[cut:] for text in texts]
        if max(map(len, short)) > _WORDY_VALUE and not any(text.startswith(("{", "[", "(")) for text in short):
            short = _without_shared_words(short)
    seen: Counter[str] = Counter()
    names = {}
    for text, own in zip(texts, short, strict=True):
        seen[own := shortened(" ".join(own.split()), _LONGEST_VALUE) or "(empty)"] += 1
        names[text] = own if seen[own] == 1 else f"{own} ({seen[own]})"
    return names


def _without_shared_words(texts: list[str]) -> list[str]:
    words = [PIECE.findall(text) for text in texts]
    spare = min(map(len, words)) - 1  # each keeps a word
    head = min(len(commonprefix(words)), spare)
    tail = min(len(commonprefix([own[::-1] for own in words])), spare - head)
    while head and words[0][head - 1].isalnum():  # v2 is one word
        head -= 1
    while tail and words[0][-tail].isalnum():
        tail -= 1
    head = head if len("".join(words[0][:head])) >= _WORTH_CUTTING else 0
    tail = tail if len("".join(words[0][::-1][:tail])) >= _WORTH_CUTTING else 0
    before, after = "…" if head else "", "…" if tail else ""
    return [before + "".join(own[head : len(own) - tail]) + after for own in words]


def _may_round(value: Value) -> bool:
    return _number(value, _FEWEST_DIGITS) != str(value)


def _digits(settings: list[Params], names: list[str]) -> dict[str, int]:
    """The fewest significant digits, for each of these parameters, that keep the settings apart."""

    def distinct(digits: Mapping[str, int]) -> int:
        rounded = (
            ((name, _number(value, digits.get(name, _ALL_DIGITS))) for name, value in params.items())
            for params in settings
        )
        return len(set(map(frozenset, rounded)))

    digits = dict.fromkeys(names, _FEWEST_DIGITS)
    if not names or distinct(digits) == len(settings):
        return digits
    wanted, digits = distinct({}), dict.fromkeys(names, _ALL_DIGITS)
    for name in names:
        digits[name] = next(n for n in range(_FEWEST_DIGITS, _ALL_DIGITS + 1) if distinct(digits | {name: n}) == wanted)
    return digits


def _number(value: Value, digits: int) -> str:
    """Whole numbers stay whole, and one digit over is not worth rounding away: 0.03125 stays as it is."""
    if not isinstance(value, float) or not math.isfinite(value) or digits >= _ALL_DIGITS:
        return str(value)
    if float(f"{value:.{digits + 1}g}") == value:
        return str(value) if len(str(value)) < digits + 10 else repr(value + 0)
    if 10**digits <= abs(value) < 1e9:
        return f"{value:.0f}"
    is_noise = math.isclose(float(plain := f"{value:.{digits}g}"), value, rel_tol=1e-7)  # as in 0.30000000000000004
    return plain if is_noise else f"{value:#.{digits}g}".removesuffix(".")
