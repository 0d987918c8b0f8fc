"""Files as real tools write them, one function for each recipe in the docs. Each returns its settings' true AUCs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from helpers import sweep, write
from sklearn.metrics import roc_auc_score

Y, _SCORES = sweep([0.8, 1.6], rows=120)
A, B = (np.round(1 / (1 + np.exp(0.5 - s)), 6) for s in _SCORES)
WORDS, FOLDS, ROWS = np.where(Y, "yes", "no"), np.arange(len(Y)) % 3 + 1, np.arange(len(Y)) + 1
ONE, BOTH = [roc_auc_score(Y, A)], [roc_auc_score(Y, A), roc_auc_score(Y, B)]
SHAPES = {}


def shape(heading, init=()):
    """`init` is what `reportgen init` needs besides the folder; None where it cannot draft this shape."""

    def register(make):
        SHAPES[heading] = make, init
        return make

    return register


def lines(path, records):
    write(path, "".join(json.dumps(record) + "\n" for record in records))


@shape("pandas")
def _():
    for depth, scores in ((2, A), (10, B)):
        write(f"runs/depth{depth}.csv", pd.DataFrame({"y": Y.astype(float), "score": scores}, index=ROWS * 7).to_csv())
    return BOTH


@shape("pandas with arrays in cells")
def _():
    pd.DataFrame({"y": Y, "probs": list(np.column_stack([1 - A, A]))}).to_csv("p.csv")
    return ONE


@shape("R", init=None)
def _():
    rows = [f'"{n}";"{y}";{str(s).replace(".", ",")}' for n, y, s in zip(ROWS, WORDS, A, strict=True)]
    write("p.csv", "\n".join(['"";"y";"score"', *rows, '"121";"yes";NA\n']))
    return ONE


@shape("caret")
def _():
    def fit(mtry, s):
        fold = [f"Fold{each}" for each in FOLDS]
        answer = np.where(s > 0.5, "yes", "no")
        return pd.DataFrame(
            {"pred": answer, "obs": WORDS, "no": 1 - s, "yes": s, "rowIndex": ROWS, "mtry": mtry, "Resample": fold}
        )

    pd.concat([fit(2, A), fit(3, B)]).sort_values(["Resample", "mtry"]).to_csv("p.csv", index=False)
    return BOTH


@shape("tidymodels")
def _():
    def fit(number, s):
        columns = {"id": [f"Fold{each}" for each in FOLDS], ".pred_no": 1 - s, ".pred_yes": s, ".row": ROWS}
        answer = np.where(s > 0.5, "yes", "no")
        return pd.DataFrame(
            columns | {"penalty": number / 100, ".pred_class": answer, "churn": WORDS, ".config": f"Model{number}"}
        )

    pd.concat([fit(1, A), fit(2, B)]).to_csv("p.csv", index=False)
    return BOTH


@shape("Ludwig")
def _():
    write("test.csv", {"age": ROWS, "y": Y == 1})
    columns = {"y_predictions": A > 0.5, "y_probabilities_False": 1 - A, "y_probabilities_True": A}
    write("predictions.parquet", columns | {"y_probability": np.maximum(A, 1 - A)})
    return ONE


@shape("PyCaret")
def _():
    write("p.csv", {"age": ROWS, "y": Y, "prediction_label": (A > 0.5) * 1, "prediction_score": np.maximum(A, 1 - A)})
    return ONE


@shape("H2O")
def _():
    write("test.csv", {"age": ROWS, "y": Y})
    write("p.csv", {"predict": (A > 0.3) * 1, "p0": 1 - A, "p1": A})
    return ONE


def weka(header, last):
    names = {1: "1:yes", 0: "2:no"}
    rows = (
        f"{n},{names[y]},{names[int(s > 0.5)]},{'+' * int(y != (s > 0.5))},{last(s)}\n"
        for n, y, s in zip(ROWS, Y, A, strict=True)
    )
    write("p.csv", f"=== Predictions on test data ===\n\ninst#,actual,predicted,error,{header}\n{''.join(rows)}\n")
    return ONE


@shape("Weka", init=["--positive", "1:yes"])
def _():
    return weka("prediction", lambda s: f"{max(s, 1 - s):.6f}")


@shape("Weka with -distribution", init=None)
def _():
    return weka("distribution,", lambda s: f"*{s:.6f},{1 - s:.6f}" if s > 0.5 else f"{s:.6f},*{1 - s:.6f}")


@shape("Hugging Face pipelines", init=["--positive", "POSITIVE", "--label", "sentiment"])
def _():
    write("test.csv", {"sentiment": np.where(Y, "POSITIVE", "NEGATIVE")})
    lines("p.jsonl", ({"label": "POSITIVE" if s > 0.5 else "NEGATIVE", "score": max(s, 1 - s)} for s in A))
    return ONE


@shape("Hugging Face pipelines with top_k=None", init=["--positive", "POSITIVE"])
def _():
    write("test.csv", {"sentiment": np.where(Y, "POSITIVE", "NEGATIVE")})
    both = ([{"label": "POSITIVE", "score": s}, {"label": "NEGATIVE", "score": 1 - s}] for s in A)
    lines("p.jsonl", (sorted(each, key=lambda entry: -entry["score"]) for each in both))
    return ONE


@shape("Hugging Face logits")
def _():
    shift = np.random.default_rng(0).normal(size=len(Y)) * 5
    lines("p.jsonl", ({"logits": [each, each + s], "label": int(y)} for y, s, each in zip(Y, A, shift, strict=True)))
    return ONE


@shape("NumPy .npy")
def _():
    np.save("y_true.npy", Y[:, None])
    np.save("probs_c1.npy", A[:, None].astype(np.float32))
    np.save("probs_c2.npy", np.column_stack([1 - B, B]))
    return BOTH


@shape("NumPy .npz")
def _():
    np.savez("p.npz", Y, A)
    return ONE


@shape("Spark")
def _():
    def vector(s, sparse):
        if sparse:
            return {"type": 0, "size": 2, "indices": [1, 0], "values": [s, 1 - s]}
        return {"type": 1, "size": None, "indices": None, "values": [1 - s, s]}

    for model, scores in (("lr", A), ("rf", B)):
        for fold in (1, 2, 3):
            for part, rows in enumerate(np.array_split((fold == FOLDS).nonzero()[0], 2)):
                path = write(f"scored/model={model}/fold={fold}/.part-{part}.snappy.parquet.crc", b"crc")
                frame = pl.DataFrame(
                    {"label": Y[rows] * 1.0, "probability": [vector(scores[row], row % 2) for row in rows]}
                )
                frame.write_parquet(path.with_name(f"part-{part}.snappy.parquet"))
    write("scored/_SUCCESS", "")
    return BOTH


@shape("Kaggle")
def _():
    write("solution.csv", {"id": ROWS, "target": Y, "Usage": np.where(ROWS % 2, "Public", "Private")})
    write("submission.csv", {"id": ROWS[::-1], "target": A[::-1]})
    return ONE


@shape("MLflow log_table")
def _():
    pd.DataFrame({"y": Y, "score": A}).to_json("p.json", orient="split", index=False)
    return ONE


@shape("Hydra")
def _():
    for job, (depth, scores) in enumerate([(10, B), (2, A)]):
        folder = Path(f"multirun/2024-03-01/10-15-00/{job}")
        write(folder / "pred.csv", {"y": Y, "score": scores})
        write(folder / ".hydra/overrides.yaml", [f"+model.depth={depth}", "data=rain"])
    return BOTH


@shape("Excel", init=["--positive", "Poor"])
def _():
    with pd.ExcelWriter("p.xlsx") as book:
        pd.DataFrame({"Notes": ["Scored in March"]}).to_excel(book, sheet_name="Read me", index=False)
        pd.DataFrame({"outcome ": np.where(Y, "Poor", "Good"), "RISK": A}).to_excel(
            book, sheet_name="Data", startrow=3, startcol=1, index=False
        )
        book.sheets["Data"]["A1"] = "Validation cohort"
    return ONE


@shape("A blend of models", init=None)
def _():
    write("p.csv", {"y": Y, "svm": B, "forest": A})
    return [ONE[0], roc_auc_score(Y, A + B), BOTH[1]]
