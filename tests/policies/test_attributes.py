"""Price and latency, and measures of a whole curve as the objective."""

from pathlib import Path

import numpy as np
import pytest
from helpers import assert_one_decision, config, deploy, sweep, write
from scipy.optimize import brentq
from sklearn.metrics import roc_curve

import reportgen

PRICES = {"large": 15, "medium": 4, "small": 1, "tiny": 0.1}
ENTRY = {"attributes": {"price": "usd", "latency": "ms", "size": 7}, "params_from": "params.yaml"}


@pytest.fixture
def models():
    """The first three are nearly equal."""
    y, (s,) = sweep([2], 3000)
    noise = np.random.default_rng(1).normal(size=3000)
    for (name, price), blur in zip(PRICES.items(), [0, 0.1, 0.15, 2], strict=True):
        write(f"{name}/p.csv", {"y": y, "s": s + blur * noise, "ms": 50 * price + np.arange(3000) % 2})
        write(f"{name}/params.yaml", {"usd": price})
    return lambda **keys: config("{model}/p.csv", ENTRY, **keys)


@pytest.mark.parametrize("by", ["f1", "auc"])
def test_the_cheapest_of_the_nearly_equal_is_preferred(run, models, by):
    recommend = {"by": by, "prefer": {"lowest": "price", "within": 0.015}}
    ran = run(models(recommend=recommend), formats="json,html,md,csv")
    assert_one_decision(ran)
    chosen = ran.results["recommendation"]
    assert (chosen["params"], chosen["attributes"]) == ({"model": "small"}, {"price": 1, "latency": 50.5, "size": 7})
    assert f"takes price from {PRICES[chosen['preferred_over']['params']['model']]} to 1" in ran.err
    assert ran.results["settings"][2]["win_rate"] > 0.8
    assert "The frontier of price" in (ran.folder / "report.html").read_text()
    assert run(models(recommend=recommend, baseline=deploy())).decided[0] == "keep"


@pytest.mark.parametrize("by", ["youden", "auc"])
def test_a_preferred_rule_replaces_a_sound_one(run, models, by):
    in_use, recommend = (
        {"params": {"model": "large"}, "threshold": 1},
        {"by": by, "prefer": {"lowest": "price", "within": "2%"}},
    )
    assert run(models(recommend={"by": by}, baseline=in_use)).decided[0] == "keep"
    assert run(models(recommend=recommend, baseline=in_use)).decided == ("ship", ["preferred"], 0)
    assert run(models(recommend=recommend | {"among": {"model": "tiny"}}, baseline=in_use)).decided[0] == "keep"


def test_a_condition_on_an_attribute_takes_no_margin(run, models):
    chosen = run(models(recommend={"subject_to": "Latency <= 50.5"}, gates="price <= 1")).results["recommendation"]
    assert (chosen["params"], chosen["chance"]) == ({"model": "small"}, None)
    in_use = {"params": {"model": "large"}, "threshold": 1}
    assert run(models(recommend={"subject_to": "latency <= 500"}, baseline=in_use)).decided[1] == [
        "baseline_breaks_condition"
    ]
    ran = run(models(recommend={"subject_to": "latency < 1"}), formats="json,html")
    assert ran.decided == ("hold", ["infeasible"], 3)
    assert ran.results["recommendation"]["nearest_miss"]["params"] == {"model": "tiny"}
    assert "latency below 1" in ran.out


@pytest.mark.parametrize("seed", range(20))
def test_prefer_agrees_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    y, scores = sweep(rng.uniform(1.2, 1.6, 6), seed=seed)
    sizes, end = dict(enumerate(rng.integers(4, size=6).tolist())), ["lowest", "highest"][seed % 2]
    asked = {"by": "youden", "attributes": {"size": sizes}, "prefer": {end: "size", "within": 0.08}, "resamples": 30}
    chosen = reportgen.evaluate_scores(y, dict(enumerate(scores)), **asked).to_dict()["recommendation"]
    best = [np.max(tpr - fpr) for fpr, tpr, _ in (roc_curve(y, s) for s in scores)]
    close = [n for n in sizes if best[n] >= max(best) - 0.08]
    assert chosen["params"]["model"] == min(close, key=lambda n: (sizes[n] * (1 if end == "lowest" else -1), -best[n]))


def test_a_numeric_parameter_can_be_preferred(run):
    y, (s,) = sweep([2])
    write("p.csv", {"y": y, "s500": s, "s20": s, "s100": s})
    source = config(predictions={"score": "s{trees}"}, recommend={"prefer": {"highest": "trees"}})
    assert run(source, formats="json,html").results["recommendation"]["params"] == {"trees": 500}


@pytest.mark.parametrize(
    ("attributes", "recommend", "phrase"),
    [
        ({"cost": "usd"}, {"subject_to": "cost <= 3"}, "both a metric and an attribute"),
        ({"price": "usd"}, {"subject_to": "prize <= 3"}, "Did you mean 'price'"),
        ({"price": "usd"}, {"prefer": {"lowest": "prize"}}, "Did you mean 'price'"),
        ({"price": "eur"}, {}, "neither a column here nor a logged number"),
    ],
)
def test_what_cannot_be_meant_is_refused(run, models, attributes, recommend, phrase):
    run(config("{model}/p.csv", ENTRY | {"attributes": attributes}, recommend=recommend)).fails_with(phrase)


def test_check_finds_an_attribute_that_is_not_there(cli, models):
    cli("check", write("report.yaml", config("{model}/p.csv", {"attributes": {"price": "eur"}}))).fails_with("'eur'")


@pytest.mark.parametrize("kind", ["sqlite:///mlflow.db", "mlruns"])
def test_an_attribute_may_be_a_metric_in_mlflow(run, models, monkeypatch, kind):
    from mlflow import MlflowClient

    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    client = MlflowClient(
        kind.replace("mlflow.db", str(Path("mlflow.db").absolute())) if ":" in kind else Path(kind).absolute().as_uri()
    )
    experiment = client.create_experiment("sweep", Path("artifacts").absolute().as_uri())
    for name, price in PRICES.items():
        logged = client.create_run(experiment).info.run_id
        client.log_param(logged, "model", name)
        for step, value in ((1, price), (0, 999)):
            client.log_metric(logged, "usd", value, step=step)
        client.log_artifact(logged, f"{name}/p.csv")
        client.set_terminated(logged)
    entry = {"mlflow": {"uri": kind, "experiment": "sweep", "artifact": "p.csv"}, "attributes": {"price": "usd"}}
    assert {own["name"]: own["attributes"]["price"] for own in run(config(None, entry)).results["settings"]} == PRICES


@pytest.mark.parametrize("seed", range(30))
def test_the_equal_error_rate_is_where_the_joined_curve_crosses(seed):
    rng = np.random.default_rng(seed)
    y, (s,) = sweep([rng.uniform(0.3, 5)], int(rng.integers(20, 400)), seed=seed)
    s, weights = s.round(int(rng.choice([0, 1, 5]))), rng.random(len(y)) + 0.1 if seed % 2 else None
    (setting,) = reportgen.evaluate_scores(y, s, weight=weights, direction="higher", resamples=20).to_dict()["settings"]
    fpr, tpr, thresholds = roc_curve(y, s, sample_weight=weights, drop_intermediate=False)
    steps = np.arange(len(fpr))
    crossing = brentq(lambda at: np.interp(at, steps, fpr + tpr) - 1, 0, len(fpr) - 1)
    assert setting["eer"]["value"] == pytest.approx(np.interp(crossing, steps, fpr), abs=1e-9)
    assert setting["eer"]["low"] <= setting["eer"]["value"] <= setting["eer"]["high"]
    place = np.count_nonzero(thresholds[1:] >= setting["eer_threshold"])
    assert abs(place - np.clip(crossing, 1, len(fpr) - 2)) <= 0.5 + 1e-9


@pytest.mark.parametrize(
    ("by", "label"), [("auc", "AUC"), ("average_precision", "average precision"), ("eer", "equal error rate")]
)
def test_an_area_leads_page_one_and_the_threshold_is_explained(run, models, by, label):
    ran = run(models(recommend={"by": by}, gates="eer <= 20%"), formats="json,html,md")
    summary, page = (ran.folder / "summary.md").read_text(), (ran.folder / "report.html").read_text()
    assert f"{label}. Of its thresholds, this gives the best balance of misses and false alarms." in summary
    assert summary.partition("new data:\n\n- ")[2].lower().startswith(label.lower())
    assert page.partition('id="trust"')[2].partition('<th scope="row">')[2].lower().startswith(label.lower())
    assert (ran.code, ran.results["recommendation"]["params"]["model"] != "tiny") == (0, True)
