import numpy as np
import pytest
from helpers import aucs, brute_force_best, cells, config, kinds, sweep, tally, write
from sklearn.metrics import average_precision_score, roc_auc_score

import reportgen


def test_weights_reach_the_curve(run):
    write("p.csv", "y,s,w\n1,.9,.5\n0,.7,1.5\n1,.5,2.5\n0,.2,.5\n0,.95,0\n")
    (setting,) = run(config(predictions={"weight": "w"})).results["settings"]
    assert (setting["auc"]["value"], setting["n_neg"]) == (3 / 8, 2)
    write("p.csv", "y,s,w\n1,.9,.5\n0,.7,-1\n")
    run(config(predictions={"weight": "w"})).fails_with("p.csv:3", "negative weight")


@pytest.mark.parametrize("by", ["corner_distance", "f1", "mcc", "accuracy"])
@pytest.mark.parametrize("seed", range(4))
def test_weighted_figures_match_their_oracles(by, seed):
    y, (s,) = sweep([1], rows=300, seed=seed)
    s, weights = s.round(seed), np.random.default_rng(seed).lognormal(size=len(y))
    (setting,) = reportgen.evaluate_scores(y, s, weight=weights, by=by).to_dict()["settings"]
    assert setting["auc"]["value"] == pytest.approx(roc_auc_score(y, s, sample_weight=weights))
    assert setting["average_precision"]["value"] == pytest.approx(average_precision_score(y, s, sample_weight=weights))
    assert cells(setting["best"]) == pytest.approx(brute_force_best(y, s, by, weights=weights))


def test_large_weights_are_not_more_evidence():
    y, (s,) = sweep([0], rows=100)
    results = reportgen.evaluate_scores(y, s, weight=np.full(100, 1e6)).to_dict()
    assert results["recommendation"]["status"] == "no_better_than_chance"


def test_a_fold_with_one_class_has_no_auc(run):
    write("p.csv", {"f": list("aaaabb"), "y": [1, 0, 1, 0, 0, 0], "s": [0.9, 0.6, 0.5, 0.2, 0.4, 0.7]})
    ran = run(config(predictions={"fold": "f"}), formats="json,html")
    folds = ran.results["settings"][0]["folds"]
    assert {name: fold["auc"]["value"] for name, fold in folds.items()} == {"a": 3 / 4, "b": None}
    assert "the mean is 0.750, over 1 of 2 folds" in (ran.folder / "report.html").read_text()


def test_a_parameter_is_pooled_as_folds_or_else_pointed_out(run):
    y, scores = sweep([1, 1, 2, 2])
    for at, s in enumerate(scores):
        write(f"d{at // 2}_seed{at % 2}.csv", {"y": y, "s": s})
    assert "chosen_repeat" in kinds(run(config("d{d}_seed{seed}.csv")).results)
    results = run(config("d{d}_seed{seed}.csv", {"fold": "seed"})).results
    assert aucs(results) == pytest.approx(
        [roc_auc_score(np.tile(y, 2), np.concatenate(each)) for each in (scores[:2], scores[2:])]
    )
    chosen = results["recommendation"]
    assert chosen["params"] == {"d": 1}
    assert cells(chosen["folds"]["1"]["point"]) == tally(y, scores[3] >= chosen["point"]["threshold"])


def test_scores_that_shift_between_folds_are_a_finding():
    y, (s,) = sweep([2])
    fold = np.arange(len(y)) % 4
    assert "pooling" in kinds(reportgen.evaluate_scores(y, s + 5 * fold, fold=fold).to_dict())
    assert "pooling" not in kinds(reportgen.evaluate_scores(y, s, fold=fold).to_dict())


def test_the_chance_test_is_taken_within_folds():
    rng = np.random.default_rng(1)
    fold = np.arange(600) % 2
    y = rng.random(600) < 0.2 + 0.6 * fold
    s = fold + rng.random(600)
    assert reportgen.evaluate_scores(y, s).to_dict()["recommendation"]["status"] == "ok"
    assert reportgen.evaluate_scores(y, s, fold=fold).to_dict()["recommendation"]["status"] == "no_better_than_chance"


def test_a_case_seen_again_is_not_more_evidence():
    y, (s,) = sweep([0.25], rows=60, seed=3)
    y, s, fold, case = np.tile(y, 40), np.tile(s, 40), np.arange(2400) // 60, np.arange(2400) % 60
    assert reportgen.evaluate_scores(y, s, fold=fold).to_dict()["recommendation"]["status"] == "ok"
    results = reportgen.evaluate_scores(y, s, fold=fold, id=case).to_dict()
    assert results["recommendation"]["status"] == "no_better_than_chance"
