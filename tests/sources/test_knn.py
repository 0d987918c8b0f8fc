import numpy as np
import pytest
from helpers import aucs, config, write
from scipy.stats import ranksums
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
    (model,) = plan_models(loaded, origin)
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


def tied_scores(x, y, ks, **roles):
    """By k: each row's scores, from unscaled features."""
    features = {f"x{at}": column for at, column in enumerate(x.reshape(len(y), -1).T)}
    write("p.csv", {"y": y} | features | roles)
    source = knn(features, ks, **{role: role for role in roles})
    source["predictions"]["knn"]["scale"], source["grid"]["metric"] = False, ["euclidean"]
    return list(scores_of(source).values())


TIES = {
    "one heap": lambda rng: np.zeros(600),
    "nine heaps": lambda rng: rng.integers(3, size=(600, 2)),
    "heaps of k + 1": lambda rng: np.arange(156) // 26,
    "half in a heap": lambda rng: rng.normal(size=600).clip(0),
    "all equally far apart": lambda rng: np.eye(100),
}


@pytest.mark.parametrize(
    ("ties", "classes", "role"),
    [*((ties, 2, None) for ties in TIES), ("nine heaps", 3, None), ("nine heaps", 2, "id"), ("nine heaps", 2, "group")],
)
def test_noise_among_tied_rows_is_a_coin_flip(ties, classes, role):
    zs = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        x = TIES[ties](rng)
        y, units = rng.integers(classes, size=len(x)), np.arange(len(x)) // (3 if role == "group" else 1)
        for scores in tied_scores(x, y, [1, 5, 25], **({role: units} if role else {})):
            zs.append(ranksums(scores[y == classes - 1, -1], scores[y != classes - 1, -1]).statistic)
    assert abs(np.mean(zs)) < 0.5
    assert np.mean(np.abs(zs) > 1.96) < 0.12


def test_signal_among_tied_rows_is_found():
    rng = np.random.default_rng(0)
    x = rng.integers(9, size=3000)
    y = (rng.random(3000) < 0.1 + x / 10).astype(int)
    (scores,) = tied_scores(x, y, [50])
    assert roc_auc_score(y, scores[:, 0]) == pytest.approx(roc_auc_score(y, x), abs=0.02)


@pytest.mark.parametrize("role", [None, "id", "group", "fold"])
def test_ties_are_broken_alike_in_any_order(role):
    rng = np.random.default_rng(1)
    x, y = rng.integers(4, size=(150, 2)), rng.integers(2, size=150)
    units, found = np.arange(150) % (150 if role == "id" else 7 if role else 1), []
    for order in (np.arange(150), rng.permutation(150)):
        scores = tied_scores(x[order] / 10, y[order], [1, 7, 40], **({role: units[order]} if role else {}))
        found.append(sorted(np.column_stack([x[order], y[order], units[order], *scores]).tolist()))
    assert found[0] == found[1]


@pytest.mark.parametrize("role", ["id", "group"])
def test_a_tied_row_never_hears_its_own_unit(role):
    x, units = np.arange(60) % 4, np.arange(60) // (1 if role == "id" else 10)
    for unit in range(6):
        for scores in tied_scores(x, (units == unit).astype(int), [1, 12, 50], **{role: units}):
            assert not scores[units == unit].any()


def test_tied_voters_are_among_the_nearest():
    x = np.random.default_rng(2).integers(6, size=(150, 2))
    y, ks = (x.sum(axis=1) > 5).astype(int), [1, 7, 40, 149]
    away = ((x[:, None] - x) ** 2).sum(axis=2) + 999 * np.eye(150)
    for k, scores in zip(ks, tied_scores(x / 10, y, ks), strict=True):
        kth = np.sort(away)[:, [k - 1]]
        inside, tied = away < kth, away == kth
        drawn, left = (scores[:, 0] * k).round(6) - inside @ y, k - inside.sum(axis=1)
        assert (drawn >= np.maximum(left - tied @ (1 - y), 0)).all()
        assert (drawn <= np.minimum(left, tied @ y)).all()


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
