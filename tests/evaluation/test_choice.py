import numpy as np
import pytest
from helpers import aucs, brute_force_best, cells, config, kinds, sweep, tally, write
from sklearn.metrics import roc_auc_score

import reportgen


def evaluate(y, scores, **options):
    return reportgen.evaluate_scores(y, scores, **options).to_dict()


def test_the_winner_is_the_best_of_every_setting_and_threshold():
    y, scores = sweep([0.5, 1.6, 1.0])
    results = evaluate(y, dict(zip("abc", scores, strict=True)), by="f1", subject_to=["precision >= 60%"])
    chosen = results["recommendation"]
    assert (chosen["status"], chosen["params"], chosen["by"]) == ("ok", {"model": "b"}, "f1")
    assert cells(chosen["point"]) == brute_force_best(y, scores[1], "f1", [("precision", ">=", 0.6)])


def test_auc_picks_the_setting_and_the_corner_its_threshold():
    y = [1] * 4 + [0] * 4
    steep, steady = [9, 8, 7, 0, 4, 3, 2, 1], [9, 8, 5, 4, 7, 6, 2, 1]
    steady[5] = 4.5
    scores = {"steep": steep, "steady": steady}
    assert evaluate(y, scores)["recommendation"]["params"] == {"model": "steep"}
    chosen = evaluate(y, scores, by="auc")["recommendation"]
    assert chosen["params"] == {"model": "steady"}
    assert cells(chosen["point"]) == brute_force_best(y, steady, "corner_distance")


def test_a_fixed_threshold_is_kept_and_allows_no_twin():
    y, (s,) = sweep([-2])
    results = evaluate(y, s, threshold=0.25)
    (setting,) = results["settings"]
    assert (setting["best"]["threshold"], cells(setting["best"])) == (0.25, tally(y, s >= 0.25))
    assert results["recommendation"]["status"] == "no_better_than_chance"


def test_a_backwards_setting_gets_a_twin_that_can_win(run):
    y, (weak, backwards) = sweep([0.8, -2])
    write("p.csv", {"y": y, "s_a": backwards, "s_b": weak})
    ran = run(config(predictions={"score": "s_{m}"}))
    settings, chosen = ran.results["settings"], ran.results["recommendation"]
    assert [(each["params"]["m"], each["flipped"]) for each in settings] == [("a", False), ("b", False), ("a", True)]
    assert aucs(ran.results)[2] == pytest.approx(roc_auc_score(y, -backwards))
    assert (chosen["flipped"], chosen["status"]) == (True, "ok")
    assert cells(chosen["point"]) == tally(y, backwards <= chosen["point"]["threshold"])
    assert "check `positive`" in ran.out


def test_noise_is_no_better_than_chance_yet_has_a_best_point():
    y, scores = sweep([0] * 40, rows=200)
    results = evaluate(y, dict(enumerate(scores)))
    assert results["recommendation"]["status"] == "no_better_than_chance"
    assert results["recommendation"]["point"]["tp"] > 0
    assert len(results["settings"]) == 40


def test_equal_settings_tie_and_the_first_listed_wins():
    y, (s,) = sweep([1])
    results = evaluate(y, {"z": s, "a": 10 * s})
    assert results["recommendation"]["params"] == {"model": "z"}
    assert "tie" in kinds(results)


@pytest.mark.parametrize(("costs", "kind"), [({"fp": 1, "fn": 0}, "none"), ({"fp": 0, "fn": 1}, "all")])
def test_flagging_nothing_or_everything_has_no_threshold(costs, kind):
    results = evaluate([0, 1, 0, 1], [4, 3, 2, 1], by="cost", costs=costs)
    point = results["recommendation"]["point"]
    assert (point["kind"], point["threshold"]) == (kind, None)
    assert point["metrics"]["precision" if kind == "none" else "npv"] is None
    assert "trivial_rule" in kinds(results)


def test_rare_positives_are_pointed_out_with_a_better_rule():
    y, (s,) = sweep([1.5], rows=20_000, share=0.01)
    (finding,) = [each for each in evaluate(y, s)["findings"] if each["kind"] == "rare_positives"]
    assert "by: f1" in finding["text"]


def test_mcc_does_not_overflow():
    y, s = np.tile([1, 0, 1, 0], 100_000), np.tile([0.9, 0.7, 0.5, 0.2], 100_000)
    assert evaluate(y, s, by="mcc")["recommendation"]["point"]["metrics"]["mcc"] == pytest.approx(3**-0.5)


def test_the_textbook_case(cli):
    ran = cli("demo", "textbook", "--out", "out")
    point = ran.results["recommendation"]["point"]
    assert (point["kind"], cells(point)) == ("answers", (35, 15, 5, 45))
    expected = {"accuracy": 0.8, "precision": 0.7, "recall": 0.875, "specificity": 0.75, "f1": 7 / 9, "fpr": 0.25}
    assert {name: point["metrics"][name] for name in expected} == pytest.approx(expected)
    page = (ran.folder / "report.html").read_text()
    for phrase in ("high recall and moderate precision", "35 / (35 + 5)", "87.5%", "12.5%", "78%"):
        assert phrase in page
