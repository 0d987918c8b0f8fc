"""Which column is the label, the score, the id and the fold, going by their names and their values."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.drafting.names import literal, shared_pattern
from reportgen.drafting.profile import Profile, combined, plain
from reportgen.errors import InputError, listing
from reportgen.sources.labels import OBVIOUS_PAIRS
from reportgen.values import folded, label_key, parse_value

CLEAR_LABEL = r"y_true|true_?(label|class|y)s?|(ground_?)?truth|actual\w*|obs(erved)?|gold|gt|y_(test|val|valid)"
_LABEL = (CLEAR_LABEL, r"targets?|y|outcome|response", r"labels?|class")
_ANSWER = r"(\w+_)?(pred|predict|predicted|predictions?|hat)(_?(label|class))?|y_?hat|label"
_SCORE = r"(\w+_)?(scores?|probs?|probas?|probabilit(y|ies)|logits?|preds?|predictions?|confidence|risk|p)(_\w+)?"
_FOLD = r"(cv_?|k_?)?fold(_?(id|idx|index))?|resample|cv"
_ID = r"(\w+_)?(id|uuid|key)|(row|case|sample)_?(id|index|number)?|index|idx|inst|day|date"
_SETTING = r"model(_name)?|config|setting|method|classifier|estimator|algorithm|run(_id|_name)?|variant"


def looks_like_scores(name: str) -> bool:
    return re.fullmatch(f"{_SCORE}|{_ANSWER}", plain(name)) is not None and plain(name) != "label"


def named(profiles: Sequence[Profile], name: str, flag: str, file: str) -> Profile:
    for profile in sorted(profiles, key=lambda column: column.name != name):
        if folded(profile.name) == folded(name):
            return profile
    cause = f"no column {name!r}; the columns are {listing(column.name for column in profiles)}"
    raise InputError(file, cause, f"Name one of them with {flag}.")


def label_candidates(profiles: Sequence[Profile]) -> list[Profile]:
    """The likeliest columns of true classes: by name, else by having a score for each value, else by being binary."""
    possible = [column for column in profiles if column.may_be_classes and not column.named(_FOLD)]
    unnamed = [column for column in possible if not column.named(_ANSWER)]
    tiers = (
        *([column for column in possible if column.named(pattern)] for pattern in _LABEL),
        [column for column in unnamed if class_pattern(column, profiles)],
        [column for column in unnamed if len(column.values) == 2],
    )
    return next(filter(None, tiers), [])


def class_pattern(label: Profile, profiles: Sequence[Profile]) -> str | None:
    """Such as "p_{class}", if there is such a column of numbers for every class."""
    numeric = {folded(column.name) for column in profiles if column.numbers is not None and column is not label}
    first, *rest = (str(parse_value(text) or text).removesuffix(".0") for text in label.values.values())
    for profile in profiles:
        head, found, tail = profile.name.lower().rpartition(first.lower())
        if found and all(folded(head + name + tail) in numeric for name in (first, *rest)):
            return (
                f"{literal(profile.name[: len(head)])}{{class}}{literal(profile.name[len(profile.name) - len(tail) :])}"
            )
    return None


def score_keys(label: Profile, free: Sequence[Profile], file: str, taken: Sequence[str]) -> dict[str, Any]:
    """The keys that give the scores. `free` are the columns with no other role."""
    if pattern := class_pattern(label, free):
        return {"score": pattern}
    if vectors := [column for column in free if column.is_vector]:
        return {"score": literal(min(vectors, key=lambda column: "prob" not in column.plain_name).name)}
    numeric = [column for column in free if column.numbers is not None and column.distinct > 2]
    numeric = [column for column in numeric if not column.named(_ID)]
    scores = [column for column in numeric if column.named(_SCORE)]
    scores = scores or [column for column in numeric if column.is_fractional] or numeric
    answers = [column for column in free if column.may_be_classes and column.values.keys() <= label.values.keys()]
    answers = [column for column in answers if column.named(_ANSWER)] or answers
    if len(scores) == 1:
        if answers and _is_confidence(scores[0], answers[0]):
            return {"predicted": literal(answers[0].name), "confidence": literal(scores[0].name)}
        return {"score": literal(scores[0].name)}
    key, columns = ("score", scores) if scores else ("predicted", answers)
    if len(columns) == 1:
        return {key: literal(columns[0].name)}
    pattern = shared_pattern([column.name for column in columns], is_path=False, taken=taken) if columns else None
    if pattern and not (pattern.startswith("{") and pattern.endswith("}") and pattern.count("{") == 1):
        return {key: pattern}
    found = f"it could be {listing(column.name for column in columns)}" if columns else "no column holds numbers"
    raise InputError(
        file, f"cannot tell which column is the score: {found}", "Name it with --score, or several as --score a,b."
    )


def _is_confidence(score: Profile, answer: Profile) -> bool:
    """A class's own score parts the two answers; the winning class's is high under both."""
    numbers = score.numbers
    if numbers is None or not ((numbers >= 0) & (numbers <= 1)).all():
        return False
    return bool((numbers >= 0.5 if len(answer.values) == 2 else numbers >= 0).all())


def positive_keys(label: Profile, given: str | None, is_per_class: bool, file: str) -> dict[str, Any]:
    values = label.values
    if given is not None:
        if label_key(given) not in values:
            raise InputError(
                file, f"column {label.name!r} holds {listing(values.values())}, not {given!r}", "Mend --positive."
            )
        return {"positive": given} | ({"negative": "rest"} if len(values) > 2 else {})
    if any(values.keys() == set(pair) for pair in OBVIOUS_PAIRS) or (is_per_class and len(values) > 2):
        return {}
    cause = f"cannot tell which class is positive: column {label.name!r} holds {listing(values.values())}"
    raise InputError(file, cause, "Name the one to catch with --positive.")


def find_fold(profiles: Sequence[Profile]) -> Profile | None:
    def is_fold(profile: Profile) -> bool:
        texts = [text.lower() for text in profile.values.values()]
        return len(texts) > 1 and (
            profile.named(_FOLD) or all(text.startswith(("fold", "resample", "boot")) for text in texts)
        )

    return next(filter(is_fold, profiles), None)


def find_stacked(label: Profile, profiles: Sequence[Profile]) -> list[Profile]:
    """The fewest columns that part the table into settings, each with the same labels."""
    rows = len(label.codes)

    def contingency_table(codes: np.ndarray) -> np.ndarray:
        counts = np.bincount(codes * label.distinct + label.codes, minlength=(codes.max() + 1) * label.distinct)
        return counts.reshape(-1, label.distinct)

    def is_balanced(profile: Profile) -> bool:
        found = contingency_table(profile.codes)
        return bool((found * rows == found.sum(axis=1, keepdims=True) * found.sum(axis=0)).all())

    candidates = [
        column
        for column in profiles
        if 1 < column.distinct <= rows / 4 and column.distinct * label.distinct < 1e7 and is_balanced(column)
    ]
    for profile in sorted(candidates, key=lambda column: -column.distinct):
        rest = [other for other in candidates if other is not profile]
        if combined(rest, rows).max() == combined(candidates, rows).max():  # it only names the others' combinations
            candidates = rest
    codes = combined(candidates, rows)
    if not candidates or len(np.unique(contingency_table(codes), axis=0)) > 1:
        return []
    sequences = label.codes[codes.argsort(kind="stable")].reshape(codes.max() + 1, -1)
    repeats = (sequences == sequences[0]).all() or any(
        column.named(_ID) and column.distinct <= rows / 2 for column in profiles
    )
    return candidates if repeats or any(column.named(_SETTING) for column in candidates) else []


def find_id(profiles: Sequence[Profile], within: Sequence[Profile]) -> Profile | None:
    """A column named like an id that never repeats within a setting and fold."""
    for profile in profiles:
        rows = len(profile.codes)
        if (
            profile.named(_ID)
            and not profile.column.cells.has_nulls()
            and combined([*within, profile], rows).max() == rows - 1
        ):
            return profile
    return None
