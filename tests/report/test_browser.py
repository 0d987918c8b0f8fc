"""The page in real browsers."""

import csv
import io
from pathlib import Path

import numpy as np
import pdfplumber
import polars as pl
import pytest
from awkward import AWKWARD
from axe_playwright_python.sync_playwright import Axe
from helpers import classified, config, sweep, tally, write
from pages import downloaded, readout
from PIL import Image

import reportgen

CONFIGS = Path(__file__).parents[2] / "configs"
NARROW = {"viewport": {"width": 390, "height": 740}}
PHONE = NARROW | {"has_touch": True, "is_mobile": True}
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("svg text")]
  .filter((text) => text.getBoundingClientRect().width)
  .map((text) => [parseFloat(getComputedStyle(text).fontSize), text.getScreenCTM()])
  .map(([size, { a, b }]) => size * Math.hypot(a, b)))"""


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
        rows = csv.DictReader(io.StringIO(downloaded(page, "download").lstrip("\ufeff")))
        assert [(row["k"], row["features"]) for row in rows] == [("5", count) for count in "4321"]
        assert page.get_attribute("#ranking th:has-text('AUC')", "aria-sort") == "descending"
        page.click("#ranking th button:has-text('AUC')")
        assert page.locator("#ranking tbody tr:visible td:nth-child(3)").all_text_contents() == list("1234")
        assert readout(page)[0] == "k=5, features=4"


def test_the_ranking_sorts_by_value_and_from_the_top(opened):
    y, (s,) = sweep([3], 4000)
    noise = np.random.default_rng(1).normal(size=4000)
    scores = {f"s{n}": s + 0.002 * (7 * n % 40) * noise for n in range(40)}
    write("p.parquet", {"y": y} | scores)
    source = config("p.parquet", {"score": "s{n}"})
    aucs = {str(own["params"]["n"]): own["auc"]["value"] for own in reportgen.evaluate(source).to_dict()["settings"]}
    with opened(source) as page:
        assert "↕" in page.evaluate(
            "getComputedStyle(document.querySelector('#ranking th + th button'), '::after').content"
        )
        page.evaluate("document.querySelector('#ranking .table').scrollTop = 300")
        page.click("#ranking th button:has-text('AUC')")
        listed = [aucs[name] for name in page.locator("#ranking tbody td:nth-child(2)").all_text_contents()]
        assert listed == sorted(listed, reverse=True)
        assert len({f"{auc:.3f}" for auc in listed}) < 3
        assert page.evaluate("document.querySelector('#ranking .table').scrollTop") == 0


def test_the_controls_and_the_counts_never_part(opened):
    with opened(CONFIGS / "rain.yaml") as page:
        page.select_option("#setting", label="k=5, features=1")
        before = int(page.input_value("#slider"))
        page.locator("#plot").scroll_into_view_if_needed()
        page.focus("#slider")
        box = page.locator("#recommended-point").bounding_box()
        page.mouse.move(box["x"] + 8, box["y"] + 8)
        assert readout(page)[0] == "k=25, features=4"
        page.keyboard.press("ArrowRight")
        assert (readout(page)[0], int(page.input_value("#slider"))) == ("k=5, features=1", before + 1)
        page.click("#back")
        page.click("#back")
        assert int(page.input_value("#slider")) == before - 1
        assert_matches_the_file(page)
        page.click("#copy")
        page.wait_for_selector("#status:not(:empty)")
        page.click("#forward")
        assert page.text_content("#status") == ""


@pytest.mark.parametrize("way", ["reload", "back"])
def test_a_page_that_is_come_back_to_names_the_setting_that_it_counts(opened, way):
    with opened(CONFIGS / "rain.yaml") as page:
        if way == "back" and page.context.browser.browser_type.name == "firefox":
            pytest.skip("Playwright loses track of a page that Firefox keeps whole in its cache")
        page.select_option("#setting", label="k=5, features=1")
        page.click("#forward")
        if way == "back":
            page.goto("about:blank")
            page.go_back()
        else:
            page.reload()
        assert page.text_content("#setting option:checked") == readout(page)[0]
        assert_matches_the_file(page)


def test_the_curves_are_named_and_carry_thresholds(opened):
    with opened(CONFIGS / "rain.yaml") as page:
        page.select_option("#setting", label="k=125, features=1")
        assert page.locator("#marks .name").all_text_contents() == [
            "Recommended: k=25, features=4",
            "Your choice: k=125, features=1",
        ]
        for kind in ("chosen", "recommended"):
            assert sum(text.startswith("≥ ") for text in page.locator(f"#marks text.{kind}").all_text_contents()) >= 3


def test_a_point_outside_the_corner_is_not_drawn_in_it(opened):
    with opened(AWKWARD["nearly_perfect"]()) as page:
        page.press("#slider", "End")
        assert (page.locator("#chosen-point").count(), page.is_visible("#outside")) == (0, True)
        page.uncheck("#zoom")
        assert (page.get_attribute("#chosen-point", "cx"), page.is_visible("#outside")) == ("380", False)


def test_answers_are_dots_and_empty_filters_leave_no_counts(opened):
    y, scores = sweep([1, 2, 1.5])
    write(
        "p.csv", {"y": y} | {name: 1 * (s > 0.7) for name, s in zip(["a1_b1", "a1_b2", "a2_b1"], scores, strict=True)}
    )
    with opened(config(predictions={"score": None, "predicted": "a{a}_b{b}"})) as page:
        assert page.get_attribute("#plot .dots", "d").count("M") == 3
        for menu in (0, 1):
            page.select_option(f"#filters select >> nth={menu}", label="2")
        assert (set(readout(page)), page.text_content("#snippet"), page.is_disabled("#copy")) == ({""}, "", True)
        assert page.text_content("#status") == "No setting has all of these values."
        page.click("#reset")
        assert readout(page) == readout(page, 3)


def test_curves_that_are_left_out_are_owned_to(opened):
    write("p.parquet", {"y": classified(3, 1)[0]} | {f"s{n}": classified(3, 1 + n / 4)[1] for n in range(5)})
    with opened(config("p.parquet", {"score": "s{n}"}, recommend={"predict": "each"})) as page:
        assert "Only the leading 3 of the 5 settings have curves here." in page.text_content("#explore")


@pytest.mark.usefixtures("chromium_only")
def test_a_scroll_that_starts_on_the_chart_keeps_the_choice_and_a_tap_does_not(opened):
    with opened(CONFIGS / "rain.yaml", **PHONE) as page:
        page.locator("#plot").scroll_into_view_if_needed()
        before, box, top = readout(page), page.locator("#plot").bounding_box(), page.evaluate("scrollY")
        session = page.context.new_cdp_session(page)
        for kind, moved in (
            ("touchStart", 0),
            *(("touchMove", step) for step in range(20, 120, 20)),
            ("touchEnd", None),
        ):
            points = [] if moved is None else [{"x": box["x"] + 300, "y": box["y"] + 200 - moved}]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        assert (readout(page), page.evaluate("scrollY") > top) == (before, True)
        page.tap("#plot", position={"x": 300, "y": 30})
        assert readout(page) != before


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]


@pytest.mark.parametrize(
    "name", ["everything_at_once", "long_names", "long_class_names", "infeasible", "swept_answers", "a_review_zone"]
)
def test_on_a_phone_nothing_sticks_out_and_all_can_be_read(opened, name):
    with opened(AWKWARD[name](), **NARROW) as page:
        page.add_style_tag(content="html { scrollbar-width: none }")  # as on a phone
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.evaluate(SMALLEST_TEXT) >= 11
        page.evaluate("document.querySelector('#ranking .table').scrollLeft = 500")
        assert 0 <= page.locator("#ranking tbody td").first.bounding_box()["x"] < 100
        assert serious_faults(page) == []


@pytest.mark.usefixtures("chromium_only")
@pytest.mark.parametrize("name", ["twelve_settings", "infeasible"])
def test_the_dark_theme_has_dark_figures_and_enough_contrast(opened, name):
    with opened(AWKWARD[name]() | {"gates": ["auc > 0.5", "auc > 0.99"]}, color_scheme="dark") as page:
        for part in ("#ranking", ".main .art"):
            assert np.median(Image.open(io.BytesIO(page.locator(part).screenshot())).convert("L")) < 50
        assert serious_faults(page) == []


@pytest.mark.parametrize("name", ["rain", "credit"])
def test_the_decision_and_the_curves_show_together_on_a_laptop(opened, name):
    with opened(CONFIGS / f"{name}.yaml", viewport={"width": 1280, "height": 800}) as page:
        assert page.locator(".headline").bounding_box()["y"] < page.locator(".main .art").bounding_box()["y"] < 450


@pytest.mark.usefixtures("chromium_only")
def test_the_browser_s_print_repeats_headings_and_strands_no_title(opened):
    y, scores = sweep(np.linspace(1, 2, 120))
    write("p.parquet", {"y": y} | {f"s{n}": s for n, s in enumerate(scores)})
    with (
        opened(config("p.parquet", {"score": "s{n}"})) as page,
        pdfplumber.open(io.BytesIO(page.pdf(format="A4"))) as pdf,
    ):
        ranked = [text for own in pdf.pages if (text := own.extract_text()).count("≥") > 15]
        assert len(ranked) > 1
        assert all("Threshold" in text for text in ranked)
        assert all(max(own.chars, key=lambda each: each["bottom"])["size"] < 12 for own in pdf.pages)


@pytest.mark.usefixtures("chromium_only")
def test_without_javascript_the_whole_report_reads(opened):
    with opened(AWKWARD["thousand_settings"](), java_script_enabled=False) as page:
        assert not page.is_visible("#explore")
        assert page.locator("#ranking tbody tr").count() == 1000
        assert page.locator("figure").count() == page.locator("[role=img][aria-label] > svg:visible").count() > 8
