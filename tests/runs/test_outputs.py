"""An output folder holds one result, and no input is written over."""

import os
import shutil
import subprocess
import sys
import time
from datetime import datetime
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


@pytest.mark.parametrize("key", ["dir", "publish"])
@pytest.mark.parametrize("case", CASES)
def test_no_input_is_written_over(cli, case, key):
    keys = CASES[case]()
    write("report.yaml", keys | {"output": keys.get("output", {}) | {key: "here"}})
    before = everything()
    for command in (["run", "report.yaml", "--format", "md"], ["check", "report.yaml"]):
        cli(*command).fails_with("this input", "a folder of its own")
    assert everything() == before


@pytest.mark.parametrize("case", CASES)
def test_the_history_may_lie_beside_inputs_but_not_among_parts(cli, case):
    keys = CASES[case]()
    write("report.yaml", keys | {"output": keys.get("output", {}) | {"history": "here"}})
    before = everything()
    assert cli("run", "report.yaml", "--format", "md").code == (2 if "parts" in case else 0)
    assert before.items() <= everything().items()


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


@pytest.mark.parametrize(
    ("file", "path", "grid", "since"),
    [
        ("2024-12-01/2999-03-01.csv", "{date}/{horizon}.csv", {"date": "latest"}, "2024-12-01"),
        ("2024-12-01/m-2025-01-01.csv", "{date}/{model}.csv", {"date": "latest"}, "2024-12-01"),
        ("year=2024/month=12/day=20/p.csv", "year={year}/month={month}/day={day}/p.csv", {}, "2024-12-20"),
        ("2024-W09.csv", "{when}.csv", {"when": "latest"}, "2024-02-26"),
        ("2024-Q4.csv", "{when}.csv", {"when": "latest"}, "2024-10-01"),
        ("2024-12-31T23:00:00-08:00.csv", "{when}.csv", {"when": "latest"}, "2025-01-01T07:00Z"),
        ("2020-01-01.csv", "{train_until}.csv", {}, None),
    ],
)
def test_which_dates_are_the_datas(run, file, path, grid, since):
    write(file, FRAME.to_csv())
    then = datetime.fromisoformat(since).timestamp() if since else time.time()
    assert age(run(config(path, grid=grid, gates="age_days <= 2"))) == pytest.approx(
        (time.time() - then) / 86_400, abs=0.01
    )


def test_a_date_that_every_run_logged(run):
    write("a/p.csv", FRAME.to_csv())
    write("a/params.json", f'{{"date": "{days_ago(13)}"}}')
    assert 12.9 < age(run(config("*/p.csv", {"params_from": "params.json"}, gates="age_days <= 2"))) < 14.1


def test_only_files_that_reportgen_wrote_are_removed(run):
    write("p.csv", FRAME.to_csv())
    run(config(), formats="html,pdf,json,csv,md")
    Path("out/.result").unlink()  # as an older release leaves the folder
    run(config(title="Another"), formats="csv")
    assert shown("out") == {"settings.csv", "rule.json"}
    mine = {
        name: write(f"out/{name}", "# mine\n") for name in ("summary.md", "report.pdf", "results.json", "report.html")
    }
    run(config(title="A third"), formats="csv")
    assert [path.read_text() for path in mine.values()] == ["# mine\n"] * 4


def test_inputs_that_the_grid_passes_over_are_safe_too(run, cli):
    for rate in (1, 2):
        write(f"{rate}/p.csv", FRAME.to_csv())
        write(f"{rate}/results.json", f'{{"lr": {rate}}}')
        write(f"{rate}/settings.csv", FRAME.rename_axis("rank").to_csv())
    before = everything()
    for source in (
        config("*/p.csv", {"params_from": "results.json"}, grid={"lr": [2]}),
        config("{d}/settings.csv", grid={"d": "latest"}),
    ):
        cli("run", write("report.yaml", source), "--out", "1").fails_with("written over this input")
    assert everything() == before
    assert run(config("1/settings.csv", output={"history": "1"})).code == 0
