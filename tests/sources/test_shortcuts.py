"""The quick readers give what the careful ones do."""

import csv
import io
import json
import random
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import aucs, config, sweep, write
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.sources.files import File
from reportgen.sources.tables.delimited import read_delimited
from reportgen.sources.tables.table import Form, Need

AS_TEXT = {
    "p.csv": lambda rows: "y,s\n" + "".join(f"{row['y']},{row['s']}\n" for row in rows),
    "p.json": json.dumps,
    "p.jsonl": lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
}


def write_scores(name, scores, labels=(0, 1, 0, 1)):
    return write(name, AS_TEXT[name]([{"y": y, "s": s} for y, s in zip(labels, scores, strict=True)]))


def test_quotes_and_blank_lines_are_read_as_the_csv_module_reads_them():
    rng, cells = random.Random(0), ["a", '5"', '7" disk', '"a,b"', '"a\n\nb"', '"a\n,,\nb"', '"a""b"', 'x"y"']
    needs = tuple(Need(name, "text") for name in "abc")
    for _ in range(300):
        kinds = rng.sample(cells, 3)
        lines = [",".join(rng.choices(kinds, k=3)) + rng.choice(["\n", "\n", "\n\n"]) for _ in range(rng.randint(1, 5))]
        table = read_delimited(("a,b,c\n" + "".join(lines)).encode(), "p.csv", needs, Form())
        read = zip(*(column.cells for column in table.columns.values()), strict=True)
        assert list(map(list, read)) == list(filter(None, csv.reader(io.StringIO("".join(lines))))), lines


def test_two_unclosed_quotes_do_not_swallow_the_rows_between(run):
    write("p.csv", 'y,s,t\n0,0.1,"a\n1,0.9,b\n0,0.95,"c\n1,0.05,d\n')
    run(config()).fails_with("p.csv:2", "quote")


def test_the_hosts_limit_on_csv_cells_is_left_alone():
    script = (
        "import csv; csv.field_size_limit(1000);"
        "from reportgen.sources.tables.delimited import read_delimited;"
        "from reportgen.sources.tables.table import Form, Need;"
        "read_delimited(b'a,b\\n1,2,\\n3,' + b'x' * 2000, 'p.csv', (Need('b', 'text'),), Form());"
        "print(csv.field_size_limit())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1000"


@pytest.mark.parametrize(
    "layout",
    ["a,b\n1,x\n2,{}\n", "Title\n\na,b\n1,x\n2,{}\n", 'a,b\n1,x,\n2, "{}"\n'],
    ids=["tidy", "titled", "untidy"],
)
def test_very_long_cells_are_read_on_many_threads(layout):
    cell, needs = "x" * 1_000_000, (Need("a", "text"), Need("b", "text"))
    with ThreadPoolExecutor(4) as threads:
        tables = threads.map(
            lambda data: read_delimited(data, "p.csv", needs, Form()), [layout.format(cell).encode()] * 4
        )
        assert [table.column("b", "score").cells.to_list() for table in tables] == [["x", cell]] * 4


@pytest.mark.parametrize("name", AS_TEXT)
@pytest.mark.parametrize("base", [2**53, 2**60, -(2**70)])
def test_whole_numbers_that_doubles_would_merge_are_refused(run, name, base):
    write_scores(name, [base, base + 1] * 2)
    run(config(name)).fails_with("too many digits")
    with pytest.raises(reportgen.InputError, match="too many digits"):
        reportgen.roc([0, 1], [base, base + 1])


@pytest.mark.parametrize("name", AS_TEXT)
def test_huge_numbers_that_stay_apart_are_read(run, name):
    write_scores(name, [2**60, 2**61, 2**62, 2**63 - 1], labels=[0, 2**64 + 1] * 2)
    assert aucs(run(config(name, {"positive": str(2**64 + 1)})).results) == [0.75]


@pytest.mark.parametrize("name", ["p.json", "p.jsonl"])
def test_booleans_are_scores_only_if_all_are(run, name):
    write_scores(name, [0.1, False, 0.8, 0.2])
    run(config(name)).fails_with("is not a number")
    write_scores(name, [False, True, False, False])
    assert aucs(run(config(name)).results) == [0.75]
    write_scores(name, [0.1, 0.1 + 2e-17, 1e-300, 1e-301], labels=[False, True] * 2)
    assert aucs(run(config(name)).results) == [0.5]


def write_small_files():
    """Enough for one thread to take them in bundles of three. Gives each file's lines and scikit-learn's AUC."""
    y, scores = sweep(np.linspace(0, 2, 36), rows=60)
    files = [["y,s", *(f"{label},{score}" for label, score in zip(y, s, strict=True))] for s in scores]
    for run, lines in enumerate(files):
        write(f"r{run}.csv", "\n".join(lines))
    return files, {run: roc_auc_score(y, s) for run, s in enumerate(scores)}


@pytest.mark.parametrize(
    ("at", "extra_line"), [(None, None), (0, "Exported on Monday"), (9, "")], ids=["tidy", "titled", "blank line"]
)
def test_small_files_read_together_give_scikit_learns_aucs(at, extra_line):
    files, expected = write_small_files()
    if at is not None:
        files[4].insert(at, extra_line)
        write("r4.csv", "\n".join(files[4]))
    settings = reportgen.evaluate(config("r{run}.csv"), jobs=1, figures=False).to_dict()["settings"]
    assert {setting["params"]["run"]: setting["auc"]["value"] for setting in settings} == pytest.approx(expected)


@pytest.mark.parametrize("line", [2, 30])  # in the first row it is read as text; further down it fails the whole bundle
def test_a_bad_cell_among_small_files_is_traced_to_its_file_and_line(line):
    files, _ = write_small_files()
    files[4][line - 1] = "1,oops"
    write("r4.csv", "\n".join(files[4]))
    with pytest.raises(reportgen.InputError, match=rf"r4\.csv:{line}\b.*oops.*is not a number"):
        reportgen.evaluate(config("r{run}.csv"), jobs=1, figures=False)


def records_of(seed):
    y, (s,) = sweep([1], rows=60, seed=seed)
    records = [{"y": int(label), "s": float(score)} for label, score in zip(y, s, strict=True)]
    return json.dumps(records), roc_auc_score(y, s)


def test_a_file_read_in_its_turn_is_let_go_before_the_next_is_read(monkeypatch):
    for run in range(40):  # enough that several go to one bundle
        write(f"r{run}.json", records_of(0)[0])
    tables, held, read = [], [], File.read

    def watched(file, needs):
        held.append(sum(table() is not None for table in tables))
        found = read(file, needs)
        tables.append(weakref.ref(found[0]))
        return found

    monkeypatch.setattr(File, "read", watched)
    reportgen.evaluate(config("r{run}.json"), jobs=1, figures=False)
    assert held[:40] == [0] * 40


@pytest.mark.parametrize("beside", ['"model": "a"', '"tags": ["x", "y"], "args": {"lr": 0.1}', '"log": [{"loss": 1}]'])
def test_records_under_a_key_give_scikit_learns_auc(beside):
    records, auc = records_of(0)
    write("p.json", f'{{{beside}, "results": {records}}}')
    (setting,) = reportgen.evaluate(config("p.json"), figures=False).to_dict()["settings"]
    assert setting["auc"]["value"] == pytest.approx(auc)


@pytest.mark.parametrize(("key", "told"), [("results", "'results' twice"), ("val", "Name one under `records`")])
def test_a_shorter_list_beside_the_records_is_not_overlooked(key, told):
    write("p.json", f'{{"{key}": [{{"y": 1, "s": 0.5}}, {{"y": 0, "s": 0.2}}], "results": {records_of(0)[0]}}}')
    with pytest.raises(reportgen.InputError, match=told):
        reportgen.evaluate(config("p.json"), figures=False)


@pytest.mark.parametrize("name", ["p.json", "p.jsonl"])
def test_true_is_no_score_in_json(name):
    lines = ['{"y_true": 1, "s": 0.5}', '{"y_true": 0, "s": 0}', '{"y_true": 1, "s":true}']
    write(name, "\n".join(lines) if name.endswith("l") else f"[{','.join(lines)}]")
    with pytest.raises(reportgen.InputError, match=r"(?i)'true' in column 's' is not a number"):
        reportgen.evaluate(config(name, {"label": "y_true"}), figures=False)


@pytest.mark.parametrize("form", ["{}", '{{"rows": {}}}'])
def test_a_small_parameter_in_json_keeps_its_exponent(form):
    rows = [{"y": at % 2, "s": at / 20, "lr": lr} for lr in (1, 1e-07) for at in range(20)]
    write("p.json", form.format(json.dumps(rows)))
    found = reportgen.evaluate(config("p.json", grid={"lr": "auto"}), figures=False).to_dict()
    assert [setting["name"] for setting in found["settings"]] == ["lr=1e-07", "lr=1"]
