"""The page in a real Chromium."""

import csv
import shutil
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pytest
import yaml
from awkward import AWKWARD
from axe_playwright_python.sync_playwright import Axe
from helpers import cells, config, sweep, tally, write
from playwright.sync_api import sync_playwright

import reportgen

CONFIGS = Path(__file__).parents[2] / "configs"
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def opened():
    """Opens a config's page, and fails on any console error or request."""

    @contextmanager
    def page_of(source, **context):
        (path,) = reportgen.render(reportgen.evaluate(source), "out", ["html"])
        url, faults = path.absolute().as_uri(), []
        with browser.new_context(**context) as session:
            page = session.new_page()
            page.on("console", lambda message: faults.append(message.text))
            page.on("pageerror", faults.append)
            page.on("request", lambda request: request.url == url or faults.append(request.url))
            page.goto(url)
            yield page
        assert faults == []

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield page_of


def readout(page, column=2):
    return page.locator(f"#readout tbody td:nth-child({column})").all_text_contents()


def assert_matches_the_file(page):
    name, threshold, tp, fn, fp, tn, recall, *_ = readout(page)
    k, features = (part.partition("=")[2] for part in name.split(", "))
    raw = pl.read_csv(CONFIGS / "data" / "rain" / f"k{k}_features{features}.csv")
    cut = {"flag none": 9, "flag all": -9}.get(threshold) or float(threshold.removeprefix("≥ "))
    expected = tally(raw["tomorrow"] == "rain", raw["score"] >= cut)
    assert tuple(map(int, (tp, fp, fn, tn))) == expected
    assert float(recall[:-1]) == pytest.approx(100 * expected[0] / (expected[0] + expected[2]), abs=0.05)


def test_the_slider_shows_the_counts_of_the_raw_file(opened):
    with opened(CONFIGS / "rain.yaml") as page:
        recommended = readout(page, 3)
        assert readout(page) == recommended
        for name in ("k=25, features=4", "k=5, features=1"):
            page.select_option("#setting", label=name)
            page.press("#slider", "Home")
            for _ in range(int(page.get_attribute("#slider", "max")) + 1):
                assert_matches_the_file(page)
                page.press("#slider", "ArrowRight")
            assert (readout(page)[:2], readout(page, 3)) == ([name, "flag all"], recommended)


def test_the_table_and_the_figure_follow_each_other(opened):
    with opened(CONFIGS / "rain.yaml") as page:
        page.click("#ranking tr:has(td:nth-child(2):text-is('5') + td:text-is('1'))")
        assert readout(page)[0] == "k=5, features=1"
        page.locator("#plot").scroll_into_view_if_needed()
        box = page.locator("#recommended-point").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        assert readout(page) == readout(page, 3)
        page.mouse.move(0, 0)
        assert readout(page)[0] == "k=5, features=1"
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 90, y - 50, steps=4)
        page.mouse.up()
        assert page.locator("#ranking [aria-current] td").all_text_contents()[:2] == ["25", "4"]
        assert readout(page)[0] == "k=25, features=4"
        assert readout(page)[1] != readout(page, 3)[1]
        assert_matches_the_file(page)


def test_filter_sort_and_download(opened):
    with opened(CONFIGS / "rain.yaml") as page:
        page.select_option("#filters select >> nth=0", label="5")
        page.click("#ranking th button:has-text('AUC')")
        with page.expect_download() as download:
            page.click("#download")
        with open(download.value.path(), encoding="utf-8-sig") as file:
            settings = [(row["k"], row["features"]) for row in csv.DictReader(file)]
        assert settings == [("5", count) for count in "1234"]
        assert page.locator("#ranking tbody tr:visible td:nth-child(3)").all_text_contents() == list("1234")
        assert readout(page)[0] == "k=5, features=4"


def test_the_copied_block_reproduces_the_point(opened):
    y, scores = sweep([2, 1, 1.5])
    write("p.csv", {"y": y, "a": scores[0], "b_1": scores[1], "b_2": scores[2]})
    source = {
        "predictions": [
            config()["predictions"] | {"name": name, "score": score} for name, score in (("a", "a"), ("b", "b_{n}"))
        ]
    }
    with opened(source, permissions=["clipboard-read", "clipboard-write"]) as page:
        page.select_option("#setting", label="b, n=1")
        page.fill("#slider", "100")
        page.click("#copy")
        page.wait_for_selector("#status:text-is('Copied.')")
        block, (_, _, tp, fn, fp, tn, *_) = (
            yaml.safe_load(page.evaluate("navigator.clipboard.readText()")),
            readout(page),
        )
    chosen = reportgen.evaluate(source | block).to_dict()["recommendation"]
    assert (chosen["name"], cells(chosen["point"])) == ("b, n=1", tuple(map(int, (tp, fp, fn, tn))))


@pytest.mark.parametrize("name", ["everything_at_once", "long_names", "thirty_classes", "infeasible", "swept_answers"])
def test_on_a_phone_nothing_sticks_out_and_axe_finds_nothing_serious(opened, name):
    with opened(AWKWARD[name](), **PHONE) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        before = readout(page)
        page.tap("#plot", position={"x": 300, "y": 30})
        assert readout(page) != before
        found = Axe().run(page).response["violations"]
        assert [
            (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
        ] == []


def test_without_javascript_the_whole_report_reads(opened):
    with opened(AWKWARD["thousand_settings"](), java_script_enabled=False) as page:
        assert not page.is_visible("#explore")
        assert page.locator("#ranking tbody tr").count() == 1000
        assert page.locator("figure").count() == page.locator("[role=img][aria-label] > svg:visible").count() > 8
