import json
import os
import re
import shutil
import time
from pathlib import Path

import msgspec
import numpy as np
import pytest
from helpers import aucs, cells, classified, config, deploy, kinds, night, sweep, tally, write
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.runs.history import read_past

STORED = Path(__file__).parent / "history-format-1"


def nightly(**keys):
    return config("days/{date}/d{depth}.csv", **{"grid": {"date": "latest", "depth": [1, 2]}} | keys)


def records():
    return [json.loads(path.read_text()) for path in sorted(Path("out/history").glob("*.json"))]


def test_ten_nights_of_deploying_every_ship(run, webhook):
    source = nightly(gates=["auc >= 0.8"], notify={"urls": "${HOOK}", "when": "change"})
    steady, seen = {"skills": (1.2, 1.8)}, []
    nights = [  # the data, the exit code, the action or error, and the title of the message if one is sent
        (steady, 0, "ship", None),
        (steady, 0, "keep", "No need to redeploy"),
        (steady, 0, "keep", None),
        (steady | {"shift": 1.0}, 0, "ship", "Recommendation"),
        ({"skills": (0.5, 0.8), "shift": 1.0}, 3, "hold", "On hold"),
        ({"skills": (-1.2, -1.8)}, 3, "hold", None),
        ({"skills": (1.2,)}, 2, "d2.csv: no such file", "No report"),
        (steady | {"shift": 1.0}, 0, "keep", "No need to redeploy"),
        ({"skills": (2.6, 1.8), "shift": 1.0}, 0, "ship", "Recommendation"),
        ({"skills": (2.6, 1.8), "shift": 1.0}, 0, "keep", "No need to redeploy"),
    ]
    in_use = None
    for day, (data, code, action, title) in enumerate(nights, 1):
        y, scores = night(f"2024-03-{day:02}", **data)
        ran = run(source, formats="json,html")
        assert (ran.code, [sent["title"].partition(" –")[0].partition(":")[0] for sent in webhook]) == (
            code,
            [title] if title else [],
        ), day
        if code == 2:
            assert action in ran.err
            assert action in webhook.pop()["message"]
            continue
        results = ran.results
        assert results["decision"]["action"] == action, day
        assert all(sent["message"].startswith(results["decision"]["text"]) for sent in webhook)
        webhook.clear()
        if in_use:
            flagged = scores[in_use["params"]["depth"] - 1] >= in_use["point"]["threshold"]
            assert cells(results["baseline"]["point"]) == tally(y, flagged)
        if action == "ship":
            in_use = results["recommendation"]
            source |= {"baseline": deploy(), "gates": ["auc >= 0.8", "baseline.recall >= 0.6"]}
        seen.append(max(max(auc, 1 - auc) for auc in (roc_auc_score(y, s) for s in scores)))
        page = (ran.folder / "report.html").read_text()
        assert f"Covers 2024-03-{day:02}" in page
        assert (f"AUC over {len(seen)} runs, from {seen[0]:.3f} to {seen[-1]:.3f}" in page) == (day > 1)
    assert [record["auc"][0] for record in records()] == pytest.approx(seen)
    assert [record["passed"] for record in records()] == [True] * 4 + [False] * 2 + [True] * 3
    assert [record["action"] for record in records()] == [action for _, code, action, _ in nights if code != 2]


def test_a_rule_that_decays_is_caught_only_if_it_is_named(run):
    gated = nightly(gates="baseline.recall >= 0.6")
    y, scores = night("2024-03-01")
    run(gated).fails_with("gates", "baseline: deployed/rule.json")
    assert "no_baseline" not in kinds(run(nightly()).results)
    rule = reportgen.load_rule(deployed := deploy())
    for day in range(2, 16):
        y, scores = night(f"2024-03-{day:02}", shift=-0.1 * (day - 1))
        ran = run(gated | {"baseline": deployed})
        tp, _, fn, _ = tally(y, scores[1] >= rule.threshold)
        assert ran.results["gates"] == [
            {"condition": gated["gates"], "value": tp / (tp + fn), "passed": tp / (tp + fn) >= 0.6}
        ]
    assert (tp / (tp + fn) < 0.35, ran.decided) == (True, ("ship", ["baseline_gate_failed"], 3))
    unnamed = run(nightly()).results
    assert (unnamed["baseline"], "no_baseline" in kinds(unnamed)) == (None, True)


@pytest.mark.parametrize(
    "other", ["recommend.by=precision", "predictions.label=z", "predictions.score=t", "predictions.positive=0"]
)
def test_another_question_has_a_trend_of_its_own(run, other):
    def runs_in_trend(seed, *overrides):
        y, (s, t) = sweep([2, 1], rows=1500, seed=seed)
        write("p.csv", {"y": y, "z": np.where(np.arange(1500) % 4, y, 1 - y), "s": s, "t": t})
        ran = run(config(), *overrides, formats="json,html")
        assert (ran.results["baseline"], "drift" in kinds(ran.results)) == (None, False)
        found = re.search(r"AUC over (\d+) runs", (ran.folder / "report.html").read_text())
        return int(found[1]) if found else 1

    assert [runs_in_trend(0), runs_in_trend(0, "--set", other), runs_in_trend(1), runs_in_trend(1, "--set", other)] == [
        1,
        1,
        2,
        2,
    ]


def test_history_follows_what_happened_in_order(run):
    for skill, seed in ((2, 0), (0, 1), (2, 0), (2, 0), (2, 2)):
        y, (s,) = sweep([skill], seed=seed)
        write("p.csv", {"y": y, "s": s})
        results = run(config()).results
    assert [record["action"] for record in records()] == ["ship", "hold", "ship", "ship"]
    assert "drift" not in kinds(results)


def test_data_that_has_gone_stale_is_no_mere_rerun(run):
    night("2024-03-01")
    undated = config("days/2024-03-01/d{depth}.csv", gates="age_days <= 2")
    assert run(undated).decided == ("ship", [], 0)
    for path in Path("days").rglob("*.csv"):
        os.utime(path, (time.time() - 3 * 86_400,) * 2)
    assert run(undated).decided == ("hold", ["age_days"], 3)
    assert [record["action"] for record in records()] == ["ship", "hold"]


def test_a_rerun_adds_no_record_and_gives_the_same_results(run):
    for date in ("2024-03-01", "2024-03-02"):
        night(date)
        first, second = (
            run(nightly(output={"dir": "out"}), formats=formats).results for formats in ("json", "json,html")
        )
        assert first | {"run": 0} == second | {"run": 0} == reportgen.evaluate("report.yaml").to_dict() | {"run": 0}
    assert len(records()) == 2


def test_noise_is_seldom_clearly_better(run):
    verdicts = []
    for day in range(1, 29):
        night(f"2024-02-{day:02}", skills=[1.5] * 8, rows=400)
        source = nightly(grid={"date": "latest"}, baseline={"params": {"depth": 1}, "threshold": 0.75})
        verdicts.append(run(source).results["baseline"]["clearly_beaten"])
    assert verdicts.count(False) >= 26


def test_stored_history_opens_and_odd_records_are_named_and_left_alone(run):
    shutil.copytree(STORED, "out/history")
    odd = {"broken.json": '{"format": 1, "auc', "future.json": '{"format": 2, "new": true}'}
    for name, text in odd.items():
        write(f"out/history/{name}", text)
    night("2024-04-01")
    ran = run(nightly(), formats="json,html")
    texts = {each["kind"]: each["text"] for each in ran.results["findings"]}
    assert ("broken.json" in texts["damaged_record"], "future.json" in texts["later_record"]) == (True, True)
    assert (ran.results["baseline"], "baseline: deployed/rule.json" in texts["no_baseline"]) == (None, True)
    assert "AUC over 4 runs" in (ran.folder / "report.html").read_text()
    assert {name: Path("out/history", name).read_text() for name in odd} == odd


def test_stored_records_open_whole_and_new_ones_only_gain_fields(run):
    stored = [json.loads(path.read_text()) for path in sorted(STORED.iterdir())]
    for record, opened in zip(stored, read_past(STORED).records, strict=True):
        assert record.items() <= json.loads(msgspec.json.encode(opened)).items()
    night("2024-04-01")
    run(nightly())
    assert_only_gains(stored[0] | {"baseline": {}}, *records())


def test_results_only_gain_fields(cli):
    stored = json.loads((STORED.parent / "results-format-1.json").read_text())
    today = cli("demo", "--out", "out").results
    assert_only_gains(stored, today)
    assert (today["recommendation"]["point"], aucs(today)) == (
        stored["recommendation"]["point"],
        pytest.approx(aucs(stored)),
    )


def assert_only_gains(old, new):
    assert type(new) is type(old) or {type(new), type(old)} == {int, float}, (old, new)
    if isinstance(old, dict):
        for key, value in old.items():
            assert_only_gains(value, new[key])
    elif isinstance(old, list):
        for pair in zip(old, new, strict=True):
            assert_only_gains(*pair)


def test_the_last_days_are_pooled_without_those_that_lack_labels(run):
    for day in range(8, 14):
        y, _ = night(f"2024-3-{day}", rows=100 + day)
        if day < 13:
            write(f"labels/2024-3-{day}.csv", {"id": range(len(y)), "truth": y})
    source = nightly(grid={"date": {"last": 3, "skip": 1}})
    source["predictions"] |= {"labels_from": "labels/{date}.csv", "label": "truth", "id": "id"}
    results = run(source).results
    assert (results["period"], results["recommendation"]["params"]) == ("2024-3-9 to 2024-3-11", {"depth": 2})
    assert list(results["settings"][0]["folds"]) == ["2024-3-9", "2024-3-10", "2024-3-11"]
    os.remove("days/2024-3-10/d1.csv")
    run(source).fails_with("days/2024-3-10/d1.csv")


def test_the_latest_date_may_be_a_column_and_must_be_unambiguous(run):
    write("p.csv", "date,y,s\n2024-03-02,1,2\n2024-03-02,0,1\n2024-03-01,1,1\n2024-03-01,0,2\n")
    assert aucs(run(config(grid={"date": "latest"})).results) == [1]
    write("p.csv", "date,y,s\n01-02-2024,1,2\n01-02-2024,0,1\n")
    run(config(grid={"date": "latest"})).fails_with("'01-02-2024'", "year first")


def test_gates(run):
    night("2024-03-01")
    for path in Path("days").rglob("*.csv"):
        os.utime(path, (time.time() - 3 * 86_400,) * 2)
    gates = ["sensitivity >= 70%", "age_days <= 2", "baseline.precision >= 0.1"]
    baseline = {"params": {"depth": 1}, "threshold": 99}
    ran = run(config("days/2024-03-01/d{depth}.csv", gates=gates, baseline=baseline), formats="json,html")
    found = ran.results["gates"]
    assert (ran.code, [(each["condition"], each["passed"]) for each in found]) == (
        3,
        list(zip(gates, [True, False, False], strict=True)),
    )
    assert [each["value"] for each in found] == [
        ran.results["recommendation"]["expected"]["recall"]["value"],
        pytest.approx(3, abs=0.01),
        None,
    ]
    assert "age_days &lt;= 2 (is 3.0)" in (ran.folder / "report.html").read_text().partition("<section")[0]
    run(nightly(baseline={"params": {"depth": 7}, "threshold": 1})).fails_with("baseline.params", "depth=7")


def test_several_classes_have_a_baseline_and_gates_hold_for_each(run):
    for seed in (0, 1):
        y, scores = classified(3, 2, seed=seed)
        write("p.parquet", {"y": y, "s": scores})
        source = config(
            "p.parquet", gates="recall >= 0.5", baseline=deploy() if seed else None, recommend={"predict": "each"}
        )
        results = run(source, formats="json,html").results
    assert results["gates"][0]["value"] == min(
        each["recall"]["value"] for each in results["recommendation"]["expected_classes"].values()
    )
    old = results["baseline"]["classes"]["2"]
    assert cells(old) == tally(y == 2, scores[:, 2] >= records()[0]["cutoffs"]["2"]["threshold"])


def test_latest_and_a_listed_date_are_cached_apart(run):
    night("2024-03-01")
    names = [
        run(nightly(grid={"date": axis})).results["recommendation"]["name"]
        for axis in ("latest", ["2024-03-01"], "latest")
    ]
    assert names == ["depth=2", "date=2024-03-01, depth=2", "depth=2"]


def test_a_rule_that_stays_better_than_a_named_baseline_is_news_once(run, webhook):
    for day in (1, 2, 3):
        night(f"2024-03-0{day}")
        run(nightly(baseline={"params": {"depth": 1}, "threshold": 2}, notify={"urls": "${HOOK}", "when": "change"}))
    assert len(webhook) == 1
