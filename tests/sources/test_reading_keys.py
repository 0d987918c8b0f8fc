"""The keys that say what a file does not: its columns, its records, and what its labels and scores mean."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import assert_one_decision, aucs, cells, classified, config, kinds, sweep, tally, write
from sklearn.metrics import roc_auc_score

import reportgen

Y, (S, OTHER) = sweep([1.5, 2.5], rows=200)
AUC = pytest.approx([roc_auc_score(Y, S)])
ROWS = list(zip(Y.tolist(), S.tolist(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"{y} {s}\n" for y, s in ROWS),
        "".join(f"  {y}\t {s} \r\n" for y, s in ROWS),
        "".join(f"{y};{s}\n".replace(".", ",") for y, s in ROWS),
        "Scores of March\n\n" + "".join(f"{y},{s}\n\n" for y, s in ROWS),
        "truth,value\n" + "".join(f"{y},{s}\n" for y, s in ROWS),
    ],
    ids=["spaces", "ragged spaces", "decimal commas", "title", "a header to replace"],
)
def test_columns_names_the_columns_of_text(run, text):
    write("p.txt", text)
    results = run(config("p.txt", {"columns": ["y", "s"]})).results
    assert (aucs(results), results["recommendation"]["rows"]["read"]) == (AUC, 200)
    run(config("p.txt", {"columns": ["id", "y", "s"]})).fails_with("2 fields", "names 3 columns")


def test_columns_names_those_of_other_formats(run):
    np.save("p.npy", np.array(ROWS))
    write("p.json", json.dumps(ROWS))
    pd.DataFrame(ROWS).to_excel("p.xlsx", header=False, index=False)
    for name in ("p.npy", "p.json", "p.xlsx"):
        assert aucs(run(config(name, {"columns": ["y", "s"]})).results) == AUC


@pytest.mark.parametrize(
    "first", [["1,1.0", "1,0.5"], ["0,0.0"] * 3, ["1,1"], ["1,0.5", *(f"0,0.{n}12345" for n in range(70))]]
)
def test_no_row_with_a_score_is_taken_for_a_title(run, first):
    write("p.txt", "\n".join([*first, *(f"{y},{s}" for y, s in ROWS)]))
    assert run(config("p.txt", {"columns": ["y", "s"]})).results["recommendation"]["rows"]["read"] == 200 + len(first)


@pytest.mark.parametrize(("first", "phrase"), [("1", "this line has 1"), ("0,1", "pandas")])
def test_a_first_row_in_doubt_is_an_error(run, first, phrase):
    write("p.txt", "\n".join([first, *(f"{y},{s}" for y, s in ROWS)]))
    run(config("p.txt", {"columns": ["y", "s"]})).fails_with(phrase)


def test_figures_above_the_header_are_a_title(run):
    write("p.csv", "Accuracy,0.853,\n,,\nimage,s,y\n" + "".join(f"a{y}.png,{s},{y}\n" for y, s in ROWS))
    assert aucs(run(config()).results) == AUC


def test_a_last_column_with_no_name_does_not_shift_the_others(run):
    write("p.tsv", "id\ty\ts\n" + "".join(f"c{row}\t{y}\t{s}\t0.5\n" for row, (y, s) in enumerate(ROWS)))
    run(config("p.tsv")).fails_with("3 fields and this line has 4")


def test_codes_may_be_the_names_of_other_classes(run):
    y, chances = classified(3, 1.5)
    write("p.csv", {"y": y} | {f"p_{at + 1}": chances[:, at] for at in range(3)})
    keys = {"score": "p_{class}", "classes": {0: 1, 1: 2, 2: 3}}
    assert aucs(run(config(predictions=keys)).results) == pytest.approx([roc_auc_score(y, chances, multi_class="ovr")])
    run(config(predictions=keys | {"positive": 1})).fails_with("one class's code and another's name")


def test_a_bad_first_row_is_not_taken_for_a_title(run):
    write("p.txt", "1,oops\n" + "".join(f"{y},{s}\n" for y, s in ROWS))
    run(config("p.txt", {"columns": ["y", "s"]})).fails_with("p.txt:1", "'oops'")


@pytest.mark.parametrize(
    ("lines", "keys", "phrases"),
    [
        (ROWS, {}, ["p.csv:1", "no header", "`columns`"]),
        (ROWS, {"label": str(ROWS[0][0]), "score": str(ROWS[0][1])}, ["p.csv:1", "no header"]),
        ([*ROWS[:6], (0, "nan"), *ROWS[6:]], {"label": "0", "score": "nan"}, ["p.csv:1", "looks like data"]),
        ([*ROWS[:6], ("y", "s"), *ROWS[6:]], {}, ["p.csv:1", "above the header"]),
    ],
)
def test_data_is_never_skipped_as_a_title_or_read_as_a_header(run, lines, keys, phrases):
    write("p.csv", "".join(f"{y},{s}\n" for y, s in lines))
    run(config(predictions=keys)).fails_with(*phrases)
    pd.DataFrame(lines).to_excel("p.xlsx", header=False, index=False)
    run(config("p.xlsx", keys)).fails_with("p.xlsx, row 1", "looks like data")


def test_numbers_may_be_the_names_of_columns(run):
    write("p.csv", pd.DataFrame(ROWS).to_csv(index=False))
    assert aucs(run(config(predictions={"label": "0", "score": "1"})).results) == AUC
    write("p.csv", {"y": np.where(Y, "yes", "no"), "0.25": S.round(2), "0.50": OTHER.round(2)})
    assert len(run(config(predictions={"score": "{C}"}, grid={"C": [0.25, 0.5]})).results["settings"]) == 2


RECORDS = [{"y": y, "out": {"s": s, "votes": [{"s": s}]}} for y, s in ROWS]


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ({"info": {"n": 200}, "data": {"samples": RECORDS}}, {"score": "out.s"}),
        ({"val": RECORDS[:20], "data": {"samples": RECORDS}}, {"score": "out.s", "records": "data.samples"}),
        (RECORDS, {"score": "out.votes.0.s"}),
        ({f"case{row}": record for row, record in enumerate(RECORDS)}, {"score": "out.s", "id": "index"}),
        ({"y": Y.tolist(), "scores": {"svm": S.tolist()}}, {"score": "scores.svm"}),
        (
            {"real": S[Y == 0].tolist(), "fake": S[Y == 1].tolist()},
            {"label": "class", "positive": "fake", "score": "scores"},
        ),
    ],
)
def test_nested_json(run, content, keys):
    write("p.json", json.dumps(content))
    assert aucs(run(config("p.json", keys)).results) == AUC


def test_two_lists_that_would_do_need_records(run):
    write("p.json", json.dumps({"val": RECORDS[:20], "test": RECORDS}))
    run(config("p.json", {"score": "out.s"})).fails_with("'test', 'val'", "`records`")
    run(config("p.json", {"score": "out.s", "records": "tests"})).fails_with("Did you mean 'test'?")


def test_a_parameter_as_the_label_the_split_and_a_slice(run):
    rng = np.random.default_rng(0)
    y, scores = sweep([1, 2.5], rows=900)
    part, site = rng.choice(["train", "val", "test"], 900), rng.choice(["east", "west"], 900)
    frame = pd.DataFrame(
        {"kind": np.where(y, "fake", "real"), "part": part, "site": site, "a": scores[0], "b": scores[1]}
    )
    write("p.csv", frame.to_csv(index=False))
    for (kind, own_part, own_site), rows in frame.groupby(["kind", "part", "site"]):
        for model in "ab":
            text = "damaged" if own_part == "train" else "\n".join(map(str, rows[model]))
            write(f"{model}/{own_part}/{own_site}_{kind}.txt", text)
    split = {"column": "part", "choose": "val", "confirm": "test"}
    keys = {"label": "kind", "positive": "fake", "split": split, "slices": "site"}
    in_one = run(config(predictions=keys | {"score": "{model}"}, grid={"model": ["a", "b"]})).results
    ran = run(config("{model}/{part}/{site}_{kind}.txt", keys | {"columns": "s"}), formats="json,html,md")
    assert_one_decision(ran)
    for key in ("params", "point", "confirmed", "slices"):
        assert ran.results["recommendation"][key] == in_one["recommendation"][key]
    assert aucs(ran.results) == pytest.approx([roc_auc_score(y[part == "val"], own[part == "val"]) for own in scores])


def test_a_column_goes_before_a_parameter_of_its_name(run):
    for site, scores in {"east": S, "west": OTHER}.items():
        write(f"{site}.csv", {"y": Y, "s": scores, "site": [site] * 200})
    assert len(run(config("{site}.csv", {"slices": "site"})).results["settings"]) == 2


def test_pooled_files_may_not_share_ids(run):
    for kind in (0, 1):
        write(f"{kind}.csv", {"id": range(50), "s": S[:50] + kind})
    run(config("{y}.csv", {"id": "id"})).fails_with("1.csv", "shares ids with 0.csv")


def test_several_folds_are_pooled_together(run):
    for seed, scores in enumerate((S, OTHER)):
        write(f"seed{seed}.csv", {"id": range(200), "y": Y, "s": scores, "fold": (np.arange(200) + seed) % 2})
    results = run(config("seed{seed}.csv", {"id": "id", "fold": ["seed", "fold"]})).results
    assert aucs(results) == pytest.approx([roc_auc_score(np.tile(Y, 2), np.r_[S, OTHER])])
    folds = results["settings"][0]["folds"]
    assert list(folds) == ["0 / 0", "0 / 1", "1 / 0", "1 / 1"]
    assert folds["1 / 0"]["auc"]["value"] == pytest.approx(roc_auc_score(Y[1::2], OTHER[1::2]))


def test_ignored_labels_are_left_out_and_counted(run):
    one = pd.DataFrame({"y": [*Y, -1, -1, "Unsure"], "s": [*S, 9, "n/a", "none given"]})
    write("p.csv", pd.concat([one.assign(depth=1), one.assign(depth=2)]).to_csv(index=False))
    results = run(config(predictions={"ignore": [-1, "unsure"]}, grid={"depth": "auto"})).results
    assert aucs(results)[:1] == AUC
    assert results["recommendation"]["rows"] == {"read": 203, "dropped": 0, "ignored": 3, "used": 200, "held_out": 0}
    assert "ignored_rows" in kinds(results)
    run(config(predictions={"ignore": 1, "positive": 1})).fails_with("both `positive` and `ignore`")


def test_a_whole_file_may_be_ignored(run):
    for name, scores in {"yes": S[Y == 1], "no": S[Y == 0], "unknown": OTHER[:7]}.items():
        write(f"{name}.csv", {"s": scores})
    results = run(config("{y}.csv", {"ignore": "unknown"})).results
    assert (aucs(results), results["recommendation"]["rows"]["ignored"]) == (AUC, 7)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_ordered_words_are_scores_and_the_rule_is_told_in_them(run, direction):
    levels, ranks = ["low", "medium", "high", "very high"], np.digitize(S, [-0.5, 0.7, 2])
    words = np.array(levels)[ranks]
    write("p.csv", {"y": Y, "s": np.char.title(words)})
    keys = config(predictions={"levels": levels[:: 1 if direction == "higher" else -1], "direction": direction})
    ran = run(keys, formats="json,html,md")
    chosen, page = ran.results["recommendation"], (ran.folder / "report.html").read_text()
    assert aucs(ran.results) == pytest.approx([roc_auc_score(Y, ranks)])
    assert (chosen["level"], cells(chosen["point"])) == ("high", tally(Y, ranks >= 2))
    assert f"when the score is {'high or very high' if direction == 'higher' else 'very high or high'}." in ran.out
    assert not any(f"{sign} {threshold}" in page for sign in "≥≤" for threshold in (1.5, 2.5, 3.5))
    assert reportgen.load_rule("out/rule.json").predict({"s": words}).tolist() == (ranks >= 2).tolist()
    fixed = run(keys | {"recommend": {"threshold": "Medium"}}).results["recommendation"]
    assert cells(fixed["point"]) == tally(Y, ranks >= 1)
    run(config(predictions={"levels": levels[:3]})).fails_with("p.csv:", "'Very High'", "`levels`")


def test_labels_that_are_codes_for_the_names_in_the_columns(run):
    y, chances = classified(3, 1.5)
    names = {0: "oak", 1: "elm", 2: "ash"}
    write("p.csv", {"y": y, "given": chances.argmax(axis=1)} | {f"p_{names[at]}": chances[:, at] for at in (2, 0, 1)})
    keys = {"score": "p_{class}", "classes": names}
    (setting,) = run(config(predictions=keys)).results["settings"]
    for code, name in names.items():
        assert setting["classes"][name]["auc"]["value"] == pytest.approx(roc_auc_score(y == code, chances[:, code]))
    for positive in (1, "elm"):
        results = run(config(predictions=keys | {"positive": positive})).results
        assert aucs(results) == pytest.approx([roc_auc_score(y == 1, chances[:, 1])])
    run(config(predictions=keys | {"score": None, "predicted": "given", "positive": "elm", "negative": "rest"}))
    assert reportgen.load_rule("out/rule.json").predict([1, "elm", 0]).tolist() == [True, True, False]


def test_labels_by_position_whatever_the_files_share(run):
    write("p.csv", {"id": range(200), "y": (S > 0) * 1, "s": S})
    write("input.csv", {"id": range(500, 700), "y": Y})
    write("truth.txt", "".join(f"img{row} {y}\n" for row, y in enumerate(Y)))
    run(config(predictions={"labels_from": "input.csv"})).fails_with("`pair: position`")
    for keys in ({"labels_from": "input.csv", "id": "id"}, {"labels_from": "truth.txt", "labels_columns": ["id", "y"]}):
        assert aucs(run(config(predictions=keys | {"pair": "position"})).results) == AUC


def test_vectors_wider_than_two_labels_are_not_taken_for_classes(run):
    np.save("p.npy", np.column_stack([S, OTHER, S]))
    write("truth.csv", {"y": Y, "z": Y[::-1]})
    run(config("p.npy", {"score": None, "labels_from": "truth.csv"})).fails_with("3 scores to a row", "`classes`")


def test_the_same_ids_with_other_weights_are_other_rows(run):
    weights = np.linspace(1, 3, 200)
    swapped = weights.copy()
    first, last = np.flatnonzero(Y)[[0, -1]]
    swapped[[first, last]] = weights[[last, first]]
    write("a.csv", {"id": range(200), "y": Y, "s": S, "w": weights})
    write("b.csv", {"id": range(199, -1, -1), "y": Y[::-1], "s": OTHER[::-1], "w": weights[::-1].astype(np.float32)})
    keys = config("{model}.csv", {"id": "id", "weight": "w"})
    assert len(run(keys).results["settings"]) == 2
    write("b.csv", {"id": range(200), "y": Y, "s": OTHER, "w": swapped})
    run(keys).fails_with("the same id different weights")
