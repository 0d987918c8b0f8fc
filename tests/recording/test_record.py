import json
import math
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import polars as pl
import pytest
from helpers import aucs, cells, classified, sweep, write
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen import InputError, record

Y, (WEAK, STRONG) = sweep([0.8, 2.0], rows=300)
FOLDS = np.arange(300) % 3


def results(folder="runs"):
    return reportgen.evaluate(folder, figures=False).to_dict()


def study(objective, trials, name="s", seed=0):
    made = optuna.create_study(study_name=name, sampler=optuna.samplers.RandomSampler(seed))
    made.optimize(objective, n_trials=trials)
    return made


def test_a_folder_needs_nothing_more(cli):
    record("runs/", {"depth": 2, "seed": 1}, Y, WEAK)
    record("runs/", {"seed": 1, "depth": 4}, Y, STRONG)
    ran = cli("run", "runs/", "--format", "json")
    assert ran.out.startswith("Use depth = 4, and predict positive")
    found = json.loads(Path("runs/report/results.json").read_text())
    assert aucs(found) == pytest.approx([roc_auc_score(Y, WEAK), roc_auc_score(Y, STRONG)])
    rule = reportgen.load_rule("runs/report/rule.json")
    assert rule.params == {"depth": 4, "seed": 1}
    assert (rule.predict(STRONG) & (Y == 1)).sum() == found["recommendation"]["point"]["tp"]
    assert cli("check", "runs").out.startswith("2 settings in 2 files")


def test_the_config_is_written_once_and_a_saved_rule_is_found_again():
    record("runs", {"layers": (8, 4), "weights": {0: 1, 1: 5}}, Y, STRONG, region=FOLDS)
    reportgen.evaluate("runs").rule.save("runs/deployed.json")
    edited = Path("runs/report.yaml").read_text().replace("# slices", "slices") + "baseline: deployed.json\n"
    write("runs/report.yaml", edited)
    record("runs", {"layers": (8,), "weights": None}, Y, WEAK, region=FOLDS)
    found = results()
    assert (found["decision"]["action"], len(found["recommendation"]["slices"]["region"])) == ("keep", 3)


@pytest.mark.parametrize(
    "value",
    [None, 0.1 + 0.2, 1.0, 7, True, "1e-3", "None", "a, b", (64, 32), [1, (2, None)], {1: 2.5, 0: 1}, math.inf, {}],
    ids=repr,
)
def test_parameters_come_back_as_they_were(value):
    record("runs", {"p": value, "fixed": (1,)}, Y, STRONG)
    record("runs", {"p": "other", "fixed": (1,)}, Y, WEAK)
    reportgen.evaluate("runs", figures=False).rule.save("rule.json")
    json.loads(Path("rule.json").read_text(), parse_constant=pytest.fail)
    params = reportgen.load_rule("rule.json").params
    assert (params, type(params["p"])) == ({"p": value, "fixed": (1,)}, type(value))


def test_values_that_only_look_alike_are_different_settings():
    alike = [1, 1.0, "1", "a", "A", lambda x: x + 1, lambda x: x + 2]
    for at, value in enumerate(alike):
        record("runs", {"p": value}, Y, STRONG if at == 1 else WEAK)
    found = reportgen.evaluate("runs", figures=False)
    assert len({setting["name"] for setting in found.to_dict()["settings"]}) == len(alike)
    assert repr(found.rule.params) == "{'p': 1.0}"


def test_recording_again_replaces_and_numpy_values_are_plain_ones():
    record("runs", {"C": np.float64(0.5), "w": {1: 2, 0: 1}}, Y, WEAK)
    record("runs", {"w": {np.int64(0): 1, 1: 2}, "C": 0.5}, Y, STRONG)
    assert aucs(results()) == pytest.approx([roc_auc_score(Y, STRONG)])


class Tensor:
    """As PyTorch's with a gradient, it cannot be read until it is detached."""

    def __init__(self, values, is_attached=True):
        self.values, self.is_attached = values, is_attached

    def detach(self):
        return Tensor(self.values, False)

    def cpu(self):
        return self

    def is_floating_point(self):
        return False

    def __array__(self, dtype=None, copy=None):
        assert not self.is_attached
        return self.values


WORDS = np.where(Y, "spam", "ham")


@pytest.mark.parametrize(
    ("y", "scores", "more"),
    [
        (Y.tolist(), STRONG.tolist(), {}),
        (Y == 1, STRONG[:, None], {}),
        (Y.astype(np.float32), np.c_[-STRONG, STRONG], {}),
        (Tensor(Y), Tensor(STRONG), {}),
        (pd.Series(WORDS, dtype="category"), pd.Series(STRONG, dtype="Float64"), {"positive": "spam"}),
        (pl.Series(WORDS), pl.Series(STRONG), {"positive": "spam", "id": [f"r{at}" for at in range(300)]}),
        (WORDS, pd.DataFrame({"spam": STRONG, "ham": -STRONG}), {"positive": "spam"}),
        (1 - Y, np.c_[STRONG, -STRONG], {"positive": 0, "fold": FOLDS}),
    ],
)
def test_whatever_holds_the_rows(y, scores, more):
    record("runs", {"a": 1}, y, scores, **more)
    assert aucs(results()) == pytest.approx([roc_auc_score(Y, STRONG)])


def test_answers_weights_and_several_classes():
    record("answers", {"prompt": "short"}, WORDS, np.where(STRONG > 1, "spam", "ham"), positive="spam")
    assert cells(results("answers")["recommendation"]["point"])[:2] == (
        sum(STRONG[Y == 1] > 1),
        sum(STRONG[Y == 0] > 1),
    )
    record("weights", {}, Y, STRONG, sample_weight=FOLDS + 1)
    assert aucs(results("weights")) == pytest.approx([roc_auc_score(Y, STRONG, sample_weight=FOLDS + 1)])
    y, scores = classified(3, 2)
    record("classes", {"a": 1}, np.array(["ash", "elm", "oak"])[y], scores)
    assert aucs(results("classes")) == pytest.approx([roc_auc_score(y, scores, multi_class="ovr")])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"y": Y[::-1]}, "other rows"),
        ({"y": Y[:200], "scores": WEAK[:200]}, "other rows"),
        ({"fold": 0}, "folds"),
        ({"weight": FOLDS}, "columns"),
        ({"positive": 0}, "positive"),
        ({"scores": WEAK[:10]}, "300 rows"),
        ({"y": WORDS}, "positive class is unclear"),
        ({"scores": np.c_[WEAK, WEAK], "y": FOLDS}, "classes="),
        ({"params": [1, 2]}, "dict"),
    ],
)
def test_what_does_not_belong_is_refused_and_nothing_is_lost(arguments, cause):
    record("runs", {"a": 1}, Y, STRONG)
    with pytest.raises(InputError, match=cause):
        record("runs", **{"params": {"a": 1}, "y": Y, "scores": WEAK} | arguments)
    assert aucs(results()) == pytest.approx([roc_auc_score(Y, STRONG)])


def test_rows_with_ids_may_come_in_any_order():
    order = np.random.default_rng(0).permutation(300)
    record("runs", {"a": 1}, Y, WEAK, id=np.arange(300))
    record("runs", {"a": 2}, Y[order], STRONG[order], id=order)
    assert aucs(results()) == pytest.approx([roc_auc_score(Y, WEAK), roc_auc_score(Y, STRONG)])


def _objective(trial):
    skill = trial.suggest_float("skill", 0.1, 2, log=True)
    if trial.suggest_categorical("kernel", ["rbf", "poly"]) == "poly":
        trial.suggest_int("degree", 2, 4)
    for fold in range(3):
        rows = fold == FOLDS
        is_pruned = trial.number % 4 == 3
        record("runs", trial, Y[rows], (WEAK + (9 if is_pruned else skill) * Y)[rows], fold=fold)
        if is_pruned:
            raise optuna.TrialPruned
    return -skill


def test_pruned_trials_are_named_and_the_rule_names_its_trial():
    best = study(_objective, 12).best_trial
    found = reportgen.evaluate("runs")
    told = found.to_dict()
    assert (len(told["settings"]), found.rule.params) == (9, best.params)
    assert (found.rule.source["study"], found.rule.source["trial"]) == ("s", best.number)
    assert told["decision"]["text"].startswith(f"Use trial {best.number}, and")
    assert [run["reason"].split(" folds")[0] for run in told["skipped"]] == [
        f"trial {n}: it lacks 2" for n in (3, 7, 11)
    ]
    assert "Runs not used: trial 3; trial 7 and trial 11" in found._repr_html_()


@pytest.mark.parametrize("name", ["s", "another"])
def test_a_folder_holds_one_study(name):
    study(_objective, 2)
    study(_objective, 2)  # the very same again
    with pytest.raises(InputError, match="another study"):
        study(_objective, 2, name, seed=1)


def test_secrets_are_not_written():
    params = {"api_key": "PLANTED1", "db": "postgres://u:PLANTED2@h/x", "client": {"password": "PLANTED3", "n": 1}}
    record("runs", params, Y, STRONG)
    assert not any(b"PLANTED" in path.read_bytes() for path in Path("runs").rglob("*") if path.is_file())


def test_many_processes_record_while_reports_are_made():
    record("runs", {"n": 0}, Y, WEAK, fold=FOLDS)
    with ProcessPoolExecutor(4, get_context("spawn")) as pool:
        jobs = [pool.submit(record, "runs", {"n": n % 20}, Y, WEAK + n * Y / 50, fold=FOLDS) for n in range(200)]
        while not all(job.done() for job in jobs):
            assert all(setting["n_pos"] == Y.sum() for setting in results()["settings"])
    assert (not any(job.result() for job in jobs), len(results()["settings"])) == (True, 20)


def test_a_killed_writer_leaves_nothing_half_written():
    script = "import numpy as np, reportgen\ny = np.arange(300_000) % 2\nfor n in range(10**6):\n"
    script += " reportgen.record('runs', {'n': n % 3}, y, y + np.random.randn(len(y))); print(flush=True)"
    for delay in (0.003, 0.011, 0.027):
        with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as writer:
            writer.stdout.readline()
            threading.Event().wait(delay)
            writer.kill()
        assert {setting["n_pos"] for setting in results()["settings"]} == {150_000}


def test_recording_loads_no_library_of_the_report():
    script = "import sys, reportgen; reportgen.record('r', {}, [0, 1], [0.1, 0.9]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"polars", "pydantic", "sklearn", "optuna", "scipy"} & set(loaded)


def test_a_damaged_file_is_named(cli):
    record("runs", {"a": 1}, Y, STRONG)
    (file,) = Path("runs/scores").iterdir()
    file.write_bytes(file.read_bytes()[:500])
    cli("run", "runs").fails_with(file.name, "damaged")
    record("runs", {"a": 1}, Y, STRONG)  # as the message advises
    assert aucs(results()) == pytest.approx([roc_auc_score(Y, STRONG)])


def test_a_folder_in_format_1_opens_and_takes_more():
    shutil.copytree(Path(__file__).with_name("folder-format-1"), "runs")
    y = np.arange(40) % 2
    record(
        "runs", {"layers": (1,), "weights": None}, y, np.arange(40.0) % 7, id=np.arange(40), fold=np.arange(40) // 20
    )
    found = reportgen.evaluate("runs")
    assert found.rule.params == {"layers": (8, 4), "weights": {0: 1, 1: 2.5}}
    assert sorted(aucs(found.to_dict()))[1:] == pytest.approx([0.525, 1])


def test_the_examples_in_the_docs_run():
    page = (Path(__file__).parents[2] / "docs" / "recording.md").read_text()
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, {})
    assert [len(results(folder)["settings"]) for folder in ("runs", "study")] == [4, 20]


@pytest.mark.parametrize("name", ["endpoint", "signature"])
def test_settings_that_differ_only_in_what_is_withheld_stay_apart(name):
    for word, scores in (("PLANTED1", STRONG), ("PLANTED2", WEAK)):
        record("runs", {name: f"https://host/x?model={word}", "api_key": "PLANTED3"}, Y, scores)
    found = reportgen.evaluate("runs")
    assert sorted(aucs(found.to_dict())) == pytest.approx([roc_auc_score(Y, WEAK), roc_auc_score(Y, STRONG)])
    assert (found.rule.params.keys(), "PLANTED" in found._repr_html_()) == ({name}, False)


def test_a_trial_that_diverged_is_named_and_pooled_seeds_are_no_part_of_the_rule():
    for seed in (0, 1):
        record("runs", {"lr": 1, "seed": seed}, Y, STRONG + seed / 9, id=np.arange(300))
        record("runs", {"lr": 9, "seed": seed}, Y, STRONG * np.nan, id=np.arange(300))
    write("runs/report.yaml", Path("runs/report.yaml").read_text().replace("  label", "  fold: seed\n  label"))
    found = reportgen.evaluate("runs", figures=False)
    assert found.rule.params == {"lr": 1}
    assert [(run["params"], "NaN" in run["reason"]) for run in found.to_dict()["skipped"]] == [({"lr": 9}, True)]


def test_the_parameter_that_matters_is_found_among_the_trials_that_a_pruner_leaves():
    firsts = []
    for seed in range(10):

        def objective(trial, folder=f"runs{seed}"):
            skill = 2 - 0.3 * (math.log10(trial.suggest_float("lr", 1e-4, 1, log=True)) + 2) ** 2
            for idle in "abc":
                trial.suggest_float(idle, 0, 1)
            trial.suggest_categorical("booster", ["gbtree", "dart", "gblinear"])
            for fold in range(2):
                rows = np.arange(fold, 300, 2)
                record(folder, trial, Y[rows], (WEAK + (skill - 0.8) * Y)[rows], fold=fold)
                trial.report(skill, fold)
                if trial.should_prune():
                    raise optuna.TrialPruned
            return skill

        optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed)).optimize(objective, 40)
        firsts.append(results(f"runs{seed}")["parameters"][0]["name"])
    assert firsts.count("lr") >= 9
