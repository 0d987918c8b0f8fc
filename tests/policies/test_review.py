"""A review zone, costs by row and budgets, against brute force."""

import json

import numpy as np
import pytest
from helpers import COMPARE, assert_one_decision, cells, config, deploy, kinds, sweep, write

import reportgen

LESS_IS_BETTER = {"fpr", "fnr", "cost", "review_rate", "flag_rate", "flags", "reviews"}
ASKS = [
    ("review_rate", [("recall", ">=", 0.9), ("fpr", "<=", 0.1)]),
    ("review_rate", [("accuracy", ">=", 0.9)]),
    ("review_rate", [("npv", ">=", 0.9), ("precision", ">=", 0.8)]),
    ("cost", []),
    ("cost", [("review_rate", "<=", 0.15)]),
    ("cost", [("reviews", "<=", 4), ("flags", "<=", 9)]),
    ("accuracy", [("review_rate", "<=", 0.25)]),
    ("recall", [("specificity", ">=", 0.9), ("review_rate", "<=", 0.2)]),
    ("precision", [("fnr", "<=", 0.2), ("cost", "<=", 4), ("flag_rate", ">=", 0.1)]),
]


def outcome(y, flagged, reviewed, w, costs, days, prevalence=None):
    """Row by row. The last axis is the rows'."""
    if prevalence:
        w = w * np.where(y, prevalence / w[y].sum(), (1 - prevalence) / w[~y].sum()) * w.sum()
    cleared, right = ~flagged & ~reviewed, np.where(y, costs["tp"], costs["tn"])
    tp, fp, fn, tn = ((rows & side) @ w for rows in (flagged, cleared) for side in (y, ~y))
    spent = np.where(flagged, np.where(y, costs["tp"], costs["fp"]), np.where(y, costs["fn"], costs["tn"]))
    with np.errstate(invalid="ignore"):
        return {
            "tp": tp,
            "fp": fp,
            "fn": fn,
            "tn": tn,
            "fnr": fn / w[y].sum(),
            "fpr": fp / w[~y].sum(),
            "recall": 1 - fn / w[y].sum(),
            "specificity": 1 - fp / w[~y].sum(),
            "precision": tp / (tp + fp),
            "npv": tn / (tn + fn),
            "accuracy": (tp + tn) / (tp + fp + fn + tn),
            "review_rate": reviewed @ w / w.sum(),
            "flag_rate": flagged @ w / w.sum(),
            "reviews": reviewed @ w / days,
            "flags": flagged @ w / days,
            "cost": np.where(reviewed, costs["review"] + right, spent) @ w / w.sum(),
        }


def best_value(found, by, conditions):
    allowed = ~np.isnan(found[by])
    for name, comparison, bound in conditions:
        allowed &= COMPARE[comparison](found[name].round(11), bound)
    return (np.min if by in LESS_IS_BETTER else np.max)(found[by][allowed]) if allowed.any() else None


def drawn(seed):
    rng = np.random.default_rng(seed)
    y, (s,) = sweep([rng.uniform(1, 3)], rows=int(rng.integers(40, 220)), seed=seed)
    amount, day = rng.lognormal(1.5, 1, len(y)).round(2), rng.permutation(len(y)) % 5
    costs = {"fn": 9, "fp": 4, "tp": -1, "tn": 0, "review": 1.5}
    costs |= {"fn": amount, "tp": 3 - 0.2 * amount, "tn": -0.1 * amount} if rng.random() < 0.6 else {}
    weights = rng.integers(1, 9, len(y)) / 7 if rng.random() < 0.5 else None
    options = {"weight": weights, "per": day, "margin": False, "resamples": 20, "figures": False}
    options |= {"prevalence": 0.2} if rng.random() < 0.25 else {}
    options |= {"direction": "lower" if rng.random() < 0.3 else "higher"}
    return y == 1, s.round(int(rng.choice([1, 4]))), np.ones(len(y)) if weights is None else weights, costs, options


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(("by", "conditions"), ASKS)
def test_the_zone_is_the_best_of_all_pairs(by, conditions, seed):
    y, s, w, costs, options = drawn(seed)
    given, prevalence = -s if options["direction"] == "lower" else s, options.get("prevalence")
    subject_to = [" ".join(map(str, condition)) for condition in conditions]
    results = reportgen.evaluate_scores(y, given, review=True, by=by, subject_to=subject_to, costs=costs, **options)
    chosen, cuts = results.to_dict()["recommendation"], np.append(np.unique(s), np.inf)
    lower, upper = (cuts[places, None] for places in np.triu_indices(len(cuts)))
    best = best_value(outcome(y, s >= upper, (s >= lower) & (s < upper), w, costs, 5, prevalence), by, conditions)
    assert (chosen["status"] == "infeasible") == (best is None)
    if best is not None:
        flagged, reviewed, point = results.rule.predict(given), results.rule.needs_review(given), chosen["point"]
        assert point["metrics"][by] == pytest.approx(best)
        assert not (flagged & reviewed).any()
        assert cells(point) == pytest.approx(cells(outcome(y, flagged, reviewed, w, costs, 5)), abs=1e-9)
        assert point["review"]["positives"] == pytest.approx(w[y & reviewed].sum())
        assert point["review"]["negatives"] == pytest.approx(w[~y & reviewed].sum())
        for name, value in outcome(y, flagged, reviewed, w, costs, 5, prevalence).items():
            if name in point["metrics"]:
                assert point["metrics"][name] == (None if np.isnan(value) else pytest.approx(value, abs=1e-9)), name


@pytest.mark.parametrize("seed", range(40))
def test_a_threshold_has_the_least_cost_of_all(seed):
    y, s, w, costs, options = drawn(seed)
    given, conditions = -s if options["direction"] == "lower" else s, [("flags", "<=", 7)] if seed % 2 else []
    priced, subject_to = {key: cost for key, cost in costs.items() if key != "review"}, ["flags <= 7"] * (seed % 2)
    results = reportgen.evaluate_scores(y, given, by="cost", costs=priced, subject_to=subject_to, **options).to_dict()
    flagged = s >= np.append(np.unique(s), np.inf)[:, None]
    found, chosen = (
        outcome(y, flagged, flagged & False, w, costs, 5, options.get("prevalence")),
        results["recommendation"],
    )
    assert chosen["point"]["metrics"]["cost"] == pytest.approx(best_value(found, "cost", conditions))
    assert chosen["plain_costs"] == pytest.approx(
        {"flagging all": found["cost"][0], "flagging nothing": found["cost"][-1]}
    )
    unpriced = reportgen.evaluate_scores(y, given, **options).to_dict()
    assert results["settings"][0]["auc"] == unpriced["settings"][0]["auc"]


@pytest.mark.parametrize(("rows", "allowance"), [(2000, 0), (30_000, 0.002)])
def test_it_is_exact_up_to_two_thousand_scores_and_close_beyond(rows, allowance):
    y, (s,) = sweep([2], rows)
    results = reportgen.evaluate_scores(y, s, review=True, subject_to=["fnr <= 0.05", "fpr <= 0.03"], margin=False)
    point, positives, negatives = results.to_dict()["recommendation"]["point"], np.sort(s[y == 1]), np.sort(s[y == 0])
    lower, last_cleared = positives[int(0.05 * len(positives))], negatives[-1 - int(0.03 * len(negatives))]
    assert -1e-12 <= point["metrics"]["review_rate"] - np.mean((s >= lower) & (s <= last_cleared)) <= allowance + 1e-12
    assert point["fn"] == np.sum(positives < point["review"]["threshold"])


def fraud(rows=3000, seed=0):
    y, scores = sweep([1.5, 2.2], rows, 0.1, seed)
    rng = np.random.default_rng(seed)
    table = {"y": y, "s1": scores[0], "s2": scores[1], "amount": rng.lognormal(4, 1.2, rows).round(2)}
    table |= {"day": rng.integers(30, size=rows), "branch": rng.choice(["a", "b"], rows), "fold": np.arange(rows) % 3}
    write("p.csv", table := table | {"part": np.where(table["day"] < 20, "old", "new")})
    return table


def asking(predictions=None, **keys):
    recommend = {"review": True, "costs": {"fn": "amount", "fp": 20, "tp": "-0.02 * amount", "review": 3}, "per": "day"}
    return config(
        predictions={"score": "s{n}"} | (predictions or {}), recommend=recommend | keys.pop("recommend", {}), **keys
    )


def test_it_has_all_that_a_threshold_has(run):
    table, split = fraud(), {"column": "part", "choose": "old", "confirm": "new"}
    source = asking(
        {"split": split, "slices": "branch", "fold": "fold"},
        recommend={"subject_to": "reviews <= 12"},
        baseline={"params": {"n": 1}, "threshold": 3, "review": 2.5},
        gates=["review_rate <= 0.2", "cost <= baseline.cost"],
    )
    ran = run(source, formats="json,html,md,csv")
    assert_one_decision(ran)
    assert ran.decided == ("ship", ["clearly_better"], 0)
    chosen, is_new, rule = ran.results["recommendation"], table["part"] == "new", reportgen.load_rule("out/rule.json")
    assert (chosen["by"], chosen["chance"] > 0.5) == ("cost", True)
    reviewed, review = rule.needs_review(table), chosen["confirmed"]["review"]
    assert review["positives"] + review["negatives"] == reviewed[is_new].sum()
    assert chosen["confirmed"]["metrics"]["reviews"] == pytest.approx(reviewed[is_new].sum() / 10)
    assert chosen["slices"]["branch"]["a"]["point"]["review"]["positives"] == np.sum(
        reviewed & is_new & (table["branch"] == "a") & (table["y"] == 1)
    )
    daily = np.bincount(table["day"], reviewed)[20:]
    assert chosen["workload"][1] == {
        "metric": "reviews",
        "target": None,
        "mean": pytest.approx(daily.mean()),
        "periods": 10,
        "most": daily.max(),
        "limit": "reviews <= 12",
        "overruns": (daily > 12).sum(),
    }
    summary = (ran.folder / "summary.md").read_text()
    for phrase in (
        "ask a person",
        "for flagging nothing",
        "for flagging all",
        "for the rule in use",
        "per day on average",
    ):
        assert phrase in summary
    assert "Mistakes against the share reviewed" in (ran.folder / "report.html").read_text()
    again = run(source | {"baseline": deploy()})
    assert (again.decided[0], again.results["baseline"]["point"]) == ("keep", chosen["confirmed"])


def test_a_margin_leaves_room_and_a_rule_in_use_may_lack_a_zone(run):
    fraud()
    recommend = {"review": True, "subject_to": ["recall >= 0.9", "fpr <= 0.02"]}
    ran = run(config(predictions={"score": "s{n}"}, recommend=recommend, baseline={"params": {"n": 2}, "threshold": 1}))
    chosen = ran.results["recommendation"]
    assert (ran.decided[:2], chosen["by"]) == (("ship", ["baseline_breaks_condition"]), "review_rate")
    assert chosen["point"]["metrics"]["recall"] > 0.91
    assert chosen["chance"] >= 0.8
    assert (chosen["point"]["metrics"]["f1"], ran.results["baseline"]["point"]["metrics"]["review_rate"]) == (None, 0)
    run(config(predictions={"score": "s{n}"}, baseline=deploy())).fails_with(
        "sends some cases to a person", "review: true"
    )


def test_days_that_a_split_cuts_in_two_count_whole(run):
    table = fraud()
    source = config(predictions={"score": "s2", "split": {"column": "branch", "choose": "a", "confirm": "b"}})
    chosen = run(source | {"recommend": {"per": "day", "by": "recall", "subject_to": "flags <= 10"}}).results[
        "recommendation"
    ]
    daily = np.bincount(table["day"], table["s2"] >= chosen["point"]["threshold"])
    assert 7 < daily.mean() <= 10.5
    assert (chosen["workload"][0]["mean"], chosen["workload"][0]["overruns"]) == (daily.mean(), (daily > 10).sum())


def test_the_days_are_counted_at_the_prevalence_as_their_mean_is(run):
    fraud()
    recommend = {"per": "day", "by": "recall", "subject_to": "flags <= 5", "prevalence": 0.01}
    chosen = run(config(predictions={"score": "s2"}, recommend=recommend)).results["recommendation"]
    assert chosen["workload"][0]["mean"] == pytest.approx(chosen["point"]["metrics"]["flags"])


def test_the_periods_may_be_the_files(run):
    y, (s,) = sweep([2], 600)
    for day in range(3):
        write(f"d{day}.csv", {"y": y[day::3], "s": s[day::3]})
    recommend = {"per": "day", "by": "recall", "subject_to": "flags <= 20", "margin": False}
    point = run(config("d{day}.csv", recommend=recommend)).results["recommendation"]["point"]
    assert point["metrics"]["flags"] == pytest.approx((point["tp"] + point["fp"]) / 3) == pytest.approx(20, abs=0.7)


def test_the_interval_allows_for_a_huge_amount_that_happened_to_be_caught():
    y, (s,) = sweep([2], 2000, 0.1)
    highs = []
    for huge in (10, 20_000):
        amount = np.where(s == s[y == 1].max(), huge, 10.0)
        results = reportgen.evaluate_scores(y, s, by="cost", threshold=1, costs={"fn": amount})
        highs.append(results.to_dict()["recommendation"]["expected"]["cost"]["high"])
    assert highs[1] > highs[0] + 20_000 / 2000


def test_rows_and_weight_are_told_apart(run):
    table = fraud()
    ran = run(config(predictions={"score": "s2", "weight": "amount"}), formats="json,md")
    weight, rows = table["amount"] @ table["y"], table["y"].sum()
    assert f"the {weight:,.0f} that its {rows} positive cases weigh" in (ran.folder / "summary.md").read_text()
    assert "weight_as_cost" in kinds(ran.results)


def test_an_amount_is_needed_only_where_it_can_be_lost(run):
    write("p.csv", "y,s,amount\n1,.9,50\n0,.8,\n1,.4,70\n0,.1,\n")
    assert (
        run(config(recommend={"by": "cost", "costs": {"fn": "amount"}})).results["recommendation"]["point"]["fn"] == 0
    )
    run(config(recommend={"by": "cost", "costs": {"fp": "amount"}})).fails_with("p.csv:3", "costs.fp")


@pytest.mark.parametrize(
    ("recommend", "phrases"),
    [
        ({"review": True}, ["one on false alarms", "costs.review"]),
        ({"review": True, "subject_to": "recall >= 0.9"}, ["one on false alarms"]),
        ({"review": True, "by": "f1"}, ["f1 has no clear meaning"]),
        ({"review": 0.4, "subject_to": "review_rate <= 0.3"}, ["one on false alarms"]),
        ({"review": 0.8, "threshold": 0.3}, ["Swap the two"]),
        ({"by": "review_rate"}, ["review: true"]),
        ({"subject_to": "flags <= 20"}, ["recommend.per"]),
        ({"costs": {"review": 2}}, ["nothing is reviewed"]),
        ({"costs": {"fn": "amont"}}, ["no column 'amont'", "Did you mean 'amount'"]),
        ({"costs": {"fn": "open(amount)"}}, ["not a function"]),
        ({"per": "dya"}, ["no column 'dya'"]),
        ({"predict": "top"}, ["three or more classes"]),
    ],
)
def test_what_cannot_be_meant_is_refused(run, recommend, phrases):
    fraud(200)
    run(config(predictions={"score": "s2"}, recommend=recommend)).fails_with(*phrases)


def test_a_damaged_zone_is_refused():
    y, (s,) = sweep([2])
    content = json.loads(reportgen.evaluate_scores(y, s, review=True, costs={"review": 0.2}).rule.to_json())
    with pytest.raises(reportgen.InputError, match="damaged"):
        reportgen.load_rule(write("rule.json", json.dumps(content | {"review": {"kind": "threshold"}})))


def test_the_credit_demo(cli):
    ran = cli("demo", "credit", "--out", "out")
    chosen = ran.results["recommendation"]
    assert ran.decided[0] == "ship"
    assert 0 < chosen["point"]["metrics"]["review_rate"] < 0.3
    assert chosen["expected"]["cost"]["value"] < chosen["plain_costs"]["flagging nothing"]
