"""Every feature, on data that is otherwise the same. Each case writes its files and gives its config."""

import json
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import yaml
from sweeps import tables
from xopen import xopen

import reportgen

ENTRY = {"label": "y_true", "score": "y_score"}


def write_packed(table, path):
    with xopen(path, "wb", compresslevel=1) as file:
        file.write(table.write_csv().encode())


def write_zip(table, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("scores.csv", table.write_csv())


def write_arff(table, path):
    attributes = "".join(f"@attribute {name} numeric\n" for name in table.columns)
    path.write_text(f"@relation scores\n{attributes}@data\n{table.write_csv(include_header=False)}")


def write_parts(table, folder):
    folder.mkdir()
    for at, part in enumerate(table.iter_slices(len(table) // 4 + 1)):
        part.write_parquet(folder / f"part-{at}.parquet")


WRITERS = {
    "csv": pl.DataFrame.write_csv,
    "parquet": pl.DataFrame.write_parquet,
    "arrow": pl.DataFrame.write_ipc,
    "jsonl": pl.DataFrame.write_ndjson,
    "json": pl.DataFrame.write_json,
    "csv.gz": write_packed,
    "csv.zst": write_packed,
    "zip": write_zip,
    "arff": write_arff,
    "delta": pl.DataFrame.write_delta,
    "npz": lambda table, path: np.savez(path, **{each.name: each.to_numpy() for each in table}),
    "xlsx": lambda table, path: pd.DataFrame(table.to_dict()).to_excel(path, index=False),
}
ID = pl.col("id")


def files(suffix="csv", change=lambda table, at: table, write=None, keys=None, **entry):
    def case(folder, settings, rows):
        for at, (_, _, table) in enumerate(tables(settings, rows)):
            (write or WRITERS[suffix])(change(table, at), folder / f"n{at}.{suffix}")
        table.select("id", "y_true").write_csv(folder / "labels.csv")
        return {"predictions": {"path": f"n{{n}}.{suffix}", **ENTRY, **entry}, **(keys or {})}

    return case


def adding(**columns):
    return lambda table, at: table.with_columns(**columns)


def saved_as(encode):
    return files(write=lambda table, path: path.write_bytes(encode(table)))


def stacked(count):
    def case(folder, settings, rows):
        count_here = min(count or settings, settings * rows // 100)
        parts = tables(count_here, settings * rows // count_here)
        pl.concat(table.with_columns(depth=depth, lr=rate) for depth, rate, table in parts).write_csv(folder / "p.csv")
        return {"grid": {"depth": "auto", "lr": "auto"}, "predictions": {"path": "p.csv", **ENTRY}}

    return case


def wide_table(grid=False, **entry):
    def case(folder, settings, rows):
        found = [table for _, _, table in tables(settings, rows)]
        found[0].with_columns(**{f"s{at}": each["y_score"] for at, each in enumerate(found)}).write_csv(
            folder / "p.csv"
        )
        weights = {"w": {"from": 0, "to": 1, "count": settings}} if grid else {}
        return {"grid": weights, "predictions": {"path": "p.csv", "label": "y_true", **entry}}

    return case


def classes(count):
    def case(folder, settings, rows):
        rng, size = np.random.default_rng(0), max(settings * rows // count, 2 * count)
        y = np.arange(size) % count
        scores = rng.normal(size=(size, count)) + 2 * (y[:, None] == np.arange(count))
        pl.DataFrame({"y_true": y, "y_score": scores}).write_parquet(folder / "p.parquet")
        return {"predictions": {"path": "p.parquet", **ENTRY}}, scores.size

    return case


def by_class(count, is_multilabel=False, **recommend):
    """Each file has a column for each class, and so `count` times the scores of a plain one."""

    def change(table, at):
        rng = np.random.default_rng(0)
        y = (
            rng.random((count, len(table))) < 0.2
            if is_multilabel
            else np.c_[:count] == rng.integers(count, size=len(table))
        )
        scores = 1 / (1 + np.exp(1 - (1.5 + at / 100) * y - np.random.default_rng(at).normal(size=y.shape)))
        labels = {f"y_{name}": 1 * own for name, own in enumerate(y)} if is_multilabel else {"y_true": y.argmax(axis=0)}
        return pl.DataFrame({"id": table["id"], **labels} | {f"p_{name}": own for name, own in enumerate(scores)})

    def case(folder, settings, rows):
        label = "y_{class}" if is_multilabel else "y_true"
        written = files(change=change, keys={"recommend": recommend}, label=label, score="p_{class}")
        rows = rows if count < 10 else max(rows // count, 200)
        return written(folder, settings, rows), settings * rows * count

    return case


def deciding(entry=None, **recommend):
    amount = (4 + 1.3 * pl.col("id").hash(1).mod(1000) / 250).exp().round(2)
    return files(change=adding(amount=amount, day=ID % 30), keys={"recommend": recommend}, **entry or {})


def recorded(trials, folds):
    def case(folder, settings, rows):
        size = max(settings * rows // (trials * folds), 50)
        for depth, rate, table in tables(trials, size * folds):
            for fold, part in enumerate(table.iter_slices(size)):
                params = {"depth": depth, "lr": rate}
                reportgen.record(folder / "search", params, part["y_true"], part["y_score"], fold=fold)
        entry = yaml.safe_load((folder / "search" / "report.yaml").read_text())["predictions"]
        return {"predictions": entry | {"recorded": "search"}}, trials * folds * size

    return case


def slices(count):
    return files(change=adding(region=ID % count), slices="region")


def a_year_of_history(folder, settings, rows):
    stored = next((Path(__file__).parents[1] / "tests/runs/history-format-1").glob("*.json"))
    (folder / "history").mkdir()
    for day in pd.date_range("2023-01-01", periods=365, tz="UTC"):
        record = json.loads(stored.read_text()) | {
            "started": day.isoformat(),
            "fingerprint": str(day.value),
            "params": {"n": 0},
        }
        (folder / "history" / f"{day.value}.json").write_text(json.dumps(record))
    return files(keys={"output": {"history": "history"}})(folder, settings, rows)


DECISIONS = {
    "conditions": deciding(by="recall", subject_to="fpr <= 0.05"),
    "conditions, with `margin: true`": deciding(by="recall", subject_to="precision >= 0.4", margin=True),
    "a budget": deciding(per="day", by="recall", subject_to="flags <= 500"),
    "costs by row": deciding(by="cost", costs={"fn": "amount", "fp": 200}),
    "a review zone, by cost": deciding(review=True, costs={"fn": 10, "fp": 3, "review": 1}),
    "a review zone, with conditions": deciding(review=True, subject_to=["recall >= 0.9", "fpr <= 0.05"]),
    "a review zone and costs by row": deciding(review=True, costs={"fn": "amount", "fp": 200, "review": 80}),
    "prefer": deciding({"attributes": {"price": "amount"}}, prefer={"lowest": "price", "within": 0.01}),
    "the top of 3 classes": by_class(3),
    "the top of 3 classes, with review": by_class(3, review=True, costs={"fn": 4, "review": 1}),
    "3 classes, each with a threshold": by_class(3, predict="each"),
    "3 labels": by_class(3, is_multilabel=True),
}
CASES = {
    "plain CSV": files(),
    **{suffix: files(suffix) for suffix in WRITERS if suffix != "csv"},
    "a folder of Parquet parts": files("parts", write=write_parts),
    "JSON records under a key": files(
        "json", write=lambda table, path: path.write_text(f'{{"model": "a", "results": {table.write_json()}}}')
    ),
    "no header": files(
        write=lambda table, path: table.write_csv(path, include_header=False), columns=["id", "y_true", "y_score"]
    ),
    "semicolons and decimal commas": saved_as(
        lambda table: table.write_csv(separator=";", decimal_comma=True).encode()
    ),
    "UTF-16 under a title": saved_as(lambda table: ("Scores\n\n" + table.write_csv()).encode("utf-16")),
    "empty rows": saved_as(lambda table: table.write_csv().replace("\n10,", "\n\n10,").encode()),
    "a column per setting": wide_table(score="s{n}"),
    "stacked": stacked(None),
    "stacked, up to 1,000 settings": stacked(1000),
    "a formula": wide_table(grid=True, formula="w * s0 + (1 - w) * s1"),
    "text labels": files(change=adding(y_true=pl.col("y_true").replace_strict({0: "dry", 1: "rain"})), positive="rain"),
    "text ids": files(change=adding(id="case-" + ID.cast(pl.String)), id="id"),
    "shuffled ids": files(change=lambda table, at: table.sample(fraction=1, shuffle=True, seed=at), id="id"),
    "labels in a second file": files(
        change=lambda table, at: table.drop("y_true").reverse(), id="id", labels_from="labels.csv"
    ),
    "heavy ties": files(change=adding(y_score=pl.col("y_score").round(1))),
    "dropped rows": files(
        change=lambda table, at: table.with_columns(y_score=pl.when(at != ID).then("y_score")), missing="drop"
    ),
    "weights": files(change=adding(w=1 + ID % 7 / 3), weight="w"),
    "groups": files(change=adding(who=ID // 5), group="who"),
    "10 folds": files(change=adding(fold=ID % 10), fold="fold"),
    "8 slices": slices(8),
    "1,000 slices": slices(1000),
    "a split": files(change=adding(part=ID % 2), split={"column": "part", "choose": 0, "confirm": 1}),
    **DECISIONS,
    "10 classes": classes(10),
    "1,000 classes": classes(1000),
    "4,000 classes": classes(4000),
    "100 labels": by_class(100, is_multilabel=True),
    "recorded, 500 trials by 5 folds": recorded(500, 5),
    "a year of history": a_year_of_history,
}
GROWTH = {  # each at its usual size and at ten times that, with its settings and rows
    "20 files of 110,000 rows, JSON Lines": [(CASES["jsonl"], 20, rows) for rows in (110_000, 1_100_000)],
    **{
        f"the same, CSV, {name}": [(CASES[name], 20, rows) for rows in (110_000, 1_100_000)]
        for name in ("conditions", "a review zone and costs by row", "the top of 3 classes, with review", "groups")
    },
    "100 slices": [(slices(count), 20, 110_000) for count in (100, 1000)],
    "1,000 stacked settings": [(stacked(count), count, 2200) for count in (1000, 10_000)],
    "400 classes, of 8,000 rows": [(classes(count), count, 8000) for count in (400, 4000)],
    "100 labels": [(by_class(count, is_multilabel=True), 6, count * 2000) for count in (100, 1000)],
    "500 recorded trials": [(recorded(count, 5), count, 4400) for count in (500, 5000)],
}


def write_case(case, folder, settings, rows):
    """Gives the number of scores."""
    folder.mkdir()
    made = case(folder, settings, rows)
    config, scores = made if isinstance(made, tuple) else (made, settings * rows)
    (folder / "report.yaml").write_text(json.dumps({"output": {"history": False}} | config))
    return scores


if __name__ == "__main__":
    case, settings, rows = GROWTH[sys.argv[1]][int(sys.argv[2])]
    write_case(case, Path(sys.argv[3]), settings, rows)
