import numpy as np
import pytest
from helpers import write
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

ABC = "name,x,y,kind,size\nA,1,2,red,10\nB,4,6,blue,20\nC,5,2,Red,60\n"


def points(**keys):
    return {"points": {"path": "p.csv", "id": "name", "features": ["x", "y"]} | keys}


def test_the_demo(cli):
    ran = cli("demo", "points", "--out", "out")
    found = ran.results["points"]
    np.testing.assert_allclose(found["distances"], [[0, 5, 4], [5, 0, 17**0.5], [4, 17**0.5, 0]])
    assert found["clusters"] == [["A", "C"], ["B"]]
    neighbours = [(each["id"], round(each["distance"], 4)) for each in found["queries"]["D"]["neighbours"]]
    assert (neighbours, found["queries"]["D"]["prediction"]) == ([("A", 1.4142), ("C", 3.1623), ("B", 3.6056)], "red")
    assert ran.out.startswith("A and C are nearest, 4 apart. A and B are farthest, at 5.")


def test_manhattan_means_and_shared_votes(run):
    write("p.csv", ABC)
    found = run(points(metric="manhattan", query={"near": [2, 3], "between": [3, 2]}, k=1, target="size")).results[
        "points"
    ]
    assert found["distances"] == [[0, 7, 4], [7, 0, 5], [4, 5, 0]]
    assert [each["prediction"] for each in found["queries"].values()] == [10, 35]


@pytest.mark.parametrize("size", [200, 5001])
def test_many_points(run, size):
    rng = np.random.default_rng(0)
    blob = rng.integers(4, size=size)
    x = (rng.normal(size=(size, 2)) + 9 * np.array([[0, 0], [0, 1], [1, 0], [1, 1]])[blob]) * [1, 100]
    write("p.csv", {"name": np.arange(size), "x": x[:, 0], "y": x[:, 1], "same": np.ones(size)})
    ran = run(
        points(features=["x", "y", "same"], scale=True, clusters=4, query={"q": [*map(float, x[7]), 1]}),
        formats="json,html",
    )
    found, scaled = ran.results["points"], x / x.std(axis=0)
    cluster_of = {int(name): at for at, names in enumerate(found["clusters"]) for name in names}
    expected = KMeans(4, n_init=10, random_state=0).fit_predict(scaled)
    assert adjusted_rand_score(expected, [cluster_of[row] for row in range(size)]) == 1
    assert found["queries"]["q"]["neighbours"][0] == {"id": "7", "distance": 0}
    if size > 5000:
        assert found["distances"] is None
        assert "no full matrix" in (ran.folder / "report.html").read_text()
    else:
        np.testing.assert_allclose(found["distances"], cdist(scaled, scaled), atol=1e-12)


@pytest.mark.parametrize(
    ("text", "keys", "phrases"),
    [
        (ABC, {"clusters": 4}, ["points.clusters", "3 different points"]),
        (ABC, {"query": {"D": [2, 3]}, "k": 4}, ["points.k", "only 3"]),
        (ABC, {"query": {"D": [2]}}, ["1 values for 2 features"]),
        (ABC.replace("4,6", "4,"), {}, ["p.csv:3", "no value in the feature 'y'"]),
        (ABC.replace("4,6", "four,6"), {}, ["p.csv:3", "'four'"]),
        (ABC.replace("C,", "A,"), {}, ["p.csv:4", "already used"]),
    ],
)
def test_clear_errors(run, text, keys, phrases):
    write("p.csv", text)
    run(points(**keys)).fails_with(*phrases)


def test_a_huge_constant_feature_does_no_harm_and_ids_stay_as_typed(run):
    x = [0, 1, 2, 10, 11, 12]
    write("p.csv", {"name": [f"v{each}.0" for each in x], "x": x} | {name: [1.7e12] * 6 for name in "abcd"})
    found = run(points(features=list("xabcd"), clusters=2)).results["points"]
    assert found["clusters"] == [["v0.0", "v1.0", "v2.0"], ["v10.0", "v11.0", "v12.0"]]


def test_check_finds_the_points_wherever_run_does(cli, run):
    write("data/p.csv", ABC)
    assert run(points(path="data\\p.csv")).results["points"]["ids"] == ["A", "B", "C"]
    assert cli("check", "report.yaml").out == "3 points: 'x', 'y' in data/p.csv\n"
