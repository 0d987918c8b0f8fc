"""Weights that span many orders of size, or depend on the score."""

import json

import numpy as np
import pytest
from helpers import config, sweep, write
from scipy.stats import norm
from sklearn.metrics import average_precision_score, roc_auc_score

import reportgen

Y, (SCORES,) = sweep([1.5], rows=730)
EXTREMES = {
    "one negligible row": ([0, 1, 0, 1, 0, 1], [0, 1, 2, 3, 4, 5], [1e-17, 1, 1, 1, 1, 1]),
    "a week's half-life over two years": (Y, SCORES, 0.5 ** (np.arange(730) / 7)),
    "all huge": (Y, SCORES, np.full(730, 1e80)),
    "all tiny": (Y, SCORES, np.full(730, 1e-200)),
}


@pytest.mark.parametrize("case", EXTREMES)
def test_extreme_weights_give_a_report(run, case):
    y, scores, weights = EXTREMES[case]
    write("p.csv", {"y": y, "s": norm.cdf(scores), "w": weights})
    ran = run(config(predictions={"weight": "w"}), formats="html,json")
    (setting,), shares = ran.results["settings"], weights / np.sum(weights)
    assert setting["auc"]["value"] == pytest.approx(roc_auc_score(y, scores, sample_weight=shares))
    assert setting["average_precision"]["value"] == pytest.approx(
        average_precision_score(y, scores, sample_weight=shares)
    )
    assert sum(setting["best"][cell] for cell in ("tp", "fp", "fn", "tn")) == pytest.approx(
        np.sum(weights), rel=1e-9, abs=0
    )
    assert (ran.folder / "report.html").exists()


@pytest.mark.parametrize("unit", [2.0**260, 2.0**-660])
def test_the_unit_of_the_weights_changes_no_figure(unit):
    y, scores = sweep([1.5, 1.4, 1.0])
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    usual, scaled = (
        reportgen.evaluate_scores(y, dict(enumerate(scores)), weight=own, subject_to=["recall >= 0.8"]).to_dict()
        for own in (weights, weights * unit)
    )
    assert scaled["decision"]["text"] == usual["decision"]["text"]
    assert scaled["recommendation"]["chance"] == pytest.approx(usual["recommendation"]["chance"])
    for name, estimate in usual["recommendation"]["expected"].items():
        assert scaled["recommendation"]["expected"][name] == pytest.approx(estimate, rel=1e-5), name


@pytest.mark.parametrize("seed", range(40))
def test_weights_of_any_spread_give_a_result(seed, tmp_path):
    rng = np.random.default_rng(seed)
    rows = rng.choice([8, 40, 300])
    y, scores = np.arange(rows) % 2, {name: rng.random(rows).round(rng.choice([1, 9])) for name in "ab"}
    scores = {name: (own + y) / 2 if seed % 3 else own * 0.6 + 0.4 * y * own for name, own in scores.items()}
    weights = 10.0 ** (rng.choice([-150, 0, 40]) + rng.uniform(-1, 1, rows) * rng.choice([5, 20, 50]))
    options = {
        "by": rng.choice(["mcc", "f1", "cost", "auc"]).item(),
        "subject_to": [[], ["recall >= 0.6"], ["precision >= 0.5"]][rng.integers(3)],
        **[{}, {"group": np.arange(rows) // 4}, {"fold": np.arange(rows) // 2 % 2}][rng.integers(3)],
        **[
            {},
            {"slices": {"half": np.arange(rows) // 2 % 2}},
            {"baseline": {"params": {"model": "a"}, "threshold": 0.4}},
        ][seed % 3],
    }
    results = reportgen.evaluate_scores(y, scores, weight=weights, resamples=50, figures=seed < 4, **options)
    reportgen.render(results, tmp_path, ["html", "json"] if seed < 4 else ["json"])
    for setting in json.loads((tmp_path / "results.json").read_text())["settings"]:
        duels = np.sign(np.subtract.outer(*(scores[setting["params"]["model"]][y == side] for side in (1, 0))))
        positives, negatives = (weights[y == side] / weights[y == side].sum() for side in (1, 0))
        assert setting["auc"]["value"] == pytest.approx(positives @ (duels + 1) @ negatives / 2, abs=1e-9)


def test_promises_hold_when_high_scorers_are_labelled_more_often():
    rng, held, covered = np.random.default_rng(0), [], []
    for _ in range(100):
        y = rng.random(6000) < 0.3
        scores = 1.5 * y + rng.normal(size=len(y))
        chances = (1 + 20 * norm.cdf(scores - 1.5)) / 21
        kept = rng.random(len(y)) < chances
        options = {"by": "specificity", "subject_to": ["recall >= 0.9"], "margin": True, "resamples": 100}
        results = reportgen.evaluate_scores(y[kept], scores[kept], weight=1 / chances[kept], figures=False, **options)
        chosen = results.to_dict()["recommendation"]
        recall, expected = norm.sf(chosen["point"]["threshold"] - 1.5), chosen["expected"]["recall"]
        covered.append(expected["low"] <= recall <= expected["high"])
        held += [recall >= 0.9] * (results.rule is not None)
    assert len(held) > 80
    assert np.mean(held) >= 0.9
    assert np.mean(covered) >= 0.9
