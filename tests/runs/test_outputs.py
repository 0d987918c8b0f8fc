"""An output folder holds one result, and no input is written over."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from helpers import config, night, sweep, write

import reportgen

Y, (S,) = sweep([2])
FRAME = pd.DataFrame({"y": Y, "s": S})
NIGHTLY = config("days/{date}/d{depth}.csv", grid={"date": "latest"}, output={"publish": "site"})


def shown(folder):
    return {path.name for path in Path(folder).glob("[!.]*.*")}


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.name != "report.yaml"}


def predictions_named(name):
    write(f"here/{name}", FRAME.to_json() if name.endswith("json") else FRAME.to_csv())
    return config(f"here/{name}")


def labels():
    write("p.csv", {"s": S})
    write("here/settings.csv", {"y": Y})
    return config(predictions={"labels_from": "here/settings.csv"})


def parameters():
    write("here/p.csv", FRAME.to_csv())
    write("here/results.json", '{"depth": 2}')
    return config("*/p.csv", {"params_from": "results.json"})


def points():
    return {"points": {"path": predictions_named("settings.csv")["predictions"]["path"], "features": ["y", "s"]}}


def template():
    write("here/report.html", "")
    return predictions_named("p.csv") | {"output": {"templates": "here"}}


def through_a_link():
    predictions_named("results.json")
    Path("linked.json").symlink_to("here/results.json")
    return config("linked.json")


def left_out_by_the_grid():
    write("there/results.json", FRAME.to_json())
    return predictions_named("results.json") | config("{run}/results.json", grid={"run": ["there"]})


def a_folder_of_parts():
    return predictions_named("part-0.csv") | config("here")


CASES = {
    **{name: lambda name=name: predictions_named(name) for name in ("results.json", "settings.csv", "rule.json")},
    **{
        make.__name__: make
        for make in (labels, parameters, points, template, through_a_link, left_out_by_the_grid, a_folder_of_parts)
    },
}


@pytest.mark.parametrize("key", ["dir", "publish", "history"])
@pytest.mark.parametrize("case", CASES)
def test_no_input_is_written_over(cli, case, key):
    keys = CASES[case]()
    write("report.yaml", keys | {"output": keys.get("output", {}) | {key: "here"}})
    before = everything()
    for command in (["run", "report.yaml", "--format", "md"], ["check", "report.yaml"]):
        cli(*command).fails_with("this input", "a folder of its own")
    assert everything() == before


def test_render_writes_over_no_input():
    results = reportgen.evaluate(predictions_named("results.json"), figures=False)
    with pytest.raises(reportgen.InputError, match="written over this input"):
        reportgen.render(results, "here", ["md"])
    assert shown("here") == {"results.json"}


def test_a_report_may_stand_beside_its_inputs(cli):
    write("a.csv", FRAME.to_csv())
    write("report.yaml", config("{model}.csv", grid={"model": ["a"]}))
    for _ in range(2):
        assert cli("run", "report.yaml", "--out", ".", "--format", "csv,json").code == 0


def test_outputs_of_another_result_are_removed_and_those_of_the_same_stay(run):
    night("2027-01-01")
    write("out/notes.txt", "mine")
    run(NIGHTLY, formats="pdf,csv")
    run(NIGHTLY, formats="json")
    assert shown("out") - {"notes.txt"} == shown("site") == {"report.pdf", "settings.csv", "results.json", "rule.json"}
    night("2027-01-02")
    run(NIGHTLY, formats="html,json")
    assert shown("out") == shown("site") | {"notes.txt"} == {"report.html", "results.json", "rule.json", "notes.txt"}
    reportgen.render(reportgen.evaluate_scores(Y, S, figures=False), "out", ["md"])
    assert shown("out") == {"summary.md", "rule.json", "notes.txt"}


@pytest.mark.parametrize("slow_out", ["out", "elsewhere"])
def test_a_slow_run_does_not_replace_a_later_ones_report(run, webhook, slow_out):
    night("2027-01-01")
    write("report.yaml", NIGHTLY | {"notify": {"urls": "${HOOK}"}})
    script = (
        "import sys, reportgen.runs.run as run, reportgen.cli as cli; render = run.render_files\n"
        "def slowly(*arguments): print('ready', flush=True); sys.stdin.read(); return render(*arguments)\n"
        "run.render_files = slowly; cli.main()"
    )
    command = [sys.executable, "-c", script, "run", "report.yaml", "--out", slow_out, "--format", "json,md"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as slow:
        assert slow.stdout.readline() == "ready\n"
        night("2027-01-02")
        run(NIGHTLY | {"notify": {"urls": "${HOOK}"}})
        _, told = slow.communicate()
    assert (slow.returncode, "that one stands" in told, len(webhook)) == (0, True, 1)
    for folder in ("out", "site"):
        assert shown(folder) == {"results.json", "rule.json"}
        assert '"period": "2027-01-02"' in Path(folder, "results.json").read_text()
    assert len(list(Path().glob("*/history/*.json"))) == 2


def test_a_later_run_on_an_earlier_date_is_meant(run):
    for date in ("2027-01-01", "2027-01-02"):
        night(date)
    run(NIGHTLY)
    shutil.rmtree("days/2027-01-02")
    assert run(NIGHTLY).results["period"] == "2027-01-01"


def days_ago(days, form="%Y-%m-%d"):
    return time.strftime(form, time.localtime(time.time() - days * 86_400))


def age(ran):
    return ran.results["gates"][0]["value"]


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%Y%m%d", "%d-%b-%Y"])
@pytest.mark.parametrize(
    ("grid", "keys"), [("latest", {}), ({"skip": 1}, {}), ({"last": 2}, {}), ("auto", {"fold": "date"})]
)
def test_age_counts_from_the_newest_date_in_the_data(run, form, grid, keys):
    dates = [days_ago(days, form) for days in (20, 13)]
    write("p.csv", pd.concat(FRAME.assign(date=date) for date in dates).to_csv())
    for date in dates:
        write(f"{date}/p.csv", FRAME.to_csv())
    for path in ("p.csv", "{date}/p.csv"):
        ran = run(config(path, keys, grid={"date": grid}, gates="age_days <= 2"))
        assert 12.9 < age(ran) < 14.1
        assert ran.decided == ("hold", ["age_days"], 3)


def test_numbers_that_are_no_dates_leave_the_files_own_time(run):
    for name in ("2024/20240101", "2025/20240102"):
        os.utime(write(f"{name}.csv", FRAME.to_csv()), (time.time() - 3 * 86_400,) * 2)
    ran = run(config("{run}/{size}.csv", grid={"run": "latest"}, gates="age_days <= 5"))
    assert age(ran) == pytest.approx(3, abs=0.01)
