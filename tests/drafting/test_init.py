from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml
from helpers import sweep, write

from reportgen.drafting.names import shared_pattern
from reportgen.drafting.profile import Profile, combined
from reportgen.sources.tables.column import Column, Places

Y, (A, B) = sweep([1, 2], rows=60)


@pytest.mark.parametrize(
    ("names", "pattern"),
    [
        ("depth2_lr0.1.csv depth10_lr1e-3.csv", "depth{depth}_lr{lr}.csv"),
        ("C=1/gamma=-0.5.csv C=10/gamma=2.csv", "C={C}/gamma={gamma}.csv"),
        ("preds_max_depth_3_learning_rate_0.1.csv preds_max_depth_5_learning_rate_0.2.csv",
         "preds_max_depth_{max_depth}_learning_rate_{learning_rate}.csv"),
        ("C1_kernel_rbf.csv C2_kernel_linear.csv", "C{C}_kernel_{kernel}.csv"),
        ("depthNone.csv depth3.csv", "depth{depth}.csv"),
        ("bias-1.csv bias1.csv", "bias{bias}.csv"),
        ("random_forest.csv svm.csv knn5.csv", "{model}.csv"),
        ("random_forest_seed1.csv svm_seed2.csv", "{model}_seed{seed}.csv"),
        ("2024-01-01/k5.csv 2024-01-02/k7.csv", "{date}/k{k}.csv"),
        ("resnet18/seed0/fold0.csv vit_b/seed1/fold1.csv vit_b/seed0/fold1.csv", "{model}/seed{seed}/fold{fold}.csv"),
        ("depth=2,weight=None.csv depth=None,weight=balanced_subsample.csv", "depth={depth},weight={weight}.csv"),
        ("k5/k5.csv k7/k7.csv", "k{k}/k{k}.csv"),
    ],
)  # fmt: skip
def test_the_pattern_is_worked_out_from_the_names(names, pattern):
    assert shared_pattern(names.split(), is_path=True) == pattern


def drafted(cli, *arguments):
    ran = cli("init", *arguments)
    assert ran.code == 0, ran.err
    return yaml.safe_load(Path(ran.out.strip()).read_text())


def test_columns_are_proposed_and_paths_are_relative_to_the_config(cli):
    for name in ("depth1_seed0", "depth1_seed1", "depth2_seed0", "depth2_seed1"):
        write(f"runs/{name}.csv", {"user_id": range(60), "age": B, "y_true": Y, "y_pred": (A > 0) * 1, "y_score": A})
    assert drafted(cli, "runs", "-o", "configs/a.yaml")["predictions"] == {
        "path": "../runs/depth{depth}_seed{seed}.csv",
        "label": "y_true",
        "score": "y_score",
        "id": "user_id",
        "fold": "seed",
    }
    cli("init", "runs", "-o", "configs/a.yaml").fails_with("never overwrites")


def test_what_it_cannot_tell_it_asks(cli):
    write("p.csv", {"sex": ["m", "f"] * 30, "state": ["Poor" if y else "Good" for y in Y], "s100b": A, "ndka": B})
    cli("init", "p.csv").fails_with("--label state", "--label sex")
    cli("init", "p.csv", "--label", "state").fails_with("--score s100b", "--score ndka")
    cli("init", "p.csv", "--label", "state", "--score", "s100b").fails_with("'Good', 'Poor'", "--positive")
    assert not Path("report.yaml").exists()
    config = drafted(cli, "p.csv", "--label", "state", "--score", "s100b,ndka", "--positive", "Poor")
    assert config["grid"] == {"column": ["s100b", "ndka"]}


def test_a_column_per_setting(cli):
    write("p.csv", {"label": Y, "svm_0.1": A, "svm_10": B})
    assert drafted(cli, "p.csv")["predictions"]["score"] == "svm_{svm}"


def test_check_names_the_file_that_lacks_a_column(cli):
    write("d1.csv", {"y": Y, "s": A})
    write("d2.csv", {"y": Y, "score": A})
    write("report.yaml", 'predictions: {path: "d{d}.csv", label: y, score: s}')
    cli("check", "report.yaml").fails_with("d2.csv", "no column 's'")


def test_training_logs_training_rows_and_broken_files_are_passed_over(cli):
    for depth in (2, 4):
        write(f"runs/d{depth}/history.csv", {"epoch": [1, 2], "loss": [0.5, 0.4], "acc": [0.6, 0.7]})
        for part in ("train", "test"):
            write(f"runs/d{depth}/{part}_out.csv", {"y_true": Y, "y_score": A})
    write("runs/d1/test_out.csv", "")
    config = drafted(cli, "runs")
    assert (config["grid"], config["predictions"]["path"]) == ({"part": ["test"]}, "runs/d{d}/{part}_out.csv")
    assert len(cli("run", "report.yaml", "--out", "out", "--format", "json").results["settings"]) == 2


@pytest.mark.parametrize("odd", [{"y_true": 1 - Y}, {"id": range(1, 61)}], ids=["labels", "ids"])
def test_one_file_on_other_rows_is_noticed_among_many(cli, odd):
    for depth in range(10, 34):
        write(f"runs/d{depth}.csv", {"id": range(60), "y_true": Y, "y_score": A + depth} | (odd if depth == 15 else {}))
    cli("init", "runs").fails_with("on different rows", "--only d=15")


@pytest.mark.parametrize("values", [3, 1_500, 1_000_000])
def test_rows_have_one_code_just_if_they_have_the_same_cells(values):
    cells = np.random.default_rng(0).integers(values, size=(2, 5_000))
    profiles = [Profile("", Column("", pl.Series(own), Places("")), frozenset()) for own in cells]
    codes, rows = combined(profiles, 5_000).tolist(), list(zip(*cells, strict=True))
    assert set(codes) == set(range(len(set(rows))))
    assert len(set(zip(codes, rows, strict=True))) == len(set(rows))
