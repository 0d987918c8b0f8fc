import json

import numpy as np
import pytest
from helpers import aucs, config, kinds, write
from sklearn.metrics import roc_auc_score

GOOD, POOR = "y,s\n1,.9\n0,.2\n1,.8\n0,.3\n", "y,s\n1,.9\n0,.7\n1,.5\n0,.2\n"
JOIN = {"labels_from": "labels.csv", "id": "id"}


def test_rows_in_another_order_are_joined_by_id(run):
    write("labels.csv", "id,y,w\na,1,1\nb,0,2\nc,1,3\nd,0,4\n")
    write("p.csv", "id,s\nd,.4\nc,.7\nb,.2\na,.9\n")
    results = run(config(predictions=JOIN | {"weight": "w"})).results
    assert (aucs(results), results["recommendation"]["point"]["tn"]) == ([1], 6)
    run(config(predictions={"labels_from": "labels.csv"})).fails_with("shares 'id'", "`id`")


def test_rows_that_the_labels_lack(run):
    write("labels.csv", "id,y\na,1\nb,0\nz,1\n")
    write("p.csv", "id,s\na,.5\nb,.2\nc,.9\n")
    run(config(predictions=JOIN)).fails_with("p.csv:4", "not in labels.csv", "`unlisted`")
    assert aucs(run(config(predictions=JOIN | {"unlisted": 0})).results) == [0.5]
    results = run(config(predictions=JOIN | {"missing": "drop"})).results
    assert (aucs(results), "unscored_labels" in kinds(results)) == ([1], True)


def test_a_join_is_never_guessed(run):
    write("labels.csv", "id,y\na,1\nb,0\na,0\n")
    write("p.csv", "id,s\na,.5\nb,.2\n")
    run(config(predictions=JOIN)).fails_with("labels.csv:4", "already used")
    write("p.csv", "s\n.5\n.2\n")
    run(config(predictions={"labels_from": "labels.csv"})).fails_with("2 rows", "has 3")


def test_the_winning_class_confidence_is_not_the_score(run):
    write("p.csv", {"y": [1, 1, 0, 0], "p": [1, 1, 0, 0], "c": [0.9, 0.6, 0.8, 0.95]})
    keys = {"score": None, "predicted": "p", "confidence": "c"}
    assert aucs(run(config(predictions=keys)).results) == [1]
    write("p.csv", {"y": [1, 2, 0], "p": [1, 2, 0], "c": [0.9, 0.6, 0.8]})
    run(config(predictions=keys | {"positive": 1, "negative": "rest"})).fails_with("more than two classes")


def test_parameters_from_neighbours_are_those_that_vary(run):
    for name, text, depth in (("x", GOOD, "10"), ("y", POOR, "None")):
        write(f"runs/{name}/pred.csv", text)
        write(f"runs/{name}/params.json", json.dumps({"tree": {"depth": depth}, "data": "rain", "api_key": name}))
    keys = {"params_from": "params.json"}
    results = run(config("runs/*/pred.csv", keys)).results
    assert [each["params"] for each in results["settings"]] == [{"tree.depth": 10}, {"tree.depth": None}]
    write("runs/z/params.json", '{"tree": {"depth": 3}}')
    run(config("runs/*/pred.csv", keys)).fails_with("runs/z/pred.csv", "no predictions")
    results = run(config("runs/*/pred.csv", keys | {"on_error": "skip"})).results
    assert [each["params"] for each in results["skipped"]] == [{"tree.depth": 3}]


def test_broken_runs_are_skipped_and_named_on_page_one(run):
    for name, text in {"1": GOOD, "2": POOR[:-4], "3": POOR, "5": POOR.replace(".7", "nan")}.items():
        write(f"d{name}.csv", text)
    ran = run(config("d{d}.csv", {"on_error": "skip"}, grid={"d": [1, 2, 3, 4, 5]}), formats="json,html")
    assert aucs(ran.results) == [1, 0.75]
    assert sorted(each["params"]["d"] for each in ran.results["skipped"]) == [2, 4, 5]
    assert "d=4; d=2 and d=5" in (ran.folder / "report.html").read_text().partition("<section")[0]
    run(config("d{d}.csv", {"on_error": "skip"}, grid={"d": [2]})).fails_with("d2.csv:5", "No other setting")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("lambda * a - `b c` / 2", lambda a, b: 3 * a - b / 2),
        (
            "max(a, {b c}, 0.5) ** 2 + (0 < a <= 1)",
            lambda a, b: np.maximum(np.maximum(a, b), 0.5) ** 2 + ((a > 0) & (a <= 1)),
        ),
        ("-LOG(abs(a)) + sqrt(exp(`b c`)) * 1e-1", lambda a, b: -np.log(abs(a)) + np.sqrt(np.exp(b)) / 10),
    ],
)
def test_formulas(run, formula, expected):
    a, b, y = *np.random.default_rng(0).normal(size=(2, 60)), np.arange(60) % 2
    write("p.csv", {"y": y, "a": a, "b c": b})
    grid = {"lambda": [3]} if "lambda" in formula else {}
    results = run(config(predictions={"score": None, "formula": formula, "direction": "higher"}, grid=grid)).results
    assert aucs(results) == [pytest.approx(roc_auc_score(y, expected(a, b)))]


@pytest.mark.parametrize(
    "formula",
    ["__import__('os')", "s.real()", "s[0]", "s if s else 1", "'s'", "s; s", "lambda: s", "s ^ 2", "min(s)", "s # s",
     "(" * 300 + "s" + ")" * 300, "-" * 4000 + "s", "s+" * 3000 + "s"],
    ids=lambda formula: formula[:20],
)  # fmt: skip
def test_a_formula_allows_nothing_else(run, formula):
    write("p.csv", GOOD)
    run(config(predictions={"score": None, "formula": formula})).fails_with("predictions.formula")


def test_the_labels_never_stand_in_for_a_score(run):
    write("labels.csv", "id,y\na,1\nb,0\n")
    write("p.csv", "id,prediction\na,.1\nb,.9\n")
    run(config(predictions=JOIN | {"score": "y"})).fails_with("p.csv", "no column 'y'")
    run(config("labels.csv", {"score": "y"})).fails_with("both the label and the score")


def test_labels_are_joined_within_a_pooled_parameter(run):
    write("labels.csv", "day,id,y\n1,a,1\n1,b,0\n2,a,0\n2,b,1\n")
    write("d1.csv", "id,s\na,.9\nb,.1\n")
    write("d2.csv", "id,s\na,.2\nb,.8\n")
    assert aucs(run(config("d{day}.csv", JOIN | {"fold": "day"})).results) == [1]


def test_a_setting_short_of_a_listed_fold_is_broken(run):
    for name in ("k1_f0", "k1_f1", "k2_f0"):
        write(f"{name}.csv", GOOD)
    run(config("k{k}_f{f}.csv", {"fold": "f"}, grid={"f": [0, 1]})).fails_with("k2_f1.csv", "no such file")
    results = run(config("k{k}_f{f}.csv", {"fold": "f", "on_error": "skip"}, grid={"f": [0, 1]})).results
    assert ([each["params"] for each in results["settings"]], "repeated_cases" in kinds(results)) == ([{"k": 1}], True)


def test_a_star_may_match_nothing_and_paths_are_not_parameters(run):
    for folder, depth in (("run", 1), ("run_1", 2)):
        write(f"{folder}/p.csv", GOOD)
        write(f"{folder}/p.yaml", {"depth": depth, "out": f"/home/{folder}"})
    results = run(config("run*/p.csv", {"params_from": "p.yaml"})).results
    assert [each["params"] for each in results["settings"]] == [{"depth": 1}, {"depth": 2}]
