"""The layout of awkward reports, read back from the PDF."""

from pathlib import Path

import numpy as np
import pdfplumber
import pdfplumber.structure
import pytest
from awkward import AWKWARD
from helpers import config, sweep, write

import reportgen

DEMO = Path(__file__).parents[2] / "configs" / "rain.yaml"
SIDE, TOP, BOTTOM = 48, 50, 48


def overlapping(page):
    """Pairs of characters whose boxes, less their empty margins, intersect."""
    characters = [each for each in page.chars if each["text"].strip()]
    boxes = np.array([(each["x0"], each["top"], each["x1"], each["bottom"]) for each in characters])
    middle, reach = (boxes[:, :2] + boxes[:, 2:]) / 2, 0.3 * (boxes[:, 2:] - boxes[:, :2])
    touch = (abs(middle[:, None] - middle) < reach[:, None] + reach).all(axis=2)
    return [(characters[a]["text"], characters[b]["text"], boxes[a].round()) for a, b in np.argwhere(np.triu(touch, 1))]


def check_layout(path):
    with pdfplumber.open(path) as pdf:
        first = pdf.pages[0].extract_text()
        assert "What each choice catches" in first
        assert "coin flip" in pdf.pages[0].extract_text(x_tolerance=1.5, use_text_flow=True)
        for page in pdf.pages:
            body = [each for each in page.chars if TOP - 6 < each["top"] < page.height - BOTTOM]
            assert overlapping(page) == []
            assert [each["text"] for each in page.chars if each["x0"] < SIDE or each["x1"] > page.width - SIDE] == []
            assert not page.images
            assert f"{page.page_number} / {len(pdf.pages)}" in page.extract_text()
            last = max(body, key=lambda each: each["bottom"])
            assert last["size"] < 12, "a heading is stranded"
            assert page is pdf.pages[-1] or last["bottom"] > 0.55 * page.height, "a page is half empty"
        return len(pdf.pages)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_reports(name):
    paper = ["A4", "Letter"][len(name) % 2]
    html, pdf = reportgen.render(
        reportgen.evaluate(AWKWARD[name]() | {"output": {"paper": paper}}), "out", ["html", "pdf"]
    )
    assert check_layout(pdf) <= 12
    assert html.stat().st_size < 3_000_000


@pytest.mark.parametrize(("paper", "width"), [("a4", 595), ("letter", 612)])
def test_the_demo(cli, paper, width):
    cli("run", DEMO, "--out", "out", "--set", f"output.paper={paper}")
    assert check_layout("out/report.pdf") <= (5 if paper == "a4" else 6)
    with pdfplumber.open("out/report.pdf") as pdf:
        assert round(pdf.pages[0].width) == width
        assert pdf.pages[2].crop((0, 0, 500, TOP - 6)).extract_text() == "Will it rain tomorrow in Seattle?"
        figures = [own.alt_text for own in pdfplumber.structure.PDFStructTree(pdf).find_all("Figure")]
        assert len(figures) > 8
        assert all(figures)
        assert figures[0].startswith("ROC curves of 12 settings")
        assert "Glossary" in [title for _, title, *_ in pdf.doc.get_outlines()]
    page = Path("out/report.html").read_text()
    assert len(page.encode()) < 1_000_000
    assert "2014-03-17" not in page
    assert str(DEMO.parent) not in page


def test_a_thousand_long_names_still_fit_in_3_mb():
    y, scores = sweep([1.5] * 1000, rows=300)
    names = ["|".join(f"{part}{number:039}" for part in "abcdef") for number in range(1000)]
    write("p.parquet", {"y": y} | dict(zip(names, scores, strict=True)))
    source = config("p.parquet", {"score": "|".join(f"{{parameter_{part}}}" for part in "abcdef")})
    (html,) = reportgen.render(reportgen.evaluate(source), "out", ["html"])
    assert html.stat().st_size < 3_000_000
