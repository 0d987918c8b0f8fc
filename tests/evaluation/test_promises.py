"""What page one promises holds on new data. Scores are normal, so the true rates of any threshold are known."""

import re

import numpy as np
import pytest
from helpers import assert_one_decision, classified, config, sweep, tally, write
from scipy.stats import binom, norm

import reportgen

ASKS = {"recall >= 0.9": "specificity", "precision >= 0.8": "recall", "fpr <= 0.01": "recall"}
SKILLS, SHARE = np.linspace(2.2, 1.9, 8), 0.3


def drawn(rng, rows):
    y, shared = rng.random(rows) < SHARE, rng.normal(size=rows)
    return y, {at: skill * y + 0.8 * shared + 0.6 * rng.normal(size=rows) for at, skill in enumerate(SKILLS)}


def evaluated(y, scores, condition="recall >= 0.9", **options):
    asked = {"by": ASKS[condition], "subject_to": [condition]} if condition else {}
    return reportgen.evaluate_scores(y, scores, **{"resamples": 100, "figures": False} | asked | options)


def truly_holds(condition, chosen):
    threshold = chosen["point"]["threshold"]
    recall, fpr = norm.sf(threshold - SKILLS[chosen["params"]["model"]]), norm.sf(threshold)
    precision = recall * SHARE / (recall * SHARE + fpr * (1 - SHARE))
    return dict(zip(ASKS, [recall >= 0.9, precision >= 0.8, fpr <= 0.01], strict=True))[condition]


@pytest.mark.parametrize(("condition", "rows"), [("recall >= 0.9", 200), *((each, 1000) for each in ASKS)])
def test_conditions_hold_about_as_often_as_stated(condition, rows):
    rng = np.random.default_rng(rows)
    runs = [evaluated(*drawn(rng, rows), condition).to_dict() for _ in range(80)]
    shipped = [run["recommendation"] for run in runs if run["decision"]["action"] == "ship"]
    held = np.mean([truly_holds(condition, chosen) for chosen in shipped])
    assert len(shipped) >= 70
    assert min(chosen["chance"] for chosen in shipped) >= 0.8
    assert 0.75 <= held <= 0.95
    assert np.mean([chosen["chance"] for chosen in shipped]) == pytest.approx(held, abs=0.1)


def test_without_a_margin_the_stated_chance_is_low_as_the_truth_is():
    rng = np.random.default_rng(0)
    runs = [evaluated(*drawn(rng, 1000), margin=False).to_dict()["recommendation"] for _ in range(80)]
    held = np.mean([truly_holds("recall >= 0.9", chosen) for chosen in runs])
    assert held < 0.5
    assert np.mean([chosen["chance"] for chosen in runs]) == pytest.approx(held, abs=0.12)


def test_the_chance_of_a_fixed_rule_is_near_the_exact_binomial_one():
    y, scores = (
        np.arange(1000) < 200,
        np.r_[np.zeros(14), np.ones(186), np.zeros(700), np.ones(100)] + np.arange(1000) / 1e4,
    )
    chosen = evaluated(y, scores, threshold=0.5, resamples=0).to_dict()["recommendation"]
    assert chosen["chance"] == pytest.approx(binom.cdf(185, 200, 0.9), abs=0.02)


def test_a_surer_margin_costs_more_and_true_gives_the_cautious_point():
    y, scores = drawn(np.random.default_rng(1), 2000)
    runs = [evaluated(y, scores, margin=margin).to_dict()["recommendation"] for margin in (False, "60%", 0.8, True)]
    specificities, chances = (
        [get(run) for run in runs]
        for get in (lambda run: run["point"]["metrics"]["specificity"], lambda run: run["chance"])
    )
    assert specificities == sorted(specificities, reverse=True)
    assert specificities[0] > specificities[-1]
    assert all(chance >= least for chance, least in zip(chances, [0, 0.6, 0.8, 0.95], strict=True))
    assert all(run["cautious"]["point"] == runs[-1]["point"] for run in runs)
    assert evaluated(y, scores).to_dict()["recommendation"] == runs[2]


@pytest.mark.parametrize("seed", range(10))
def test_the_margin_only_raises_the_bar(seed):
    """So no threshold of any setting that catches as many has fewer false alarms."""
    y, scores = drawn(np.random.default_rng(seed), 300)
    point = evaluated(y, scores).to_dict()["recommendation"]["point"]
    every = [tally(y, own >= cut) for own in scores.values() for cut in own]
    assert point["fp"] == min(fp for tp, fp, _, _ in every if tp >= point["tp"])
    assert point["metrics"]["recall"] > 0.9


@pytest.mark.parametrize("margin", [0.3, 1.5, "100%", "often", [0.8]])
def test_a_margin_that_is_no_chance_is_refused(run, margin):
    run(config(recommend={"margin": margin})).fails_with("recommend.margin", "is not a margin", "50%")


def few_rows(held_out=0):
    """The best rule makes no false alarm, among too few negatives to vouch for 1%."""
    y, (scores,) = sweep([4], rows=100 + held_out)
    write("p.csv", {"y": y, "s": scores, "part": ["dev"] * 100 + ["test"] * held_out})
    split = {"split": {"column": "part", "choose": "dev", "confirm": "test"}} if held_out else {}
    return config(predictions=split, recommend={"by": "recall", "subject_to": ["fpr <= 1%"]})


def test_too_few_rows_leave_a_rule_unproven_and_say_what_would_settle_it(run):
    ran = run(few_rows(), formats="html,json,md")
    assert ran.decided == ("hold", ["unproven"], 3)
    assert_one_decision(ran)
    chosen, page = ran.results["recommendation"], (ran.folder / "report.html").read_text()
    assert (chosen["status"], chosen["point"]["fp"]) == ("ok", 0)
    assert 0.3 < chosen["chance"] < 0.8
    assert re.search(r"about [\d,]+ more", page)
    assert "margin: false" in page


def test_an_unproven_rule_ships_without_the_margin(run):
    asked = few_rows()
    asked["recommend"]["margin"] = False
    assert run(asked).decided == ("ship", [], 0)


def test_held_out_rows_can_settle_it():
    y = np.arange(3100) % 3 == 0
    scores, part = y + np.random.default_rng(0).random(len(y)) / 2, np.where(np.arange(len(y)) < 100, "dev", "test")
    assert evaluated(y[:100], scores[:100], "fpr <= 0.01").to_dict()["decision"]["reasons"] == ["unproven"]
    settled = evaluated(y, scores, "fpr <= 0.01", split={"column": part, "choose": "dev", "confirm": "test"}).to_dict()
    assert settled["decision"]["action"] == "ship"
    assert settled["recommendation"]["chance"] > 0.99


def test_a_sound_rule_is_kept_while_the_new_one_is_unproven(run):
    ran = run(few_rows() | {"baseline": {"params": {}, "threshold": 4}})
    assert ran.decided == ("keep", ["unproven"], 0)


def test_flagging_everything_never_meets_a_margin():
    y, (scores,) = sweep([1.5], rows=2000)
    scores[y.nonzero()[0][:100]] = -9  # so that recall is under 90% until all rows are flagged
    results = evaluated(y, scores).to_dict()
    assert results["recommendation"]["point"]["kind"] == "all"
    assert (results["decision"]["action"], results["decision"]["reasons"]) == ("hold", ["unproven"])


def test_a_bare_gate_reads_the_expected_figure():
    y, scores = drawn(np.random.default_rng(2), 200)
    results = evaluated(y, scores, "precision >= 0.8", margin=False, gates=["precision >= 0.8", "auc >= 0.5"]).to_dict()
    chosen, (precision, auc) = results["recommendation"], results["gates"]
    assert (
        precision["value"] == chosen["expected"]["precision"]["value"] < 0.8 <= chosen["point"]["metrics"]["precision"]
    )
    assert auc["value"] == chosen["expected"]["auc"]["value"]
    assert (precision["passed"], results["decision"]["action"]) == (False, "hold")


def test_a_gate_on_the_auc_reads_the_held_out_rows():
    y, (scores,) = sweep([4], rows=800)
    scores[400:] -= 4 * y[400:]
    split = {"column": np.repeat(["dev", "test"], 400), "choose": "dev", "confirm": "test"}
    (gate,) = evaluated(y, scores, None, split=split, gates=["auc >= 0.9"]).to_dict()["gates"]
    assert gate["value"] == pytest.approx(0.5, abs=0.07)
    assert not gate["passed"]


def test_the_winners_auc_is_corrected():
    truth, found = norm.cdf(1 / 2**0.5), []
    for seed in range(60):
        y, scores = sweep([1] * 20, rows=200, seed=seed)
        results = evaluated(y, dict(enumerate(scores)), None, by="auc").to_dict()
        expected = results["recommendation"]["expected"]["auc"]
        best = max(setting["auc"]["value"] for setting in results["settings"])
        found.append([best, expected["value"], expected["low"] <= truth <= expected["high"]])
    observed, corrected, covered = np.mean(found, axis=0)
    assert observed > truth + 0.05
    assert corrected == pytest.approx(truth, abs=0.015)
    assert covered >= 0.9


def test_the_mean_f1_of_five_classes_is_corrected():
    labels, fresh = classified(5, 1.2, rows=100_000, seed=999)
    found = []
    for seed in range(25):
        rng = np.random.default_rng(seed)
        y = classified(5, 1.2, rows=200, seed=seed)[0]
        raised = np.exp(rng.normal(size=(8, 200, 5)) + 1.2 * np.eye(5)[y])
        scores = dict(enumerate(raised / raised.sum(axis=2, keepdims=True)))
        chosen = evaluated(y, scores, None, by="f1", predict="each", classes=list(range(5))).to_dict()["recommendation"]
        counts = [tally(labels == at, fresh[:, at] >= chosen["classes"][str(at)]["threshold"]) for at in range(5)]
        truth, expected = np.mean([2 * tp / (2 * tp + fp + fn) for tp, fp, fn, _ in counts]), chosen["expected"]["f1"]
        observed = np.mean([point["metrics"]["f1"] for point in chosen["classes"].values()])
        found.append([observed - truth, expected["value"] - truth, expected["low"] <= truth <= expected["high"]])
        assert expected["value"] == pytest.approx(
            np.mean([own["f1"]["value"] for own in chosen["expected_classes"].values()])
        )
        assert chosen["expected"]["average_precision"]["low"] < chosen["expected"]["average_precision"]["high"]
    flattery, bias, covered = np.mean(found, axis=0)
    assert flattery > 0.06
    assert abs(bias) < 0.015
    assert covered >= 0.9


@pytest.mark.parametrize("condition", [None, "recall >= 0.9"])
def test_unchanged_nights_seldom_replace_a_good_rule(condition, tmp_path):
    rng, path, in_use, replaced, broken = np.random.default_rng(3), tmp_path / "rule.json", None, [], []
    for night in range(240):
        in_use = in_use if night % 40 else None  # one run of forty nights would hang on the luck of its first rule
        results = evaluated(*drawn(rng, 1000), condition, **({"baseline": str(path)} if in_use else {}))
        ships = results.to_dict()["decision"]["action"] == "ship"
        replaced += [ships] * bool(in_use and not broken[-1])
        if ships:
            results.rule.save(path)
            in_use = results.to_dict()["recommendation"]
        broken.append(bool(condition) and not truly_holds(condition, in_use))
    assert np.mean(replaced) <= 0.07
    assert np.mean(broken) <= 0.2


def test_a_laxer_threshold_is_not_clearly_better_but_a_better_model_is():
    y, (weak, strong) = sweep([2, 3], rows=4000)
    baseline = {"params": {"model": "weak"}, "threshold": 0.3}  # its recall is about 95%
    laxer = evaluated(y, {"weak": weak}, baseline=baseline).to_dict()
    assert laxer["recommendation"]["point"]["fp"] < 0.8 * laxer["baseline"]["point"]["fp"]
    assert laxer["decision"]["reasons"] == ["not_clearly_better"]
    better = evaluated(y, {"weak": weak, "strong": strong}, baseline=baseline).to_dict()
    assert better["decision"]["reasons"] == ["clearly_better"]
    assert better["recommendation"]["point"]["tp"] >= better["baseline"]["point"]["tp"]


def test_the_gain_that_could_have_been_shown_is_that_of_a_paired_test():
    y, (old, new) = sweep([1.5, 1.5], rows=3000)
    options = {"by": "accuracy", "threshold": 1, "among": {"model": "new"}, "resamples": 1000}
    results = evaluated(
        y, {"old": old, "new": new}, None, baseline={"params": {"model": "old"}, "threshold": 1}, **options
    )
    gains = ((new >= 1) == y).astype(int) - ((old >= 1) == y)
    error = gains.std() / len(y) ** 0.5
    assert results.to_dict()["baseline"]["detectable_gain"] == pytest.approx((1.645 + 0.842) * error, rel=0.2)


def test_settings_that_cannot_be_told_apart_say_how_much_worse_they_could_be(tmp_path):
    y, scores = sweep([1.6, 1.5, 0.3], rows=400)
    results = evaluated(y, dict(enumerate(scores)), None, by="youden", figures=True)
    first, second, weak = results.to_dict()["settings"]
    lead = abs(first["best"]["metrics"]["youden"] - second["best"]["metrics"]["youden"])
    assert lead < max(first["could_trail_by"] or 0, second["could_trail_by"] or 0) < lead + 0.2
    assert weak["could_trail_by"] is None
    assert "Could\xa0be worse\xa0by" in reportgen.render(results, tmp_path, ["html"])[0].read_text()


def test_rows_are_accounted_for_and_calibration_is_on_the_held_out_ones(run):
    rng = np.random.default_rng(0)
    risk = rng.uniform(0.05, 0.45, 1000)
    part, site = np.repeat(["dev", "test", "train"], [500, 400, 100]), np.arange(1000) % 2
    y = (rng.random(1000) < np.where(part == "test", 2 * risk, risk)).astype(int)
    write("p.csv", {"y": y, "s": [None] * 7 + risk[7:].tolist(), "part": part, "site": site})
    entry = {"split": {"column": "part", "choose": "dev", "confirm": "test"}, "slices": ["site"], "missing": "drop"}
    ran = run(config(predictions=entry), formats="html,json")
    chosen, test = ran.results["recommendation"], part == "test"
    assert chosen["rows"] == {"read": 1000, "dropped": 7, "ignored": 100, "used": 893, "held_out": 400}
    assert chosen["calibration"]["observed_to_expected"]["value"] == pytest.approx(y[test].sum() / risk[test].sum())
    for subgroup in chosen["slices"]["site"].values():
        assert all(each["low"] < each["value"] < each["high"] for each in subgroup["estimates"].values())
    page = (ran.folder / "report.html").read_text()
    assert all(words in page for words in ("Observed ÷ expected", "Of 1,000 rows read", "internal validation"))


def test_nearly_perfect_areas_keep_a_sensible_interval():
    y, scores = np.arange(900) >= 800, np.arange(900.0)
    scores[800] = 798.5  # one pair is out of order
    expected = evaluated(y, {"a": scores, "b": scores + np.arange(900) % 7 * 3}, None).to_dict()["recommendation"][
        "expected"
    ]
    assert all(0.9 < expected[name]["low"] < expected[name]["value"] for name in ("auc", "average_precision"))


@pytest.mark.parametrize(
    ("missed", "action", "reasons"), [(20, "ship", []), (34, "ship", []), (40, "hold", ["unproven"])]
)
def test_held_out_rows_stop_a_rule_that_had_the_margin_once_it_is_unlikely_to_hold(missed, action, reasons):
    def part(missed):
        return np.r_[np.zeros(missed), np.ones(300 - missed), np.zeros(600), np.ones(100)]

    y, split = np.tile(np.arange(1000) < 300, 2), {"column": np.repeat(["a", "b"], 1000), "choose": "a", "confirm": "b"}
    results = evaluated(y, np.r_[part(23), part(missed)], threshold=0.5, split=split, resamples=1000).to_dict()
    assert (results["decision"]["action"], results["decision"]["reasons"]) == (action, reasons)
    assert (results["recommendation"]["chance"] >= 0.5) == (action == "ship")


def test_many_choosing_rows_cannot_outvote_held_out_ones_that_disagree():
    y, (scores,) = sweep([3], rows=5200)
    scores[5000:] -= 1.3 * y[5000:]
    split = {"column": np.repeat(["a", "b"], [5000, 200]), "choose": "a", "confirm": "b"}
    chosen = evaluated(y, scores, threshold=1.3, split=split).to_dict()["recommendation"]
    assert chosen["confirmed"]["metrics"]["recall"] < 0.85
    assert chosen["chance"] < 0.1


def test_a_negligible_risk_does_not_keep_a_far_worse_rule():
    y, (weak, strong) = sweep([2, 3], rows=3000)
    baseline = {"params": {"model": "weak"}, "threshold": 1.2}
    results = evaluated(y, {"weak": weak + 1.2, "strong": strong}, threshold=1.2, baseline=baseline).to_dict()
    assert results["recommendation"]["point"]["tp"] < results["baseline"]["point"]["tp"]
    assert results["decision"]["reasons"] == ["clearly_better"]


def test_no_sample_can_promise_no_mistakes():
    results = evaluated(*drawn(np.random.default_rng(0), 1000), subject_to=["recall >= 1"]).to_dict()
    assert results["decision"]["reasons"] == ["unproven"]
    assert results["recommendation"]["chance"] < 0.01


def test_a_kept_rule_that_probably_breaks_a_condition_is_not_called_fine(tmp_path):
    y, (scores,) = sweep([2], rows=1000)
    baseline = {"params": {}, "threshold": float(np.quantile(scores[y == 1], 0.12))}
    results = evaluated(y, scores, baseline=baseline, figures=True)
    assert results.to_dict()["decision"]["action"] == "keep"
    assert "may well break a condition" in reportgen.render(results, tmp_path, ["md"])[0].read_text()


def test_rounding_is_no_optimism_for_scores_that_separate():
    rng = np.random.default_rng(0)
    y = rng.random(1500) < 0.3
    found = reportgen.evaluate_scores(y, rng.random(1500) + 2 * y, figures=False).to_dict()
    assert found["recommendation"]["expected"]["auc"] == found["settings"][0]["auc"]
