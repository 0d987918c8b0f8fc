"""One class for each case, against scikit-learn and brute force."""

import numpy as np
import pytest
from helpers import assert_one_decision, cells, classified, config, deploy, kinds, tally, write
from sklearn import metrics as sk

import reportgen

NAMES = np.array(["ash", "elm", "oak", "yew"])
ORACLES = {
    "accuracy": sk.accuracy_score,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "kappa": sk.cohen_kappa_score,
    "f1": lambda *pair, **weights: sk.f1_score(*pair, average="macro", **weights),
    "precision": lambda *pair, **weights: sk.precision_score(*pair, average="macro", zero_division=0, **weights),
}
PER_CLASS = {"score": "s{n}_{class}"}


def models(seed, rows=150):
    """With ties, and with one model that never gives the last class."""
    rng, (y, _) = np.random.default_rng(seed), classified(4, 1, rows, seed)
    scores = {n: (rng.normal(size=(rows, 4)) + rng.uniform(1, 2) * np.eye(4)[y]).round(1) for n in range(4)}
    scores[3][:, 3] = -9
    return y, scores, rng.integers(1, 6, rows) / 3 if seed % 2 else None


def files(skills=(1.2, 2.2), rows=1500):
    table = {"y": NAMES[classified(4, 1, rows)[0]], "part": ["a", "b"] * (rows // 2), "site": np.arange(rows) % 3}
    for n, skill in enumerate(skills):
        table |= {
            f"s{n}_{name}": own for name, own in zip(NAMES[::-1], classified(4, skill, rows)[1].T[::-1], strict=True)
        }
    write("p.csv", table)
    return table


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("by", ORACLES)
def test_the_best_setting_and_its_measures_are_scikit_learn_s(by, seed):
    y, scores, weights = models(seed)
    results = reportgen.evaluate_scores(y, scores, by=by, weight=weights, resamples=50)
    found, chosen = results.to_dict(), results.to_dict()["recommendation"]
    for setting in found["settings"]:
        top = scores[setting["params"]["model"]].argmax(axis=1)
        for name, oracle in ORACLES.items():
            assert setting["overall"]["metrics"][name] == pytest.approx(oracle(y, top, sample_weight=weights))
    best = max(ORACLES[by](y, own.argmax(axis=1), sample_weight=weights) for own in scores.values())
    assert chosen["overall"]["metrics"][by] == pytest.approx(best)
    own = scores[chosen["params"]["model"]]
    assert (results.rule.predict(own) == own.argmax(axis=1)).all()
    assert not results.rule.needs_review(own).any()
    assert cells(chosen["classes"]["2"]) == pytest.approx(tally(y == 2, own.argmax(axis=1) == 2, weights))
    assert chosen["expected"][by]["low"] <= chosen["expected"][by]["value"] <= best + 0.01


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("ask", ["accuracy", "recall", "cost", "cost by row"])
def test_the_review_threshold_is_the_best_of_all(ask, seed):
    y, scores, weights = models(seed)
    s, w = scores[0], np.ones(len(y)) if weights is None else weights
    loss = np.random.default_rng(seed).lognormal(1, 1, len(y)) if ask == "cost by row" else 4
    options = (
        {"costs": {"fn": loss, "fp": 1, "review": 1.2, "tp": -0.5}}
        if "cost" in ask
        else {"subject_to": f"{ask} >= 0.85"}
    )
    results = reportgen.evaluate_scores(y, s, review=True, weight=weights, margin=False, resamples=20, **options)
    is_right, values = s.argmax(axis=1) == y, []
    for reviewed in s.max(axis=1) < np.append(np.unique(s.max(axis=1)), np.inf)[:, None]:
        wrong = ~is_right & ~reviewed
        if "cost" in ask:
            values.append(np.average(np.where(wrong, loss + 1, 1.2 * reviewed - 0.5), weights=w))
        elif all(
            w @ (wrong & own) <= (0.15 + 1e-9) * (w @ own) > 0
            for own in ([~reviewed] if ask == "accuracy" else y == np.c_[:4])
        ):
            values.append(np.average(reviewed, weights=w))
    overall = results.to_dict()["recommendation"]["overall"]
    assert overall["metrics"]["cost" if "cost" in ask else "review_rate"] == pytest.approx(min(values))
    reviewed, labels = results.rule.needs_review(s), results.rule.predict(s)
    assert (overall["review"]["cases"], overall["right"]) == pytest.approx((w @ reviewed, w @ (labels == y)))
    assert [label is None for label in labels] == reviewed.tolist()
    if not reviewed.all():
        kept = {"y1": y[~reviewed], "y2": s.argmax(axis=1)[~reviewed], "sample_weight": w[~reviewed]}
        assert overall["metrics"]["kappa"] == pytest.approx(sk.cohen_kappa_score(**kept))


def test_a_tie_goes_to_the_first_by_name_whatever_the_columns(run):
    write(
        "p.csv",
        "y,p_c10,p_c9,p_x\nc9,.4,.4,.2\nc10,.8,.1,.1\nx,.1,.2,.7\n" + "c9,.1,.8,.1\nc10,.8,.1,.1\nx,.1,.2,.7\n" * 9,
    )
    assert run(config(predictions={"score": "p_{class}"})).results["recommendation"]["overall"]["wrong"] == 0
    assert reportgen.load_rule("out/rule.json").predict({"p_c10": [0.4], "p_c9": [0.4], "p_x": [0.4]}).tolist() == [
        "c9"
    ]


@pytest.mark.parametrize("review", [{}, {"review": True, "subject_to": ["accuracy >= 0.85", "oak.recall >= 0.7"]}])
def test_it_has_all_that_a_threshold_has(run, review):
    table, split = files(), {"column": "part", "choose": "a", "confirm": "b"}
    entry, gates = (
        PER_CLASS | {"split": split, "slices": "site", "fold": "site"},
        ["accuracy >= baseline.accuracy", "elm.recall >= 0.5"],
    )
    source = config(predictions=entry, recommend=review, baseline={"params": {"n": 0}}, gates=gates)
    ran = run(source, formats="json,html,md,csv")
    assert_one_decision(ran)
    chosen, is_right = ran.results["recommendation"], reportgen.load_rule("out/rule.json").predict(table) == table["y"]
    assert (ran.decided[0], chosen["predict"], chosen["params"]) == ("ship", "top", {"n": 1})
    assert "give each case the class with its highest score" in ran.out
    assert chosen["confirmed_overall"]["right"] == is_right[1::2].sum()
    assert chosen["slices"]["site"]["0"]["overall"]["right"] == is_right[3::6].sum()
    assert ran.results["gates"][0]["value"] == chosen["confirmed_overall"]["metrics"]["accuracy"]
    assert ran.results["settings"][1]["classes"]["oak"]["best"]["kind"] == "threshold"
    assert "The weakest by recall is" in (ran.folder / "summary.md").read_text()
    assert run(source | {"baseline": deploy()}).decided == ("keep", ["not_clearly_better"], 0)


def test_accuracy_is_of_the_whole_matrix_or_refused(run):
    y, scores = classified(100, 3.2, rows=3000)
    results = reportgen.evaluate_scores(y, scores, gates=["accuracy >= 0.98"], resamples=50).to_dict()
    assert results["gates"][0]["value"] == pytest.approx(np.mean(scores.argmax(axis=1) == y), abs=0.01)
    assert results["decision"]["action"] == "hold"
    files()
    for keys in (
        {"recommend": {"subject_to": "accuracy >= 0.98"}},
        {"recommend": {"predict": "each"}, "gates": "accuracy > 0.9"},
    ):
        run(config(predictions=PER_CLASS, **keys)).fails_with("`predict: top`")


@pytest.mark.parametrize(
    "keys",
    [
        {"recommend": {"threshold": 0.3}},
        {"recommend": {"subject_to": "recall >= 0.5"}},
        {"baseline": {"params": {"n": 0}, "threshold": 0.3}},
    ],
)
def test_asking_for_thresholds_gives_them_and_says_what_comes_of_it(run, keys):
    table, ran = files(), run(config(predictions=PER_CLASS, **keys), formats="json,md")
    chosen, given = ran.results["recommendation"], reportgen.load_rule("out/rule.json").predict(table).sum(axis=1)
    assert chosen["predict"] == "each"
    assert (chosen["share_with_no_class"], chosen["share_with_several_classes"]) == (
        np.mean(given == 0),
        np.mean(given > 1),
    )
    assert "of cases get no class" in (ran.folder / "summary.md").read_text()
    assert run(config(predictions=PER_CLASS, baseline=deploy())).results["recommendation"]["predict"] == "each"


def test_an_infeasible_report_names_the_classes_that_fail():
    y, scores = classified(4, 3)
    scores[:, 2] = 0
    results = reportgen.evaluate_scores(
        NAMES[y], scores, classes=NAMES, predict="top", subject_to="recall >= 0.5"
    ).to_dict()
    assert results["findings"][0]["text"] == "Even the nearest miss does not have recall at least 50% (for oak)."
    assert "class_never_given" in kinds(results)


def test_the_headline_promises_no_list_that_is_cut_short():
    for classes, place in ((40, "under Class by class"), (41, "in rule.json")):
        results = reportgen.evaluate_scores(*classified(classes, 4, rows=1500), predict="each", resamples=0)
        assert results.to_dict()["decision"]["text"].endswith(f"as listed {place}.")


def test_a_rule_that_is_never_wrong_has_a_page():
    y, scores = classified(3, 30)
    results = reportgen.evaluate_scores(y, scores, review=True, subject_to="accuracy >= 0.9")
    assert results.to_dict()["recommendation"]["overall"]["metrics"]["review_rate"] == 0
    assert "review none" in reportgen.render(results, "out", ["html"])[0].read_text()
