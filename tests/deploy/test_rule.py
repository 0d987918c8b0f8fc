"""A saved rule gives the report's very counts, with NumPy alone."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import cells, classified, config, sweep, tally, write

import reportgen

STORED = Path(__file__).parent / "rule-format-1"
Y, (S, T) = sweep([2, 1.2], rows=300)
P, WORDS = 1 / (1 + np.exp(1 - S)), np.array(["dry", "rain"])
TREES = np.array(["oak", "ash", "yew"])
CODES, CHANCES = classified(3, 2, rows=300)
LOGITS = np.log(CHANCES) + T[:, None]
BY_TREE = {"y": TREES[CODES]} | {f"p_{name}": CHANCES[:, at] for at, name in enumerate(TREES)}
PER_CLASS, LISTED = {"score": "p_{class}"}, {"classes": TREES.tolist()}
SPARK = [{"type": 0, "size": 2, "indices": [1, 0], "values": [p, 1 - p]} for p in P[:9]]
SPARK += [{"type": 1, "size": None, "indices": None, "values": [1 - p, p]} for p in P[9:]]

SOURCES = {  # the table, keys of `predictions`, other keys, the positive labels, and the scores as an array
    "a column": ({"y": Y, "s": S}, {}, {}, [1], S),
    "another case": ({"y": Y, " S": S}, {}, {}, [1], S[:, None]),
    "whole numbers": ({"y": Y, "s": (S * 3).astype(int)}, {}, {}, [1], (S * 3).astype(int).tolist()),
    "infinities": ({"y": Y, "s": np.where(S > 1, np.inf, S)}, {}, {}, [1], np.where(S > 1, np.inf, S)),
    "lower": ({"y": Y, "s": -S}, {"direction": "lower"}, {}, [1], -S),
    "float32": ({"y": Y, "s": np.float32(1 - np.exp(-S) * 1e-6)}, {}, {}, [1], np.float32(1 - np.exp(-S) * 1e-6)),
    "float32 at a fixed threshold, as doubles": (
        {"y": Y, "s": np.float32(P.round(1))}, {}, {"recommend": {"threshold": 0.7}}, [1],
        np.float32(P.round(1)).tolist(),
    ),
    "flag all": ({"y": Y, "s": np.where(Y.cumsum() == 1, -9, S)}, {}, {"recommend": {"by": "recall"}}, [1], None),
    "flag none": (
        {"y": Y, "s": np.where((1 - Y).cumsum() == 1, np.inf, S)}, {}, {"recommend": {"by": "fpr"}}, [1], None,
    ),
    "two class columns": (
        {"y": WORDS[Y], "p_rain": P, "p_dry": 1 - P}, PER_CLASS | {"positive": "rain"}, {}, ["rain"], np.c_[P, 1 - P],
    ),
    "two logits": ({"y": Y, "s": np.c_[T, T + S]}, {}, {}, [1], np.c_[T, T + S]),
    "two logits, as their difference": ({"y": Y, "s": np.c_[T, T + S]}, {}, {}, [1], T + S - T),
    "float32 logits": ({"y": Y, "s": np.float32(np.c_[T, T + S])}, {}, {}, [1], np.float32(np.c_[T, T + S])),
    "class columns": (BY_TREE, PER_CLASS, {}, None, CHANCES),
    "one class of three": (BY_TREE, PER_CLASS | {"positive": "ash"}, {}, ["ash"], CHANCES),
    "a sum of classes": (BY_TREE, PER_CLASS | {"positive": ["yew", "ash"]}, {}, ["ash", "yew"], CHANCES),
    "softmax": ({"y": TREES[CODES], "s": LOGITS}, LISTED | {"softmax": True}, {}, None, LOGITS.tolist()),
    "softmax of one class": (
        {"y": TREES[CODES], "s": LOGITS}, LISTED | {"softmax": True, "positive": "yew"}, {}, ["yew"], LOGITS,
    ),
    "a class with no rows": ({"y": TREES[CODES], "s": np.c_[CHANCES, P]}, {"classes": [*LISTED["classes"], "elm"]},
        {}, None, np.c_[CHANCES, P]),
    "vectors as text": ({"y": Y, "s": [f"[{1 - p!r} {p!r}]" for p in P.tolist()]}, {}, {}, [1], None),
    "named scores": (
        {"y": TREES[CODES], "s": [dict(zip(TREES, row, strict=True)) for row in CHANCES]}, {}, {}, None, CHANCES,
    ),
    "labelled scores": (
        {"y": WORDS[Y], "s": [[{"label": "rain", "score": p}, {"label": "dry", "score": 1 - p}] for p in P]},
        {"positive": "rain"}, {}, ["rain"], None,
    ),
    "Spark's vectors": ({"y": Y, "s": SPARK}, {}, {}, [1], None),
    "a formula": (
        {"y": Y, "a": S, "b c": np.float32(T)}, {"score": None, "formula": "w * a + (1 - w) * `b c`"},
        {"grid": {"w": [0.25, 0.75]}}, [1], 0.75 * S + 0.25 * np.float32(T).astype(float),
    ),
    "answers": ({"y": WORDS[Y], "a": WORDS[1 * (S > 1)]}, {"score": None, "predicted": "a", "positive": "rain"}, {},
        ["rain"], WORDS[1 * (S > 1)]),
    "answers as booleans": (
        {"y": WORDS[Y], "a": S > 1}, {"score": None, "predicted": "a", "positive": "rain"}, {}, ["rain"], S > 1,
    ),
    "answers that catch zeros": (
        {"y": Y, "a": 1 * (S > 1)}, {"score": None, "predicted": "a", "positive": 0}, {}, [0], S > 1,
    ),
    "confidence": (
        {"y": Y, "a": 1 * (P > 0.5), "c": np.maximum(P, 1 - P)}, {"score": None, "predicted": "a",
        "confidence": "c"}, {}, [1], P,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", SOURCES)
def test_predict_gives_the_counts_of_the_report(run, name):
    table, predictions, keys, positives, array = SOURCES[name]
    write("p.parquet", table)
    chosen = run(config("p.parquet", predictions, **keys), "--set", "recommend.predict=each").results["recommendation"]
    rule, frame = reportgen.load_rule("out/rule.json"), pl.read_parquet("p.parquet")
    assert (rule.params, Path("out/rule.json").stat().st_size < 3000) == (chosen["params"], True)
    for scores in (frame, pd.read_parquet("p.parquet"), frame.to_arrow(), table, frame if array is None else array):
        flags = rule.predict(scores)
        assert flags.dtype == bool
        if positives:
            assert tally(np.isin(table["y"], positives), flags) == cells(chosen["point"])
        else:
            found = {label: tally(table["y"] == label, own) for label, own in zip(rule.classes, flags.T, strict=True)}
            never = {label: (0, 0, 0, len(Y)) for label in rule.classes}
            assert found == never | {label: cells(point) for label, point in chosen["classes"].items()}
    assert rule.predict(frame[:0]).shape == (0, *flags.shape[1:])
    assert (rule.predict(frame[7:8]) == flags[7:8]).all()


def test_a_rule_of_neighbours_takes_their_vote(run):
    from sklearn.neighbors import KNeighborsClassifier

    write("p.csv", {"y": Y, "a": S, "b": T})
    knn = {"features": ["a", "b"], "k": 15, "scale": False}
    chosen = run(config(predictions={"score": None, "knn": knn})).results["recommendation"]
    votes = KNeighborsClassifier(15).fit(np.c_[S, T], Y).predict_proba(None)[:, 1]
    assert tally(Y, reportgen.load_rule("out/rule.json").predict(votes)) == cells(chosen["point"])


def test_a_rule_from_arrays_knows_its_column():
    frame = pd.DataFrame({"svm": T, "forest": S})
    results = reportgen.evaluate_scores(Y, frame)
    assert tally(Y, results.rule.predict(frame)) == cells(results.to_dict()["recommendation"]["point"])
    assert results.rule.predict(9.0).tolist() == [True]


@pytest.mark.parametrize(
    ("source", "scores", "phrase"),
    [
        ("a column", [0.1, np.nan], "index 1"), ("a column", [0.1, None], "index 1"),
        ("a column", np.ma.masked_equal([0.1, 2], 2), "index 1"), ("a column", pl.Series([0.1, None]), "index 1"),
        ("a column", pd.array([0.1, None]), "no score|cannot read"), ("a column", ["high"], "cannot read"),
        ("a column", np.ones((3, 2)), "positive class"), ("a column", {"t": [1]}, "column named 's'"),
        ("class columns", [0.2, 0.3, 0.5], "a score for each of"), ("class columns", np.ones((3, 2)),
        "a score for each of"),
        ("class columns", [[0.2, np.nan, 0.5]], "index 0"), ("named scores", [{"oak": 1}], "index 0"),
        ("answers", ["rain", "snow"], "'snow'"), ("answers", ["rain", None], "None"),
        ("confidence", {"a": [1], "c": [80]}, "probabilities"), ("a formula", {"a": [1], "b c": [np.nan]}, "index 0"),
    ],
)  # fmt: skip
def test_scores_that_are_missing_or_do_not_fit_raise(source, scores, phrase):
    table, predictions, keys, *_ = SOURCES[source]
    write("p.parquet", table)
    with pytest.raises(reportgen.InputError, match=phrase):
        reportgen.evaluate(config("p.parquet", predictions, **keys), figures=False).rule.predict(scores)


def test_an_array_is_not_guessed_to_be_a_formulas_input_or_its_result():
    write("p.csv", {"y": Y, "s": -S})
    results = reportgen.evaluate(config(predictions={"score": None, "formula": "1 - s"}))
    with pytest.raises(reportgen.InputError, match="'s' or the formula"):
        results.rule.predict(-S)
    assert tally(Y, results.rule.predict({"s": -S})) == cells(results.to_dict()["recommendation"]["point"])


def test_loading_and_predicting_import_numpy_alone():
    script = (
        "import sys, numpy; before = set(sys.modules); import reportgen\n"
        "for path in sys.argv[1:]: reportgen.load_rule(path)\n"
        "reportgen.load_rule(sys.argv[1]).predict([0.5])\n"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *sorted(STORED.iterdir())], capture_output=True, text=True, check=True
    )
    assert set(done.stdout.split()) <= {"reportgen", "numpy"}


@pytest.mark.parametrize("path", sorted(STORED.iterdir()), ids=lambda path: path.stem)
def test_stored_rules_open_whole_and_flag_what_they_did(path):
    table, _, _, positives, _ = SOURCES[path.stem.replace("-", " ")]
    rule, stored = reportgen.load_rule(path), json.loads(path.read_text())
    truth = np.isin(table["y"], positives) if positives else table["y"][:, None] == np.array(rule.classes)
    assert tally(truth.ravel(), rule.predict(table).ravel()) == cells(stored["expected"]["counts"])
    rule.save("again/rule.json")
    assert Path("again/rule.json").read_bytes() == path.read_bytes()


def test_a_damaged_or_later_file_gets_a_clear_error():
    whole = (STORED / "a-formula.json").read_text()
    damaged = ["", "[]", "null", "\0\xff", "[" * 100_000, whole[:200], whole.replace('"threshold",', '"top",')]
    damaged += [
        whole.replace(old, new) for old, new in (('">="', '"=>"'), ("w * a", "w * z"), ("w * a", "__import__('os')"))
    ]
    damaged += [
        json.dumps(json.loads(whole) | {"threshold": value}) for value in (None, "0.5", True, float("nan"), 10**400)
    ]
    for text in damaged:
        with pytest.raises(reportgen.InputError, match=r"r\.json: this is damaged.*Copy"):
            reportgen.load_rule(write("r.json", text))
    with pytest.raises(reportgen.InputError, match=r"format 2.*Upgrade"):
        reportgen.load_rule(write("r.json", '{"format": 2}'))
    with pytest.raises(reportgen.InputError, match="cannot read"):
        reportgen.load_rule("nowhere.json")


@pytest.mark.parametrize("path", sorted(STORED.iterdir()), ids=lambda path: path.stem)
def test_no_part_can_be_lost_and_leave_a_rule_that_flags_other_rows(path):
    table = SOURCES[path.stem.replace("-", " ")][0]
    flags, stored = reportgen.load_rule(path).predict(table), json.loads(path.read_text())
    for part in (stored, stored["score"]):
        for key, value in list(part.items()):
            for wrong in ({}, {key: None}, {key: []}, {key: {}}):
                del part[key]
                part |= wrong
                try:
                    assert (reportgen.load_rule(write("r.json", json.dumps(stored))).predict(table) == flags).all(), key
                except reportgen.InputError as error:
                    assert "damaged" in str(error)  # noqa: PT017
                part[key] = value
