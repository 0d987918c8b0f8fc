"""Rows that may have any number of labels."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import assert_one_decision, brute_force_best, cells, config, deploy, tally, textbook_metrics, write
from sklearn.metrics import average_precision_score, roc_auc_score

import reportgen

LABELS = ["spam", "threat", "toxic"]
BY_COLUMNS = {"label": "y_{class}", "score": "p_{class}"}


def labelled(skills=(2,), rows=300, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random((rows, 3)) < [0.4, 0.15, 0.3]).astype(int)
    return y, [(1 / (1 + np.exp(1 - skill * y - rng.normal(size=y.shape)))).round(2) for skill in skills]


def columns(prefix, matrix):
    return {prefix + name: own for name, own in zip(LABELS, matrix.T, strict=True)}


@pytest.mark.parametrize("seed", range(16))
def test_one_setting_and_a_threshold_for_each_label(seed):
    y, scores = labelled([1.8, 2, 1.9], 200, seed)
    weights = np.random.default_rng(seed).integers(1, 5, 200) / 2 if seed % 2 else None
    asked = {"by": "f1", "subject_to": ["Threat.recall >= 0.9", "fpr <= 0.6"], "margin": False, "resamples": 30}
    results = reportgen.evaluate_scores(y, dict(enumerate(scores)), classes=LABELS, weight=weights, **asked)
    found, means = results.to_dict(), {}
    for setting, s in zip(found["settings"], scores, strict=True):
        for key, mean in (("auc", "macro"), ("auc_micro", "micro"), ("auc_weighted", "weighted")):
            assert setting[key]["value"] == pytest.approx(roc_auc_score(y, s, average=mean, sample_weight=weights))
        assert setting["average_precision"]["value"] == pytest.approx(
            average_precision_score(y, s, sample_weight=weights)
        )
        assert setting["auc_micro"]["low"] < setting["auc_micro"]["value"] < setting["auc_micro"]["high"]
        conditions = [[("fpr", "<=", 0.6), *[("recall", ">=", 0.9)] * (name == "threat")] for name in LABELS]
        best = [brute_force_best(y[:, at], s[:, at], "f1", conditions[at], weights) for at in range(3)]
        assert [own["best"] and cells(own["best"]) for own in setting["classes"].values()] == best
        means[setting["params"]["model"]] = np.mean([textbook_metrics(*own)["f1"] for own in best]) if all(best) else 0
    chosen = found["recommendation"]
    assert chosen["params"]["model"] == max(means, key=means.get)
    flags = results.rule.predict(scores[chosen["params"]["model"]])
    assert [cells(chosen["classes"][name]) for name in LABELS] == [
        tally(y[:, at], flags[:, at], weights) for at in range(3)
    ]


def layouts(y, s):
    names, scores = [[name for name, has in zip(LABELS, row, strict=True) if has] for row in y], columns("p_", s)
    ids = {"id": [f"c{at}" for at in range(len(y))]}
    return {
        "columns": ({"p.csv": columns("y_", y) | scores}, BY_COLUMNS),
        "words": ({"p.csv": columns("y_", np.where(y, "Yes", "no")) | scores}, BY_COLUMNS),
        "bare": ({"p.csv": ids | columns("", y == 1) | scores}, {"label": "{class}", "score": "p_{class}"}),
        "nested names": (
            {"p.csv": columns("y_", y) | columns("y_pred_", s)},
            {"label": "y_{class}", "score": "y_pred_{class}"},
        ),
        "lists": ({"p.parquet": {"labels": names} | scores}, {"label": "labels", "score": "p_{class}"}),
        "printed lists": (
            {"p.csv": {"labels": list(map(str, names))} | scores},
            {"label": "labels", "score": "p_{class}"},
        ),
        "vectors": ({"p.parquet": {"y": y.tolist(), "score": s.tolist()}}, {"score": "score", "classes": LABELS}),
        "two files": (
            {
                "p.csv": ids | columns("", s),
                "truth.csv": {key: own[::-1] for key, own in (ids | columns("", y)).items()},
            },
            {"label": "{class}", "score": "{class}", "labels_from": "truth.csv", "id": "id"},
        ),
    }


@pytest.mark.parametrize("name", layouts(*(np.ones((1, 3)),) * 2))
def test_every_layout_gives_the_same_by_hand_and_by_init(run, cli, name):
    y, (s,) = labelled()
    tables, entry = layouts(y, s)[name]
    for path, table in tables.items():
        write(f"in/{path}", table)
    entry |= {"labels_from": "in/truth.csv"} if "labels_from" in entry else {}
    by_hand = run(config(f"in/{next(iter(tables))}", entry))
    assert cli("init", "in", "-o", "drafted.yaml").code == 0
    for results in (by_hand.results, reportgen.evaluate("drafted.yaml").to_dict()):
        (setting,) = results["settings"]
        assert [own["auc"]["value"] for own in setting["classes"].values()] == pytest.approx(
            roc_auc_score(y, s, average=None)
        )
        assert setting["confusion"] is None


def test_init_reads_arrays_beside_a_table_of_labels(cli):
    y, scores = labelled([1, 2])
    write("in/truth.csv", columns("", y))
    for at, s in enumerate(scores):
        np.save(f"in/model_{at}.npy", s)
    assert "several: 'spam', 'threat', 'toxic'" in cli("init", "in").err
    best = reportgen.evaluate("report.yaml").to_dict()["settings"][1]
    assert best["classes"]["threat"]["auc"]["value"] == pytest.approx(roc_auc_score(y[:, 1], scores[1][:, 1]))


def test_data_frames_two_labels_and_recording():
    y, (s,) = labelled()
    frames = pd.DataFrame(y[:, :2], columns=["b", "a"]), pl.DataFrame({"a": s[:, 1], "b": s[:, 0]})
    reportgen.record("runs", {"depth": 1}, y[:, :2], s[:, :2], classes=["b", "a"], fold=np.arange(len(y)) % 2)
    for results in (reportgen.evaluate_scores(*frames), reportgen.evaluate("runs")):
        assert results.to_dict()["settings"][0]["classes"]["a"]["auc"]["value"] == pytest.approx(
            roc_auc_score(y[:, 1], s[:, 1])
        )
        assert results.rule.predict(s[:, :2]).shape == (len(y), 2)
        assert "Label by label" in reportgen.render(results, "out", ["html"])[0].read_text()


def test_it_has_all_that_a_threshold_has(run):
    y, scores = labelled([1, 2.5], 1200)
    table = columns("y_", y) | columns("p0_", scores[0]) | columns("p1_", scores[1])
    write("p.csv", table | {"part": ["a", "b"] * 600, "site": np.arange(1200) % 3, "id": np.arange(1200)})
    entry = {"label": "y_{class}", "score": "p{n}_{class}", "slices": "site", "id": "id"}
    source = config(
        predictions=entry | {"split": {"column": "part", "choose": "a", "confirm": "b"}},
        recommend={"by": "f1", "subject_to": "threat.recall >= 0.8"},
        baseline={"params": {"n": 0}, "threshold": 0.3},
        gates=["toxic.f1 >= baseline.toxic.f1", "baseline.spam.recall >= 0.5", "accuracy >= 0.7"],
    )
    ran = run(source, formats="json,html,md,csv")
    assert_one_decision(ran)
    chosen = ran.results["recommendation"]
    assert ran.decided == ("ship", ["clearly_better"], 0)
    assert chosen["classes"]["threat"]["metrics"]["recall"] > 0.82
    assert ran.results["gates"][0]["value"] == chosen["confirmed_classes"]["toxic"]["metrics"]["f1"]
    flags = scores[1][3::6, 0] >= json.loads(Path("out/rule.json").read_text())["classes"]["spam"]["threshold"]
    assert cells(chosen["slices"]["site"]["0"]["classes"]["spam"]) == tally(y[3::6, 0], flags)
    assert run(source | {"baseline": deploy()}).decided[0] == "keep"


def test_blank_and_unlabelled_rows(run):
    y, (s,) = labelled()
    y[:20] = -1
    write("p.csv", columns("y_", y) | columns("p_", s))
    run(config(predictions=BY_COLUMNS)).fails_with("p.csv:2", "column 'y_spam' is neither yes nor no", "`ignore`")
    auc = pytest.approx(roc_auc_score(y[20:], s[20:]))
    assert run(config(predictions=BY_COLUMNS | {"ignore": -1})).results["settings"][0]["auc"]["value"] == auc
    write("p.csv", columns("y_", np.where(y < 0, "", y.astype(str))) | columns("p_", s))
    run(config(predictions=BY_COLUMNS)).fails_with("p.csv:2", "missing: drop")
    assert run(config(predictions=BY_COLUMNS | {"missing": "drop"})).results["settings"][0]["auc"]["value"] == auc


def test_a_condition_on_a_label_with_no_rows_is_refused(run):
    y, (s,) = labelled()
    write("p.csv", columns("y_", y * [1, 0, 1]) | columns("p_", s))
    for conditions in (["threat.recall >= 0.9"], ["spam.recall >= 0.5", "threat.recall >= 0.9"]):
        run(config(predictions=BY_COLUMNS, recommend={"subject_to": conditions})).fails_with("cannot be checked")
    assert (
        "in every label that has rows"
        in run(config(predictions=BY_COLUMNS, recommend={"subject_to": "recall > 0.5"})).err
    )


def test_a_budget_and_a_cost_say_which_labels_they_are_of(run):
    y, (s,) = labelled()
    write("p.csv", columns("y_", y) | columns("p_", s) | {"day": (day := np.arange(len(y)) % 10)})
    ran = run(
        config(predictions=BY_COLUMNS, recommend={"by": "cost", "per": "day", "subject_to": "flags <= 20"}),
        formats="json,md",
    )
    points = ran.results["recommendation"]["classes"]
    flags = {name: np.bincount(day, own >= points[name]["threshold"]) for name, own in zip(LABELS, s.T, strict=True)}
    busiest, daily = max(flags.items(), key=lambda item: item[1].sum())
    summary = (ran.folder / "summary.md").read_text()
    assert f"{daily.mean():g} flags for {busiest} per day on average, and {daily.max():g} at most" in summary
    assert "Over all the labels it costs" in summary


def test_settings_must_agree_on_every_label(run):
    y, (s,) = labelled()
    for n, own in enumerate([y, np.c_[y[:, :2], y[::-1, 2]]]):
        write(f"p{n}.csv", columns("y_", own) | columns("p_", s) | {"id": np.arange(len(y))})
    run(config("p{n}.csv", BY_COLUMNS | {"id": "id"})).fails_with("same id different labels")


@pytest.mark.parametrize(
    ("entry", "recommend", "phrase"),
    [
        ({}, {"subject_to": "thraet.recall >= 0.9"}, "Did you mean 'threat'"),
        ({}, {"predict": "top"}, "exclude each other"),
        ({}, {"review": True, "costs": {"review": 1}}, "one label at a time"),
        ({"score": "p_spam"}, {}, "each needs a score of its own"),
        ({"softmax": True}, {}, "Remove `softmax`"),
        ({"label": "z_{class}"}, {}, "fits none of the columns"),
    ],
)
def test_what_cannot_be_meant_is_refused(run, entry, recommend, phrase):
    y, (s,) = labelled()
    write("p.csv", columns("y_", y) | columns("p_", s))
    run(config(predictions=BY_COLUMNS | entry, recommend=recommend)).fails_with(phrase)


def test_the_weather_demo(cli):
    ran = cli("demo", "weather", "--out", "out")
    assert (ran.decided[0], list(ran.results["recommendation"]["classes"])) == (
        "ship",
        ["frost", "heat", "rain", "wind"],
    )
