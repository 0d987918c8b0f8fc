import csv
import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from helpers import aucs, config, sweep, tally, write

import reportgen

ALL = ["report.html", "report.pdf", "results.json", "rule.json", "settings.csv", "summary.md"]
ROOT = Path(__file__).parent.parent
BEST_RAIN = ROOT / "configs/data/rain/k25_features4.csv"


def outputs(folder):
    return sorted(path.name for path in Path(folder).iterdir() if path.is_file() and not path.name.startswith("."))


@pytest.fixture
def project():
    y, scores = sweep([0.5, 1.5])
    for depth, s in enumerate(scores):
        write(f"work/d{depth}.csv", {"y": y, "s": s})
    return write("work/churn.yaml", config("d{depth}.csv"))


def test_the_demo(cli):
    ran = cli("demo")
    assert (ran.code, outputs("reports/rain")) == (0, ALL)
    assert ran.out.startswith("Use k = 25, features = 4, and predict rain when the score is 0.42 or more.")
    found = aucs(json.loads(Path("reports/rain/results.json").read_text()))
    assert (len(found), round(min(found), 2), round(max(found), 2)) == (12, 0.53, 0.76)
    flagged = reportgen.load_rule("reports/rain/rule.json").predict(raw := pl.read_csv(BEST_RAIN))
    tp, fp, fn, tn = map(int, tally(raw["tomorrow"] == "rain", flagged))
    page_one = Path("reports/rain/report.html").read_text().partition("<section")[0]
    assert (
        f"catches {tp} of the {tp + fn} rain cases and misses {fn}. It falsely flags {fp} of the {fp + tn}" in page_one
    )
    assert "column “tomorrow”, where “rain” is positive. The scores are in the column “score”." in page_one
    cli("demo", "rian").fails_with("'rain'")


def test_outputs_go_beside_the_config_and_agree_with_python(cli, project):
    assert cli("run", project, "--format", "json,csv", "--jobs", "1").code == 0
    stored = json.loads(Path("work/reports/churn/results.json").read_text())
    assert [each["path"] for each in stored.pop("run")["inputs"]] == ["d0.csv", "d1.csv"]
    assert stored == reportgen.evaluate(project).to_dict()
    with open("work/reports/churn/settings.csv") as file:
        best, _ = csv.DictReader(file)
    assert (best["depth"], float(best["threshold"])) == ("1", stored["recommendation"]["point"]["threshold"])


def test_python_writes_only_when_asked(project):
    results = reportgen.evaluate(project)
    assert not Path("work/reports").exists()
    assert reportgen.render(results, "out", formats=["html", "md"]) == [Path("out/report.html"), Path("out/summary.md")]
    with pytest.raises(reportgen.InputError, match="docx"):
        reportgen.render(results, "out", formats=["docx"])
    with pytest.raises(reportgen.InputError, match="lengths differ"):
        reportgen.evaluate_scores([0, 1], [1, 2, 3])


def test_bad_input_leaves_the_earlier_report_alone(cli, project):
    cli("run", project, "--out", "out", "--format", "json")
    before = Path("out/results.json").read_bytes()
    write("work/d1.csv", "y,s\n1,oops\n0,1\n")
    cli("run", project, "--out", "out").fails_with("d1.csv:2")
    assert (outputs("out"), Path("out/results.json").read_bytes()) == (["results.json", "rule.json"], before)


def test_without_pango_the_other_formats_are_written(project):
    write("broken/weasyprint.py", "raise OSError('cannot load library libpango')")
    command = [sys.executable, "-m", "reportgen", "run", project, "--out", "out"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": "broken"}, capture_output=True, text=True)
    assert (done.returncode, outputs("out")) == (1, [name for name in ALL if name != "report.pdf"])
    assert "apt install libpango" in done.stderr
    assert "out/report.html" in done.stderr


def test_a_folder_that_cannot_be_written_exits_1(cli, project):
    ran = cli("run", project, "--out", write("file", "") / "out", "--format", "json")
    assert (ran.code, "Nothing was written" in ran.err) == (1, True)


def test_long_work_shows_a_bar_on_a_terminal():
    script = (
        "import time\nfrom reportgen.runs.progress import progress_display\n"
        "with progress_display(False) as show:\n time.sleep(0.6); show('Scoring', 1, 2); time.sleep(0.3)"
    )
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, "-c", script], stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)
    assert b"50%" in os.read(ours, 10_000)


def test_help_and_import_load_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "reportgen", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "polars", "pydantic", "matplotlib", "weasyprint", "jinja2"}


def test_the_built_wheel_runs_the_demo_outside_the_checkout():
    shutil.copytree(ROOT, "source", ignore=shutil.ignore_patterns(".*", "*.egg-info", "reports", "build"))
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "build", "--quiet", "--python", sys.executable, "--out-dir", "dist", "source"], check=True)
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, "fresh"], check=True)
    subprocess.run([uv, "pip", "install", "--quiet", "--python", "fresh", *Path("dist").glob("*.whl")], check=True)
    shutil.rmtree("source")
    subprocess.run(["fresh/bin/reportgen", "demo"], check=True)
    assert outputs("reports/rain") == ALL
