"""Archives, folders of parts, Delta tables, and the habits of R, NumPy, Spark and Arrow."""

import json
import os
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from helpers import aucs, config, sweep, write
from sklearn.metrics import roc_auc_score
from xopen import xopen

import reportgen

POLARS = tuple(map(int, pl.__version__.split(".")[:2]))
Y, (_RAW, _NOISE) = sweep([1.5, 0], rows=120)
S = 1 / (1 + np.exp(-_RAW))
FRAME, AUC = pd.DataFrame({"y": Y, "s": S}), pytest.approx([roc_auc_score(Y, S)])


def zstandard(path):
    with xopen(path, "wt", threads=0) as file:
        file.write(FRAME.to_json(orient="records", lines=True))


def zipped_on_a_mac(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("out/p.parquet", FRAME.to_parquet())
        archive.writestr("__MACOSX/out/._p.parquet", b"\0")


def r_table(separator, quote):
    rows = (
        separator.join([f"{quote}{row}{quote}", str(y), str(s)]) for row, (y, s) in enumerate(zip(Y, S, strict=True), 1)
    )
    return lambda path: write(path, "\n".join([f"{quote}y{quote}{separator}{quote}s{quote}", *rows, ""]))


def spark_csv(path):
    notes = [r'"said \"hi\", then left"', r'"5\""', "plain", r'"C:\\dir\\"'] * 30
    write(path, "note,y,s\n" + "".join(f"{note},{y},{s}\n" for note, y, s in zip(notes, Y, S, strict=True)))


def spark_json(path):
    dense = [{"type": 1, "values": [1 - s, s]} for s in S]
    dense[-1] = {"type": 0, "size": 2, "indices": [1, 0], "values": [S[-1], 1 - S[-1]]}
    write(path, "".join(json.dumps({"y": float(y), "s": s}) + "\n" for y, s in zip(Y, dense, strict=True)))


def arrow(scores):
    return lambda path: pq.write_table(pa.table({"y": Y, "s": scores}), path)


WRITERS = {
    "p.csv.zip": lambda path: FRAME.to_csv(path, index=False),
    "p.zip": zipped_on_a_mac,
    "p.csv.bz2": FRAME.to_csv,
    "p.json.xz": FRAME.to_json,
    "p.jsonl.zst": zstandard,
    "p.parquet.gzip": lambda path: FRAME.to_parquet(path, compression="gzip"),
    "write_table.txt": r_table(" ", '"'),
    "write_table.tsv": r_table("\t", ""),
    "write_table.csv": r_table(",", '"'),
    "savetxt.txt": lambda path: np.savetxt(path, FRAME, header="y s"),
    "savetxt.csv": lambda path: np.savetxt(path, FRAME, header="Made in March\ny,s", delimiter=","),
    "savetxt.out": lambda path: np.savetxt(path, FRAME, header="y,s"),
    "savetxt.dat": lambda path: np.savetxt(path, FRAME, header="y,s", delimiter=",", comments="#"),
    "weka.arff": lambda path: write(
        path,
        "@relation p\n@attribute y {0,1}\n@attribute 's' numeric\n\n@data\n" + FRAME.to_csv(header=False, index=False),
    ),
    "spark.csv": spark_csv,
    "spark.json": spark_json,
    "index.json": lambda path: FRAME.to_json(path, orient="index"),
    "zone.parquet": lambda path: FRAME.assign(at=pd.Timestamp("2027-01-02T09:00+05:30")).to_parquet(path),
    "map.parquet": arrow(pa.array([[("1", s), ("0", 1 - s)] for s in S], pa.map_(pa.string(), pa.float64()))),
    "tensor.parquet": arrow(pa.FixedShapeTensorArray.from_numpy_ndarray(np.column_stack([1 - S, S]))),
}


@pytest.mark.parametrize("name", WRITERS)
def test_it_is_read_by_the_library_and_drafted_by_init(cli, name):
    if name == "tensor.parquet" and POLARS < (1, 36):
        pytest.skip("this polars has no extension types")
    WRITERS[name](name)
    assert aucs(reportgen.evaluate(config(name), figures=False).to_dict()) == AUC
    assert cli("init", name).code == 0
    assert aucs(cli("run", "report.yaml", "--out", "out", "--format", "json").results) == AUC


@pytest.mark.parametrize("name", ["p.csv.zip", "p.csv.bz2", "p.json.xz", "p.jsonl.zst"])
def test_an_archive_that_is_cut_off(run, name):
    WRITERS[name](name)
    os.truncate(name, os.path.getsize(name) // 2)
    run(config(name)).fails_with(name, "cannot be unpacked")


def test_an_archive_of_several_files_is_refused(run):
    with zipfile.ZipFile("p.zip", "w") as archive:
        for name in ("a.csv", "b.csv"):
            archive.writestr(name, FRAME.to_csv())
    run(config("p.zip")).fails_with("'a.csv', 'b.csv'", "Unpack it")


def test_a_formula_with_no_saved_value_says_so(run):
    book = openpyxl.Workbook()
    for row in [("y", "raw", "s"), (1, 9, 0.9), (0, 1, 0.1), (1, 7, "=B4/10")]:
        book.active.append(row)
    book.save("p.xlsx")
    run(config("p.xlsx", {"missing": "drop"})).fails_with("row 4", "formula whose value was never saved")
    assert aucs(run(config("p.xlsx", {"score": "raw"})).results) == [1]


@pytest.mark.parametrize("name", ["p.json", "p.jsonl", "nested.json"])
def test_a_record_that_repeats_a_key_is_refused(run, name):
    records = [json.dumps({"y": int(y), "s": s, "note": 'a "s": b'}) for y, s in zip(Y, S, strict=True)]

    def save():
        listed = f"[{','.join(records)}]"
        write(name, {"p.json": listed, "p.jsonl": "\n".join(records), "nested.json": f'{{"rows" : {listed}}}'}[name])

    save()
    assert aucs(run(config(name)).results) == AUC
    records[70] = '{"y": 1, "s": 0.1, "s": 0.9, "note": ""}'
    save()
    run(config(name)).fails_with("the key 's' twice")


@pytest.mark.parametrize("calls", [[S, S, S], [S, _NOISE]], ids=["three times", "with other scores"])
def test_a_table_that_mlflow_appended_to_is_refused(run, calls):
    logged = pd.concat(pd.DataFrame({"y": Y, "s": scores, "call": call}) for call, scores in enumerate(calls))
    logged.to_json("p.json", orient="split", index=False)
    run(config("p.json")).fails_with(f"120 cases stand {len(calls)} times", "log_table")
    assert len(run(config("p.json", grid={"call": "auto"})).results["settings"]) == len(calls)


def test_sorted_labels_may_come_again_in_a_logged_table(run):
    pd.DataFrame({"y": ([0] * 30 + [1] * 30) * 2, "s": S}).to_json("p.json", orient="split", index=False)
    assert run(config("p.json")).results["recommendation"]["rows"]["read"] == 120


def test_every_part_of_a_folder_is_read_or_named(run):
    parts = [FRAME[start : start + 24] for start in range(0, 120, 24)]
    for name, part in zip(["part-0.csv", "part-1", "part-2.csv.out"], parts, strict=False):
        write(f"scored/{name}", part.to_csv(index=False))
    write("scored/000003_0", parts[3].to_parquet())
    write("elsewhere/part-4.csv", parts[4].to_csv(index=False))
    Path("scored/linked").symlink_to("../elsewhere")
    for name in ("part-5.csv", "_SUCCESS", ".part-0.csv.crc", "README.md"):
        write(f"scored/{name}", "")
    results = run(config("scored")).results
    assert (aucs(results), results["recommendation"]["rows"]["read"]) == (AUC, 120)
    assert {"kind": "unread_files", "text": "Not read as part of the predictions: README.md."} in results["findings"]
    write("scored/part-6", "label,prob\n1,0.5\n")
    run(config("scored")).fails_with("scored/part-6", "no column")
    write("scored/part-6", parts[0].to_csv(index=False, header=False))
    run(config("scored")).fails_with("scored/part-6", "no header")


@pytest.mark.skipif(POLARS < (1, 31), reason="the delta extra needs a newer polars")
def test_only_the_live_rows_of_a_delta_table_count(run, cli):
    def scored(**models):
        return pl.concat(pl.DataFrame({"model": name, "y": Y, "score": scores}) for name, scores in models.items())

    write_deltalake("table", scored(a=_NOISE, b=Y + 0.0, c=S), partition_by=["model"])
    keys = config("table", {"score": "score"}, grid={"model": "auto"})
    assert run(keys).results["recommendation"]["params"] == {"model": "b"}
    write_deltalake("table", scored(a=S, b=_NOISE, c=S), partition_by=["model"], mode="overwrite")
    DeltaTable("table").delete("model = 'c'")
    expected = pytest.approx([roc_auc_score(Y, S), roc_auc_score(Y, _NOISE)])
    assert aucs(run(keys).results) == expected
    for path in ("table/model={model}", "table/model={model}/part-{part}.parquet"):
        run(config(path, {"score": "score"})).fails_with("Delta table", "since deleted or replaced")
    assert cli("init", "table", "-o", "drafted.yaml").code == 0
    assert aucs(cli("run", "drafted.yaml", "--out", "out", "--format", "json").results) == expected


@pytest.mark.parametrize(
    ("kind", "mark"), [("Iceberg", "metadata/00001-a.metadata.json"), ("Hudi", ".hoodie/hoodie.properties")]
)
def test_other_table_formats_are_refused(run, kind, mark):
    write("table/data/0.parquet", FRAME.to_parquet())
    write(f"table/{mark}", "{}")
    for path in ("table", "table/data", "table/data/{part}.parquet"):
        run(config(path)).fails_with(f"{kind} tables are not read")
