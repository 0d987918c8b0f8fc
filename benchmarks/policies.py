"""Checks the promises of the top class, a review zone, several labels and costs by row, as promises.py does.

python benchmarks/policies.py [--sweeps N] [--tuning] [POLICY ...]
"""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.update(MALLOC_TRIM_THRESHOLD_="2000000000", MALLOC_MMAP_THRESHOLD_="32000000")  # the workers reuse memory

import numpy as np
import polars as pl
from populations import REPORTED, REPORTED_CLASSES, TUNING, TUNING_CLASSES, scored
from promises import RESAMPLES, SIZES, markdown_tables

import reportgen

ASKS = {
    "top": [{"by": "accuracy"}, {"by": "f1"}, {"by": "accuracy", "predict": "top", "subject_to": ["recall >= 0.4"]}],
    "top, review": [{"by": "review_rate", "review": True, "subject_to": ["accuracy >= 0.85"]}],
    "review": [
        {"by": "review_rate", "review": True, "subject_to": ["recall >= 0.9", "fpr <= 0.05"]},
        {"by": "accuracy", "review": True, "subject_to": ["review_rate <= 0.2"]},
    ],
    "labels": [{"by": "f1"}, {"by": "precision", "subject_to": ["recall >= 0.8"]}],
    "costs by row": [
        {"by": "cost"},
        {"by": "cost", "review": True, "subject_to": ["review_rate <= 0.2"]},
        {"by": "flag_rate", "subject_to": ["cost <= 22"]},
    ],
}
UNIONS = np.array([[1, 1, 0, 0, 0], [0, 1, 1, 0, 0], [0, 0, 1, 1, 1]]).T  # overlapping labels, from five classes
FALSE_ALARM, REVIEW = 30, 8


@cache
def world(policy, population):
    """Labels, scores by setting, and for each row an amount. The largest 1% of amounts make a fifth of their sum."""
    y, scores = scored(population)
    amounts = np.random.default_rng(population.seed).lognormal(3.5, 1.5, len(y))
    return (UNIONS[y], scores @ UNIONS, amounts) if policy == "labels" else (y, scores, amounts)


def true_metrics(policy, y, scores, amounts, rule):
    """For each class, or of them all."""
    given, reviewed = rule.predict(scores), rule.needs_review(scores)
    if policy.startswith("top"):
        y, given = (own[:, None] == np.arange(scores.shape[1]) for own in (y, given))
    actual, flagged = (own.reshape(len(y), -1).astype(bool) for own in (y, given))
    missed, false = actual & ~flagged & ~reviewed[:, None], flagged & ~actual
    caught, wrong = (flagged & actual).sum(axis=0), (missed | false).any(axis=1)
    return {
        "recall": 1 - missed.sum(axis=0) / actual.sum(axis=0),
        "fpr": false.sum(axis=0) / (~actual).sum(axis=0),
        "precision": caught / np.maximum(flagged.sum(axis=0), 1),
        "f1": 2 * caught / (flagged.sum(axis=0) + actual.sum(axis=0)),
        "accuracy": 1 - wrong.sum() / max((~reviewed).sum(), 1),
        "flag_rate": flagged.mean(),
        "review_rate": reviewed.mean(),
        "cost": np.mean(amounts * missed[:, 0] + FALSE_ALARM * false[:, 0] + REVIEW * reviewed),
    }


def one_sweep(policy, ask, population, rows, seed):
    y, scores, amounts = world(policy, population)
    drawn = np.random.default_rng([seed, rows, population.seed]).choice(len(y), rows)
    options = {"classes": list(range(scores.shape[2]))} if scores.ndim == 3 else {}
    if policy == "costs by row":
        options["costs"] = {"fn": amounts[drawn], "fp": FALSE_ALARM} | ({"review": REVIEW} if "review" in ask else {})
    by_setting = dict(enumerate(scores[:, drawn]))
    results = reportgen.evaluate_scores(y[drawn], by_setting, resamples=RESAMPLES, figures=False, **ask, **options)
    found, by, ships = results.to_dict(), ask["by"], results.to_dict()["decision"]["action"] == "ship"
    chosen, row = found["recommendation"], {"Ships": ships}
    if results.rule is None:
        return row | {"Ships, and is broken": False}
    truth = true_metrics(policy, y, scores[chosen["params"]["model"]], amounts, results.rule)
    points = [chosen.get("overall") or chosen["point"]] if policy != "labels" else chosen["classes"].values()
    observed, (value, low, high) = np.mean([own["metrics"][by] for own in points]), chosen["expected"][by].values()
    true = np.mean(truth[by])
    unit = {"cost": -true, "review_rate": -1, "flag_rate": -1}.get(by, 1)  # so that flattery is positive
    row |= {"Uncorrected": (observed - true) / unit, "Bias": (value - true) / unit, "Coverage": low <= true <= high}
    if conditions := [text.split() for text in ask.get("subject_to", ())]:
        holds = all(
            np.all(truth[name] >= float(bound) if sign == ">=" else truth[name] <= float(bound))
            for name, sign, bound in conditions
        )
        row |= {"Ships, and is broken": ships and not holds}
        row |= {"Holds when it ships": holds, "Stated chance": chosen["chance"]} if ships else {}
    return row


def run(job):
    policy, ask, population, rows, sweeps = job
    asked = ", ".join(
        [ask["by"], *(["review"] if policy == "costs by row" and "review" in ask else []), *ask.get("subject_to", ())]
    )
    names = {"Policy": policy, "Asked": asked, "Rows": rows, "Models": str(population)}
    found = (one_sweep(policy, ask, population, rows, seed) for seed in range(sweeps))
    return [names | {name: float(value) for name, value in row.items()} for row in found]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("policies", nargs="*")
    parser.add_argument("--sweeps", type=int, default=50)
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    binary, several = (TUNING, TUNING_CLASSES) if options.tuning else (REPORTED, REPORTED_CLASSES)
    for population in (*binary, *several):
        scored(population)
    jobs = [
        (policy, ask, population, rows, options.sweeps)
        for policy in options.policies or ASKS
        for ask, rows, population in product(
            ASKS[policy], SIZES, binary if policy in ("review", "costs by row") else several
        )
    ]
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        table = pl.DataFrame([row for rows in pool.map(run, jobs) for row in rows], infer_schema_length=None)
    markdown_tables()
    scenario = ["Policy", "Asked", "Rows"]
    print(table.group_by(*scenario, "Models", maintain_order=True).mean(), end="\n\n")
    print(table.drop("Models").group_by(scenario, maintain_order=True).mean())


if __name__ == "__main__":
    main()
