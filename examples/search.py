"""Writes the data of the search demo: 50 Optuna trials of a support vector machine that forecasts rain in Seattle.

Each trial is scored on 2013, 2014 and 2015 in turn, after training on the other years. The data is NOAA's
public-domain daily weather, as the vega_datasets package ships it.
"""

import shutil
from pathlib import Path

import numpy as np
import optuna
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from vega_datasets import local_data

import reportgen

OUT = Path(__file__).parent.parent / "configs" / "data" / "search"

days = local_data.seattle_weather()
weather = days[["wind", "temp_min", "temp_max", "precipitation"]].to_numpy()[:-1]
tomorrow = np.where(days["precipitation"].to_numpy()[1:] > 0, "rain", "dry")
years = days["date"].dt.year.to_numpy()[:-1]
angle = 2 * np.pi * days["date"].dt.dayofyear.to_numpy()[:-1] / 365


def features(past_days, season):
    earlier = [weather[np.maximum(np.arange(len(weather)) - back, 0)] for back in range(past_days)]
    return np.column_stack([*earlier, *([np.sin(angle), np.cos(angle)] if season else [])])


def objective(trial):
    X = features(trial.suggest_int("past_days", 1, 7), trial.suggest_categorical("season", [False, True]))
    machine = SVC(
        C=trial.suggest_float("C", 0.01, 100, log=True),
        gamma=trial.suggest_float("gamma", 1e-4, 10, log=True),
        class_weight={"rain": trial.suggest_float("rain_weight", 0.5, 2)},
        tol=trial.suggest_float("tol", 1e-5, 1e-2, log=True),
    )
    model, aucs = make_pipeline(StandardScaler(), CalibratedClassifierCV(machine, cv=3)), []
    for year in (2013, 2014, 2015):
        test = years == year
        scores = model.fit(X[~test], tomorrow[~test]).predict_proba(X[test])[:, 1].astype(np.float32)
        reportgen.record(OUT, trial, tomorrow[test], scores, positive="rain", fold=year)
        aucs.append(roc_auc_score(tomorrow[test], scores))
    return np.mean(aucs)


shutil.rmtree(OUT, ignore_errors=True)
study = optuna.create_study(study_name="rain", direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
study.optimize(objective, n_trials=50)
shutil.rmtree(OUT / ".claims")  # nothing more is to be recorded here
(OUT / "report.yaml").unlink()  # configs/search.yaml takes its place
