import gzip
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import aucs, cells, config, write

CLEAN = "n,y,s\n1,Grün,0.9\n2,Blau,0.7\n3,Grün,0.55\n4,Blau,0.125\n"
FRAME = pd.DataFrame({"y": ["Grün", "Blau"] * 2, "s": [0.9, 0.7, 0.55, 0.125]})
GREEN = {"positive": "Grün"}
AS_SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "  "),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "Scores, for y, in March\n\n" + CLEAN,
    "padded title": "sep=,\nScores,,\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n3", "\n\n,,\n  \n3") + ",,\n\n",
    "rows of separators": CLEAN + ",,\n",
    "stray spaces": CLEAN.replace(",", " , "),
    "quoted, with spaces": CLEAN.replace(",Grün,", ', "Grün" ,'),
    "upper case": CLEAN.upper(),
    "trailing separators": CLEAN.replace("\n", ",\n").replace("s,\n", "s\n"),
    "quoted separators": CLEAN.replace("\n1,", '\n"a,""b""\nc",'),
    "inch marks": CLEAN.replace("\n1,", '\n1",').replace("\n2,", '\n2",'),
    "inch marks in the last column": 'y,s,n\nGrün,0.9,5"\nBlau,0.7,a\nGrün,0.55,7" disk\nBlau,0.125,b\n',
    "quoted throughout": '"y","s"\r\n"Grün","0.9"\r\n"Blau","0.7"\r\n"Grün","0.55"\r\n"Blau","0.125"'.encode(
        "utf-8-sig"
    ),
    "percentages": CLEAN.replace("0.9", "90%").replace("0.7", "70 %"),
    "gzip": gzip.compress(CLEAN.encode()),
}


def is_clean(results):
    point = results["recommendation"]["point"]
    return (aucs(results), cells(point), point["threshold"]) == ([0.75], (1, 0, 1, 2), 0.8)


@pytest.mark.parametrize("form", AS_SAVED)
def test_text_as_really_saved(run, form):
    write("p.csv", AS_SAVED[form])
    assert is_clean(run(config(predictions=GREEN)).results)


FORMATS = {
    "p.tsv.gz": lambda path: FRAME.to_csv(path, sep="\t"),
    "p.PARQUET": lambda path: FRAME.astype({"y": "category"}).to_parquet(path),
    "p.feather": FRAME.to_feather,
    "p.arrow": lambda path: pl.from_pandas(FRAME).write_ipc_stream(path),
    "p.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "lines.json": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "records.json": lambda path: FRAME.to_json(path, orient="records", indent=2),
    "split.json": lambda path: FRAME.to_json(path, orient="split"),
    "table.json": lambda path: FRAME.to_json(path, orient="table"),
    "columns.json": FRAME.to_json,
    "lists.json": lambda path: write(path, json.dumps(FRAME.to_dict("list")).encode("utf-16")),
    "p.xlsx": FRAME.to_excel,
    "p.npz": lambda path: np.savez_compressed(path, y=FRAME.y.to_numpy(str), s=FRAME.s, other=np.zeros(9)),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_whole_and_cut_off(run, name):
    FORMATS[name](name)
    assert is_clean(run(config(name, GREEN)).results)
    with open(name, "r+b") as file:
        file.truncate(len(file.read()) * 4 // 7)
    run(config(name, GREEN)).fails_with(name)


@pytest.mark.parametrize(
    ("name", "text", "phrases"),
    [
        ("p.csv", "y,s,n\n1,0,5,a\n0,0,2,b\n", ["p.csv:2", "3 fields and this line has 4", "decimal commas"]),
        ("p.csv", "y,s,n\n1,0.5,a\n0,0.2,b\n1,0.", ["p.csv:4", "cut off"]),
        ("p.csv", "n,y,s\na,1,0.5\nb,0,0,2\n", ["p.csv:3", "has 4"]),
        ("p.csv", "n,y,s\na,1\nb,0,0,2\n", ["p.csv:2", "has 2"]),
        ("p.csv", "y,s,n\n1,0.5\n0,0,2,b\n", ["p.csv:2", "has 2"]),
        ("p.csv", 'y,s,n\n1,0.5,"a\n0,0.2,b\n', ["p.csv:2", "quote"]),
        ("p.csv", "Title\n\ny,s\n1,0.5\n\n0,oops\n", ["p.csv:6", "'oops'"]),
        ("p.csv", 'y,s\n1,"1,234"\n0,987\n', ["p.csv:2", "thousands"]),
        ("p.csv", "y;s\n1;1.234\n0;987\n", ["p.csv:2", "thousands"]),
        ("p.jsonl", '{"y": 1, "s": 0.5}\n\n{"y": 0, "s": NaN}\n', ["p.jsonl:3", "no value"]),
        ("p.jsonl", '{"y": 1, "s": 0.5}\n{"y": 0, "s": 0.', ["p.jsonl:2", "not valid JSON"]),
        (
            "p.jsonl",
            '{"y": 1, "s": [0.5, 0.5]}\n{"y": 0, "s": [1]}\n{"y": 0, "s": [1, 0]}',
            ["p.jsonl:2", "1 scores here"],
        ),
        ("p.json", json.dumps({"columns": ["y", "s"], "data": [[n % 2, n] for n in range(20)] * 2}), ["log_table"]),
    ],
)
def test_what_is_ragged_or_ambiguous_is_an_error_with_its_line(run, name, text, phrases):
    write(name, text)
    run(config(name)).fails_with(*phrases)


@pytest.mark.parametrize(
    "weights", [("1,132.5", "2,000", "3"), ("1.132,5", "2.000", "3"), ("1\xa0132,5", "2 000", "3")]
)
def test_thousands_are_read_where_a_cell_settles_the_mark(run, weights):
    write("p.csv", "y;s;w\n1;3;{}\n1;2;{}\n0;1;{}\n".format(*weights))
    assert cells(run(config(predictions={"weight": "w"})).results["recommendation"]["point"]) == (3132.5, 0, 0, 3)


def test_nothing_is_ever_unpickled(run):
    np.savez("p.npz", y=np.array(["a", "b"], object), s=[1, 2])
    write("p.pkl", pickle.dumps(FRAME))
    write("p.npy", pickle.dumps(FRAME))
    for name in ("p.npz", "p.pkl", "p.npy"):
        run(config(name)).fails_with(name, "never read")


def test_a_workbook_keeps_every_digit_and_asks_which_sheet(run):
    with pd.ExcelWriter("p.xlsx") as book:
        for sheet, scores in {"valid": [2e-12, 1e-12, "NA"], "test": [1, 2, "NA"]}.items():
            pd.DataFrame({"y": [1, 0, 0], "s": scores}).to_excel(book, sheet_name=sheet)
    run(config("p.xlsx")).fails_with("'valid', 'test'", "`sheet`")
    assert aucs(run(config("p.xlsx", {"sheet": "Valid", "missing": "drop"})).results) == [1]
