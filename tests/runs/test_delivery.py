from email import message_from_bytes
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller
from helpers import config, free_port, night, write

SOURCE = config("days/2024-03-01/d{depth}.csv")


@pytest.fixture(autouse=True)
def data():
    night("2024-03-01")


def test_mail_has_the_summary_and_the_pdf(run, monkeypatch):
    received = []

    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            received.append(message_from_bytes(envelope.content))
            return "250 OK"

    server = Controller(Inbox(), hostname="127.0.0.1", port=free_port())
    server.start()
    try:
        monkeypatch.setenv("MAIL", f"mailto://127.0.0.1:{server.port}?from=bot@example.com&to=team@example.com")
        ran = run(SOURCE | {"title": "<b>Rain</b>\nBcc: x@example.com", "notify": {"urls": ["${MAIL}"]}}, formats="pdf")
    finally:
        server.stop()
    assert ran.code == 0, ran.err
    (mail,) = received
    parts = {part.get_content_type(): part.get_payload(decode=True) for part in mail.walk()}
    assert (mail["Bcc"], b"Use depth = 2" in parts["text/plain"]) == (None, True)
    assert parts["application/pdf"] == Path("out/report.pdf").read_bytes()


def test_on_failure_means_bad_input_and_a_bad_config_too(run, webhook):
    source = SOURCE | {"notify": {"urls": "${HOOK}", "when": "failure"}}
    assert (run(source).code, webhook) == (0, [])
    run(source | {"recomend": {}}).fails_with("recomend")
    run(source, "--set", "predictions.score=nope").fails_with("nope")
    assert run(source | {"gates": "auc >= 0.99"}).code == 3
    assert [
        "recomend" in webhook[0]["message"],
        "nope" in webhook[1]["message"],
        "Failed: auc" in webhook[2]["message"],
    ] == [True] * 3


def test_a_failed_delivery_exits_1_keeps_the_report_and_tells_no_secret(run, monkeypatch):
    monkeypatch.setenv("HOOK", f"json://me:hunter2@127.0.0.1:{free_port()}/hunter2")
    monkeypatch.setenv("DAYS", str(Path("days").absolute()))
    monkeypatch.setenv("TEAM", "Weather")
    source = config("${DAYS}/2024-03-01/d{depth}.csv", title="${TEAM} ${HOOK} $${X}", notify={"urls": "${HOOK}"})
    ran = run(source, formats="json,html,md,csv")
    assert (ran.code, "Delivery failed" in ran.err, "out/report.html" in ran.out) == (1, True, True)
    assert "Weather ${HOOK} ${X}" in Path("out/report.html").read_text()
    written = b"".join(path.read_bytes() for path in Path("out").rglob("*") if path.is_file())
    assert b"hunter2" not in written + (ran.out + ran.err).encode()
    assert '"${DAYS}/2024-03-01/d1.csv"' in Path("out/results.json").read_text()


@pytest.mark.parametrize(
    ("keys", "phrase"),
    [({"notify": {"urls": "${NOT_SET}"}}, "NOT_SET is not set"),
     ({"notify": {"urls": "nope://hunter2"}}, "does not know"),
     ({"notify": ["json://hunter2"]}, "notify"), ({"recommend": {"by": "${TOKEN}"}}, "${TOKEN}")],
)  # fmt: skip
def test_errors_in_the_config_tell_no_secret(run, monkeypatch, keys, phrase):
    monkeypatch.setenv("TOKEN", "hunter2")
    ran = run(SOURCE | keys)
    ran.fails_with(phrase)
    assert "hunter2" not in ran.err


def test_news_that_did_not_arrive_is_followed_up(run, webhook):
    source = SOURCE | {"gates": "auc >= 0.99", "notify": {"urls": "${HOOK}", "when": "change"}}
    assert run(source, "--set", f"notify.urls=json://127.0.0.1:{free_port()}").code == 1
    assert (run(SOURCE | {"notify": source["notify"]}).code, len(webhook)) == (0, 1)


def test_no_id_or_folder_reaches_a_message_or_a_report(run, webhook):
    path = write("days/2024-03-01/d3.csv", "id,y,s\npatient7,1,2\npatient7,0,1\n").absolute()
    source = config(f"{path.parent}/d{{depth}}.csv", {"id": "id"}, notify={"urls": "${HOOK}"})
    run(source).fails_with("patient7")
    assert run(source, "--set", "predictions.on_error=skip", formats="html").code == 0
    for text in (webhook[0]["message"], Path("out/report.html").read_text()):
        assert ("already used at d3.csv:2" in text, "patient7" in text, str(path.parent) in text) == (
            True,
            False,
            False,
        )
