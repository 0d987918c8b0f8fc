"""Whatever stops a run, it ends in bounded time, with a message and a notice."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from apprise.plugins import discord, pagerduty, pushover
from filelock import FileLock
from helpers import config, night, write

from reportgen.report import pdf
from reportgen.runs import writing

SOURCE = config("days/2024-03-01/d{depth}.csv", notify={"urls": "${HOOK}", "when": "failure"})


@pytest.fixture(autouse=True)
def data():
    night("2024-03-01")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_during_a_read_that_hangs(run, webhook, stop):
    run(SOURCE)
    before = Path("out/results.json").read_bytes()
    os.mkfifo("days/2024-03-01/d3.csv")
    command = [sys.executable, "-m", "reportgen", "run", "report.yaml", "--out", "out"]
    with (
        subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(stop, 0)
        ) as running,
        open("days/2024-03-01/d3.csv", "w"),
    ):
        running.send_signal(stop)
        assert running.wait(30) == -stop
        assert running.stderr.read() == f"Error: reportgen was stopped ({stop.name}).\n"
    assert [notice["message"] for notice in webhook] == [f"Error: reportgen was stopped ({stop.name})."]
    assert Path("out/results.json").read_bytes() == before


def test_a_signal_that_lands_on_the_thread_that_hangs():
    script = """if True:
        import signal, time, reportgen.cli, reportgen.sources.files
        reportgen.sources.files.File.hashed = lambda file: (time.sleep(0.2), signal.raise_signal(15), time.sleep(99))
        reportgen.cli.main()"""
    write("report.yaml", config("days/2024-03-01/d1.csv"))
    ran = subprocess.run([sys.executable, "-c", script, "run", "report.yaml"], capture_output=True, timeout=30)
    assert (ran.returncode, ran.stderr) == (-signal.SIGTERM, b"Error: reportgen was stopped (SIGTERM).\n")


def test_a_lock_that_is_never_freed(run, webhook, monkeypatch):
    monkeypatch.setattr(writing, "LOCK_WITHIN", 1)
    with FileLock("out/.lock"):
        ran = run(SOURCE | {"notify": {"urls": "${HOOK}", "when": "change"}})
    assert (ran.code, "Waiting up to" in ran.err, "has held this lock" in ran.err) == (1, True, True)
    assert "has held this lock" in webhook[0]["message"]


@pytest.mark.parametrize(("fate", "told"), [(signal.SIGKILL, "stopped"), (signal.SIGSTOP, "took over")])
def test_the_pdfs_process_dies_or_hangs(run, webhook, monkeypatch, fate, told):
    run(SOURCE, formats="pdf")
    night("2024-03-01", rows=900)
    send = pdf.SecondPrinter.send
    monkeypatch.setattr(pdf, "PDF_WITHIN", 2 if fate == signal.SIGSTOP else 100)
    monkeypatch.setattr(
        pdf.SecondPrinter, "send", lambda own, *page: own._companion.process.send_signal(fate) or send(own, *page)
    )
    ran = run(SOURCE, formats="pdf,html,json")
    assert (ran.code, f"makes the PDF {told}" in ran.err, "Traceback" in ran.err) == (1, True, False)
    assert {path.name for path in Path("out").glob("[!.]*.*")} == {"report.html", "results.json", "rule.json"}
    assert webhook[0]["message"].startswith("Use depth = 2")
    assert f"makes the PDF {told}" in webhook[0]["message"]


@pytest.mark.parametrize(
    ("notify", "phrase"),
    [
        ({"urls": ["${NOT_SET}", "${HOOK}"]}, "NOT_SET is not set"),
        ({"urls": ["nope://x", "${HOOK}"]}, "does not know this URL"),
        ({"urls": "${HOOK}", "when": "failures"}, "notify.when"),
        ({"urls": "${HOOK}", "wen": "always"}, "unknown key"),
    ],
)
def test_a_fault_under_notify_is_told_to_the_urls_that_work(run, webhook, notify, phrase):
    run(SOURCE | {"notify": notify}).fails_with(phrase)
    assert phrase in webhook[0]["message"]


def test_a_url_that_fails_does_not_stop_the_next(run, webhook):
    ran = run(SOURCE | {"notify": {"urls": ["json://127.0.0.1:9", "${HOOK}"]}})
    assert (ran.code, "notify URL 1 (JSON)" in ran.err, len(webhook)) == (1, True, 1)


@pytest.mark.parametrize(
    ("service", "url", "text", "limit"),
    [
        (discord.NotifyDiscord, f"discord://{'1' * 18}/{'t' * 64}", lambda sent: sent["content"], 2000),
        (pagerduty.NotifyPagerDuty, "pagerduty://abc@def", lambda sent: sent["payload"]["summary"], 1024),
        (pushover.NotifyPushover, f"pover://{'u' * 30}@{'t' * 30}", lambda sent: sent["message"], 1024),
    ],
    ids=["Discord", "PagerDuty", "Pushover"],
)
def test_a_notice_fits_its_service_with_the_decision_first(run, webhook, monkeypatch, service, url, text, limit):
    here = os.environ["HOOK"].replace("json://", "http://")
    if service is pagerduty.NotifyPagerDuty:
        monkeypatch.setattr(pagerduty, "PAGERDUTY_API_LOOKUP", dict.fromkeys(pagerduty.PAGERDUTY_API_LOOKUP, here))
    else:
        monkeypatch.setattr(service, "notify_url", here)
    gates = [f"auc >= 0.{bound}" for bound in range(100, 200)]
    ran = run(SOURCE | {"title": "Rain " * 400, "gates": gates, "notify": {"urls": url}})
    (sent,) = map(text, webhook)
    assert limit - 200 < len(sent) <= limit
    assert 0 <= sent.index(ran.out.splitlines()[0]) < 130


def test_a_fault_under_output_does_not_split_what_people_last_heard(cli, webhook, monkeypatch):
    source = SOURCE | {"notify": {"urls": "${HOOK}", "when": "change"}, "output": {"dir": "~out", "publish": "${SITE}"}}
    for site in ("site", "", "site", ""):
        monkeypatch.setenv("SITE", site)
        cli("run", write("report.yaml", source), "--format", "json")
    assert [notice["type"] for notice in webhook] == ["failure", "success", "failure"]


@pytest.mark.parametrize("during", ["reportgen.runs.run.open_config", "reportgen.runs.notify._sent"])
def test_a_signal_before_the_work_or_during_delivery(webhook, during):
    write("report.yaml", SOURCE | {"notify": {"urls": ["${HOOK}", "${HOOK}"]}})
    script = f"""if True:
        import signal, reportgen.cli, reportgen.runs.run
        usual, signals = {during}, [signal.SIGTERM]
        {during} = lambda *given: (signals and signal.raise_signal(signals.pop())) or usual(*given)
        reportgen.cli.main()"""
    ran = subprocess.run([sys.executable, "-c", script, "run", "report.yaml", "--format", "json"], capture_output=True)
    assert (ran.returncode, len(webhook)) == (-signal.SIGTERM, 2)
