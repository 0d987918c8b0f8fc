"""Configs drawn at random across features, against brute force and against each other."""

import shutil

import numpy as np
import polars as pl
import pytest
from helpers import (
    COMPARE,
    LESS_IS_BETTER,
    assert_one_decision,
    brute_force_best,
    cells,
    config,
    tally,
    textbook_metrics,
    write,
)

import reportgen

ROWS, SETTINGS = 240, 3
CLASSES = np.array(["oak", "ash", "yew", "elm"])


def draw(rng):
    """A table, the config that reads it, and for each setting and target its scores."""

    def sometimes(chance=0.35):
        return rng.random() < chance

    kind = rng.choice(["scores", "answers", "classes"], p=[0.5, 0.2, 0.3])
    classes = CLASSES[: rng.integers(3, 5)] if kind == "classes" else CLASSES[:2]
    targets = classes if kind == "classes" else classes[:1]
    y = classes[rng.integers(len(classes), size=ROWS)]
    table = {"id": np.arange(ROWS), "y": y, "w": rng.integers(1, 5, ROWS) / 2, "fold": rng.integers(3, size=ROWS)}
    table |= {"part": rng.choice(["valid", "test"], ROWS), "region": rng.choice(["north", "south"], ROWS)}
    scores, most = {}, 0 if sometimes(0.1) else 2.5
    for n in range(SETTINGS):
        skill = rng.uniform(0.4, 1) * most
        scores[n] = {name: (skill * (y == name) + rng.normal(size=ROWS)).round(1) for name in targets}
        if kind == "answers":
            scores[n]["oak"] = 1.0 * (scores[n]["oak"] > skill / 2)
            table[f"s{n}"] = classes[1 - scores[n]["oak"].astype(int)]
        else:
            table |= {f"s{n}_{name}" if kind == "classes" else f"s{n}": own for name, own in scores[n].items()}

    entry = {"score": "s{n}_{class}"} if kind == "classes" else {"score": "s{n}", "positive": "oak"}
    entry |= {"score": None, "predicted": "s{n}"} if kind == "answers" else {}
    split = {"column": "part", "choose": "valid", "confirm": "test"}
    entry |= {
        key: value
        for key, value in {"weight": "w", "fold": "fold", "split": split, "slices": ["region"]}.items()
        if sometimes()
    }
    recommend = {"by": str(rng.choice(["corner_distance", "f1", "youden", "mcc"])), "predict": "each"}
    recommend |= {"subject_to": f"recall >= {rng.choice([0.6, 0.9])}"} if sometimes() else {}
    recommend |= {"margin": False} if sometimes(0.5) else {}
    recommend |= {"among": {"n": [0, 1]}} if sometimes(0.25) else {}
    keys, gates = {}, ["recall >= 0.7", "auc >= 0.75"]
    if sometimes(0.6):
        keys["baseline"] = {"params": {"n": int(rng.integers(SETTINGS))}, "threshold": float(rng.choice([0.5, 1, 2]))}
        gates += ["baseline.recall >= 0.5", "f1 >= baseline.f1 - 0.02"]
    keys["gates"] = [gate for gate in gates if sometimes()]
    statistics = {"resamples": 0 if sometimes(0.2) else 200}
    source = config(
        "p.parquet", entry | {"id": "id", "direction": "higher"}, recommend=recommend, statistics=statistics, **keys
    )
    return table, source, scores


@pytest.mark.parametrize("seed", range(60))
def test_counts_the_decision_and_order(run, seed):
    rng = np.random.default_rng(seed)
    table, source, scores = draw(rng)
    write("p.parquet", table)
    ran = run(source, formats="json,html,md")
    results, entry, recommend = ran.results, source["predictions"], source["recommend"]
    assert_one_decision(ran)

    weights = table["w"] if "weight" in entry else np.ones(ROWS)
    choosing, judging = (
        table["part"] == part if "split" in entry else np.ones(ROWS, bool) for part in ("valid", "test")
    )

    def counts(n, points, rows):
        """By target, of the rule whose cutoffs these points have."""
        cuts = {
            name: {"none": np.inf, "all": -np.inf, "answers": 0.5}.get(own["kind"], own["threshold"])
            for name, own in points.items()
        }
        return {
            name: tally(table["y"][rows] == name, scores[n][name][rows] >= cut, weights[rows])
            for name, cut in cuts.items()
        }

    def by_target(told, key="point", plural="classes"):
        return told.get(plural) or {"oak": told[key]}

    def reported(points):
        return {name: cells(point) for name, point in points.items()}

    # The choice is the best that brute force finds.
    by, conditions = (
        recommend["by"],
        [("recall", ">=", float(text.split()[-1])) for text in filter(None, [recommend.get("subject_to")])],
    )
    merits = {}
    for n in recommend.get("among", {"n": range(SETTINGS)})["n"]:
        best = []
        for name, own in scores[n].items():
            truth = table["y"][choosing] == name
            if "predicted" in entry:
                found = tally(truth, own[choosing], weights[choosing])
                best.append(
                    found
                    if all(COMPARE[op](textbook_metrics(*found)[m], bound) for m, op, bound in conditions)
                    else None
                )
            else:
                best.append(brute_force_best(truth, own[choosing], by, conditions, weights[choosing]))
        if None not in best:
            merits[n] = np.mean([textbook_metrics(*found)[by] for found in best]) * (-1 if by in LESS_IS_BETTER else 1)
    chosen = results["recommendation"]
    assert (chosen["status"] == "infeasible") == (not merits)

    # Every count is that of the rule as printed.
    if merits:
        n, points = chosen["params"]["n"], by_target(chosen)
        assert reported(points) == counts(n, points, choosing)
        merit = np.mean([point["metrics"][by] for point in points.values()]) * (-1 if by in LESS_IS_BETTER else 1)
        if conditions and "margin" not in recommend and "unproven" not in results["decision"]["reasons"]:
            assert merit <= merits[n] + 1e-9
            assert all(point["metrics"]["recall"] > conditions[0][2] for point in points.values())
            assert chosen["chance"] >= 0.8 or "split" in entry
        else:
            assert merit == pytest.approx(merits[n]) == max(merits.values())
        if "split" in entry:
            assert reported(by_target(chosen, "confirmed", "confirmed_classes")) == counts(n, points, judging)
        assert (len(chosen["folds"]), len(chosen["slices"])) == (3 * ("fold" in entry), "slices" in entry)
        subsets = [(own, choosing & (table["fold"] == int(fold))) for fold, own in chosen["folds"].items()]
        subsets += [
            (own, judging & (table["region"] == name)) for name, own in chosen["slices"].get("region", {}).items()
        ]
        for subset, rows in subsets:
            assert reported(by_target(subset)) == counts(n, points, rows)
    if in_use := results["baseline"]:
        assert reported(by_target(in_use)) == counts(in_use["params"]["n"], by_target(in_use), judging)
    if (action := results["decision"]["action"]) != "hold":
        told, rule = chosen if action == "ship" else in_use, reportgen.load_rule("out/rule.json")
        flags = rule.predict(pl.DataFrame(table)).reshape(ROWS, -1)[judging]
        predicted = {
            name: tally(table["y"][judging] == name, own, weights[judging])
            for name, own in zip(rule.classes or ["oak"], flags.T, strict=True)
        }
        assert predicted == counts(told["params"]["n"], by_target(told), judging)

    # Neither the order of the rows nor that of the columns matters.
    order = rng.permutation(ROWS)
    write("p.parquet", {name: table[name][order] for name in rng.permutation(list(table))})
    shutil.rmtree("out")
    close = {
        path: pytest.approx(leaf, rel=1e-5) if type(leaf) is float else leaf for path, leaf in flat(results).items()
    }
    assert flat(run(source).results) == close


def flat(value, path=""):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {where: leaf for key, own in items if key != "run" for where, leaf in flat(own, f"{path}.{key}").items()}
    return {path: value}
