"""Naming the rule in use, limiting the choice, and gates that compare the two."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_one_decision, cells, classified, config, deploy, kinds, sweep, tally, write
from sklearn.metrics import average_precision_score

import reportgen

HYDRA = config("runs/*/p.csv", {"params_from": "params.json"})


def logged(name, skill, **params):
    y, (s,) = sweep([skill], rows=1500)
    write(f"runs/{name}/p.csv", {"y": y, "s": s})
    write(f"runs/{name}/params.json", json.dumps(params | {"store": "postgresql://me:hunter2@db"}))


def test_the_rule_is_found_when_a_parameter_stops_varying(run):
    logged("a", 2, depth=2, lr=0.1), logged("b", 1, depth=4, lr=0.1), logged("c", 1.2, depth=2, lr=0.5)
    assert run(HYDRA).results["recommendation"]["params"] == {"depth": 2, "lr": 0.1}
    source = HYDRA | {"baseline": deploy()}
    shutil.rmtree("runs/c")
    ran = run(source)
    assert (ran.decided[0], ran.results["baseline"]["params"]) == ("keep", {"depth": 2})
    assert not any(b"hunter2" in path.read_bytes() for path in Path("out").rglob("*") if path.is_file())
    logged("a", 2, depth=2, lr=0.5), logged("b", 1, depth=4, lr=0.5)
    run(source).fails_with("baseline", "no settings have depth=2, lr=0.1")


def test_the_rule_is_found_when_a_parameter_starts_varying(run):
    logged("b", 2, depth=2, lr=0.1), logged("c", 1, depth=4, lr=0.1)
    run(HYDRA)
    logged("a", 1.2, depth=2, lr=0.5)
    assert run(HYDRA | {"baseline": deploy()}).results["baseline"]["params"] == {"depth": 2, "lr": 0.1}
    shutil.move("runs/b", "runs/moved")
    run(HYDRA | {"baseline": "deployed/rule.json"}).fails_with("2 settings have depth=2", "`params`")


@pytest.mark.parametrize(
    ("keys", "phrase"),
    [
        ({"baseline": "out/rule.json"}, "own rule.json"),
        ({"baseline": "./out/../out/rule.json"}, "own rule.json"),
        ({"baseline": "link/rule.json"}, "own rule.json"),
        ({"baseline": "site/rule.json", "output": {"publish": "site"}}, "own rule.json"),
        ({"baseline": "nowhere.json"}, "cannot read the file"),
        ({"baseline": "p.csv"}, "not a rule"),
        ({"baseline": "out/results.json"}, "written over this input"),
        ({"baseline": {"rule": "deployed/rule.json", "threshold": 1}}, "Remove the other keys"),
        ({"gates": "f1 >= baseline.f1"}, "baseline: deployed/rule.json"),
    ],
)
def test_a_baseline_that_cannot_be_the_rule_in_use_is_refused(run, keys, phrase):
    y, (s,) = sweep([2])
    write("p.csv", {"y": y, "s": s})
    run(config(output={"publish": "site"}))
    deploy()
    Path("link").symlink_to("out")
    run(config(**keys)).fails_with(phrase)
    assert Path("out/rule.json").read_bytes() == Path("site/rule.json").read_bytes()


@pytest.mark.parametrize(
    ("changed", "phrase"),
    [({"positive": 0}, "flags '1'"), ({"direction": "lower"}, "direction: higher"),
     ({"score": None, "formula": "2 * s"}, "'2*s'")],
)  # fmt: skip
def test_a_threshold_is_not_put_on_another_class_or_kind_of_score(run, changed, phrase):
    y, (s,) = sweep([2])
    write("p.csv", {"y": y, "s": s})
    run(config())
    run(config(predictions=changed, baseline=deploy())).fails_with("baseline", phrase)


def test_the_label_may_be_spelt_another_way_but_the_score_may_not(run):
    y, (s,) = sweep([2])
    write("p.csv", {"y": y, "s": s})
    run(config(str(Path("p.csv").absolute())))
    assert json.loads(Path(deploy()).read_text())["source"] == {"file": "p.csv", "label": "y"}
    write("p.csv", {"truth": y == 1, "S": s, "t": s + 1})
    ran = run(config(predictions={"label": "truth"}, baseline="deployed/rule.json"))
    assert (ran.decided[0], "baseline_label" in kinds(ran.results)) == ("keep", True)
    for keys, phrase in (({"score": "t"}, "reads 's'"), ({"score": None, "knn": {"features": "s"}}, "'vote'")):
        run(config(predictions={"label": "truth"} | keys, baseline="deployed/rule.json")).fails_with(phrase)


@pytest.mark.parametrize("options", [{"threshold": 1}, {}])
def test_no_rule_is_clearly_better_than_itself(options):
    for seed in range(20):
        y, (s,) = sweep([2], seed=seed)
        scores = {"old": s.round(), "new": s.round()}
        reportgen.evaluate_scores(y, scores, figures=False, **options).rule.save("rule.json")
        again = reportgen.evaluate_scores(
            y, scores, figures=False, baseline="rule.json", among={"model": "new"}, **options
        )
        assert again.to_dict()["decision"]["action"] == "keep"


def test_a_class_with_no_rows_keeps_a_threshold_that_was_given(run):
    y, scores = classified(3, 2)
    write("p.parquet", {"y": y, "s": np.c_[scores, np.ones(len(y))]})
    for keys in ({"recommend": {"threshold": 0.3}}, {"baseline": {"threshold": 0.3}, "gates": ["recall >= 1"]}):
        ran = run(config("p.parquet", {"classes": [0, 1, 2, 3]}, **keys), formats="json,html,md")
        assert "each class when the score is 0.3 or more" in ran.out
        assert reportgen.load_rule("out/rule.json").predict([[0, 0, 0, 0.3]]).tolist() == [[False, False, False, True]]
    run(config("p.parquet", baseline={"threshold": 0.3, "thresholds": {7: 1}})).fails_with("no class '7'")


def test_a_class_that_only_the_held_out_rows_have_is_counted(run):
    y, scores = classified(4, 3, rows=900)
    write("p.parquet", {"y": y, "s": scores, "part": np.where((np.arange(900) % 2) | (y == 3), "test", "valid")})
    split = {"column": "part", "choose": "valid", "confirm": "test"}
    ran = run(
        config("p.parquet", {"split": split}, gates="recall >= 0.7", recommend={"predict": "each"}), formats="json,html"
    )
    assert (ran.decided, ran.results["gates"][0]["value"]) == (("hold", ["gate_failed"], 3), 0)
    assert ran.results["recommendation"]["confirmed_classes"]["3"]["fn"] == (y == 3).sum()


def test_a_published_folder_loses_its_rule_on_hold(run):
    y, (s,) = sweep([2])
    write("p.csv", {"y": y, "s": s})
    for gate, is_there in (("auc >= 0.5", True), ("auc >= 0.99", False)):
        run(config(gates=gate, output={"publish": "site"}))
        assert Path("site/rule.json").exists() == is_there


def test_a_worse_candidate_fails_a_pull_request_and_an_identical_one_passes(run):
    y, (production, worse) = sweep([2.3, 1.6], rows=3000)
    write("production.csv", {"y": y, "s": production})
    source = config("{model}.csv", recommend={"by": "average_precision"})
    run(source)
    source |= {
        "baseline": deploy(),
        "gates": ["average_precision >= baseline.average_precision - 1%", "f1 >= baseline.f1"],
    }
    source["recommend"] |= {"among": {"model": "candidate"}}

    write("candidate.csv", {"y": y, "s": worse})
    ran = run(source, formats="json,html,md,csv")
    assert (ran.decided, ran.results["recommendation"]["params"]) == (
        ("keep", ["gate_failed"], 3),
        {"model": "candidate"},
    )
    assert_one_decision(ran)
    ours, theirs = (average_precision_score(y, s) for s in (worse, production))
    assert ran.results["gates"][0]["value"] == pytest.approx(ours)
    assert f"(is {ours:.3f}, against {theirs:.3f})" in ran.err
    assert Path("out/settings.csv").read_text().splitlines()[1].startswith("1,production")

    write("candidate.csv", {"y": y, "s": production})
    assert run(source).decided == ("keep", ["not_clearly_better"], 0)


@pytest.mark.parametrize(
    ("gate", "passed"),
    [
        ("recall >= baseline.recall", False), ("recall >= baseline.recall - 0.1", True), ("recall>=baseline.tpr-10%",
        True),
        ("recall > baseline.recall - 0.1", False), ("Recall ≥ 0.85 * Baseline.recall", True),
        ("recall >= baseline.recall * 0.9", False), ("fpr <= baseline.fpr + 1e-3", True),
        ("false-alarm <= baseline.fpr", "unknown metric"), ("recall >= baseline.precision", "two different metrics"),
        ("baseline.recall <= recall", "cannot read the gate"), ("recall >= baseline.recall - 5", "write 5%"),
    ],
)  # fmt: skip
def test_relative_gates(run, gate, passed):
    write("p.csv", {"y": [1] * 10 + [0] * 10, "s": [*range(11, 21), *range(10)]})
    ran = run(config(recommend={"threshold": 13}, baseline={"threshold": 12}, gates=gate))
    if isinstance(passed, str):
        ran.fails_with("gates", passed)
    else:
        assert ran.results["gates"][0]["passed"] is passed


def test_a_relative_gate_compares_each_class_with_itself(run):
    y, scores = classified(3, 2, rows=900)
    write("p.parquet", {"y": y, "s": scores})
    thresholds = {"0": 0.3, "1": 0.3, "2": 0.05}
    ran = run(
        config(
            "p.parquet",
            recommend={"threshold": 0.3},
            baseline={"thresholds": thresholds},
            gates="recall >= baseline.recall",
        )
    )
    tp, _, fn, _ = tally(y == 2, scores[:, 2] >= 0.3)
    assert ran.results["gates"] == [
        {"condition": "recall >= baseline.recall", "value": tp / (tp + fn), "passed": False}
    ]


def test_among_limits_the_choice_and_what_is_corrected_for_but_not_the_ranking(run):
    y, scores = sweep([0.5, 1, 1.1, 2.5])
    for depth, s in enumerate(scores):
        write(f"d{depth}.csv", {"y": y, "s": s})
    results = run(config("d{depth}.csv", recommend={"among": {"depth": [1, 2]}}), formats="json,html").results
    alone = run(config("d{depth}.csv", grid={"depth": [1, 2]})).results
    assert results["recommendation"] == alone["recommendation"]
    assert [setting["win_rate"] is None for setting in results["settings"]] == [True, False, False, True]
    assert cells(results["settings"][3]["best"])[0] > cells(results["recommendation"]["point"])[0]


def test_a_good_rule_in_use_does_not_vouch_for_a_candidate_that_is_noise(run):
    y, scores = sweep([2, 0])
    write("p.csv", {"y": y, "s_old": scores[0], "s_new": scores[1]})
    ran = run(config(predictions={"score": "s_{model}"}, recommend={"among": {"model": "new"}}))
    assert ran.decided == ("hold", ["no_better_than_chance"], 3)


@pytest.mark.parametrize(
    ("among", "phrase"),
    [({"dept": 1}, "Did you mean 'depth'"), ({"depth": [1, 7]}, "depth=7"), ({"depth": []}, "at least one"),
     ({"depth": {"from": 1}}, "plain value"), ({"depth": 1, "lr": 2}, "all of these values")],
)  # fmt: skip
def test_a_mistake_in_among_is_named(run, among, phrase):
    for name in ("1_1", "2_2"):
        write(f"{name}.csv", {"y": np.arange(4) % 2, "s": range(4)})
    run(config("{depth}_{lr}.csv", recommend={"among": among})).fails_with("report.yaml:", "recommend.among", phrase)
