"""Checks what page one promises against the truth of trained sweeps, and prints the tables in docs/methods.md.

python benchmarks/promises.py [--sweeps N] [--tuning] [conditions] [areas] [classes] [nights] [gains]
"""

import argparse
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import polars as pl
from populations import REPORTED, REPORTED_CLASSES, TUNING, TUNING_CLASSES, draw, scored
from sklearn.metrics import average_precision_score, roc_auc_score

import reportgen

ASKS = {"recall >= 0.9": "specificity", "precision >= 0.8": "recall", "fpr <= 0.01": "recall"}
SIZES, NIGHTS, RESAMPLES = (200, 1000, 5000), 40, 400


def true_metrics(actual, scores, point):
    if point["threshold"] is None:
        flagged = np.full(len(actual), point["kind"] == "all")
    else:
        flagged = scores >= point["threshold"] if point["direction"] == ">=" else scores <= point["threshold"]
    caught = np.count_nonzero(flagged & actual)
    recall, fpr = caught / actual.sum(), (flagged.sum() - caught) / (~actual).sum()
    precision, f1 = caught / max(flagged.sum(), 1), 2 * caught / (flagged.sum() + actual.sum())
    return {
        "recall": recall,
        "fpr": fpr,
        "specificity": 1 - fpr,
        "precision": precision,
        "f1": f1,
        "youden": recall - fpr,
    }


def truth_of(population, chosen):
    y, scores = scored(population)
    return true_metrics(y == 1, scores[chosen["params"]["model"]], chosen["point"])


def holds(condition, truth):
    if condition is None:
        return True
    name, comparison, bound = condition.split()
    return truth[name] >= float(bound) if comparison == ">=" else truth[name] <= float(bound)


def evaluated(sample, **options):
    y, scores, weights = sample
    return reportgen.evaluate_scores(y, scores, weight=weights, resamples=RESAMPLES, figures=False, **options).to_dict()


def asking(condition):
    return {"by": ASKS[condition], "subject_to": [condition]} if condition else {"by": "youden"}


def judged(name, estimate, truth, observed):
    is_covered = estimate["low"] <= truth <= estimate["high"]
    return {
        f"{name}, uncorrected": observed - truth,
        f"{name}, bias": estimate["value"] - truth,
        f"{name}, covers": is_covered,
    }


def conditions(population, rows, weighted, condition, rng):
    sample, found = draw(population, rows, rng, weighted), {}
    for name, margin in {"none": False, "default": None, "true": True}.items():
        results = evaluated(sample, **asking(condition), **({} if margin is None else {"margin": margin}))
        chosen = results["recommendation"]
        ships = results["decision"]["action"] == "ship"
        found[name] = truth_of(population, chosen) if ships else None
        if margin is None:
            chance = chosen["chance"] if ships else None
    met = {name: truth and holds(condition, truth) for name, truth in found.items()}
    plain, by = found["none"], ASKS[condition]
    return {
        "No margin: holds": met["none"],
        "Ships": found["default"] is not None,
        "Ships, and is broken": found["default"] is not None and not met["default"],
        "Holds when it ships": met["default"],
        "Stated chance": chance,
        "Given up": plain and found["default"] and plain[by] - found["default"][by],
        "`true`: ships": found["true"] is not None,
        "`true`: holds": met["true"],
    }


@cache
def true_areas(population, model):
    y, scores = scored(population)
    actual = y if scores.ndim == 2 else y[:, None] == np.unique(y)
    return {
        "auc": roc_auc_score(actual, scores[model]),
        "average_precision": average_precision_score(actual, scores[model]),
    }


def judged_areas(population, results):
    chosen, found = results["recommendation"], {}
    setting = next(setting for setting in results["settings"] if setting["params"] == chosen["params"])
    for name, truth in true_areas(population, chosen["params"]["model"]).items():
        found |= judged(name, chosen["expected"][name], truth, setting[name]["value"])
    return found


def areas(population, rows, weighted, by, rng):
    results = evaluated(draw(population, rows, rng, weighted), by=by)
    chosen = results["recommendation"]
    found = judged_areas(population, results)
    truth = truth_of(population, chosen)
    covers = {
        name: chosen["expected"][name]["low"] <= truth[name] <= chosen["expected"][name]["high"] for name in truth
    }
    return found | {f"{name}, covers": covers[name] for name in ("recall", "specificity", "precision")}


def classes(population, rows, rng):
    (y, scores), (labels, drawn, _) = scored(population), draw(population, rows, rng)
    results = evaluated((labels, drawn, None), by="f1", predict="each", classes=np.unique(y).tolist())
    chosen, found = results["recommendation"], judged_areas(population, results)
    model = chosen["params"]["model"]
    truths = {
        name: true_metrics(y == int(name), scores[model][:, int(name)], point)
        for name, point in chosen["classes"].items()
    }
    for name in ("f1", "recall", "precision"):
        observed = np.mean([point["metrics"][name] for point in chosen["classes"].values()])
        found |= judged(name, chosen["expected"][name], np.mean([truth[name] for truth in truths.values()]), observed)
    own = [(chosen["expected_classes"][name]["f1"], truth["f1"]) for name, truth in truths.items()]
    found["a class's f1, covers"] = np.mean([each["low"] <= truth <= each["high"] for each, truth in own])
    return found


def nights(population, rows, condition, rng):
    """Each night brings new rows from the same population, and every `ship` is deployed."""
    in_use, replaced, broken = None, [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rule.json")
        for _ in range(NIGHTS):
            y, scores, _ = draw(population, rows, rng)
            baseline = {"baseline": {"rule": str(path)}} if in_use else {}
            results = reportgen.evaluate_scores(
                y, scores, resamples=RESAMPLES, figures=False, **asking(condition), **baseline
            )
            ships = results.to_dict()["decision"]["action"] == "ship"
            if in_use and holds(condition, in_use):
                replaced.append(ships)
            if ships:
                in_use = truth_of(population, results.to_dict()["recommendation"])
                results.rule.save(path)
            if in_use:
                broken.append(not holds(condition, in_use))
    return [{"A good rule is replaced": each} for each in replaced] + [
        {"The rule in use is broken": each} for each in broken
    ]


def gains(population, rows, rng):
    """The rule in use was tuned on 200 other rows, for a setting taken at random."""
    y, scores, _ = draw(population, 200, rng)
    model = int(rng.integers(len(scores)))
    old = evaluated((y, {model: scores[model]}, None), by="youden")["recommendation"]
    baseline = {"params": {"model": model}, "threshold": old["point"]["threshold"]}
    results = evaluated(draw(population, rows, rng), by="youden", baseline=baseline)
    gain = truth_of(population, results["recommendation"])["youden"] - truth_of(population, old)["youden"]
    ships, detectable = results["decision"]["action"] == "ship", results["baseline"]["detectable_gain"]
    return {
        "Ships with no true gain": ships if gain <= 0 else None,
        "Finds a gain over 0.02": ships if gain > 0.02 else None,
        "Gain said to be detectable": detectable,
        "Finds a gain that large": ships if detectable and gain >= detectable else None,
    }


def scenarios(binary, several):
    weighting = [(rows, False) for rows in SIZES] + [(1000, True)]
    return {
        conditions: [(population, *size, ask) for size, ask, population in product(weighting, ASKS, binary)],
        areas: [(population, *size, by) for size, by, population in product(weighting, ["auc", "youden"], binary)],
        classes: [(population, rows) for rows, population in product(SIZES, several)],
        nights: [(population, 1000, ask) for ask, population in product([None, *ASKS], binary)],
        gains: [(population, rows) for rows, population in product(SIZES, binary)],
    }


def run(job):
    study, scenario, seeds = job
    rows = []
    for seed in seeds:
        found = study(*scenario, np.random.default_rng([seed, *str(scenario).encode()]))
        rows += found if isinstance(found, list) else [found]
    return [{name: None if value is None else float(value) for name, value in row.items()} for row in rows]


def described(part):
    match part:
        case bool():
            return "weighted" * part
        case int():
            return f"{part:,} rows"
    return part or "no condition"


def markdown_tables():
    pl.Config(
        tbl_formatting="MARKDOWN", tbl_rows=-1, tbl_cols=-1, tbl_width_chars=400, float_precision=3, fmt_str_lengths=80
    )
    pl.Config(tbl_hide_column_data_types=True, tbl_hide_dataframe_shape=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("studies", nargs="*")
    parser.add_argument("--sweeps", type=int, default=100)
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    populations = (TUNING, TUNING_CLASSES) if options.tuning else (REPORTED, REPORTED_CLASSES)
    for population in (*populations[0], *populations[1]):
        scored(population)
    markdown_tables()
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for study, its_scenarios in scenarios(*populations).items():
            if options.studies and study.__name__ not in options.studies:
                continue
            seeds = range(max(options.sweeps // 10, 1) if study is nights else options.sweeps)
            found = pool.map(run, [(study, scenario, seeds) for scenario in its_scenarios])
            table = pl.DataFrame(
                [
                    {"Models": str(population), "Scenario": ", ".join(filter(None, map(described, rest))), **row}
                    for (population, *rest), rows in zip(its_scenarios, found, strict=True)
                    for row in rows
                ],
                infer_schema_length=None,
            )
            each = table.group_by("Scenario", "Models", maintain_order=True).mean()
            pooled = table.drop("Models").group_by("Scenario", maintain_order=True).mean()
            print(f"## {study.__name__}", each, pooled, table.drop("Models", "Scenario").mean(), sep="\n\n", flush=True)


if __name__ == "__main__":
    main()
