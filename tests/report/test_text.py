"""What users wrote stays text, everywhere."""

import csv
import html

import pdfplumber
import pytest
from helpers import config, sweep, write


@pytest.mark.parametrize("text", ["<script>x", "{{ 7*7 }}", "$x$", "=1+1", "_é&amp;", "雨天", "`a`*b*"])
def test_text_appears_as_typed(run, text):
    y, scores = sweep([2, 1])
    for name, s in zip((text, "other"), scores, strict=True):
        write(f"m/{name}.csv", {"y": [text if each else "no" for each in y], "s": s})
    ran = run(config("m/{model}.csv", {"positive": text}, title=f"On {text}"), formats="html,pdf,csv,md,json")
    assert ran.results["recommendation"]["params"] == {"model": text}
    page = (ran.folder / "report.html").read_text()
    assert "<script>x" not in page
    for phrase in (f">On {text}</h1>", f"Use {text}, and predict {text} when", f">#1 {text}</text>"):
        assert phrase in html.unescape(page)
    with pdfplumber.open(ran.folder / "report.pdf") as pdf:
        first = pdf.pages[0].extract_text(x_tolerance=1.5, use_text_flow=True)
    assert f"On {text}" in first
    assert f"#1 {text}" in first
    with open(ran.folder / "settings.csv", encoding="utf-8-sig") as file:
        assert not any(cell.startswith(("=", "+", "@")) for row in csv.reader(file) for cell in row)
    assert "<script" not in (ran.folder / "summary.md").read_text().replace("\\<", "")
