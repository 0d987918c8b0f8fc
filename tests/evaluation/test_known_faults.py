"""Small inputs of kinds that other ROC tools got wrong."""

from itertools import permutations

import numpy as np
import pytest
from helpers import aucs, cells, config, kinds, write

import reportgen


def test_ties_move_together_in_any_row_order():
    rows = list(zip([1, 0, 1, 0, 1, 0], [0.8, 0.6, 0.6, 0.6, 0.3, 0.3], strict=True))
    for order in list(permutations(rows))[::11]:
        assert reportgen.roc(*zip(*order, strict=True)).auc == pytest.approx(11 / 18)


def test_nan_is_not_ranked(run):
    write("p.csv", "y,s\n1,.9\n1,NaN\n0,.6\n1,.5\n0,.2\n")
    run(config()).fails_with("p.csv:3", "missing: drop")
    (setting,) = run(config(predictions={"missing": "drop"})).results["settings"]
    assert (setting["auc"]["value"], setting["n_dropped"]) == (3 / 4, 1)


def test_infinite_scores(run):
    write("p.csv", "y,s\n1,inf\n1,inf\n0,inf\n1,2\n0,1\n0,-inf\n")
    assert aucs(run(config(), formats="json,html").results) == [pytest.approx(7 / 9)]
    point = run(config(recommend={"by": "recall", "subject_to": "flag_rate <= 0.5"})).results["recommendation"]["point"]
    assert cells(point) == (2, 1, 1, 2)
    assert point["threshold"] > 2


@pytest.mark.parametrize(
    ("yes", "no"), [("True", "False"), ("1", "-1"), ("1.0", "0.0"), ("Yes", "No"), (" YES", "no ")]
)
def test_label_spelling(run, yes, no):
    write("p.csv", f"y,s\n{yes},.9\n{no},.7\n{yes},.6\n{no},.2\n{yes},.8\n")
    assert aucs(run(config()).results) == [pytest.approx(5 / 6)]


def test_direction_is_not_guessed_from_little_data():
    y, s = [1, 1, 1, 0, 0, 0], [2, 3, 6, 5, 7, 8]
    assert aucs(reportgen.evaluate_scores(y, s).to_dict()) == [pytest.approx(1 / 9)]
    lower = reportgen.evaluate_scores(y, s, direction="lower").to_dict()
    assert aucs(lower) == [pytest.approx(8 / 9)]
    assert (lower["recommendation"]["point"]["direction"], lower["recommendation"]["point"]["threshold"]) == ("<=", 4)


def test_a_float32_threshold_works_as_printed(run):
    write("p.parquet", {"y": [1, 1, 0, 0] * 5, "s": np.float32([0.999999, 0.99999, 0.99997, 0.2] * 5)})
    ran = run(config("p.parquet"))
    assert ran.results["recommendation"]["point"]["threshold"] == 0.99998
    assert "0.99998 or more" in ran.out


def test_a_fixed_threshold_flags_the_float32_score_that_prints_like_it():
    results = reportgen.evaluate_scores([1, 0], np.float32([0.7, 0.2]), threshold=0.7).to_dict()
    assert cells(results["recommendation"]["point"]) == (1, 0, 0, 1)


def test_saturated_scores_keep_the_origin():
    curve = reportgen.roc([1, 1, 0, 1, 0, 0], [1, 1, 1, 0.5, 0, 0])
    assert (curve.auc, curve.fpr[0], curve.tpr[0]) == (pytest.approx(7 / 9), 0, 0)


def test_tied_best_thresholds():
    results = reportgen.evaluate_scores([1, 1, 0, 1, 0, 0], [0.9, 0.8, 0.6, 0.5, 0.3, 0.1], by="youden").to_dict()
    assert cells(results["recommendation"]["point"])[:2] == (2, 0)
    assert "tie" in kinds(results)


def test_an_unreachable_constraint_is_not_met_by_the_nearest_point(run):
    write("p.csv", {"y": [0, 1, 1, 0, 1], "s": [0.9, 0.8, 0.7, 0.4, 0.2]})
    ran = run(config(recommend={"subject_to": ["precision >= 0.9"]}))
    chosen = ran.results["recommendation"]
    assert (ran.code, chosen["status"], chosen["point"], chosen["params"]) == (3, "infeasible", None, None)
    assert chosen["nearest_miss"]["point"]["metrics"]["precision"] == pytest.approx(2 / 3)
    assert ran.results["settings"][0]["best"] is None


def test_answers_passed_as_scores():
    results = reportgen.evaluate_scores([1, 1, 1, 0, 0, 0], [1, 1, 0, 1, 0, 0]).to_dict()
    assert aucs(results) == [pytest.approx(2 / 3)]
    assert "one_point" in kinds(results)
