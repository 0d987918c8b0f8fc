import numpy as np
import pytest
from helpers import brute_force_best, cells, classified, config, kinds, sweep, tally, write
from scipy.stats import norm
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

import reportgen


def evaluate(y, scores, **options):
    return reportgen.evaluate_scores(y, scores, figures=False, **options).to_dict()


def slow_delong(y, *scores):
    """The variance of one AUC, or of the difference of two, from every pair of rows."""
    y = np.asarray(y, bool)
    duels = [np.sign(s[y][:, None] - s[~y]) / 2 for s in scores]
    duels = duels[0] - sum(duels[1:])
    return duels.mean(axis=1).var(ddof=1) / y.sum() + duels.mean(axis=0).var(ddof=1) / (~y).sum()


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_delong_and_partial_auc_match_their_oracles(decimals):
    y, (a, b) = sweep([1.5, 1], rows=150, seed=decimals)
    a, b = a.round(decimals), (a + b).round(decimals)
    settings = evaluate(y, {"a": a, "b": b}, partial_fpr=0.25, by="auc")["settings"]
    for setting, s in zip(settings, (a, b), strict=True):
        assert setting["auc"]["value"] - setting["auc"]["low"] == pytest.approx(
            norm.ppf(0.975) * slow_delong(y, s) ** 0.5
        )
        assert setting["partial_auc"]["standardised"] == pytest.approx(roc_auc_score(y, s, max_fpr=0.25))
    (versus,) = [each["versus_recommended"] for each in settings if each["versus_recommended"]]
    lead = abs(roc_auc_score(y, a) - roc_auc_score(y, b))
    assert versus["auc_difference"] == pytest.approx(-lead)
    assert versus["p"] == pytest.approx(2 * norm.sf(lead / slow_delong(y, a, b) ** 0.5))


def test_the_variance_does_not_overflow():
    (setting,) = evaluate(np.tile([1, 0, 1, 0], 30_000), np.tile([0.9, 0.7, 0.5, 0.2], 30_000))["settings"]
    assert setting["auc"] == pytest.approx({"value": 0.75, "low": 0.74717, "high": 0.75283}, abs=5e-6)


def test_six_perfect_rows_claim_no_certainty():
    results = evaluate([1, 1, 1, 0, 0, 0], [0.9, 0.8, 0.7, 0.3, 0.2, 0.1])
    auc, expected = results["settings"][0]["auc"], results["recommendation"]["expected"]
    assert auc["value"] == 1
    assert max(auc["low"], expected["recall"]["low"], expected["specificity"]["low"]) < 0.5
    assert any("too few to say" in finding["text"] for finding in results["findings"])


def test_identical_rankings_do_not_differ():
    y, (s,) = sweep([1])
    first, second = evaluate(y, {"a": s, "b": 10 * s})["settings"]
    assert second["versus_recommended"] == {"auc_difference": 0, "p": 1, "p_adjusted": 1}
    assert first["win_rate"] == second["win_rate"] == 0.5


def test_ten_leaders_are_tested_and_adjusted_for_all_the_settings():
    y, scores = sweep(np.linspace(0.5, 2, 15))
    settings = evaluate(y, dict(enumerate(scores)))["settings"]
    tests = sorted(
        (each["versus_recommended"] for each in settings if each["versus_recommended"]), key=lambda each: each["p"]
    )
    assert (len(tests), tests[0]["p_adjusted"]) == (10, pytest.approx(14 * tests[0]["p"]))
    assert sum(each["win_rate"] for each in settings) == pytest.approx(1)


def test_rows_pair_by_id_or_else_not_at_all(run):
    y, (a, b) = sweep([1.5, 1])
    order = np.random.default_rng(0).permutation(len(y))
    write("a.csv", {"id": np.arange(len(y)), "y": y, "s": a})
    write("b.csv", {"id": order, "y": y[order], "s": b[order]})
    by_id = run(config("{m}.csv", {"id": "id"})).results["settings"][1]["versus_recommended"]
    assert by_id == pytest.approx(evaluate(y, {"a": a, "b": b})["settings"][1]["versus_recommended"])
    assert run(config("{m}.csv")).results["settings"][1]["versus_recommended"] is None


def test_the_winner_among_noise_is_not_flattered():
    chosen = []
    for seed in range(25):
        y, scores = sweep([0] * 40, rows=200, seed=seed)
        chosen.append(evaluate(y, dict(enumerate(scores)), by="youden", resamples=200)["recommendation"])
    assert np.mean([each["point"]["metrics"]["youden"] for each in chosen]) > 0.19
    assert abs(np.mean([each["expected"]["youden"]["value"] for each in chosen])) < 0.03


def test_a_seed_gives_one_result_whatever_the_jobs(run):
    y, scores = sweep([1, 1.1, 1.2, 1.3], rows=6000)
    for n, s in enumerate(scores):
        write(f"n{n}.csv", {"y": y, "s": s, "w": 1 + np.arange(6000) % 3 / 7})
    results = [
        run(config("n{n}.csv", {"weight": "w"}), *flags).results
        for flags in (["--jobs", 1], ["--jobs", 4], ["--set", "statistics.seed=1"])
    ]
    assert results[0] | {"run": 0} == results[1] | {"run": 0}
    assert results[0]["recommendation"]["expected"] != results[2]["recommendation"]["expected"]


def test_no_resamples_means_no_correction_and_no_tests():
    y, (a, b) = sweep([1.5, 1])
    results = evaluate(y, {"a": a, "b": b}, resamples=0)
    assert results["recommendation"]["expected"] is None
    assert [(each["win_rate"], each["versus_recommended"]) for each in results["settings"]] == [(None, None)] * 2
    assert results["settings"][0]["auc"]["low"] is not None


def test_the_cautious_point_keeps_a_margin_and_can_be_recommended():
    y, scores = sweep([1.5, 1.6], rows=2000)
    rule = {"by": "specificity", "subject_to": ["recall >= 0.9"]}
    best, careful = (evaluate(y, dict(enumerate(scores)), margin=margin, **rule) for margin in (False, True))
    cautious = best["recommendation"]["cautious"]
    assert best["recommendation"]["point"]["metrics"]["recall"] < 0.905 < 0.92 < cautious["point"]["metrics"]["recall"]
    assert careful["recommendation"]["point"] == cautious["point"]
    assert {"conditions", "cautious_point"} <= set(kinds(best))


def test_without_a_cautious_point_the_rows_it_takes_are_given_and_suffice():
    y, (s,) = sweep([1.5], rows=50)
    rule = {"by": "specificity", "subject_to": ["recall >= 0.9"], "margin": True}
    results = evaluate(y, s, **rule)
    assert results["decision"]["reasons"] == ["unproven"]
    (text,) = [each["text"] for each in results["findings"] if each["kind"] == "unproven"]
    copies = 1 + -(-int(text.partition("about ")[2].split()[0]) // 50)
    assert evaluate(np.tile(y, copies), np.tile(s, copies), **rule)["decision"]["action"] == "ship"


def test_a_split_chooses_on_one_part_and_reports_on_the_other(run):
    y, (s,) = sweep([1.5], rows=600)
    part = np.array(["Valid", "test", "train"] * 200)
    write("p.csv", {"y": y, "s": np.where(part == "train", np.nan, s), "part": part})
    split = {"column": "part", "choose": "valid", "confirm": "test"}
    chosen = run(config(predictions={"split": split})).results["recommendation"]
    assert cells(chosen["point"]) == brute_force_best(y[::3], s[::3], "corner_distance")
    assert cells(chosen["confirmed"]) == tally(y[1::3], s[1::3] >= chosen["point"]["threshold"])
    run(config(predictions={"split": split | {"confirm": "tset"}})).fails_with("part is 'tset'")


def test_groups_and_weights_are_not_taken_for_more_rows():
    def widths(*arguments, **options):
        results = evaluate(*arguments, **options)
        return [
            each["high"] - each["low"]
            for each in (results["settings"][0]["auc"], results["recommendation"]["expected"]["recall"])
        ]

    y, (s,) = sweep([1], rows=200)
    assert widths(y.repeat(20), s.repeat(20), group=np.arange(200).repeat(20)) == pytest.approx(widths(y, s), rel=0.12)
    assert widths(y, s, weight=np.full(200, 1e3)) == pytest.approx(widths(y, s), rel=0.12)


def test_prevalence_moves_the_metrics_and_the_choice_but_not_the_counts():
    y, (s,) = sweep([2], share=0.5)
    weights = np.where(y, 0.02 / y.sum(), 0.98 / (1 - y).sum())
    (setting,) = evaluate(y, s, by="f1", prevalence="2%")["settings"]
    point = setting["best"]
    tp, fp, fn, tn = brute_force_best(y, s, "f1", weights=weights)
    assert tally(y, s >= point["threshold"], weights) == pytest.approx((tp, fp, fn, tn))
    assert (cells(point), point["metrics"]["precision"]) == (
        tally(y, s >= point["threshold"]),
        pytest.approx(tp / (tp + fp)),
    )
    assert setting["average_precision"]["value"] == pytest.approx(average_precision_score(y, s, sample_weight=weights))


def test_slices_get_the_one_rule_and_only_a_clear_gap_is_a_finding():
    y, (s,) = sweep([2], rows=3000)
    region = np.array(["north", "south", "east"] * 1000)
    region[:6] = "isle"
    assert "weak_slice" not in kinds(evaluate(y, s, slices={"region": region}))
    s = np.where(np.isin(region, ["east", "isle"]), s - 1.5 * y, s)
    results = evaluate(y, s, slices={"region": region})
    chosen = results["recommendation"]
    for name, subset in chosen["slices"]["region"].items():
        assert cells(subset["point"]) == tally(y[region == name], s[region == name] >= chosen["point"]["threshold"])
    (text,) = [each["text"] for each in results["findings"] if each["kind"] == "weak_slice"]
    assert ("east" in text, "isle" in text) == (True, False)


def test_the_interval_of_several_classes_matches_the_spread_of_samples():
    settings = [evaluate(*classified(3, 1.5, seed=seed), resamples=0)["settings"][0] for seed in range(400)]
    for key in ("auc", "auc_weighted", "auc_hand_till"):
        reach = np.mean([each[key]["high"] - each[key]["value"] for each in settings])
        assert reach == pytest.approx(1.96 * np.std([each[key]["value"] for each in settings]), rel=0.1)


def test_other_rules_and_the_brier_score_are_exact():
    y, scores = sweep([1.2, 1.25, 1.3])
    chances = {str(n): 1 / (1 + np.exp(-s)) for n, s in enumerate(scores)}
    evaluation = reportgen.evaluate_scores(y, chances).report.lead.evaluation
    assert evaluation.calibrations[evaluation.winner.id].brier == pytest.approx(
        brier_score_loss(y, chances[str(evaluation.winner.id.params["model"])])
    )
    assert len(evaluation.alternatives) == 5
    for by, setting, point in evaluation.alternatives:
        chosen = evaluate(y, chances, by=by)["recommendation"]
        assert (setting.id.name, point.threshold) == (chosen["name"], chosen["point"]["threshold"])
    assert reportgen.evaluate_scores(y, scores[0]).to_dict()["recommendation"]["calibration"] is None


def test_a_flawless_precision_is_corrected_too():
    expected, true = [], []
    for seed in range(30):
        y, (s,) = sweep([1.5], seed=seed)
        chosen = evaluate(y, s, by="precision", prevalence=0.01, resamples=300)["recommendation"]
        tpr, fpr = norm.sf(chosen["point"]["threshold"] - np.array([1.5, 0]))
        expected.append(chosen["expected"]["precision"]["value"])
        true.append(0.01 * tpr / (0.01 * tpr + 0.99 * fpr))
    assert np.mean(expected) == pytest.approx(np.mean(true), abs=0.1)


def test_a_few_groups_give_no_false_confidence():
    ps = []
    for seed in range(100):
        y, scores = sweep([1, 1], rows=300, seed=seed)
        settings = evaluate(y, dict(enumerate(scores)), group=np.arange(300) % 3, resamples=200)["settings"]
        ps += [each["versus_recommended"]["p"] for each in settings if each["versus_recommended"]]
    assert np.mean(np.array(ps) < 0.05) <= 0.08


def test_a_rule_that_collapses_on_held_out_rows_is_a_finding(run):
    y, (s,) = sweep([2])
    write("p.csv", {"y": y, "s": np.r_[s[:200], -s[200:]], "part": [0] * 200 + [1] * 200})
    assert "not_confirmed" in kinds(
        run(config(predictions={"split": {"column": "part", "choose": 0, "confirm": 1}})).results
    )


def test_a_subgroup_of_one_class_is_judged_by_its_one_rate():
    y, (s,) = sweep([2], rows=1000)
    odd = (y == 0) & (np.arange(1000) < 100)
    assert "weak_slice" in kinds(evaluate(y, s + 5 * odd, slices={"odd": odd}))
