"""rule.json. Users store it, so a change that old files would not fit needs a new format and a migration."""

import json
import math
import os
import re
from copy import deepcopy
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Bools, Floats
from reportgen.deploy.exact import decoded
from reportgen.deploy.formula import parse_formula
from reportgen.deploy.inputs import make_scores
from reportgen.deploy.policy import Cutoff, Direction, Policy
from reportgen.deploy.transform import ScoreKind, ScoreTransform
from reportgen.errors import ConfigError, InputError
from reportgen.lazy import lazy
from reportgen.values import Json, Params, by_label, label_key

FORMAT = 1
RULE_FILE = "rule.json"
_PRECISIONS = ("float16", "float32", "float64")
_COPY_AGAIN = f"Copy {RULE_FILE} again from the folder of the report that recommended it."


class Rule:
    """A setting's parameters, and how its scores become flags.

    Attributes:
        params: The parameters of the model that gives the scores. Those that were recorded come back as they were.
        classes: The class of each score, where the model gives one for each; otherwise empty.
        threshold: The score at which a case is flagged. None if there is none, or one for each class.
        review_threshold: The score that bounds the cases for a person, if there is one.
        direction: ">=" if high scores are flagged, and "<=" if low ones are.
    """

    def __init__(self, content: Json) -> None:
        """Raises ValueError, saying which part is damaged. Keys that it does not know are kept."""
        self.content = content
        for key in ("params", "source", "score"):
            if not isinstance(content.get(key), dict):
                raise ValueError(f"it has no `{key}`")
        self.setting: Params = deepcopy(content["params"])  # as a table holds them
        self.params: dict[str, Any] = self.setting | _exact(content.get("exact_params", {}))
        self.source: Json = content["source"]
        self.transform = _transform(content["score"])
        self.classes = self.transform.classes
        self._is_per_class = bool(self.classes) and not self.transform.positive
        self.policy = Policy(self._cutoffs())
        cutoff = next(iter(self.policy.cutoffs.values()))
        self.threshold = None if self._is_per_class else cutoff.threshold
        self.review_threshold = cutoff.review.threshold if cutoff.review else None
        self.direction: Direction = cutoff.direction

    @classmethod
    def of(
        cls, params: Params, exact: Json, source: Json, policy: Policy, transform: ScoreTransform, expected: Json
    ) -> Self:
        cutoffs = {target: cutoff.to_dict() for target, cutoff in policy.cutoffs.items()}
        target, *others = cutoffs
        if policy.is_top:
            flagging = cutoffs[target]
        elif others:
            spelt = by_label(transform.classes)  # columns may spell a class as labels do not
            flagging = {"classes": {spelt.get(label_key(name, spelt)): cutoff for name, cutoff in cutoffs.items()}}
        else:
            flagging = {"positive": target, **cutoffs[target]}
        named = {"params": params, "exact_params": exact} if exact else {"params": params}
        content = {"format": FORMAT, **named, "source": source, **flagging}
        return cls(json.loads(json.dumps(content | {"score": vars(transform), "expected": expected})))

    @classmethod
    def parse(cls, data: bytes, file: str) -> Self:
        try:
            content = json.loads(data)
            if not isinstance(content, dict) or type(content.get("format")) is not int or content["format"] < 1:
                raise ValueError("it has no `format`")
            if content["format"] > FORMAT:
                cause = f"this rule is in format {content['format']}, and this reportgen reads up to format {FORMAT}"
                raise InputError(file, cause, "Upgrade reportgen.")
            return cls(content)
        except (ValueError, RecursionError) as error:
            problem = f"not valid JSON: {error}" if isinstance(error, json.JSONDecodeError) else error
            raise InputError(file, f"this is damaged, or is not a rule ({problem})", _COPY_AGAIN) from None

    def predict(self, scores: Any) -> NDArray[Any]:
        """Whether each row is flagged: an (n,) array or, with a threshold for each class, (n, k) as in `classes`.

        A rule that picks the top class gives each row's label instead: a whole number if all classes are, else text.
        A row that needs review is not flagged, and its label is None.

        Args:
            scores: An array with a score for each row, an (n, k) array in the order of `classes`, or a data frame or
                mapping with the columns that the config named. A missing score raises `InputError`.
        """
        by_target = self._scores(scores)
        if self.policy.is_top:
            return self._labels[self.policy.given_classes(by_target)]
        flags = list(self.policy.decide(by_target).values())
        return np.column_stack(flags) if self._is_per_class else flags[0]

    def needs_review(self, scores: Any) -> Bools:
        """Whether each row should go to a person. `scores` are as for `predict`."""
        return self.policy.reviews(self._scores(scores))

    def to_json(self) -> bytes:
        return (json.dumps(self.content, indent=1) + "\n").encode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the rule for `load_rule`. A program that is reading the file sees the old rule or the new."""
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        draft.write_bytes(self.to_json())
        draft.replace(path)

    def __repr__(self) -> str:
        return f"<Rule: {self.params}, threshold {self.threshold}>"

    @lazy
    def _labels(self) -> NDArray[Any]:
        """Of each class and then, if rows may be reviewed, None."""
        are_numbers = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in self.classes)
        labels = np.array(self.classes).astype(int if are_numbers else str)
        return np.array([*labels.tolist(), None], object) if self.policy.overall.review else labels

    def _scores(self, given: Any) -> dict[str, Floats]:
        return dict(zip(self.policy.cutoffs, make_scores(self.transform, given), strict=True))

    def _cutoffs(self) -> dict[str, Cutoff]:
        match self.content:
            case {"kind": "top", "direction": ">=" | "<=" as direction} if self._is_per_class:
                return dict.fromkeys(self.classes, Cutoff("top", None, direction, review=_review(self.content)))
            case {"classes": dict(by_class)} if self._is_per_class and by_class.keys() == set(self.classes):
                return {name: _cutoff(by_class[name]) for name in self.classes}
            case {"positive": str(target)} if not self._is_per_class:
                return {target: _cutoff(self.content)}
        raise ValueError("its classes are not those of its score")


def load_rule(path: str | os.PathLike[str]) -> Rule:
    """Reads a rule.json. It imports NumPy and no other library, and raises `InputError` if the file is damaged."""
    try:
        return Rule.parse(Path(path).read_bytes(), str(path))
    except OSError as error:
        fix = "Check the path. A report that says not to ship leaves no rule."
        raise InputError(str(path), f"cannot read the rule ({error.strerror})", fix) from None


def _exact(stored: Any) -> dict[str, Any]:
    try:
        return {name: decoded(value) for name, value in stored.items()}
    except (AttributeError, TypeError, ValueError):
        raise ValueError("its `exact_params` cannot be read") from None


def _cutoff(stored: Any) -> Cutoff:
    match stored:
        case {"kind": "threshold", "threshold": threshold, "direction": ">=" | "<="} if _is_number(threshold):
            return Cutoff("threshold", float(threshold), stored["direction"], review=_review(stored))
        case {"kind": "none" | "all" | "answers", "threshold": None, "direction": ">=" | "<="}:
            return Cutoff(stored["kind"], None, stored["direction"], review=_review(stored))
    raise ValueError("its `kind`, `threshold` and `direction` do not make a cutoff")


def _review(stored: Json) -> Cutoff | None:
    if (review := stored.get("review")) is None:
        return None
    return _cutoff(review | {"direction": stored["direction"]} if isinstance(review, dict) else review)


def _is_number(value: Any) -> bool:
    return (type(value) is float and math.isfinite(value)) or (type(value) is int and abs(value) < 1e308)


def _transform(stored: Json) -> ScoreTransform:
    blank, stored = vars(ScoreTransform("column", ())), {"levels": []} | stored
    fields = {key: tuple(value) if isinstance(value := stored.get(key), list) else value for key in blank}
    is_typed = all(type(fields[key]) is type(default) for key, default in blank.items()) and all(
        isinstance(name, str) for names in fields.values() if isinstance(names, tuple) for name in names
    )
    if is_typed and stored["kind"] in get_args(ScoreKind) and stored["dtype"] in _PRECISIONS:
        transform = ScoreTransform(**fields)  # type: ignore[arg-type]
        if _is_complete(transform):
            return transform
    raise ValueError("its `score` does not say how the score is made")


def _is_complete(transform: ScoreTransform) -> bool:
    classes, positive, columns = transform.classes, transform.positive, transform.columns
    if transform.kind == "formula":
        try:
            _, names = parse_formula(transform.formula)
        except ConfigError:
            return False
        return set(names) == {*columns, *transform.constants} and all(map(_is_number, transform.constants.values()))
    if transform.kind in ("classes", "difference"):
        is_pair = transform.kind == "classes" or (len(classes), len(positive)) == (2, 1)
        return is_pair and len(classes) > 1 and set(positive) <= set(classes) and len(columns) in (1, len(classes))
    if transform.kind in ("answers", "confidence"):
        return (
            bool(positive and transform.negative)
            and not classes
            and len(columns) == 1 + (transform.kind == "confidence")
        )
    if (transform.kind == "levels") != bool(transform.levels):
        return False
    return transform.kind == "vote" or (len(columns) == 1 and not classes)
