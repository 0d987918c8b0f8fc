"""One sweep, saved in a random layout, under random names and among decoys."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from asking import commands
from helpers import aucs
from sklearn.metrics import roc_auc_score

LABELS = ["y", "y_true", "label", "Target", "Class", "actual", "ground truth", "outcome", "churn", "is_fraud", "Klasse"]
SCORES = ["score", "y_score", "prob", "Probability", "pred", "p", "s", "risk", "logit", "output", "Wert"]
ANSWERS = ["y_pred", "predicted", "prediction_label", "label", "Class", "decision"]
SPELLINGS = [(0, 1), (-1, 1), (False, True), ("no", "yes"), (0.0, 1.0), ("not_spam", "spam"), ("cat", "dog")]


def decoys(rng, y, scores):
    """Columns that look like a label or a score, and are neither."""
    rows, noise = len(y), np.random.default_rng(rng.randrange(2**32))
    chance = 1 / (1 + np.exp(-scores))
    every = {
        "id": np.arange(rows) * 3,
        "age": (45 + 8 * y + 10 * noise.normal(size=rows)).round(),
        "sex": noise.integers(0, 2, rows),
        "is_member": (noise.random(rows) < 0.3 + 0.4 * y) * 1,
        "credit_score": (650 - 40 * y + 50 * noise.normal(size=rows)).round(),
        "quality_score": noise.random(rows),
        "share": np.clip(0.4 + 0.2 * y + 0.2 * noise.normal(size=rows), 0, 1),
        "loss": -np.log(np.where(y, chance, 1 - chance)),
        "correct": ((scores > 0) == y) * 1,
        "V1": noise.normal(size=rows),
        "V2": y + noise.normal(size=rows),
        "region": noise.choice(["north", "south", "east"], rows),
    }
    return {name: every[name] for name in rng.sample(sorted(every), rng.randint(0, 5))}


def save(rng, frame, path, how):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    if how == "parquet":
        frame.to_parquet(f"{path}.parquet")
    elif how == "jsonl":
        frame.to_json(f"{path}.jsonl", orient="records", lines=True, double_precision=15)
    elif how == "json":
        records = json.loads(frame.to_json(orient="records", double_precision=15))
        Path(f"{path}.json").write_text(json.dumps({"info": {"rows": len(frame)}, "data": {"items": records}}))
    else:
        separator, ending = {"csv": (",", "csv"), "index": (",", "csv.gz"), "tsv": ("\t", "tsv"), "bare": (" ", "txt")}[
            how
        ]
        frame.to_csv(f"{path}.{ending}", sep=separator, index=how == "index", header=how != "bare")


def save_sweep(seed):
    """Gives each setting's true AUC."""
    rng, noise = random.Random(seed), np.random.default_rng(seed)
    rows = rng.choice([60, 200, 500])
    y = (noise.random(rows) < rng.choice([0.2, 0.5])).astype(int)
    hardness = noise.normal(size=rows)
    logits = [skill * (y - 0.5) + hardness + 0.5 * noise.normal(size=rows) for skill in (1.5, 2.2, 2.9)]
    logits = logits[: rng.randint(1, 3)]
    label, score, spelt = rng.choice(LABELS), rng.choice(SCORES), np.array(rng.choice(SPELLINGS))
    answer = rng.choice([None, *(name for name in ANSWERS if name != label)])
    as_saved = rng.choice([lambda logit: logit, lambda logit: 1 / (1 + np.exp(-logit))])
    shared, order, frames = rng.randrange(2**32), rng.randrange(2**32), []
    for logit in logits:
        columns = {label: spelt[y], score: as_saved(logit)} | decoys(random.Random(shared), y, logit)
        columns |= {answer: spelt[(logit > 0) * 1]} if answer else {}
        frames.append(pd.DataFrame(columns)[random.Random(order).sample(list(columns), len(columns))])
    how = rng.choice(["csv", "csv", "index", "tsv", "bare", "parquet", "jsonl", "json"])
    match rng.choice(["files", "folders", "folds", "stacked", "labels apart"]):
        case "files":
            for depth, frame in enumerate(frames, 2):
                save(rng, frame, f"data/depth{depth}", how)
        case "folders":
            for model, frame in zip(["forest", "knn", "svm"], frames, strict=False):
                save(rng, frame, f"data/{model}/out", how)
        case "folds":
            for depth, frame in enumerate(frames, 2):
                for fold in range(3):
                    save(rng, frame[fold::3], f"data/depth{depth}/{fold}/out", how)
        case "stacked":
            stacked = pd.concat(frame.assign(depth=depth) for depth, frame in enumerate(frames, 2))
            save(rng, stacked.reset_index(drop=True), "data/all", how)
        case "labels apart":
            save(rng, frames[0][[name for name in ("id", "age", label) if name in frames[0]]], "data/test", how)
            for depth, frame in enumerate(frames, 2):
                save(rng, frame.drop(columns=label), f"data/depth{depth}", how)
    return [roc_auc_score(y, logit) for logit in logits]


def outcome(cli, seed):
    expected = save_sweep(seed)
    ran = cli("init", "data")
    if ran.code:
        assert commands(ran), (seed, ran.err)
        return "asked"
    results = cli("run", "report.yaml", "--out", "out", "--format", "json", "--set", "statistics.resamples=0").results
    assert aucs(results) == pytest.approx(expected), (seed, ran.err)
    return "right"


@pytest.mark.parametrize("start", range(0, 200, 50))
def test_init_is_right_or_asks_and_never_wrong(cli, tmp_path, monkeypatch, start):
    outcomes = Counter()
    for seed in range(start, start + 50):
        (tmp_path / str(seed)).mkdir()
        monkeypatch.chdir(tmp_path / str(seed))
        outcomes[outcome(cli, seed)] += 1
    assert outcomes["right"] >= 12, outcomes
