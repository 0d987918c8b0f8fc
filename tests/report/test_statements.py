"""Each kind of finding, and the numbers and sentences that have been false."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pytest
from awkward import AWKWARD
from helpers import classified, config, kinds, night, sweep, write

import reportgen
from reportgen.results.numbers import Numbers
from reportgen.stats.intervals import Estimate
from reportgen.stats.objective import Condition

Y, (WEAK, GOOD, BACKWARDS, NOISE) = sweep([0.8, 2, -1.5, 0])
ROW = np.arange(len(Y))
HALVES = {"column": np.where(ROW < 200, "a", "b"), "choose": "a", "confirm": "b"}
TOP_TWELVE = np.where(Y * (Y.cumsum() <= 12), 9, -0.1 * Y + NOISE)
FINDINGS = {
    "close_rivals": ({"a": GOOD, "b": GOOD + 0.1 * NOISE}, {}, "cannot tell the best setting from"),
    "derived_score": (np.c_[NOISE, GOOD + NOISE], {}, "that of 1 less the other’s"),
    "dropped_rows": (np.where(ROW < 8, np.nan, GOOD), {"missing": "drop"}, "8 rows (2%)"),
    "false_alarms": (WEAK, {"threshold": -1}, "Most flags (71%)"),
    "few_rows": (GOOD, {"weight": np.where(ROW < 30, 500, 1)}, "the equivalent of only"),
    "held_out_shortfall": (
        np.where(ROW < 200, GOOD, GOOD - 0.15),
        {"split": HALVES, "by": "specificity", "subject_to": "recall >= 0.8", "margin": False},
        "falls short of recall at least 80%, but that could be luck",
    ),
    "keep_baseline": (GOOD, {"baseline": {"threshold": 1}}, "the best new rule, a threshold of"),
    "leaky_split": (GOOD, {"split": HALVES, "group": ROW % 197}, "the same 197 groups"),
    "no_cautious_point": (
        GOOD,
        {"subject_to": ["recall >= 0.99", "fpr < 1"], "margin": False},
        "No point can be vouched for",
    ),
    "perfect": (Y + 0.1 * NOISE, {}, "separate these rows perfectly"),
    "preference": ({1: GOOD, 2: GOOD}, {"prefer": {"lowest": "model"}}, "also has the lowest model"),
    "unused_key": (GOOD, {"beta": 2}, "set `by: fbeta`"),
    "winner_near_chance": (
        {"a": WEAK, "b": TOP_TWELVE},
        {"by": "recall", "subject_to": "fpr <= 0", "margin": False},
        "this one does not",
    ),
    "worse_than_chance": ({"a": GOOD, "b": BACKWARDS}, {}, "coin flip: b. Each was also tried flipped."),
}


def text_of(results):
    """All the words on the page, those of its figures too."""
    page = reportgen.render(results, "out", ["html"])[0].read_text()
    page = re.sub(r"(?s)<(script|style).*?</\1>|</?(wbr|code)>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


@pytest.mark.parametrize("kind", FINDINGS)
def test_a_finding_appears_when_it_should_and_not_otherwise(kind):
    scores, options, phrase = FINDINGS[kind]
    found = reportgen.evaluate_scores(Y, scores, resamples=200, **options).to_dict()["findings"]
    assert phrase in {own["kind"]: own["text"] for own in found}[kind]
    assert kind not in kinds(reportgen.evaluate_scores(Y, GOOD, resamples=200).to_dict())


def test_every_kind_of_finding_has_a_test():
    source = "".join(path.read_text() for path in Path(reportgen.__file__).parent.rglob("*.py"))
    tests = "".join(path.read_text() for path in Path(__file__).parents[1].rglob("*.py"))
    assert [kind for kind in re.findall(r'Finding\(\s*"(\w+)"', source) if f'"{kind}"' not in tests] == []


def test_the_trend_says_which_gate_a_night_failed_and_that_settings_went(run):
    source = config("days/{date}/d{depth}.csv", grid={"date": "latest"}, gates=["auc >= 0.6", "recall >= 0.75"])
    for date, skills in (("2024-03-01", (0.7, 0.8)), ("2024-03-02", (2.5,))):
        night(date, skills)
        ran = run(source, formats="json,html")
    assert "2024-03-01: the run failed the gate recall &gt;= 0.75." in (ran.folder / "report.html").read_text()
    assert "fewer_settings" in kinds(ran.results)


def test_an_infeasible_report_calls_nothing_best_or_recommended():
    text = text_of(reportgen.evaluate(AWKWARD["infeasible"]()))
    assert "in the order of how near they come" in text
    assert re.findall(r"(?i).{20}(?:recommended|best:|the first has|the best setting|marks the best).{20}", text) == []


@pytest.mark.parametrize(
    "options", [{}, {"by": "f1"}, {"by": "recall", "subject_to": "fpr <= 0.2"}, {"threshold": 0.5}]
)
def test_the_box_is_amber_when_most_flags_are_false(options):
    y, (s,) = sweep([1.2], 6000, 0.02)
    page = reportgen.render(reportgen.evaluate_scores(y, s, resamples=50, **options), "out", ["html"])[0].read_text()
    assert 'class="verdict warning"' in page
    assert "most flags will be false alarms" in page


def test_names_and_lists_do_not_mislead(run):
    y, scores = classified(3, 2)
    write("p.csv", {"y": y} | {f"p_{name}": own for name, own in enumerate(scores.T)})
    assert run(config(predictions={"score": "p_{class}"})).results["recommendation"]["name"] == "class scores"
    for n, shift in enumerate((0, 1)):
        write(f"d{n}.csv", {"y": np.r_[Y[1:], shift], "s": np.r_[GOOD[1:], 0]})
    assert "as many for each but with other classes" in run(config("d{n}.csv", {"same_rows": False})).err
    write("p.csv", {"y": Y} | {f"a{n}_b{n}": 1 * (n / 5 < GOOD) for n in range(5)})
    assert "a=2, b=2; and 2 more settings take" in run(config(predictions={"score": "a{a}_b{b}"})).err


def test_every_level_has_a_bar():
    levels = ["low", "middle", "high"]
    figure = reportgen.evaluate_scores(Y, np.array(levels)[np.digitize(GOOD, [0.5, 1.5])], levels=levels).figures()[
        "distributions"
    ]
    heights = next(line.get_ydata() for line in figure.axes[0].lines if len(line.get_ydata()) == 6)[::2]
    assert heights == pytest.approx(np.bincount(np.digitize(GOOD[Y == 1], [0.5, 1.5])) / Y.sum())


def test_no_stop_reads_the_same_on_both_sides_of_a_bound():
    y, (s,) = sweep([3], 60_000, 0.05)
    results = reportgen.evaluate_scores(y, s, by="recall", subject_to="fpr <= 0.1%", resamples=50)
    data = json.loads(
        re.search(r'id="explorer">(.*?)</script>', reportgen.render(results, "out", ["html"])[0].read_text())[1]
    )
    stops = [dict(zip(data["figures"], point.split("|")[1:], strict=True)) for point in data["curves"][0]["points"]]
    assert all(
        (float(stop["False alarm rate"][:-1]) <= 0.1) == (stop["Meets the conditions"] == "yes") for stop in stops
    )
    assert not re.search(r"likely (\S+) to \1 ", text_of(results))


def test_numbers_have_the_digits_that_their_use_needs():
    numbers = Numbers([Condition("recall", ">=", 0.8), Condition("auc", ">=", 0.9035)])
    assert [numbers.rounded("recall", value) for value in (0.7996, 0.8, 0.803, 0.83)] == [
        "79.96%",
        "80%",
        "80.3%",
        "83%",
    ]
    assert (numbers.rounded("fnr", 0.2004), numbers.spoken("auc", 0.90349)) == ("20.04%", "0.903")
    assert numbers.with_interval("auc", Estimate(0.9921, 0.9918, 0.9924)) == "0.9921 (0.9918–0.9924)"
    assert numbers.estimate("fpr", Estimate(0.001, 0.00097, 0.00104), rounded=True) == ("0.1%", "0.097%", "0.1%")
    assert {numbers.shown("precision", value) for value in (219 / 400, 1 - 181 / 400, 0.5475 - 1e-16)} == {"54.8%"}
    assert [numbers.spoken("cost", value) for value in (1234.56, -0.012345, 0, 2.5)] == [
        "1,235",
        "−0.01235",
        "0",
        "2.5",
    ]


def test_rows_that_say_nothing_are_left_out():
    plain, priced = (
        text_of(reportgen.evaluate_scores(Y, GOOD, **own)) for own in ({}, {"by": "cost", "costs": {"fn": 3}})
    )
    assert ("F-beta" in plain, "A case costs" in plain, "A case costs" in priced) == (False, False, True)


def page_of(scores=GOOD, y=Y, **options):
    return text_of(reportgen.evaluate_scores(y, scores, resamples=200, **options))


def test_a_useless_rule_is_not_kept_or_shipped_in_blue():
    shipped = page_of(threshold=np.inf)
    assert "Recommendation, but the rule treats all cases alike" in shipped
    assert "no use of the model. Check threshold." in shipped
    kept = page_of(threshold=np.inf, baseline={"threshold": 99})
    assert "No change, but the rule treats all cases alike" in kept
    assert "no use of the model. Check baseline." in kept
    rare = page_of(prevalence=0.02, baseline={"threshold": 1})
    assert "No change, but most flags will be false alarms" in rare
    assert "Only 2% of cases are taken to be positive, so most flags" in rare
    assert "About the best new rule: Only" not in rare
    assert rare.count("Counts are as observed, and metrics are for a prevalence of 2%.") == 4


def test_one_bad_class_is_not_lost_in_the_mean():
    y, scores = classified(3, 3)
    assert "for class 1 the rule treats all cases alike" in page_of(scores, y, thresholds={"1": np.inf})
    lax = page_of(scores, y, thresholds={"0": 0.5, "1": float(np.quantile(scores[:, 1], 0.1)), "2": 0.5})
    assert re.search(r"Most flags for class 1 \(6\d%\) are false alarms", lax)
    assert "Every distinct score" not in lax
    assert "own best threshold" not in lax
    held = page_of(np.c_[scores[:, :2], scores[:, 2].round(1)], y, subject_to=["recall >= 0.99", "2.precision >= 1"])
    assert "The furthest from the conditions is class 2" in held


def test_a_comparison_claims_no_more_than_was_done():
    worse = page_of(threshold=-np.inf, baseline={"threshold": 1})
    assert "does worse on this data: corner distance of 1.000 against" in worse
    assert "could have shown" not in worse
    assert "allows for that" not in page_of(subject_to=["recall >= 1", "fpr <= 0"], baseline={"threshold": 1})
    assert "Yes/no answers have no threshold to try" in text_of(reportgen.evaluate(AWKWARD["swept_answers"]()))
    assert "That weighs all the rows" in page_of(split=HALVES, subject_to="recall >= 0.5")
