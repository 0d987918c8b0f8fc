import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_matrix
from scipy.stats import loguniform
from sklearn.base import clone
from sklearn.datasets import load_iris, make_classification
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import f1_score, make_scorer, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    HalvingGridSearchCV,
    RandomizedSearchCV,
    RepeatedStratifiedKFold,
    cross_val_predict,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import reportgen
from reportgen import InputError, record_search

X, Y = make_classification(300, n_informative=6, flip_y=0.1, random_state=0)
GRID = {"C": [0.001, 1.0]}


class Counted(LogisticRegression):
    fits = 0

    def fit(self, X, y, sample_weight=None):
        Counted.fits += 1
        return super().fit(X, y, sample_weight)


def results():
    return reportgen.evaluate("runs", figures=False).to_dict()


def aucs():
    return sorted(setting["auc"]["value"] for setting in results()["settings"])


def oracle(search, X=X, y=Y, method="predict_proba", weights=None, **arguments):
    found = []
    for params in search.cv_results_["params"]:
        model = clone(search.estimator).set_params(**params)
        scores = cross_val_predict(model, X, y, cv=search.cv, method=method, **arguments)
        scores = scores[:, 1] if scores.shape[1:] == (2,) else scores
        found.append(roc_auc_score(y, scores, multi_class="ovr", sample_weight=weights))
    return pytest.approx(sorted(found))


def test_the_search_is_as_it_would_have_been_and_nothing_is_fitted_twice():
    search = GridSearchCV(Counted(), GRID, scoring=["f1", "roc_auc"], refit="f1", return_train_score=True)
    plain, Counted.fits = clone(search).fit(X, Y), 0
    assert record_search(search, X, Y, "runs") is search
    assert (Counted.fits, vars(search).keys(), search.cv_results_.keys()) == (
        11,
        vars(plain).keys(),
        plain.cv_results_.keys(),
    )
    assert all(
        np.array_equal(own, plain.cv_results_[key]) for key, own in search.cv_results_.items() if "time" not in key
    )
    assert np.array_equal(search.best_estimator_.coef_, plain.best_estimator_.coef_)
    assert b"reportgen" not in pickle.dumps(search)
    assert aucs() == oracle(search)


def test_a_pipeline_on_a_data_frame_in_several_processes():
    frame, y = (
        pd.DataFrame(X).rename(columns=str).set_axis(np.arange(300)[::-1] * 2),
        pd.Series(Y),
    )
    model = Pipeline([("scale", StandardScaler()), ("model", LogisticRegression())])
    space = {"model__C": loguniform(1e-4, 10), "model__class_weight": [None, {0: 1, 1: 3}]}
    search = record_search(RandomizedSearchCV(model, space, n_iter=6, n_jobs=2, random_state=0), frame, y, "runs")
    assert aucs() == oracle(search, frame, y)
    found = reportgen.evaluate("runs")
    rule = found.rule
    assert rule.params == search.cv_results_["params"][rule.source["index"]]
    flags = rule.predict(cross_val_predict(model.set_params(**rule.params), frame, y, method="predict_proba"))
    assert flags[Y == 1].sum() == found.to_dict()["recommendation"]["point"]["tp"]


def test_groups_and_weights():
    groups, weights = np.arange(300) // 5, 1 + np.arange(300) % 4
    search = GridSearchCV(LogisticRegression(), GRID, cv=GroupKFold(3))
    record_search(search, X, Y, "runs", groups=groups, sample_weight=weights)
    assert aucs() == oracle(search, weights=weights, groups=groups, params={"sample_weight": weights})
    assert "group: group" in Path("runs/report.yaml").read_text()


@pytest.mark.parametrize("features", [X, coo_matrix(X), X @ X.T], ids=["dense", "sparse", "precomputed"])
def test_decision_function(features):
    model = SVC(kernel="precomputed" if features.shape[1] == 300 else "linear")
    search = record_search(GridSearchCV(model, {"C": [0.001, 0.1]}), features, Y, "runs")
    assert aucs() == oracle(search, features, method="decision_function")


@pytest.mark.parametrize(("named", "positive"), [(None, "sick"), ("ok", "ok")])
def test_labels_in_words(named, positive):
    y = np.where(Y, "sick", "ok")
    search = record_search(GridSearchCV(LogisticRegression(), GRID), X, y, "runs", positive=named)
    assert aucs() == oracle(search)
    assert results()["settings"][0]["n_pos"] == (y == positive).sum()


def test_several_classes():
    X, y = make_classification(300, n_informative=6, n_classes=3, random_state=0)
    y = np.array(["oak", "ash", "elm"])[y]
    assert oracle(record_search(GridSearchCV(LogisticRegression(), GRID), X, y, "runs"), X, y) == aucs()


def test_the_scorers_positive_class_is_followed():
    record_search(GridSearchCV(RidgeClassifier(), {}, scoring=make_scorer(f1_score, pos_label=0)), X, Y, "runs")
    (setting,) = results()["settings"]
    assert (setting["n_pos"], setting["auc"]["value"] > 0.6) == ((Y == 0).sum(), True)


@pytest.mark.filterwarnings("ignore")
def test_failed_fits_are_named_and_equal_candidates_are_one():
    record_search(GridSearchCV(LogisticRegression(), {"C": [-1, 1, 1, 0.01]}), X, Y, "runs")
    found = results()
    assert [setting["params"] for setting in found["settings"]] == [{"C": 0.01}, {"C": 1}]
    assert found["skipped"][0]["params"] == {"C": -1}
    assert "InvalidParameterError: The 'C' parameter" in found["skipped"][0]["reason"]


def test_estimators_as_values_are_text_and_the_index_finds_them():
    grid = [
        {"model": [LogisticRegression()], "model__C": [0.1, 1]},
        {"model": [SVC(), DecisionTreeClassifier(max_depth=1)]},
    ]
    search = record_search(GridSearchCV(Pipeline([("model", SVC())]), grid), X, Y, "runs")
    rule = reportgen.evaluate("runs").rule
    assert len(aucs()) == 4
    assert rule.params["model"] == repr(search.cv_results_["params"][rule.source["index"]]["model"])


@pytest.mark.parametrize("resource", ["n_samples", "max_iter"])
@pytest.mark.filterwarnings("ignore")
def test_only_the_last_round_of_halving_competes(resource):
    grid, most = {"C": np.logspace(-4, 2, 9)}, 300 if resource == "n_samples" else 45
    search = HalvingGridSearchCV(LogisticRegression(), grid, resource=resource, max_resources=most, random_state=0)
    table = record_search(search, X, Y, "runs").cv_results_
    last = [params["C"] for params, at in zip(table["params"], table["iter"], strict=True) if at == max(table["iter"])]
    assert sorted(setting["params"]["C"] for setting in results()["settings"]) == sorted(last)
    rule = reportgen.evaluate("runs").rule
    assert (table["params"][rule.source["index"]], table["iter"][rule.source["index"]]) == (
        rule.params,
        max(table["iter"]),
    )


def test_training_rows_never_get_in():
    """One neighbour is always right on the rows that it was trained on."""
    noise, rows = np.random.default_rng(0).permutation(Y), np.arange(300)
    search = GridSearchCV(KNeighborsClassifier(1), {}, cv=[(rows[:150], rows)], return_train_score=True)
    record_search(search, X, noise, "runs")
    (setting,) = results()["settings"]
    assert (setting["n_pos"] + setting["n_neg"], setting["auc"]["value"] < 0.6) == (150, True)


def test_repeated_folds_and_a_search_within_the_search():
    inner = GridSearchCV(LogisticRegression(), GRID, cv=2)
    cv = RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0)
    record_search(GridSearchCV(inner, {"estimator__fit_intercept": [True, False]}, cv=cv), X, Y, "runs")
    assert [(own["n_pos"], len(own["folds"])) for own in results()["settings"]] == [(2 * Y.sum(), 4)] * 2


@pytest.mark.parametrize(
    ("search", "features", "labels"),
    [
        (GridSearchCV(LogisticRegression(), GRID), X[:, :3], Y),
        (GridSearchCV(LogisticRegression(), GRID), X, 1 - Y),
        (GridSearchCV(SVC(), GRID), X, Y),
        (GridSearchCV(LogisticRegression(fit_intercept=False), GRID), X, Y),
        (GridSearchCV(LogisticRegression(), GRID, cv=3), X, Y),
    ],
)
def test_a_folder_holds_one_search(search, features, labels):
    record_search(GridSearchCV(LogisticRegression(), GRID), X, Y, "runs")
    record_search(GridSearchCV(LogisticRegression(), GRID, verbose=1), X.copy(), Y, "runs")
    before = aucs()
    with pytest.raises(InputError, match="Record in a new folder"):
        record_search(search, features, labels, "runs")
    assert aucs() == before
    assert clone(search).fit(features, labels).best_score_ > 0  # scikit-learn is left as it was


def test_a_rule_reads_a_margin_as_the_model_gives_it():
    y = np.where(Y, "ok", "fraud")
    search = record_search(GridSearchCV(RidgeClassifier(), {"alpha": [1, 10]}), X, y, "runs", positive="fraud")
    rule = reportgen.evaluate("runs").rule
    assert rule.direction == "<="
    assert (rule.predict(search.decision_function(X)) == (y == "fraud")).mean() > 0.7
    assert aucs() == oracle(search, method="decision_function")


def test_candidates_with_the_same_text_are_different_settings():
    steps = [FunctionTransformer(lambda x: x), FunctionTransformer(lambda x: x[:, :1])]
    search = GridSearchCV(Pipeline([("pick", steps[0]), ("model", LogisticRegression())]), {"pick": steps})
    assert oracle(record_search(search, X, Y, "runs")) == aucs()
    assert reportgen.evaluate("runs").rule.source["index"] == search.best_index_ == 0


def test_an_svc_that_scores_pairs_of_classes():
    search = record_search(GridSearchCV(SVC(decision_function_shape="ovo"), {}), *load_iris(return_X_y=True), "runs")
    assert (aucs()[0] > 0.95, search.best_estimator_.decision_function_shape) == (True, "ovo")


@pytest.mark.parametrize("mistake", [{"CC": [1]}, {"C": [-1]}])
def test_a_search_that_failed_leaves_the_folder_free(mistake):
    with pytest.raises(ValueError, match=r"Invalid parameter|fits failed"):
        record_search(GridSearchCV(LogisticRegression(), mistake), X, Y, "runs")
    assert oracle(record_search(GridSearchCV(LogisticRegression(), GRID), X, Y, "runs")) == aucs()
    assert results()["skipped"] == []
