"""What production code passes to a rule: arrays, and data frames of any library, read with NumPy alone."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.deploy.transform import ScoreTransform
from reportgen.errors import InputError, listing
from reportgen.values import by_label, folded, label_key


def make_scores(transform: ScoreTransform, given: Any) -> list[Floats]:
    """The score of each target for these rows, with none missing."""
    try:
        names = _column_names(given)
        scores = _from_array(transform, given) if names is None else _from_frame(transform, given, names)
    except (TypeError, ValueError, LookupError) as error:
        raise _error(f"cannot read these as scores ({error})", "Give every row a number.") from None
    for own in scores:
        if own.ndim != 1:
            raise _error(f"this has the shape {own.shape}", "Give one score for each row: the positive class’s.")
        if (missing := np.isnan(own)).any():
            raise InputError(
                f"scores, index {missing.argmax()}", "this row has no score", "Fill it in, or leave it out."
            )
    return scores


def _error(cause: str, fix: str) -> InputError:
    return InputError("scores", cause, fix)


def _column_names(given: Any) -> list[Any] | None:
    if isinstance(given, Mapping):
        return list(given)
    if isinstance(given, np.ndarray):
        return list(given.dtype.names) if given.dtype.names else None
    names = getattr(given, "column_names", getattr(given, "columns", None))  # Arrow's `columns` are the arrays
    return None if names is None else list(names)


def _from_frame(transform: ScoreTransform, frame: Any, names: list[Any]) -> list[Floats]:
    if not transform.columns:
        raise _error("this rule reads no column", "Give an array of its scores.")

    def cells(at: int) -> Any:
        wanted = transform.columns[at]
        found = [wanted] if wanted in names else [name for name in names if folded(str(name)) == folded(wanted)]
        if len(found) != 1:
            cause = f"the rule needs one column named {wanted!r}, and the columns are {listing(names)}"
            raise _error(cause, "Name the columns as in the report’s files.")
        return frame[found[0]]

    if transform.classes and len(transform.columns) == 1:
        return _from_matrix(transform, cells(0))

    def read(at: int) -> Floats:
        if transform.kind in ("answers", "confidence", "levels") and at == 0:
            return _words(transform, cells(at))
        numbers = _numbers(transform, cells(at))
        if transform.kind == "confidence" and ((numbers < 0) | (numbers > 1)).any():
            raise _error(f"column {transform.columns[at]!r} is not all probabilities", "Give them from 0 to 1.")
        return numbers

    return transform.apply(read)


def _from_array(transform: ScoreTransform, values: Any) -> list[Floats]:
    """An array with a number for each row is the score as the threshold reads it, already made."""
    if transform.kind in ("answers", "levels"):
        return [_words(transform, values)]
    if transform.classes and not (transform.positive and _is_flat(values)):
        return _from_matrix(transform, values)
    if transform.kind == "formula" and len(transform.columns) == 1:
        name = transform.columns[0]
        raise _error(f"this could be {name!r} or the formula’s result", f"Name it, as in {{{name!r}: values}}.")
    return [_numbers(transform, values)]


def _from_matrix(transform: ScoreTransform, rows: Any) -> list[Floats]:
    matrix = _class_matrix(transform, rows)
    return transform.apply(lambda at: matrix[:, at])


def _is_flat(values: Any) -> bool:
    return isinstance(values, float | int | np.number) or isinstance(next(iter(values), 0), float | int | np.number)


def _numbers(transform: ScoreTransform, values: Any) -> Floats:
    """In the precision of the evaluated scores if that was less than a double's, so that the same rows are flagged."""
    is_masked = isinstance(values, np.ndarray) and hasattr(values, "filled")  # pandas is slow to say no
    array = np.atleast_1d(values.astype(float).filled(np.nan) if is_masked else np.asarray(values))
    if array.dtype.kind != "f" or transform.dtype != "float64":
        with np.errstate(over="ignore"):
            array = array.astype(transform.dtype, copy=False)
    return array[:, 0] if array.shape[1:] == (1,) else array


def _words(transform: ScoreTransform, values: Any) -> Floats:
    """Answers as 1 and 0, or levels as their ranks."""
    known = [*transform.positive, *transform.negative, *transform.levels]
    meaning = transform.ranks or {key: float(text in transform.positive) for key, text in by_label(known).items()}
    array = np.atleast_1d(np.asarray(values))
    if array.dtype == bool and "true" not in meaning:
        array = array.astype(int)
    found, codes = np.unique(array.astype(str) if array.dtype == object else array, return_inverse=True)
    if unknown := [word for word in map(str, found) if label_key(word, meaning) not in meaning]:
        raise _error(
            f"the rule does not know the answer {listing(unknown)}", f"Give every row one of {listing(known)}."
        )
    scores: Floats = np.array([meaning[label_key(str(word), meaning)] for word in found])[codes]
    return scores


def _class_matrix(transform: ScoreTransform, rows: Any) -> Floats:
    """A row for each case, and a column for each class."""
    classes = transform.classes
    if not (isinstance(rows, np.ndarray) and rows.ndim == 2) and not _is_flat(rows):
        cells = rows.to_pylist() if hasattr(rows, "to_pylist") else rows.to_list() if hasattr(rows, "to_list") else rows
        rows = [_vector(cell, classes) for cell in cells]
    matrix = _numbers(transform, rows)
    if len(matrix) and matrix.shape[1:] != (len(classes),):
        fix = f"Give each row a score for each of {listing(classes)}, in that order."
        raise _error(f"this has the shape {matrix.shape}", fix)
    return matrix.reshape(-1, len(classes))


def _vector(cell: Any, classes: tuple[str, ...]) -> Any:
    """One row's scores, from any cell that a prediction file may hold."""
    if cell is None:
        return [np.nan] * len(classes)
    if isinstance(cell, str):
        return re.findall(r"[^\s,;\[\]()]+", re.sub(r"np\.float\d+", "", cell))
    if isinstance(cell, Mapping) and {"type", "values"} <= cell.keys():  # Spark's; type 1 is dense
        sparse = {} if cell["type"] == 1 else dict(zip(cell["indices"], cell["values"], strict=True))
        return cell["values"] if cell["type"] == 1 else [sparse.get(at, 0.0) for at in range(len(classes))]
    if not isinstance(cell, Mapping) and isinstance(cell[0], Mapping):  # Hugging Face's
        cell = {entry["label"]: entry["score"] for entry in cell}
    if isinstance(cell, Mapping):
        keys = by_label(classes)
        by_class = {label_key(str(name), keys): score for name, score in cell.items()}
        return [by_class.get(key) for key in keys]
    return cell
