import pytest
from helpers import write

from reportgen.config.load import load_config

BASE = "predictions:\n  path: p.csv\n  label: y\n  score: s\n"


def loaded(text, *overrides):
    return load_config(write("report.yaml", BASE + text), overrides)[0]


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("recomend: {by: f1}", ["report.yaml:5", "unknown key 'recomend'", "'recommend'"]),
        ("  postive: 1", ["report.yaml:5", "predictions.postive", "'positive'"]),
        ("recommend:\n  by: recal", ["report.yaml:6", "unknown metric 'recal'", "'recall'"]),
        ("recommend:\n  subject_to:\n  - recall >= 0.5\n  - fpr small", ["report.yaml:8", "cannot read the condition"]),
        ("recommend: {subject_to: recall >= 90}", ["never above 1", "90%"]),
        ("recommend: {threshold: half}", ["recommend.threshold", "'half'", "number"]),
        ("recommend: {threshold: nan}", ["not a threshold", ".inf"]),
        ("  direction: up", ["'auto', 'higher' or 'lower'"]),
        ("  predicted: p", ["exclude each other"]),
        ("  label: z", ["report.yaml:5", "given twice"]),
        ("  id: {row}", ['"{row}"']),
        ("\tid: row", ["report.yaml:5", "spaces, not tabs"]),
        ("grid: {a: [1, 1.0]}", ["grid.a", "listed twice"]),
        ("grid: {a: {from: 0, to: 1}}", ["`step` or `count`"]),
        ("output: {formats: [docx]}", ["'docx'", "'html'"]),
    ],
)
def test_a_fault_is_reported_at_its_line(run, text, phrases):
    run(BASE + text).fails_with(*phrases)


def test_a_config_that_is_absent_or_empty(cli, run):
    cli("run", "nowhere.yaml").fails_with("nowhere.yaml")
    run("# nothing\n").fails_with("no keys")
    run("title: x\n").fails_with("'predictions' is missing")


def test_yaml_makes_no_guesses():
    config = loaded("  positive: no\n  same_rows: no\ntitle: 1.10\ngrid: {a: [1e-3, on, 1:10, true, None]}")
    assert (config.title, config.predictions[0].positive, config.predictions[0].same_rows) == ("1.10", ("no",), False)
    assert config.grid["a"] == (0.001, "on", "1:10", True, None)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("{from: 0, to: 0.3, step: 0.1}", (0, 0.1, 0.2, 0.3)),
        ("{from: 0, to: 1, step: 0.4}", (0, 0.4, 0.8, 1)),
        ("{from: 1, to: 0, count: 3}", (1, 0.5, 0)),
        ("{from: 1e-4, to: 1, count: 5, scale: log}", (0.0001, 0.001, 0.01, 0.1, 1)),
    ],
)
def test_ranges_include_their_ends_exactly(text, values):
    assert loaded(f"grid:\n  a: {text}").grid["a"] == values


def test_overrides_are_yaml():
    config = loaded(
        "", "recommend.by=TPR", "recommend.subject_to=[ppv >= 7%]", "grid.model.depth=[1, 2]", "predictions.id=k"
    )
    assert (config.recommend.by, str(config.recommend.subject_to[0])) == ("recall", "precision >= 0.07")
    assert (config.grid, config.predictions[0].id) == ({"model.depth": (1, 2)}, "k")


def test_merge_keys_share_an_entry():
    text = "predictions:\n- &a {name: a, path: a.csv, label: y, score: s}\n- {<<: *a, name: b}"
    config, _ = load_config(write("report.yaml", text), ["predictions.1.score=t"])
    assert [(entry.name, entry.score) for entry in config.predictions] == [("a", "s"), ("b", "t")]
