import numpy as np
import pytest
from helpers import aucs, config, write
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from reportgen.config.load import load_config
from reportgen.sources.plan import plan_models

KS, METRICS = [1, 4, 15], ["euclidean", "manhattan"]


def knn(features=("a", "b", "c"), ks=KS, **keys):
    entry = {"score": None, "knn": {"features": list(features), "k": "{k}", "metric": "{metric}"}}
    return config(predictions=entry | keys, grid={"k": ks, "metric": METRICS})


def scores_of(source):
    loaded, origin = load_config(source)
    (model,) = plan_models(loaded, origin.folder)
    return {
        tuple(found.id.params.values()): np.array(found.load().scores).T for found in model.tasks[0].open().candidates
    }


def data(classes=2, rows=90, **more):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    x = (rng.normal(size=(rows, 3)) + y[:, None]) * [1, 10, 100]
    write("p.csv", {"y": y, **dict(zip("abc", x.T, strict=True)), "same": np.full(rows, 0.1)} | more)
    return x, y


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("role", [None, "fold", "group"])
def test_scores_match_scikit_learn(classes, role):
    units = np.arange(90) % (7 if role else 90)
    x, y = data(classes, unit=units)
    for (k, metric), ours in scores_of(knn(["a", "b", "c", "same"], **({role: "unit"} if role else {}))).items():
        model = KNeighborsClassifier(k, metric=metric)
        theirs = cross_val_predict(model, scale(x), y, groups=units, cv=LeaveOneGroupOut(), method="predict_proba")
        np.testing.assert_allclose(ours, theirs[:, 1:] if classes == 2 else theirs, atol=1e-12)


def test_no_confirming_row_is_a_neighbour():
    part = np.array(["train", "valid", "test"] * 30)
    x, y = data(part=part)
    ours = scores_of(knn(split={"column": "part", "choose": "valid", "confirm": "test"}))[4, "manhattan"][1::2, 0]
    known = part != "test"
    x = (x - x[known].mean(axis=0)) / x[known].std(axis=0)
    theirs = KNeighborsClassifier(4, metric="manhattan").fit(x[known], y[known]).predict_proba(x[~known])[:, 1]
    np.testing.assert_allclose(ours, theirs)


def test_tied_rows_share_the_vote_in_any_order():
    rng = np.random.default_rng(1)
    grid, y = rng.integers(6, size=(150, 2)), rng.integers(2, size=150)
    for order in (np.arange(150), rng.permutation(150)):
        write("p.csv", {"y": y[order], "a": grid[order, 0] / 10, "b": grid[order, 1] / 10})
        source = knn("ab", [1, 7, 40, 149])
        source["predictions"]["knn"]["scale"] = False
        for (k, metric), ours in scores_of(source).items():
            away = (abs(grid[:, None] - grid) ** (2 if metric == "euclidean" else 1)).sum(axis=2) + 999 * np.eye(150)
            kth = np.sort(away)[:, [k - 1]]
            inside, tied = away < kth, away == kth
            expected = (inside @ y + (k - inside.sum(axis=1)) * (tied @ y) / tied.sum(axis=1)) / k
            np.testing.assert_allclose(ours[:, 0], expected[order], atol=1e-11)


def test_a_run_gives_a_family_of_curves(run):
    _, y = data()
    assert aucs(run(knn()).results) == pytest.approx(
        [roc_auc_score(y, each[:, 0]) for each in scores_of(knn()).values()]
    )


@pytest.mark.parametrize(
    ("cell", "ks", "phrases"),
    [("high", [1], ["p.csv:3", "'high'"]), ("", [1], ["p.csv:3", "no value in column 'a'"]), ("inf", [1], ["p.csv:3"]),
     ("2", [4], ["k is 4", "only 3"]), ("2", [0.5], ["knn.k", "0.5"])],
)  # fmt: skip
def test_clear_errors(run, cell, ks, phrases):
    write("p.csv", f"y,a\n1,1\n0,{cell}\n1,3\n0,4\n")
    run(knn("a", ks)).fails_with(*phrases)


def test_folds_are_never_searched_one_by_one(run):
    data(unit=np.arange(90) % 3)
    source = knn(fold="unit")
    run(source | {"grid": source["grid"] | {"unit": "auto"}}).fails_with("predictions.fold")


def test_the_demo(cli):
    assert len(cli("demo", "knn", "--out", "out").results["settings"]) == 10


@pytest.mark.parametrize("fault", ["k: 0", "metric: cosine"])
def test_a_fault_in_the_second_model_is_blamed_on_its_own_line(run, fault):
    data()
    model = "  - {name: %s, path: p.csv, label: y, knn: {features: [a, b], %s}}\n"
    run("predictions:\n" + model % ("one", "k: 3") + model % ("two", fault)).fails_with(
        "report.yaml:3: predictions.1.knn"
    )
