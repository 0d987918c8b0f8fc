import pdfplumber
import pytest
from helpers import config, sweep, write
from matplotlib.figure import Figure

import reportgen

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><text y="20">ACME</text></svg>'


@pytest.fixture
def branded(run):
    y, (s,) = sweep([1.5])
    write("p.csv", {"y": y, "s": s})
    return lambda formats="html", **output: run(config(output=output), formats=formats)


def test_a_logo_an_accent_and_fewer_sections_need_no_template(branded):
    write("logo.svg", LOGO)
    ran = branded("html,pdf", logo="logo.svg", accent="#7A1FA2", omit=["glossary", "views"])
    page = (ran.folder / "report.html").read_text()
    assert ('stroke="#7a1fa2"' in page, "#0b5cad" in page, "Glossary" in page) == (True, False, False)
    with pdfplumber.open(ran.folder / "report.pdf") as pdf:
        assert "ACME" in pdf.pages[0].extract_text()


def test_a_pale_accent_is_darkened_for_text(branded):
    page = (branded(accent="ff0").folder / "report.html").read_text()
    assert ("solid #ffff00" in page, "color: #ffff00" in page) == (True, False)


@pytest.mark.parametrize("first_line", ["", '{% extends "base.html" %}'])
def test_blocks_and_styles_are_laid_over_the_rest(branded, first_line):
    blocks = "{% block footer %}<p>Internal: {{ verdict.label }}</p>{% endblock %}"
    blocks += "{% block matrix %}<p>Hi</p>{{ super() }}{% endblock %}"
    write("mine/report.html", f"{first_line}\n{blocks}")
    write("mine/style.css", "h1 > b { color: teal }")
    page = (branded(templates="mine").folder / "report.html").read_text()
    for phrase in ("Internal: Recommendation", "<p>Hi</p>", "Confusion matrix", "h1 > b { color: teal }", ".verdict {"):
        assert phrase in page


@pytest.mark.parametrize(
    ("body", "phrase"),
    [("{% block footer %}{{ verdict.nope }}{% endblock %}", "nope"),
     ("{% block footer %}{{ 1 / 0 }}{% endblock %}", "Zero"),
     ("{% blok footer %}", "blok"), ("{% block foter %}{% endblock %}", "'footer'")],
)  # fmt: skip
def test_a_template_error_names_its_file_and_line(branded, body, phrase):
    write("mine/report.html", f"{{# ours #}}\n\n{body}")
    ran = branded(templates="mine")
    ran.fails_with("mine/report.html:3", phrase)
    assert not ran.folder.exists()


def test_a_template_cannot_pull_a_file_into_the_pdf(branded):
    write(
        "mine/report.html",
        f'{{% block footer %}}<img src="{write("private.svg", LOGO).absolute().as_uri()}">{{% endblock %}}',
    )
    with pdfplumber.open(branded("pdf", templates="mine").folder / "report.pdf") as pdf:
        assert not any("ACME" in page.extract_text() for page in pdf.pages)


def test_a_colour_that_yaml_took_for_a_comment(run):
    run("predictions: {path: p.csv, label: y, score: s}\noutput:\n  accent: #ff0000\n").fails_with(
        "report.yaml:3", "quotes"
    )


def test_in_a_notebook():
    y, scores = sweep([1, 2])
    results = reportgen.evaluate_scores(y, {"a": scores[0], "b": scores[1]})
    frame, figures = results.to_frame(), results.figures()
    assert frame["model"].to_list() == ["b", "a"]
    assert frame["auc"][0] == results.to_dict()["settings"][1]["auc"]["value"]
    assert all(isinstance(figure, Figure) for figure in figures.values())
    assert "coin flip" in figures["roc"]._repr_svg_()
    assert "Use b, and predict" in results._repr_html_()


def test_a_style_for_the_logo_does_not_shrink_the_figures(branded):
    def curves(**output):
        with pdfplumber.open(branded("pdf", **output).folder / "report.pdf") as pdf:
            return max(curve["height"] for curve in pdf.pages[0].curves)

    write("mine/style.css", "img { max-height: 14mm; height: 1cm }")
    assert curves(templates="mine") == curves() > 200
