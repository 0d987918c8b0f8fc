"""What is copied from the page, or downloaded, gives the very counts that the page showed."""

import numpy as np
import polars as pl
import pytest
import yaml
from helpers import cells, classified, config, sweep, tally, write
from pages import downloaded, readout

import reportgen

ROWS = 300
Y, (WEAK, STRONG, BACKWARDS) = sweep([1, 2, -2], ROWS)
WIDE = {"y": Y, "m_1": WEAK, "m_2": STRONG, "amount": 1 + np.arange(ROWS) % 9, "day": np.arange(ROWS) % 5}


def wide(table=None, predictions=None, **keys):
    write("p.csv", WIDE | (table or {}))
    return config(predictions={"score": "m_{n}"} | (predictions or {}), **keys)


def several(is_multilabel=False, **recommend):
    y, names = classified(3, 1, ROWS)[0], ["a: b", "${c}", "7"]
    members = (np.c_[y] == np.arange(3)) | (is_multilabel & (np.c_[np.roll(y, 1)] == np.arange(3)))
    labels = {f"y_{name}": 1 * own for name, own in zip(names, members.T, strict=True)}
    scores = {f"m{n}_{name}": own for n in (1, 2) for name, own in zip(names, classified(3, n, ROWS)[1].T, strict=True)}
    write("p.csv", (labels if is_multilabel else {"y": np.array(names)[y]}) | scores)
    return config(
        predictions={"label": "y_{class}" if is_multilabel else "y", "score": "m{n}_{class}"}, recommend=recommend
    )


def folds_under_a_model():
    for fold in range(3):
        write(f"a{fold}.csv", {"y": Y[fold::3], "s": WEAK[fold::3]})
    write("p.csv", WIDE)
    pooled = {"name": "a", "path": "a{fold}.csv", "grid": {"fold": [0, 1, 2]}, "fold": "fold"}
    return {
        "predictions": [config(predictions=own)["predictions"] for own in (pooled, {"name": "b", "score": "m_{n}"})]
    }


def recorded():
    for features, s in ((1, WEAK), (1.0, STRONG)):
        reportgen.record("runs", {"features": features, "sizes": (3, None), "lr": 0.1 + 0.2}, Y, s)
    return {"predictions": {"recorded": "runs", "label": "y", "score": "score"}}


LAYOUTS = {
    "a baseline": lambda: wide(baseline={"params": {"n": 2}, "threshold": 1}),
    "dropped rows": lambda: wide({"m_2": np.where(np.arange(ROWS) < 40, np.nan, STRONG)}, {"missing": "drop"}),
    "folds under a model": folds_under_a_model,
    "recorded": recorded,
    "all the keys": lambda: wide(
        recommend={
            "by": "cost",
            "costs": {"fn": "2 * amount"},
            "prevalence": 0.1,
            "subject_to": "flags <= 30",
            "per": "day",
        }
        | {"prefer": {"lowest": "n", "within": 0.01}, "among": {"n": 2}, "margin": "70%"}
    ),
    "flipped": lambda: wide({"m_1": BACKWARDS, "m_2": -WEAK}),
    "lower": lambda: wide({"m_1": BACKWARDS, "m_2": -WEAK}, {"direction": "lower"}),
    "versions": lambda: wide({"v1.10": WEAK, "v1.1": STRONG}, {"score": "v{version}"}),
    "levels": lambda: wide(
        {f"m_{n}": np.array(list("abc"))[np.digitize(s, [0, 1])] for n, s in ((1, WEAK), (2, STRONG))},
        {"levels": list("abc")},
    ),
    "answers": lambda: wide({"m_1": 1 * (WEAK > 0.5), "m_2": 1 * (STRONG > 1)}, {"score": None, "predicted": "m_{n}"}),
    "review": lambda: wide(recommend={"review": True, "costs": {"review": 0.2}}),
    "top": lambda: several(by="f1"),
    "top, with review": lambda: several(review=True, subject_to="accuracy >= 0.9"),
    "each": lambda: several(subject_to="recall >= 0.5"),
    "labels": lambda: several(is_multilabel=True),
}


def counts_in(results, name):
    """As the page lists them."""
    chosen = results["recommendation"].get("nearest_miss") or results["recommendation"]
    if overall := chosen.get("overall"):
        return [overall["right"], overall["wrong"], (overall["review"] or {"cases": 0})["cases"]]
    point = chosen["point"] or next(own for key, own in chosen["classes"].items() if name.endswith(key))
    tp, fp, fn, tn = cells(point)
    return [tp, fn, fp, point["review"]["positives"] + point["review"]["negatives"] if "review" in point else tn]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_copied_config_reproduces_the_choice_and_the_download_is_its_rule(opened, layout):
    source = LAYOUTS[layout]()
    with opened(source) as page:
        last = page.locator("#setting option").count() - 1
        for curve, share in ((0, None), (last, 0), (last, 0.4), (0, 1)):
            page.select_option("#setting", index=curve)
            if share is not None:
                page.evaluate("(share) => { slider.value = Math.round(share * slider.max); slider.oninput(); }", share)
            (name, _, *shown), pasted = readout(page), page.text_content("#snippet")
            kept = yaml.safe_dump({key: own for key, own in source.items() if key != "recommend"})
            again = reportgen.evaluate(write("again.yaml", kept + pasted), figures=False)
            found = counts_in(again.to_dict(), name)
            assert found == [int(text) for text in shown[: len(found)]], pasted
            rule = reportgen.load_rule(write("rule.json", downloaded(page, "save")))
            if again.rule:
                assert (rule.policy, repr(rule.params), rule.transform) == (
                    again.rule.policy,
                    repr(again.rule.params),
                    again.rule.transform,
                )


def test_the_rest_of_recommend_is_kept(opened):
    source = LAYOUTS["all the keys"]()
    with opened(source) as page:
        page.select_option("#setting", label="n=1")
        page.click("#back")
        block, rule, shown = (
            yaml.safe_load(page.text_content("#snippet"))["recommend"],
            downloaded(page, "save"),
            readout(page),
        )
    assert block | {"threshold": 0} == source["recommend"] | {
        "among": {"n": "1"},
        "margin": 0.7,
        "subject_to": ["flags <= 30"],
        "threshold": 0,
    }
    tp, fp, fn, tn = tally(Y, reportgen.load_rule(write("rule.json", rule)).predict(pl.read_csv("p.csv")))
    assert [tp, fn, fp, tn] == list(map(int, shown[2:6]))
