"""Reports that are hard to lay out. Each function writes its files and returns a config."""

from itertools import product

import numpy as np
from helpers import classified, config, sweep, write


def _columns(scores, y, pattern="s_{n}", names=None, predictions=None, **keys):
    write("p.parquet", {"y": y} | dict(zip(names or [f"s_{n}" for n in range(len(scores))], scores, strict=True)))
    return config("p.parquet", {"score": pattern} | (predictions or {}), **keys)


def _probabilities(scores):
    return [1 / (1 + np.exp(1 - s)) for s in scores]


def _grid(depths, rates, rows, **keys):
    grid = list(product(range(1, depths + 1), np.arange(1, rates + 1) / 100))
    y, scores = sweep([1.8 - 3 * (d / depths - 0.6) ** 2 - (100 * r / rates - 0.4) ** 2 for d, r in grid], rows)
    return _columns(_probabilities(scores), y, "s_{depth}_{lr}", [f"s_{d}_{r}" for d, r in grid], **keys)


def one_setting():
    y, scores = sweep([1.2])
    return _columns(_probabilities(scores), y, "s_0")


def two_settings():
    y, scores = sweep([1.2, -1.6])
    return _columns(scores, y)


def twelve_settings():
    return _grid(3, 4, 2000, recommend={"by": "recall", "subject_to": ["specificity >= 0.9", "precision >= 50%"]})


def thousand_settings():
    return _grid(40, 25, 1500)


def identical_curves():
    y, scores = sweep([1.2])
    return _columns(scores * 7, y)


def nearly_perfect():
    y, scores = sweep([5.3, 5.0, 4.8, 4.5], 60_000)
    return _columns(_probabilities(scores), y)


def rare_positives():
    y, scores = sweep([2.5, 2.2, 2], 100_000, share=0.001)
    return _columns(_probabilities(scores), y)


def few_false_alarms():
    y, scores = sweep([2.8, 2.5, 2], 50_000, share=0.05)
    return _columns(scores, y, recommend={"by": "recall", "subject_to": ["fpr <= 0.002"]})


def long_names():
    names = ["preprocessing", "tokenizer", "optimizer", "scheduler", "augmentation", "regulariser"]
    grid = list(product(*[[f"{name}-{letter * 39}"[:40] for letter in "XY"] for name in names]))
    y, scores = sweep(np.linspace(0.6, 1.6, len(grid)))
    pattern = "|".join(f"{{{name}}}" for name in names)
    return _columns(scores, y, pattern, ["|".join(values) for values in grid], title="A very long title " * 6)


def tiny_thresholds():
    y, scores = sweep([1.5, 1.2], 2000)
    return _columns([1e-12 * np.exp(3 * s) for s in scores], y)


def huge_thresholds():
    y, scores = sweep([1.5, 1.2], 2000)
    return _columns([1e9 + 1e4 * s for s in scores], y)


def everything_at_once():
    y, scores = sweep([1.8, 1.7, 1.5, 1.2], 6000, share=0.15)
    row = np.arange(len(y))
    region = np.array(["north", "south", "east", "west"])[row % 4]
    region[:12] = "isles"
    columns = {
        f"s_{n}": s for n, s in enumerate(_probabilities([np.where(region == "west", s - y, s) for s in scores]))
    }
    columns |= {
        "region": region,
        "fold": row % 5,
        "w": 1 + row % 3,
        "part": np.where(row % 7 < 4, "valid", "test"),
        "who": row // 7,
    }
    write("p.parquet", {"y": y} | columns)
    roles = {"score": "s_{n}", "fold": "fold", "weight": "w", "group": "who", "slices": ["region"]}
    roles["split"] = {"column": "part", "choose": "valid", "confirm": "test"}
    return config("p.parquet", roles, recommend={"by": "precision", "subject_to": "recall >= 0.7", "prevalence": 0.02})


def infeasible():
    return _grid(2, 2, 600, recommend={"subject_to": ["precision >= 0.95", "recall >= 0.9"]})


def six_rows():
    return _columns([[0.9, 0.8, 0.7, 0.3, 0.2, 0.1]], [1, 1, 1, 0, 0, 0])


def constant_scores():
    return _columns([[0.5] * 40], [1, 0] * 20)


def swept_answers():
    y, scores = sweep([1.6, 1.0])
    answers = {
        f"{m}_{cut}": (s > cut).astype(int)
        for m, s in zip(("svm", "tree"), scores, strict=True)
        for cut in np.arange(-2, 5) / 2
    }
    write("p.csv", {"y": y} | answers)
    return config(predictions={"score": None, "predicted": "{model}_{cut}"})


def thirty_classes():
    y, _ = classified(30, 1, rows=3000)
    names = np.array([f"species {number}" for number in range(30)])
    write(
        "p.parquet",
        {"y": names[y]} | {f"s_{n}": classified(30, skill, rows=3000)[1] for n, skill in enumerate([1.5, 2, 2.3])},
    )
    return config("p.parquet", {"score": "s_{n}", "classes": names.tolist()})


def long_class_names():
    names = np.array([f"{kind}_{'subcategory_' * 6}{'x' * 40}" for kind in ("first", "second", "third")])
    y, scores = classified(3, 2)
    write("p.parquet", {"y": names[y], "s": scores, "site": names[y[::-1]]})
    return config("p.parquet", {"classes": names.tolist(), "slices": "site"}, recommend={"predict": "each"})


def a_review_zone():
    y, scores = sweep([1.5, 2, 2.1], 2000, 0.1)
    row = np.arange(2000)
    columns = {f"s{n}": s for n, s in enumerate(scores)} | {f"ms{n}": 10**n + row % 3 for n in range(3)}
    write(
        "p.parquet",
        {"y": y, "amount": 1.01 ** (row % 900), "day": row % 20, "shop": row % 3, "fold": row % 4} | columns,
    )
    recommend = {"review": True, "per": "day", "costs": {"fn": "amount", "fp": 90, "review": 20}}
    recommend |= {"subject_to": ["reviews <= 15", "latency <= 50"], "prefer": {"lowest": "latency", "within": 3}}
    roles = {"score": "s{n}", "attributes": {"latency": "ms{n}"}, "slices": "shop", "fold": "fold"}
    return config(
        "p.parquet", roles, grid={"n": [0, 1, 2]}, recommend=recommend, baseline={"params": {"n": 0}, "threshold": 2}
    )


def top_class_with_review():
    return thirty_classes() | {"recommend": {"review": True, "subject_to": "accuracy >= 0.8"}}


AWKWARD = {
    name: make for name, make in list(vars().items()) if getattr(make, "__module__", "") == __name__ and name[0] != "_"
}
