from itertools import product

import numpy as np
import pytest
from helpers import aucs, cells, config, sweep, tally, write
from sklearn.metrics import roc_auc_score

GRID = list(product([2, 10], [0.001, 0.1]))
Y, SCORES = sweep([0.4, 0.9, 1.8, 1.2])
EXPECTED = pytest.approx([roc_auc_score(Y, s) for s in SCORES])


def params(results):
    return [tuple(setting["params"].values()) for setting in results["settings"]]


def write_files(suffix="csv"):
    for (depth, lr), s in zip(GRID, SCORES, strict=True):
        write(f"runs/depth={depth}/lr{lr}.{suffix}", {"y": Y, "s": s})
    return f"runs/depth={{depth}}/lr{{lr}}.{suffix}"


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_file_per_setting(run, suffix):
    results = run(config(write_files(suffix))).results
    assert (params(results), aucs(results)) == (GRID, EXPECTED)
    assert results["recommendation"]["params"] == {"depth": 10, "lr": 0.001}


def test_the_grid_orders_settings_and_matches_numbers_by_value(run):
    results = run(config(write_files(), grid={"lr": ["1e-1", "1e-3"], "depth": [10.0, 2]})).results
    assert params(results) == [(0.1, 10), (0.1, 2), (0.001, 10), (0.001, 2)]


def test_a_column_per_setting(run):
    write("p.csv", {"y": Y} | {f"S_{depth}_{lr}": s for (depth, lr), s in zip(GRID, SCORES, strict=True)})
    results = run(config(predictions={"score": "s_{depth}_{lr}"})).results
    assert (params(results), aucs(results)) == (GRID, EXPECTED)
    run(config(predictions={"score": "s_{depth}_{lr}"}, grid={"depth": [2, 3]})).fails_with("'s_3_{lr}'", "'S_2_0.1'")


def test_settings_stacked_in_one_table(run):
    depth, lr = np.repeat(GRID, len(Y), axis=0).T
    order = np.random.default_rng(0).permutation(len(lr))
    table = {"depth": depth, "lr": lr, "y": np.tile(Y, 4), "s": np.concatenate(SCORES)}
    write("p.csv", {name: column[order] for name, column in table.items()})
    results = run(config(grid={"depth": "auto", "lr": "auto"})).results
    assert (params(results), aucs(results)) == (GRID, EXPECTED)
    assert params(run(config(grid={"depth": [10], "lr": "auto"})).results) == GRID[2:]
    run(config(grid={"depth": [2, 5], "lr": "auto"})).fails_with("depth=5")


def test_several_models_share_the_grid_that_they_use(run):
    write("base.csv", {"y": Y, "s": SCORES[0]})
    models = [
        {"name": "tree", **config(write_files())["predictions"]},
        {"name": "base", **config("base.csv")["predictions"]},
    ]
    results = run({"grid": {"depth": [10]}, "predictions": models}).results
    assert params(results) == [("tree", 10, 0.001), ("tree", 10, 0.1), ("base",)]
    run({"grid": {"dept": [10]}, "predictions": models}).fails_with("report.yaml:2", "no model uses")


@pytest.mark.parametrize(("yes", "no"), [("rain", "dry"), ("True", "False"), (1, 0)])
def test_yes_no_answers(run, yes, no):
    answers = {f"cut{cut}": np.where(SCORES[2] > cut, yes, no) for cut in (0, 1, 2)}
    write("p.csv", {"y": np.where(Y, "Rain", "Dry")} | answers)
    results = run(config(predictions={"score": None, "predicted": "cut{cut}", "positive": "rain"})).results
    assert [cells(each["best"]) for each in results["settings"]] == [tally(Y, SCORES[2] > cut) for cut in (0, 1, 2)]


def test_a_name_that_reads_two_ways_is_an_error_until_the_grid_settles_it(run):
    write("random_forest_3.csv", {"y": Y, "s": SCORES[0]})
    run(config("{model}_{depth}.csv")).fails_with("random_forest_3.csv", "depth=forest_3", "depth=3")
    assert params(run(config("{model}_{depth}.csv", grid={"depth": [3]})).results) == [(3, "random_forest")]


def test_two_files_with_the_same_values_are_an_error(run):
    for name in ("c1.csv", "c1.0.csv"):
        write(name, {"y": Y, "s": SCORES[0]})
    run(config("c{c}.csv")).fails_with("c1.csv", "c1.0.csv")


def test_a_listed_file_must_exist(run):
    run(config(write_files(), grid={"depth": [2, 3], "lr": [0.1]})).fails_with("runs/depth=3/lr0.1.csv", "no such file")


def test_brackets_in_a_path_are_literal(run):
    write("runs [final]/p.csv", {"y": Y, "s": SCORES[0]})
    assert len(run(config("runs [final]/p.csv")).results["settings"]) == 1
