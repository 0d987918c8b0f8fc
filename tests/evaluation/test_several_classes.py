import numpy as np
import pytest
from helpers import aucs, brute_force_best, cells, classified, config, kinds, tally, write
from sklearn.metrics import confusion_matrix, roc_auc_score

import reportgen

PETS = "y,p_dog,p_cat,p_ant\ndog,.6,.3,.1\ncat,.2,.5,.3\nant,.1,.2,.7\ndog,.3,.4,.3\ncat,.4,.35,.25\nant,.2,.3,.5\n"
PER_CLASS = {"score": "p_{class}"}


def test_class_columns_are_matched_by_name(run):
    write("p.csv", PETS)
    (setting,) = run(config(predictions=PER_CLASS)).results["settings"]
    assert {name: each["auc"]["value"] for name, each in setting["classes"].items()} == {
        "dog": 7 / 8,
        "cat": 7 / 8,
        "ant": 1,
    }
    assert (setting["auc"]["value"], setting["best"]) == (pytest.approx(11 / 12), None)
    assert aucs(run(config(predictions=PER_CLASS | {"positive": "cat"})).results) == [7 / 8]


def test_a_class_with_no_rows_is_named_and_one_with_no_score_is_an_error(run):
    write("p.csv", "".join(line for line in PETS.splitlines(True) if not line.startswith("ant")))
    results = run(config(predictions=PER_CLASS), formats="json,html").results
    assert (aucs(results), "empty_class" in kinds(results)) == ([0.75], True)
    write("p.csv", PETS + "eel,.1,.1,.8\n")
    run(config(predictions=PER_CLASS)).fails_with("no score for the class 'eel'")


def test_the_measures_match_scikit_learn_and_the_best_mean_wins():
    y, weak = classified(4, 1)
    _, strong = classified(4, 2)
    results = reportgen.evaluate_scores(y, {"weak": weak, "strong": strong}, by="f1", predict="each").to_dict()
    setting, chosen = results["settings"][1], results["recommendation"]
    for key, kind, mean in (
        ("auc", "ovr", "macro"),
        ("auc_weighted", "ovr", "weighted"),
        ("auc_hand_till", "ovo", "macro"),
    ):
        assert setting[key]["value"] == pytest.approx(roc_auc_score(y, strong, multi_class=kind, average=mean))
    assert setting["confusion"]["counts"] == confusion_matrix(y, strong.argmax(axis=1)).tolist()
    assert (chosen["params"], chosen["point"]) == ({"model": "strong"}, None)
    for code in range(4):
        assert cells(chosen["classes"][str(code)]) == brute_force_best(y == code, strong[:, code], "f1")


def test_conditions_hold_for_every_class():
    y, scores = classified(3, 3)
    scores[:, 2] = np.random.default_rng(0).random(len(y))
    results = reportgen.evaluate_scores(y, scores, subject_to=["recall >= 0.7", "fpr <= 0.3"]).to_dict()
    assert results["recommendation"]["status"] == "infeasible"


def test_the_order_of_a_vector_is_never_guessed():
    y, scores = classified(3, 2)
    names = np.array(["dog", "cat", "ant"])
    with pytest.raises(reportgen.InputError, match="`classes`"):
        reportgen.evaluate_scores(names[y], scores)
    expected = [pytest.approx(roc_auc_score(y, scores, multi_class="ovr"))]
    assert aucs(reportgen.evaluate_scores(names[y], scores, classes=names).to_dict()) == expected
    logits = np.log(scores) + np.arange(len(y))[:, None]
    assert aucs(reportgen.evaluate_scores(y, logits, softmax=True).to_dict()) == expected


def test_of_many_classes_only_the_weakest_are_drawn():
    y, scores = classified(150, 3, rows=3000)
    (path,) = reportgen.render(reportgen.evaluate_scores(y, scores), "out", ["html"])
    page = path.read_text()
    assert (page.count("against the rest</p>"), "The pairs most confused" in page) == (6, True)


def test_the_digits_demo(cli):
    results = cli("demo", "digits", "--out", "out").results
    assert (len(results["settings"]), results["recommendation"]["params"]) == (12, {"trees": 50, "depth": 8})


@pytest.mark.parametrize("extra", ["p_sum", "p_margin", "p_value"])
def test_a_statistic_is_not_taken_for_a_class(run, extra):
    write("p.csv", {"y": ["a", "b", "c"], "p_a": [2.5, 0, 0], "p_b": [0, 2.5, 0], "p_c": [0, 0, 2.5], extra: [9.5] * 3})
    assert run(config(predictions=PER_CLASS)).results["settings"][0]["confusion"]["labels"] == ["a", "b", "c"]


def test_moving_a_column_changes_no_finding(run):
    y, scores = classified(8, 1.2, rows=800)
    scores[:, 7] = np.random.default_rng(0).integers(2, size=800) * (y != 7)  # its best point flags all or none
    outputs = []
    for order in (range(8), [7, *range(7)]):
        write("p.csv", {"y": y} | {f"p_{code}": scores[:, code] for code in order})
        outputs.append(run(config(predictions=PER_CLASS, output={"history": False})).results | {"run": 0})
    assert outputs[0] == outputs[1]


def test_slices_are_shown_and_a_weak_one_is_found(run):
    y, scores = classified(3, 2.5, rows=1500)
    region = np.array(["north", "south", "east"] * 500)
    scores[region == "east"] = classified(3, 0, rows=1500, seed=1)[1][region == "east"]
    write("p.parquet", {"y": y, "s": scores, "region": region})
    ran = run(config("p.parquet", {"slices": "region"}, recommend={"predict": "each"}), formats="json,html")
    chosen, east = ran.results["recommendation"], region == "east"
    assert cells(chosen["slices"]["region"]["east"]["classes"]["1"]) == tally(
        y[east] == 1, scores[east, 1] >= chosen["classes"]["1"]["threshold"]
    )
    assert "By region" in (ran.folder / "report.html").read_text()
    assert "worse where region is east" in ran.err
