"""Recording from any loop."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.recording import FOLD
from reportgen.recording.folder import START_AFRESH, About, Folder
from reportgen.recording.params import storable
from reportgen.recording.rows import Rows, as_array
from reportgen.values import parse_value, plain_value


def record(
    folder: str | os.PathLike[str],
    params: Any,
    y: Any,
    scores: Any,
    positive: Any = None,
    id: Any = None,
    fold: Any = None,
    *,
    classes: Any = None,
    **columns: Any,
) -> None:
    """Saves one setting's scores on rows that it was not trained on. `reportgen run FOLDER` reports on them all.

    Args:
        folder: It is made if need be. Any number of processes may record in it at once.
        params: A mapping of the setting's parameters, or an Optuna trial.
        y: The true class of each row, or an (n, k) array of 0 and 1 if a row may have several.
        scores: A score for each row, a score for each row and class, or answers such as True and False.
        positive: The label that high scores mean, if it is not 1, True or yes.
        id: What names each row. Without it, every setting must give its rows in the same order.
        fold: The fold that these rows are, or the fold of each row. Recording a setting and fold again replaces it.
        classes: The class of each of a row's scores, if they are not the labels in sorted order.
        columns: More values for each row: `weight`, `group`, or any to name under `slices`.
    """
    place, rows = Folder.at(folder), Rows.of(y, scores, positive, classes, {"id": id, **columns})
    about = About.of(params) if isinstance(params, Mapping) else _of_trial(params, place)
    if FOLD in about.params:  # it is no choice, so it is no parameter
        fold = about.params[FOLD] if fold is None else fold
        about = replace(about, params={name: value for name, value in about.params.items() if name != FOLD})
    if fold is None:
        place.save(about, rows)
        return
    folds = as_array(fold, "fold")
    if folds.shape not in ((), rows.columns["y"].shape[:1]):
        raise InputError("fold", f"this has the shape {folds.shape}", "Give one name, or one for each row.")
    for name in np.unique(folds):
        own = rows.take(folds == name) if folds.ndim else rows
        place.save(replace(about, fold=plain_value(parse_value(name.item()))), own)


def _of_trial(trial: Any, folder: Folder) -> About:
    if not all(hasattr(trial, name) for name in ("params", "number", "distributions")):
        cause = f"this is a {type(trial).__name__}"
        raise InputError("params", cause, "Give a dict of the setting's parameters, or an Optuna trial.")
    log_scaled = [name for name, drawn in trial.distributions.items() if getattr(drawn, "log", False)]
    source = {} if type(trial).__name__ == "FixedTrial" else {"trial": trial.number}  # its number is a placeholder
    about = About.of(trial.params, source=source, log_scaled=log_scaled)
    if not (study := getattr(trial, "study", None)):
        return about
    named = storable({"study": study.study_name})
    folder.require("study", named["study"], "it holds another study")
    # A study that is begun again under its old name counts from 0 again. That is harmless while it draws the same.
    started, setting = folder.claim(f"trial {trial.number}", [str(trial.datetime_start), about.setting])
    if started != str(trial.datetime_start) and setting != about.setting:
        raise InputError(folder.name, f"it holds another study, with another trial {trial.number}", START_AFRESH)
    return replace(about, source=named | source)
