"""Which rows are positive."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.config.predictions import MOST_CLASSES, PredictionsConfig
from reportgen.deploy.transform import ScoreTransform
from reportgen.errors import InputError, listing
from reportgen.sources.tables.column import BLANKS, Categories, Column
from reportgen.sources.tables.vectors import as_lists, one_hot_positions
from reportgen.values import NO, OBVIOUS_PAIRS, YES, Key, ascending, by_label, folded, label_key, parse_value

POSITIVE, NEGATIVE, MISSING = 0, 1, -1
_REST = "rest"


@dataclass(frozen=True, eq=False)
class Coding:
    """The class of each label value, as an index into `classes`. Of two, the positive is first; more are by name."""

    classes: tuple[str, ...]
    codes: dict[Key, int]
    found: tuple[str, ...]
    class_codes: dict[str, str]  # the names for which labels and answers are codes
    is_multilabel: bool = False

    @classmethod
    def of(
        cls,
        column: Column,
        found: dict[Key, str],
        entry: PredictionsConfig,
        scored: tuple[str, ...],
        is_multilabel: bool,
    ) -> Self:
        """`scored` are the classes that have scores of their own, if any do."""
        if max(len(found), len(scored)) > MOST_CLASSES:
            cause = f"there are more classes than the limit of {MOST_CLASSES:,}"
            raise InputError(column.places.file, cause, f"Check that {column.name!r} is the column of true classes.")
        if is_multilabel and (not scored or entry.softmax):
            cause = f"a row may have several labels in {column.name!r}, so each needs a score of its own"
            fix = "Remove `softmax`." if scored else 'Name them as in `score: "p_{class}"`, or name one label’s column.'
            raise InputError(column.places.file, cause, fix)
        if not is_multilabel and (entry.positive or not scored or max(len(found), len(scored)) <= 2):
            return cls._binary(column, found, entry, has_class_scores=len(scored) > 2)
        scored = tuple(sorted(scored, key=lambda name: ascending(parse_value(name))))  # whatever the columns' order
        codes = {key: code for code, key in enumerate(by_label(scored))}
        if unscored := [text for text in found.values() if label_key(text, codes) not in codes]:
            cause = f"there is no score for the class {listing(unscored)}, only for {listing(scored)}"
            fix = "Spell the classes like the labels, give the name for each code under `classes`, or set `positive`."
            fix = "Spell them alike, or list the labels that count under `classes`." if is_multilabel else fix
            raise InputError(column.places.file, cause, fix)
        return cls(scored, codes, tuple(found.values()), entry.class_codes, is_multilabel)

    @property
    def is_multiclass(self) -> bool:
        """Whether each class is a target, with a score of its own."""
        return len(self.classes) > 2 or self.is_multilabel

    @classmethod
    def _binary(cls, column: Column, found: dict[Key, str], entry: PredictionsConfig, has_class_scores: bool) -> Self:
        has_rest = [folded(text) for text in entry.negative] == [_REST] or (has_class_scores and not entry.negative)

        def keyed(texts: Sequence[str]) -> dict[Key, str]:
            return {label_key(text, found): text for text in renamed(texts, entry.class_codes)}

        negative = {} if has_rest else keyed(entry.negative)
        positive = keyed(entry.positive) or _obvious_positive(found, negative, entry.class_codes)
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
            raise error(problem, "List each under `positive`, `negative` or `ignore`, or set `negative: rest`.")
        if has_rest and (
            twins := [
                text for text in others.values() if re.fullmatch(r"\d+\.00+", text) and label_key(text) in positive
            ]
        ):
            raise error(f"{listing(twins)} is the positive label, spelt another way", "List it under `positive` too.")
        names = " or ".join(found.get(key, text) for key, text in positive.items())
        other = next(iter(others.values())) if len(others) == 1 else "other"
        codes = dict.fromkeys([*others, *negative], NEGATIVE) | dict.fromkeys(positive, POSITIVE)
        return cls((names, other), codes, tuple(found.values()), entry.class_codes)

    def truth(self, labels: Categories) -> Ints:
        targets = [self.codes.get(label_key(text, self.codes), MISSING) for text in labels.texts]
        return labels.map(targets, np.int8 if len(self.classes) < 128 else np.int16)

    def answers(self, column: Column) -> tuple[Floats, ScoreTransform]:
        """Predicted labels as scores: 1 for positive, 0 for negative and NaN for none."""
        given = class_categories(column, self.class_codes)
        found = {label_key(text, self.codes): text for text in distinct_labels(given.texts, self.found).values()}
        codes = self.codes if found.keys() <= self.codes.keys() else self._yes_no_codes(found)
        if unknown := [text for key, text in found.items() if key not in codes]:
            cause = f"column {column.name!r} holds {listing(unknown)}, but the labels are {listing(self.found)}"
            fix = "Spell the answers like the labels, or list them under `negative`. For scores, use `score`."
            raise column.error((given.codes == given.texts.index(unknown[0])).argmax(), cause, fix)
        scores = [1.0 - codes.get(label_key(text, codes), np.nan) for text in given.texts]
        sides = {str(key): side for key, side in codes.items()}
        sides |= {
            code: codes[key] for code, name in self.class_codes.items() if (key := label_key(name, codes)) in codes
        }
        yes, no = (tuple(text for text, own in sides.items() if own == side) for side in (POSITIVE, NEGATIVE))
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
    spellings = by_label(text for text in texts if folded(text) not in blanks)
    return dict(sorted(spellings.items(), key=lambda item: ascending(parse_value(item[1]))))


def renamed(texts: Sequence[str], class_codes: dict[str, str]) -> list[str]:
    """With each code as its name."""
    if not class_codes:
        return list(texts)
    codes = by_label(class_codes)
    return [class_codes[codes[key]] if (key := label_key(text, codes)) in codes else text for text in texts]


def as_names(texts: Sequence[str], class_codes: dict[str, str]) -> list[str]:
    """Of the classes that have scores, which may go by their names already."""
    names = by_label(class_codes.values())
    return list(texts) if all(label_key(text, names) in names for text in texts) else renamed(texts, class_codes)


def class_categories(column: Column, class_codes: dict[str, str]) -> Categories:
    found = (one_hot_positions(column) if as_lists(column.cells).dtype.is_nested() else column).categories()
    return Categories(found.codes, renamed(found.texts, class_codes)) if class_codes else found


def ignored_rows(column: Column, entry: PredictionsConfig) -> Bools:
    found = class_categories(column, entry.class_codes)
    keys = by_label(found.texts)
    ignored = {label_key(text, keys) for text in renamed(entry.ignore, entry.class_codes)}
    is_ignored: Bools = np.array([label_key(text, keys) in ignored for text in found.texts])[found.codes]
    return is_ignored


def _obvious_positive(found: dict[Key, str], negative: dict[Key, str], class_codes: dict[str, str]) -> dict[Key, str]:
    for pair in OBVIOUS_PAIRS:
        yes, no = map(label_key, renamed([str(key) for key in pair], class_codes))
        if found.keys() == {yes, no} and yes not in negative:
            return {yes: found[yes]}
    return {}


def _as_spelt(named: dict[Key, str], found: dict[Key, str]) -> dict[Key, str]:
    """`positive: 1` names the True of labels that are True and False."""
    if named.keys() <= found.keys():
        return named
    for pair, other in product(OBVIOUS_PAIRS, repeat=2):
        for ours, theirs in zip(pair, other, strict=True):
            if found.keys() == set(pair) and named.keys() == {theirs} and theirs not in found:
                return {ours: found[ours]}
    return named
