"""Recording a scikit-learn search, from the very models that it fits.

A search has no hook that is told a fit's parameters, rows and model together. So, while it runs, each task that it
hands to joblib is wrapped in one that also records. The search itself is never changed.
"""

import os
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import joblib
import numpy as np
from sklearn.model_selection import _search
from sklearn.utils import indexable
from sklearn.utils.metaestimators import _safe_split
from sklearn.utils.multiclass import type_of_target

from reportgen.errors import InputError
from reportgen.recording.folder import About, Folder, digest
from reportgen.recording.rows import Array, Rows, as_array
from reportgen.redaction import redacted
from reportgen.values import is_obvious_pair, label_key

Search = TypeVar("Search")

_ONE_AT_A_TIME = threading.RLock()
_CHANGE_NO_SCORE = ("n_jobs", "verbose", "pre_dispatch", "refit", "error_score", "return_train_score", "memory")


def record_search(
    search: Search, X: Any, y: Any, folder: str | os.PathLike[str], *, positive: Any = None, **fit_params: Any
) -> Search:
    """Fits a search as `search.fit(X, y, **fit_params)` does, saves each candidate's test scores, and returns it.

    Args:
        search: A `GridSearchCV`, a `RandomizedSearchCV` or a halving search, of a classifier.
        X: The features.
        y: The true class of each row.
        folder: For `reportgen run FOLDER`. It may hold only this search.
        positive: The label to catch. Of two, it is by default the scorer's `pos_label`, or else the greater.
        fit_params: Passed to `fit`. The report follows `groups`, and `sample_weight` if the search scores with it.
    """
    given: Any = search
    if not isinstance(given, _search.BaseSearchCV):
        cause = f"a {type(search).__name__} is not one of scikit-learn's searches"
        raise InputError("search", cause, "Call `reportgen.record` for each setting instead.")
    X, y = indexable(X, y)
    if y is None or type_of_target(y) not in ("binary", "multiclass"):
        raise InputError("y", "these are not classes", "Give the one true class of each row.")
    place, truth = Folder.at(folder), as_array(y, "y")
    place.require("data", joblib.hash(X), "it holds a search on other data")
    place.require("study", _signature(given), "it holds another search")
    classes = np.unique(truth)
    positive = _positive(given, classes) if positive is None else positive
    is_first = len(classes) == 2 and positive is not None and label_key(str(positive)) == label_key(str(classes[0]))
    recorder = _Recorder(place, truth, classes, positive, is_first and _gives_margins(given), fit_params.get("groups"))
    try:
        with _wrapping_tasks(_Dispatcher(given, X, recorder)):
            given.fit(X, y, **fit_params)
    except BaseException:
        place.release_if_unused()
        raise
    return search


def _signature(search: Any) -> str:
    params = {name: value for name, value in search.get_params().items() if not hasattr(value, "get_params")}
    kinds = [type(own).__name__ for own in (search, *search.get_params().values()) if hasattr(own, "get_params")]
    telling = {name: value for name, value in params.items() if not name.endswith((*_CHANGE_NO_SCORE, "steps"))}
    return digest([kinds, About.of(telling).setting])


def _positive(search: Any, classes: Array) -> Any:
    scorers = search.scoring.values() if isinstance(search.scoring, Mapping) else [search.scoring]
    named = [label for scorer in scorers if (label := getattr(scorer, "_kwargs", {}).get("pos_label")) is not None]
    if len(classes) > 2:
        return None
    if named:
        return named[0]
    return None if is_obvious_pair(label_key(str(label)) for label in classes) else classes[-1]


def _spaces(search: Any) -> list[Mapping[str, Any]]:
    spaces = getattr(search, "param_distributions", getattr(search, "param_grid", []))
    return [spaces] if isinstance(spaces, Mapping) else list(spaces)


def _gives_margins(search: Any) -> bool:
    listed = (
        own
        for space in _spaces(search)
        for values in space.values()
        if isinstance(values, list | tuple)
        for own in values
    )
    return any(
        hasattr(own, "decision_function") and not hasattr(own, "predict_proba") for own in (search.estimator, *listed)
    )


@dataclass(frozen=True)
class _Recorder:
    """It travels to the workers, so that no model or score has to travel back."""

    folder: Folder
    truth: Array
    classes: Array
    positive: Any
    is_reversed: bool  # a margin keeps its sign, so that the rule reads it as the model gives it
    groups: Any

    def fit_and_record(self, fit: Callable[..., Any], about: About, estimator: Any, X: Any, y: Any, **task: Any) -> Any:
        result = fit(estimator, X, y, **task | {"return_estimator": True})
        model, everything = result.pop("estimator"), np.arange(len(self.truth))
        train = everything[task["train"]]
        test = np.setdiff1d(everything[task["test"]], train)
        if not len(test):
            raise InputError("cv", "a fold tests only on rows that it trained on", "Use folds that hold rows out.")
        if result["fit_error"]:
            self.folder.save(replace(about, failure=_last_message(result["fit_error"])), None)
            return result
        try:
            method, scores = _class_scores(model, _safe_split(model, X, y, test, train)[0], self.classes)
        except Exception:  # the search goes on past a model that cannot score, and so must this
            self.folder.save(replace(about, failure=_last_message(traceback.format_exc())), None)
        else:
            rows = self._rows(test, scores, (task["score_params"] or {}).get("sample_weight"))
            self.folder.save(replace(about, source=about.source | {"method": method}), rows)
        return result

    def _rows(self, test: Array, scores: Array, weights: Any) -> Rows:
        given = {"weight": weights, "group": self.groups}
        others = {"id": test} | {
            name: as_array(cells, name)[test] for name, cells in given.items() if cells is not None
        }
        rows = Rows.of(
            self.truth[test], scores[:, 1] if self.is_reversed else scores, self.positive, self.classes, others
        )
        return replace(rows, is_reversed=self.is_reversed)


def _last_message(trace: str) -> str:
    """The exception and its message: what follows the last frame, whose lines are indented."""
    _, _, message = trace.strip().rpartition("\n  ")[2].partition("\n")
    return redacted(" ".join(message.split()))[:200] or "no reason given"


def _class_scores(model: Any, X: Any, classes: Array) -> tuple[str, Array]:
    """The method that gave them, and a column for each class. One that the model never saw scores lowest."""
    method = next(name for name in ("predict_proba", "decision_function", "predict") if hasattr(model, name))
    by_pairs = [name for name in model.get_params() if name.endswith("decision_function_shape")]
    model.set_params(**dict.fromkeys(by_pairs, "ovr"))  # or an SVC may give a column for each pair of classes
    given = np.asarray(getattr(model, method)(X))
    known = as_array(getattr(model, "classes_", classes), "classes_")
    if method == "predict" and hasattr(model, "classes_"):
        given = as_array(given, "answers")[:, None] == known
    elif given.ndim == 1:  # a margin in favour of the second class
        given = np.column_stack([-given, given])
    lowest = 0 if method == "predict_proba" else given.min()
    scores = np.full((len(given), len(classes)), lowest, given.dtype if given.dtype.kind == "f" else float)
    scores[:, classes.searchsorted(known)] = given
    return method, scores


class _Dispatcher:
    """Tells this search's tasks from those of any other, such as one nested in it, and numbers them."""

    def __init__(self, search: Any, X: Any, recorder: _Recorder) -> None:
        self.recorder, self._X, self._kind = recorder, X, type(search).__name__
        self._is_halving = hasattr(search, "factor")
        self._fit_params: object = None  # the same object in all of one search's tasks
        self._round, self._first_index, self._count = -1, 0, 0
        self._log_scaled = [
            name
            for space in _spaces(search)
            for name, drawn in space.items()
            if getattr(getattr(drawn, "dist", None), "name", "") in ("loguniform", "reciprocal")
        ]

    def about(self, X: Any, task: Mapping[str, Any]) -> About | None:
        if self._fit_params is None and X is self._X:
            self._fit_params = task["fit_params"]
        if task["fit_params"] is not self._fit_params:
            return None
        (candidate, count), (fold, _) = task["candidate_progress"], task["split_progress"]
        if (candidate, fold) == (0, 0):
            self._round, self._first_index, self._count = self._round + 1, self._first_index + self._count, count
        index = self._first_index + candidate
        about = About.of(
            task["parameters"],
            fold=fold,
            source={"search": self._kind, "index": index},
            log_scaled=self._log_scaled,
            round=self._round if self._is_halving else 0,
        )
        if fold == 0:
            self.recorder.folder.require(f"index {index}", about.setting, "it holds a search that drew other values")
        return about


@contextmanager
def _wrapping_tasks(dispatcher: _Dispatcher) -> Iterator[None]:
    def recording(fit: Callable[..., Any]) -> Callable[..., Any]:
        def make_task(estimator: Any, X: Any, y: Any, **task: Any) -> Any:
            if about := dispatcher.about(X, task):
                return delayed(dispatcher.recorder.fit_and_record)(fit, about, estimator, X, y, **task)
            return delayed(fit)(estimator, X, y, **task)

        return make_task

    with _ONE_AT_A_TIME:
        delayed, _search.delayed = _search.delayed, recording
        try:
            yield
        finally:
            _search.delayed = delayed
