"""Each way to ship, keep or hold."""

import os
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_one_decision, classified, config, deploy, sweep, write

import reportgen

SPLIT = {"split": {"column": "part", "choose": "valid", "confirm": "test"}}
RECALL = {"by": "specificity", "subject_to": "recall >= 0.8"}
IMPOSSIBLE = {"subject_to": ["recall >= 0.6", "precision >= 0.999"]}


def data(skills=(1.0, 2.0), held_out=lambda y, s: s):
    """Depth 2 is the better. `held_out` changes its scores in the second half of the rows."""
    y, scores = sweep(skills, rows=2000)
    is_test = np.arange(len(y)) >= 1000
    for depth, s in enumerate(scores, 1):
        s = np.where(is_test, held_out(y, s), s) if depth == 2 else s
        write(f"d{depth}.csv", {"y": y, "s": s, "part": np.where(is_test, "test", "valid")})


def in_use(depth, threshold):
    return {"baseline": {"params": {"depth": depth}, "threshold": threshold}}


def broken():
    data()
    write("d1.csv", "y,s\n1,oops\n0,1\n")


def stale():
    data()
    for path in Path().glob("d*.csv"):
        os.utime(path, (time.time() - 9 * 86_400,) * 2)


def collapsed():
    data(held_out=lambda y, s: s - 9)


def noise():
    data((0, 0))


def inverted():
    data((-1, -2))


GOOD, WEAK, FAILED = in_use(2, 1.0), in_use(1, 0.5), in_use(2, 3.5) | {"gates": ["baseline.recall >= 0.6"]}
CELLS = {  # the data, keys of the config and of `predictions`; then the action, its reasons and the exit code
    "noise": (noise, {}, {}, "hold", ["no_better_than_chance"], 3),
    "noise, whatever is in use": (noise, GOOD, {}, "hold", ["no_better_than_chance"], 3),
    "noise, and infeasible": (
        noise, in_use(2, -9) | {"recommend": {"subject_to": ["recall >= 0.99", "fpr <= 0.9"]}}, {},
        "hold", ["no_better_than_chance", "infeasible", "baseline_breaks_condition"], 3,
    ),
    "flipped, and infeasible": (
        inverted, {"recommend": {"subject_to": ["recall >= 0.9", "fpr <= 0.1"]}}, {},
        "hold", ["flipped", "infeasible"], 3,
    ),
    "flipped": (inverted, {}, {}, "hold", ["flipped"], 3),
    "flipped, whatever is in use": (inverted, GOOD, {}, "hold", ["flipped"], 3),
    "flipped and confirmed": (inverted, {}, {"direction": "lower"}, "ship", [], 0),
    "stale": (stale, GOOD | {"gates": "age_days <= 2"}, {}, "hold", ["age_days"], 3),
    "its run is broken": (broken, WEAK, {"on_error": "skip"}, "hold", ["baseline_missing"], 3),
    "sound, and clearly beaten": (data, WEAK, {}, "ship", ["clearly_better"], 0),
    "sound, and not clearly beaten": (data, GOOD, {}, "keep", ["not_clearly_better"], 0),
    "sound, and the new fails a gate": (data, WEAK | {"gates": "auc >= 0.99"}, {}, "keep", ["gate_failed"], 3),
    "sound, and the new is not confirmed": (collapsed, WEAK, SPLIT, "keep", ["not_confirmed"], 0),
    "sound, and nothing is feasible": (
        data,
        in_use(2, 1.0) | {"recommend": {"among": {"depth": 1}, "subject_to": ["recall >= 0.75", "fpr <= 0.2"]},
                          "gates": "baseline.recall >= 0.6"},
        {}, "keep", ["infeasible"], 3,
    ),
    "sound, if a little short of a condition": (
        data, in_use(2, 1.25) | {"recommend": RECALL}, {}, "keep", ["not_clearly_better"], 0,
    ),
    "none, and fit": (data, {}, {}, "ship", [], 0),
    "none, and infeasible": (data, {"recommend": IMPOSSIBLE}, {}, "hold", ["infeasible"], 3),
    "none, and a gate fails": (data, {"gates": "f1 >= 0.99"}, {}, "hold", ["gate_failed"], 3),
    "none, and nothing is caught in held-out rows": (collapsed, {}, SPLIT, "hold", ["not_confirmed"], 3),
    "the same without resamples": (collapsed, {"statistics": {"resamples": 0}}, SPLIT, "hold", ["not_confirmed"], 3),
    "none, and held-out rows clearly break a condition": (
        lambda: data(held_out=lambda y, s: s - 0.45), {"recommend": RECALL}, SPLIT, "hold", ["not_confirmed"], 3,
    ),
    "none, and held-out rows bear it out": (data, {"recommend": RECALL}, SPLIT, "ship", [], 0),
    "failed a gate, and the new is fit": (data, FAILED, {}, "ship", ["baseline_gate_failed"], 3),
    "failed a gate, and the new is no better": (
        data, GOOD | {"gates": "baseline.recall >= 0.99"}, {}, "ship", ["baseline_gate_failed"], 3,
    ),
    "failed a gate, and so did the new": (
        data, FAILED | {"gates": [*FAILED["gates"], "f1 >= 0.99"]}, {}, "hold", ["gate_failed",
        "baseline_gate_failed"], 3,
    ),
    "breaks a condition, and the new is fit": (
        data, in_use(2, 2.0) | {"recommend": RECALL}, {}, "ship", ["baseline_breaks_condition"], 0,
    ),
    "breaks a condition, and nothing is feasible": (
        data, GOOD | {"recommend": IMPOSSIBLE}, {}, "hold", ["infeasible", "baseline_breaks_condition"], 3,
    ),
    "without resamples, better as observed": (
        data, GOOD | {"statistics": {"resamples": 0}}, {}, "ship", ["clearly_better"], 0,
    ),
    "without resamples, broken as observed": (
        data, in_use(2, 1.25) | {"recommend": RECALL, "statistics": {"resamples": 0}}, {},
        "ship", ["baseline_breaks_condition"], 0,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", CELLS)
def test_each_cell(run, name):
    make, keys, predictions, *expected = CELLS[name]
    make()
    write("out/rule.json", "left by an earlier run")
    ran = run(config("d{depth}.csv", predictions, **keys), formats="json,html,md")
    assert ran.decided == tuple(expected)
    assert_one_decision(ran)
    headline = ran.results["decision"]["text"]
    assert ("check the data before replacing it" in headline) == any(
        why.startswith("baseline_") and why != "baseline_missing" for why in expected[1]
    )


def test_a_flipped_winner_is_shown_turned_round_with_the_line_that_confirms_it(run):
    inverted()
    ran = run(config("d{depth}.csv"))
    threshold = ran.results["recommendation"]["point"]["threshold"]
    assert f"would predict positive when the score is {threshold} or less" in ran.out
    assert "`direction: lower`" in ran.out


def test_on_keep_the_tiles_and_the_figure_are_of_the_rule_in_use(run):
    data()
    ran = run(config("d{depth}.csv", **WEAK, gates="auc >= 0.99"), formats="json,html")
    page, point = (ran.folder / "report.html").read_text(), ran.results["baseline"]["point"]
    for phrase in (
        "Keep the rule in use (depth = 1): predict positive when the score is 0.5 or more.",
        f"<b>{point['metrics']['recall']:.0%}</b>",
        f"it catches {point['tp']} of",
        ">In use: ≥ 0.5</text>",
        ">#2 depth=1</text>",
    ):
        assert phrase in page.partition("<section")[0]
    assert f"{point['tp']} caught (TP)" in page


def test_several_classes_that_collapse_on_held_out_rows_hold(run):
    y, scores = classified(3, 2.5, rows=1200)
    part = np.where(np.arange(1200) < 600, "valid", "test")
    write("p.parquet", {"y": y, "s": scores, "part": part})
    assert run(config("p.parquet", SPLIT)).decided == ("ship", [], 0)
    write("p.parquet", {"y": y, "s": np.where(part[:, None] == "test", scores / 9, scores), "part": part})
    assert run(config("p.parquet", SPLIT, recommend={"predict": "each"})).decided == ("hold", ["not_confirmed"], 3)
    assert run(config("p.parquet", SPLIT)).decided == ("ship", [], 0)  # the top class does not mind the scale
    write("p.parquet", {"y": y, "s": scores * np.where(part[:, None] == "test", [30, 1, 1], 1), "part": part})
    assert run(config("p.parquet", SPLIT)).decided == ("hold", ["not_confirmed"], 3)


@pytest.mark.parametrize("resamples", [0, 1000])
@pytest.mark.parametrize("recommend", [{}, RECALL, {"by": "auc"}])
def test_a_rule_is_kept_on_the_data_that_it_was_chosen_on(run, resamples, recommend):
    data()
    source = config("d{depth}.csv", recommend=recommend, statistics={"resamples": resamples})
    run(source)
    ran = run(source | {"baseline": deploy()}, formats="json,md")
    assert (ran.decided, "very same rule" in Path("out/summary.md").read_text()) == (
        ("keep", ["not_clearly_better"], 0),
        True,
    )
    assert Path("out/rule.json").read_bytes() == Path("deployed/rule.json").read_bytes()


def test_python_repeats_the_decision_too():
    y, (weak, strong) = sweep([1, 2], rows=2000)
    first = reportgen.evaluate_scores(y, {"weak": weak, "strong": strong}, among={"model": "weak"})
    first.rule.save("deployed/rule.json")
    second = reportgen.evaluate_scores(
        y, {"weak": weak, "strong": strong}, baseline="deployed/rule.json", gates="auc >= 0.99"
    )
    assert (second.rule.params, repr(second).startswith("<Results: Keep")) == ({"model": "strong"}, True)
    reportgen.render(second, "out", ["md"])
    assert reportgen.load_rule("out/rule.json").params == {"model": "weak"}
    infeasible = reportgen.evaluate_scores(y, weak, **IMPOSSIBLE)
    reportgen.render(infeasible, "out", ["md"])
    assert (infeasible.rule, Path("out/rule.json").exists()) == (None, False)
    with pytest.raises(reportgen.InputError, match="own rule"):
        reportgen.render(second, "deployed", ["md"])


def test_points_alone_decide_nothing(cli):
    ran = cli("demo", "points", "--out", "out")
    assert (ran.code, ran.results["decision"], Path("out/rule.json").exists()) == (0, None, False)
