"""The labels, scores and other columns of one call, as checked arrays."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import InputError, listing
from reportgen.values import OBVIOUS_PAIRS, Json, label_key

Array = NDArray[Any]

_ROLES = {"weight": ("weight", "weights", "sample_weight"), "group": ("group", "groups")}


@dataclass(frozen=True)
class Rows:
    columns: dict[str, Array]  # y, then score or predicted, then any others
    positive: list[str]
    classes: list[str]  # of each score, where a row has several
    is_reversed: bool = False  # low scores mean positive

    @classmethod
    def of(cls, y: Any, scores: Any, positive: Any, classes: Any, others: Mapping[str, Any]) -> Self:
        truth = as_array(y, "y")
        if truth.ndim not in (1, 2) or not len(truth):
            raise InputError("y", f"this has the shape {truth.shape}", "Give the true class of each row.")
        named = list(getattr(y if truth.ndim == 2 else scores, "columns", ())) if classes is None else classes
        values = as_array(scores, "scores")
        columns = {"y": truth, "score" if values.dtype.kind in "fiu" else "predicted": values}
        for given, cells in others.items():
            name = next((role for role, names in _ROLES.items() if given in names), given)
            if name in ("score", "predicted", "about") or name in columns:
                raise InputError(given, "this name is taken", "Give the column another.")
            if cells is not None:
                array = as_array(cells, given)
                columns[name] = np.full(len(truth), array) if array.ndim == 0 else array
        for name, array in columns.items():
            if array.shape[:1] != truth.shape[:1] or array.ndim > 1 + (name in ("y", "score")):
                cause = f"this has the shape {array.shape}, and `y` has {len(truth):,} rows"
                raise InputError("scores" if array is values else name, cause, "Give one value for each row.")
        if truth.ndim == 2:
            return cls(columns, [], _several_labels(truth, values, _texts(named)))
        order = _classes(truth, values.shape[1], _texts(named)) if values.ndim == 2 else []
        rows = cls(columns, _texts(positive), order)
        rows._require_positive()
        return rows

    def take(self, rows: Array) -> Self:
        return replace(self, columns={name: array[rows] for name, array in self.columns.items()})

    @property
    def layout(self) -> Json:
        """What every call to one folder must agree on."""
        direction = {"direction": "lower"} if self.is_reversed else {}
        return {"columns": sorted(self.columns), "positive": self.positive, "classes": self.classes, **direction}

    @property
    def fingerprint(self) -> str:
        """Equal for the same cases with the same labels: in any order if they have ids, else in the same."""
        columns = [self.columns[name] for name in ("id", "y") if name in self.columns]
        order = columns[0].argsort(kind="stable") if len(columns) > 1 else slice(None)
        digest = hashlib.blake2b(digest_size=16)
        for array in (column[order] for column in columns):
            digest.update(
                "\0".join(array.ravel().tolist()).encode() if array.dtype.kind == "U" else array.astype("<f8").tobytes()
            )
        return digest.hexdigest()

    def _require_positive(self) -> None:
        labels = self.classes or _labels(self.columns["y"])
        keys = set(map(label_key, labels))
        if not self.positive and len(self.classes) < 3 and not any(keys <= set(pair) for pair in OBVIOUS_PAIRS):
            more = ", or give a score for each class" if len(keys) > 2 else ""
            cause = f"the positive class is unclear: the labels are {listing(labels)}"
            raise InputError("y", cause, f"Name the one that high scores mean with `positive=`{more}.")


def as_array(values: Any, name: str) -> Array:
    """Numbers, booleans or text, and never objects, which only a pickle could hold."""
    if hasattr(values, "detach"):  # PyTorch's, perhaps on a GPU, and perhaps in a precision that NumPy lacks
        values = values.detach().cpu()
        values = values.float() if values.is_floating_point() and values.element_size() < 4 else values
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(name, "the rows differ in length", "Join the batches into one array first.") from None
    if array.dtype.kind not in "biufU":
        cells = [None if _is_blank(cell) else cell for cell in array.ravel().tolist()]
        kinds = {type(cell) for cell in cells if cell is not None}
        is_numbers = all(issubclass(kind, int | float | np.number) and kind is not bool for kind in kinds)
        blank, kind = (np.nan, lambda cell: cell) if is_numbers else ("", str)
        array = np.array([blank if cell is None else kind(cell) for cell in cells]).reshape(array.shape)
    return array[:, 0] if array.shape[1:] == (1,) else array


def _is_blank(cell: object) -> bool:
    return cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>", "NaT"))


def _texts(labels: Any) -> list[str]:
    listed = [] if labels is None else np.atleast_1d(np.asarray(labels, object)).tolist()
    return [str(label).removesuffix(".0") if isinstance(label, float) else str(label) for label in listed]


def _labels(truth: Array) -> list[str]:
    return [text for text in _texts(np.unique(truth)) if text not in ("", "nan")]


def _several_labels(truth: Array, scores: Array, named: Sequence[str]) -> list[str]:
    width = truth.shape[1]
    if scores.shape != truth.shape or len(named) not in (0, width):
        cause = f"a row has {width} labels, and the scores have the shape {scores.shape}"
        raise InputError("scores", cause, "Give a score for each label, and as many names under `classes=`.")
    return list(named) or list(map(str, range(width)))


def _classes(truth: Array, width: int, named: Sequence[str]) -> list[str]:
    """Unless they are named, the labels in sorted order, as scikit-learn has them."""
    labels = _labels(truth)
    positions = list(map(str, range(width)))
    if named == positions and not set(labels) <= set(positions):  # a data frame whose columns have no names
        named = []
    classes = list(named) or (positions if set(labels) <= set(positions) else labels)
    if len(classes) != width or not set(map(label_key, labels)) <= set(map(label_key, classes)):
        whose = f", for {listing(named)}" if named else ""
        cause = f"a row has {width} scores{whose}, and the labels are {listing(labels)}"
        raise InputError("scores", cause, "Name the class of each score, in their order, with `classes=`.")
    return classes
