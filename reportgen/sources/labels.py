"""Which rows are positive."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.config.predictions import MOST_CLASSES, PredictionsConfig
from reportgen.deploy.transform import ScoreTransform
from reportgen.errors import InputError, listing
from reportgen.sources.tables.column import BLANKS, Categories, Column
from reportgen.values import NO, YES, Key, ascending, folded, label_key, parse_value

POSITIVE, NEGATIVE, MISSING = 0, 1, -1
OBVIOUS_PAIRS: tuple[tuple[Key, Key], ...] = ((1, 0), (1, -1), ("true", "false"), ("yes", "no"))
_REST = "rest"


@dataclass(frozen=True, eq=False)
class Coding:
    """The class of each label value, as an index into `classes`. Of two, the positive is first; more are by name."""

    classes: tuple[str, ...]
    codes: dict[Key, int]
    found: tuple[str, ...]

    @classmethod
    def of(cls, column: Column, found: dict[Key, str], entry: PredictionsConfig, scored: tuple[str, ...]) -> Self:
        """`scored` are the classes that have scores of their own, if any do."""
        if max(len(found), len(scored)) > MOST_CLASSES:
            cause = f"there are more classes than the limit of {MOST_CLASSES:,}"
            raise InputError(column.places.file, cause, f"Check that {column.name!r} is the column of true classes.")
        if entry.positive or not scored or max(len(found), len(scored)) <= 2:
            return cls._binary(column, found, entry, has_class_scores=len(scored) > 2)
        scored = tuple(sorted(scored, key=lambda name: ascending(parse_value(name))))  # whatever the columns' order
        codes = {label_key(name): code for code, name in enumerate(scored)}
        if unscored := [text for key, text in found.items() if key not in codes]:
            cause = f"there is no score for the class {listing(unscored)}, only for {listing(scored)}"
            raise InputError(
                column.places.file, cause, "Spell the classes like the labels, or name one under `positive`."
            )
        return cls(scored, codes, tuple(found.values()))

    @property
    def is_multiclass(self) -> bool:
        return len(self.classes) > 2

    @classmethod
    def _binary(cls, column: Column, found: dict[Key, str], entry: PredictionsConfig, has_class_scores: bool) -> Self:
        has_rest = [folded(text) for text in entry.negative] == [_REST] or (has_class_scores and not entry.negative)
        negative = {} if has_rest else {label_key(text): text for text in entry.negative}
        positive = {label_key(text): text for text in entry.positive} or _obvious_positive(found, negative)
        positive = _as_spelt(positive, found)
        others = {key: text for key, text in found.items() if key not in positive}

        def error(problem: str, fix: str) -> InputError:
            values = listing(found.values()) or "no values"
            return InputError(column.places.file, f"{problem}: column {column.name!r} holds {values}", fix)

        if len(found) < 2:
            raise error("two classes are needed", "Evaluate on rows that include both classes.")
        if not positive:
            more = " and set `negative: rest`" if len(found) > 2 and not entry.negative else ""
            raise error("the positive class is unclear", f"Name it under `positive`{more}.")
        absent = [text for key, text in positive.items() if key not in found]
        if len(absent) == len(positive) or (absent and has_rest):
            raise error(f"no row has the positive label {listing(absent)}", "Mend `positive`.")
        unlisted = [text for key, text in others.items() if key not in negative]
        if not has_rest and len(unlisted) > (0 if negative else 1):
            problem = f"{listing(unlisted)} is neither positive nor negative" if negative else "more than two classes"
            raise error(problem, "List each under `positive` or `negative`, or set `negative: rest`.")
        names = " or ".join(found.get(key, text) for key, text in positive.items())
        other = next(iter(others.values())) if len(others) == 1 else "other"
        codes = dict.fromkeys([*others, *negative], NEGATIVE) | dict.fromkeys(positive, POSITIVE)
        return cls((names, other), codes, tuple(found.values()))

    def truth(self, labels: Categories) -> Ints:
        targets = [self.codes.get(label_key(text), MISSING) for text in labels.texts]
        return labels.map(targets, np.int8 if len(self.classes) < 128 else np.int16)

    def answers(self, column: Column) -> tuple[Floats, ScoreTransform]:
        """Predicted labels as scores: 1 for positive, 0 for negative and NaN for none."""
        given = column.categories()
        found = distinct_labels(given.texts, self.found)
        codes = self.codes if found.keys() <= self.codes.keys() else self._yes_no_codes(found)
        if unknown := [text for key, text in found.items() if key not in codes]:
            cause = f"column {column.name!r} holds {listing(unknown)}, but the labels are {listing(self.found)}"
            fix = "Spell the answers like the labels, or list them under `negative`. For scores, use `score`."
            raise column.error((given.codes == given.texts.index(unknown[0])).argmax(), cause, fix)
        scores = [1.0 - codes.get(label_key(text), np.nan) for text in given.texts]
        yes, no = (tuple(str(key) for key, code in codes.items() if code == side) for side in (POSITIVE, NEGATIVE))
        return np.array(scores)[given.codes], ScoreTransform("answers", (column.name,), positive=yes, negative=no)

    def _yes_no_codes(self, found: dict[Key, str]) -> dict[Key, int]:
        """Answers such as true/false stand for any two labels that they cannot be confused with."""
        plain: dict[Key, int] = {key: POSITIVE if key in YES else NEGATIVE for key in (*YES, *NO)}
        clear = all(plain.get(key, code if isinstance(key, str) else None) == code for key, code in self.codes.items())
        for yes, no in OBVIOUS_PAIRS:
            if clear and found.keys() <= {yes, no}:
                return {yes: POSITIVE, no: NEGATIVE}
        return self.codes


def distinct_labels(texts: Sequence[str], declared: Sequence[str]) -> dict[Key, str]:
    """One spelling of each value, in order. NA and its like mean no label, unless the config names them."""
    blanks = BLANKS - set(map(folded, declared))
    spellings = {label_key(text): text for text in reversed(texts) if folded(text) not in blanks}
    return dict(sorted(spellings.items(), key=lambda item: ascending(parse_value(item[1]))))


def _obvious_positive(found: dict[Key, str], negative: dict[Key, str]) -> dict[Key, str]:
    pairs = (pair for pair in OBVIOUS_PAIRS if found.keys() == set(pair) and pair[0] not in negative)
    return {yes: found[yes] for yes, _ in pairs}


def _as_spelt(named: dict[Key, str], found: dict[Key, str]) -> dict[Key, str]:
    """`positive: 1` names the True of labels that are True and False."""
    if named.keys() <= found.keys():
        return named
    for pair, other in product(OBVIOUS_PAIRS, repeat=2):
        for ours, theirs in zip(pair, other, strict=True):
            if found.keys() == set(pair) and named.keys() == {theirs} and theirs not in found:
                return {ours: found[ours]}
    return named
