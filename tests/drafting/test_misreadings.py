"""Layouts that invite a wrong reading. Most hold the same 16 rows, whose AUC is 53/64."""

import json
import os
import pty
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import pytest
import yaml
from asking import answered, every_ending
from helpers import aucs, cells, classified, sweep, write
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV

Y = np.array([1, 0] * 8)
S = np.array([91, 12, 83, 64, 42, 33, 77, 21, 28, 55, 69, 8, 58, 47, 36, 17]) / 100
BETTER = np.array([90, 10, 80, 30, 60, 20, 70, 40, 35, 15, 75, 5, 85, 45, 65, 25]) / 100
USUAL, BEST = roc_auc_score(Y, S), roc_auc_score(Y, BETTER)
TREES, TRUE, GIVEN = np.array(["ash", "elm", "oak"]), np.arange(18) % 3, np.array([0, 1, 0, 0, 2, 2, *[0, 1, 2] * 4])
LAYOUTS = {}


def layout(*answers):
    def register(make):
        LAYOUTS[make.__name__] = make, answers
        return make

    return register


def spaced(path, *columns, header=""):
    write(path, header + "".join(" ".join(map(str, row)) + "\n" for row in zip(*columns, strict=True)))


@layout()
def features_beside_the_score():
    features = np.random.default_rng(0).normal(size=(12, 16)).round(2)
    write("data/p.csv", {f"V{at}": own for at, own in enumerate(features, 1)} | {"Class": Y, "AnomalyScore": S})
    return [USUAL]


@layout()
def libsvm():
    spaced("data/svm.out", np.where(S > 0.5, 1, -1), S, (1 - S).round(2), header="labels 1 -1\n")
    spaced("data/truth.txt", [f"img{row}" for row in range(16)], 2 * Y - 1)
    return [USUAL]


@layout()
def truth_under_the_name_of_the_prediction():
    write("data/gbm.csv", {"Churn": (S > 0.5) * 1, "probability(0)": 1 - S, "probability(1)": S})
    write("data/input.csv", {"Age": np.arange(30, 46), "Churn": Y})
    return [USUAL]


@layout("--positive oak")
def truth_twice():
    truth = {"true_label_idx": TRUE, "true_label": TREES[TRUE]}
    write("data/p.csv", truth | {"predicted_label_idx": GIVEN, "predicted_label": TREES[GIVEN]})
    return [roc_auc_score(TRUE == 2, GIVEN == 2)]


@layout("--positive 2")
def confidence_in_the_top_class():
    write("data/p.csv", {"true_label": TRUE, "pred_label": GIVEN, "confidence": np.linspace(0.55, 0.95, 18)})
    return [roc_auc_score(TRUE == 2, GIVEN == 2)]


@layout("--fold run")
def a_folder_for_each_fold():
    for fold, scores in enumerate([S, BETTER, S[::-1]]):
        write(f"data/{fold}/predictions.csv", {"truth": Y, "score": scores})
    return [roc_auc_score(np.tile(Y, 3), np.r_[S, BETTER, S[::-1]])]


@layout()
def a_folder_for_each_fold_on_other_rows():
    y, (s,) = sweep([1], rows=300)
    for fold, rows in enumerate(np.split(np.arange(300), 3)):
        write(f"data/{fold}/predictions.csv", {"truth": y[rows], "score": s[rows]})
    return [roc_auc_score(y, s)]


@layout("--positive fake")
def a_sweep_with_no_header():
    for model, scores in {"a": S, "b": BETTER, "c": S / 2}.items():
        spaced(f"data/{model}/scores.txt", [f"clip{row}" for row in range(16)], np.where(Y, "fake", "real"), scores)
    return [USUAL, BEST, USUAL]


@layout()
def no_header_and_a_gap():
    spaced("data/scores.txt", np.insert(2 * Y - 1, 6, -1), np.insert(S, 6, np.nan))
    return [USUAL]


@layout("'{model}'", "--positive genuine")
def a_list_for_each_class():
    spaced("data/genuine.txt", S[Y == 1])
    spaced("data/impostor.txt", S[Y == 0])
    return [USUAL]


@layout()
def several_labels():
    write("data/truth.csv", {"rain": (S > 0.4) * Y, "wind": np.roll(Y, 3) * (S > 0.2), "fog": Y})
    np.save("data/model_1.npy", np.column_stack([S, np.roll(S, 3), BETTER]))
    return [roc_auc_score(pd.read_csv("data/truth.csv"), np.load("data/model_1.npy"))]


@layout()
def one_file_with_another_column():
    times = [f"2020-01-01 00:{minute:02}" for minute in range(16)]
    write("data/a.csv", {"timestamp": times, "anomaly_score": S, "label": Y})
    write("data/b.csv", {"timestamp": times, "anomaly_score": BETTER, "raw_score": S, "label": Y})
    write("data/c.csv", {"timestamp": times, "anomaly_score": S / 2, "label": Y})
    return [USUAL, BEST, USUAL]


@layout()
def a_constant_model_first():
    write("data/baseline/pred.csv", {"target": Y, "prediction": [0.5] * 16})
    write("data/forest/pred.csv", {"target": Y, "prediction": S})
    return [0.5, USUAL]


@layout()
def nested_json():
    samples = [{"id": row, "label": int(Y[row]), "metadata": {"score": S[row]}} for row in range(16)]
    write("data/p.json", json.dumps({"metrics": {"auc": 0.8}, "samples": samples}))
    return [USUAL]


@layout()
def codes_and_names():
    y, chances = classified(3, 1.5, rows=90)
    write("data/p.csv", {"target": y} | {f"prediction_{tree}": chances[:, at] for at, tree in enumerate(TREES)})
    return [roc_auc_score(y, chances, multi_class="ovr")]


@layout()
def one_hot_labels():
    y, chances = classified(3, 1.5, rows=90)
    Path("data").mkdir()
    np.save("data/y_test.npy", np.eye(3)[y])
    np.save("data/y_prob.npy", chances)
    return [roc_auc_score(y, chances, multi_class="ovr")]


@layout()
def a_column_twice():
    write("data/p.csv", "risk,y,risk\n" + "".join(f"{s},{y},{s}\n" for y, s in zip(Y, S, strict=True)))
    return [USUAL]


@layout("--ignore=-1")
def unlabelled_rows():
    write("data/p.csv", {"y": [*Y, -1, -1, -1, -1], "score": [*S, 0.95, 0.9, 0.85, 0.8]})
    return [USUAL]


@layout()
def ordered_words():
    levels = np.digitize(S, [0.3, 0.6])
    write("data/p.csv", {"y": Y, "score": np.array(["low", "medium", "high"])[levels]})
    return [roc_auc_score(Y, levels)]


@layout()
def validation_and_test_files():
    for part, scores in {"val": BETTER, "test": S, "train": Y}.items():
        write(f"data/{part}.csv", {"y": Y, "score": scores * 0.99})
    return [BEST]


@layout("--only split=random")
def two_schemes_of_cross_validation():
    rng, frames = np.random.default_rng(0), []
    for scheme, cycle in ((scheme, cycle) for scheme in ("random", "scaffold") for cycle in range(3)):
        rows = rng.permutation(16)[:12]
        for method, scores in {"a": S, "b": BETTER}.items():
            keys = {"cv_cycle": cycle, "split": scheme, "method": method, "Name": [f"m{row}" for row in rows]}
            frames.append(pd.DataFrame(keys | {"y": Y[rows], "prob": scores[rows]}))
    table = pd.concat(frames)
    write("data/p.csv", table.to_csv(index=False))
    return [roc_auc_score(own.y, own.prob) for _, own in table[table.split == "random"].groupby("method")]


@layout("--only model=news_a,news_b")
def other_data_sets_with_the_same_sorted_labels():
    rng, y, found = np.random.default_rng(0), np.repeat([0, 1], 150), {}
    for name in ("news", "wiki"):
        hardness = rng.normal(size=300)
        for model in "ab":
            found[name, model] = y + hardness + rng.normal(size=300)
            write(f"data/{name}_{model}.csv".replace("wiki_", "wiki_en_"), {"y": y, "score": found[name, model]})
    return [roc_auc_score(y, found["news", model]) for model in "ab"]


@layout()
def labels_under_another_id_and_in_another_order():
    names = np.array([f"case{row}" for row in range(16)])
    write("data/submission.csv", {"image": names, "score": S})
    write("data/solution.csv", {"file": names[::-1], "label": Y[::-1]})
    return [USUAL]


@layout()
def a_file_of_labels_for_each_fold():
    y, (a, b) = sweep([1, 2], rows=200)
    for fold, rows in enumerate(np.split(np.arange(200), [90])):
        write(f"data/fold{fold}/y_true.txt", "\n".join(map(str, y[rows])))
        write(f"data/fold{fold}/prob_svm.txt", "\n".join(map(str, a[rows])))
        write(f"data/fold{fold}/prob_tree.txt", "\n".join(map(str, b[rows])))
    return [roc_auc_score(y, a), roc_auc_score(y, b)]


@layout()
def an_answer_and_a_confidence_for_each_model():
    y, logits = sweep([1.5, 2.5], rows=200)
    chances = dict(zip(["bow", "bert"], 1 / (1 + np.exp(1 - np.array(logits))), strict=True))
    answers = {f"prediction_{model}": (own > 0.5) * 1 for model, own in chances.items()}
    confidences = {f"probability_{model}": np.maximum(own, 1 - own) for model, own in chances.items()}
    write("data/p.csv", {"true_label": y} | answers | confidences)
    return [roc_auc_score(y, chances[model]) for model in ("bert", "bow")]


@layout()
def a_score_for_the_other_class():
    write("data/p.csv", {"actual_pass": Y, "pred_pass": (S > 0.5) * 1, "risk_score": 1 - S})
    return [USUAL]


@layout("--only marker=KRAS")
def several_tasks_for_each_patient():
    tasks = {marker: sweep([1], rows=60, seed=seed) for seed, marker in enumerate(["KRAS", "TP53"])}
    patients = [f"p{row}" for row in range(60)]
    frames = [
        pd.DataFrame({"patient_id": patients, "marker": marker, "y_true": y, "proba": s})
        for marker, (y, (s,)) in tasks.items()
    ]
    write("data/p.csv", pd.concat(frames).to_csv(index=False))
    return [roc_auc_score(frames[0].y_true, frames[0].proba)]


@layout("--label subject", "--positive oak")
def a_prediction_named_like_a_label():
    write("data/p.csv", {"subject": TREES[TRUE], "class_label": TREES[GIVEN]})
    return [roc_auc_score(TRUE == 2, GIVEN == 2)]


@layout("--label true_topic")
def two_kinds_of_truth():
    y, (s,) = sweep([2], rows=200)
    write("data/p.csv", {"true_topic": y, "true_tone": y ^ (np.arange(200) % 5 == 0), "score": s})
    return [roc_auc_score(y, s)]


@layout()
def one_table_in_two_formats():
    write("data/p.csv", {"y": Y, "score": S})
    write("data/p.parquet", {"y": Y, "score": S})
    return [USUAL]


@layout("--positive 1")
def arrays_of_answers():
    Path("data").mkdir()
    np.save("data/y_true.npy", TRUE)
    np.save("data/y_pred.npy", GIVEN)
    return [roc_auc_score(TRUE == 1, GIVEN == 1)]


@layout()
def a_rare_class_on_the_first_line():
    y = np.repeat([1, 0, 1], [1, 110, 10])
    s = (y + np.random.default_rng(0).normal(size=len(y))).round(2)
    spaced("data/p.txt", np.where(y, "spam", "ham"), s)
    return [roc_auc_score(y, s)]


@layout()
def an_index_beside_ids_that_start_at_one():
    y, (s,) = sweep([2], rows=60)
    write("data/pred.csv", pd.DataFrame({"score": s}).to_csv())
    write("data/labels.csv", {"id": range(1, 61), "label": y})
    return [roc_auc_score(y, s)]


@layout()
def two_series_from_pandas():
    write("data/y_prob.csv", pd.Series(S).to_csv(index=False))
    write("data/y_true.csv", pd.Series(Y).to_csv(index=False))
    return [USUAL]


@layout()
def a_wide_sweep():
    y, scores = sweep(np.linspace(1, 2, 250), rows=60)
    write("data/p.csv", {"label": y} | {f"score_{2 * at}": own for at, own in enumerate(scores)})
    return [roc_auc_score(y, own) for own in scores]


@layout()
def settings_named_with_the_words_of_folds():
    write("data/resample=none,n_repeat=5.csv", {"y": Y, "score": S, "acc_x": S[::-1], "acc_y": Y[::-1] + S})
    write("data/resample=smote,n_repeat=10.csv", {"y": Y, "score": BETTER, "acc_x": S[::-1], "acc_y": Y[::-1] + S})
    return [USUAL, BEST]


@layout("--compare depth")
def stacked_settings_of_which_one_lacks_a_row():
    y, (a, b) = sweep([1, 2], rows=60)
    write("data/p.csv", {"depth": [2] * 60 + [4] * 59, "label": [*y, *y[:-1]], "score": [*a, *b[:-1]]})
    return [roc_auc_score(y, a), roc_auc_score(y[:-1], b[:-1])]


@layout("--unused gender")
def a_balanced_input():
    write("data/p.csv", {"gender": ["f"] * 8 + ["m"] * 8, "y": Y, "score": S})
    return [USUAL]


@layout("'{model}'")
def a_table_for_each_class():
    y, (s,) = sweep([2], rows=200)
    for name, label in {"benign": 0, "pathogenic": 1}.items():
        write(
            f"data/{name}.csv",
            {"base": np.array(list("ACGT"))[(s * 9).astype(int) % 4][y == label], "score": s[y == label]},
        )
    return [roc_auc_score(y, s)]


@pytest.mark.parametrize("name", LAYOUTS)
def test_init_is_right_or_asks(cli, name):
    make, answers = LAYOUTS[name]
    expected = make()
    results, _ = answered(cli, *answers)
    assert aucs(results)[: len(expected)] == pytest.approx(expected)
    assert len([own for own in results["settings"] if not own["flipped"]]) == len(expected)


@pytest.mark.parametrize("name", [name for name, (_, answers) in LAYOUTS.items() if answers])
def test_every_command_that_it_suggests_leads_to_a_report(cli, run, name):
    LAYOUTS[name][0]()
    for text in set(every_ending(cli, "init", "data")):
        assert run(text, "--set", "statistics.resamples=0").results["settings"]


def test_answers_give_a_point_and_no_curve(cli):
    confidence_in_the_top_class()
    point = answered(cli, "--positive 2")[0]["recommendation"]["point"]
    assert (point["kind"], point["tp"], point["fp"]) == ("answers", 5, 1)


def test_cases_that_come_back_are_one_case_each(cli):
    two_schemes_of_cross_validation()
    answered(cli, "--fold split")
    entry = yaml.safe_load(Path("report.yaml").read_text())["predictions"]
    assert (entry["id"], entry["fold"]) == ("Name", ["cv_cycle", "split"])


def test_a_choice_on_validation_files_is_confirmed_on_test_files(cli):
    validation_and_test_files()
    results, told = answered(cli)
    threshold = results["recommendation"]["point"]["threshold"]
    flagged = threshold <= S * 0.99
    assert cells(results["recommendation"]["confirmed"])[:2] == (flagged[Y == 1].sum(), flagged[Y == 0].sum())
    assert "neither the rows to choose on nor those to confirm on: 'data/train.csv'" in told


def test_it_accounts_for_every_file(cli):
    truth_under_the_name_of_the_prediction()
    others = {
        "metrics.csv": "auc,f1\n0.8,0.7\n",
        "roc.png": b"\x89PNG",
        "model.pkl": b"\x80",
        "notes.txt": "",
        ".env": "a",
    }
    for name, content in others.items():
        write(f"data/{name}", content)
    _, told = answered(cli)
    assert "Predictions: 'data/gbm.csv'" in told
    assert "'Churn' in data/input.csv, with 0 (8, negative) and 1 (8, positive)" in told
    assert all(any(line.startswith("Left out") and name in line for line in told.splitlines()) for name in others)


def test_a_prediction_is_not_taken_for_the_truth_that_is_missing(cli):
    truth_under_the_name_of_the_prediction()
    cli("init", "data/gbm.csv").fails_with("as a prediction would", "give that file too")


def test_a_third_label_is_not_made_negative_by_naming_the_positive(cli):
    unlabelled_rows()
    cli("init", "data", "--positive", "1").fails_with("--ignore=-1", "--negative rest")


def test_a_table_of_inputs_has_no_score(cli):
    y, (age, income) = sweep([1.5, 0], rows=300)
    write("data/train.csv", {"label": y, "height": age, "income": income})
    cli("init", "data").fails_with("the model's inputs")


def test_on_a_terminal_it_asks_by_number():
    unlabelled_rows()
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "reportgen", "init", "data"]
    with subprocess.Popen(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE) as process:
        os.write(ours, b"9\n1\n")
        assert process.wait(60) == 0
    assert b"1. They mark rows with no label" in os.read(ours, 10_000)
    assert yaml.safe_load(Path("report.yaml").read_text())["predictions"]["ignore"] == "-1"


def test_a_search_that_kept_no_scores_says_what_is_needed(cli):
    y, (x,) = sweep([1], rows=60)
    search = GridSearchCV(LogisticRegression(), {"C": [0.1, 1, 10], "fit_intercept": [True, False]}).fit(x[:, None], y)
    pd.DataFrame(search.cv_results_).to_csv("cv_results.csv")
    optuna.create_study(storage="sqlite:///study.db").optimize(lambda trial: trial.suggest_float("x", 0, 1), 2)
    assert sqlite3.connect("study.db").execute("SELECT count(*) FROM trials").fetchone() == (2,)
    for path in ("cv_results.csv", "study.db"):
        ran = cli("init", path)
        ran.fails_with("a score for each row", "record")
        assert "MLflow" not in ran.err
