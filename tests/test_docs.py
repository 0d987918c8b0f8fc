"""The docs' configs and snippets run, their links lead somewhere, and the reference is whole."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import yaml
from helpers import cells, classified, config, deploy, night, sweep, tally, write
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from tracking import log_sweeps

from reportgen.config.model import Config
from reportgen.config.output import SectionName
from reportgen.report.templating import BUILT_IN
from reportgen.stats.metrics import METRIC

ROOT = Path(__file__).parent.parent
PETS = ["cat", "dog", "eel"]
PAGES = {path: path.read_text() for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


def blocks(language):
    """Those of recipes.md are run on their tools' files, elsewhere."""
    found = {path.name: re.findall(rf"```{language}\n(.*?)```", text, re.S) for path, text in PAGES.items()}
    return [pytest.param(block, id=name) for name, own in found.items() if name != "recipes.md" for block in own]


@pytest.fixture
def files():
    y, (weak, strong, wind, temp) = sweep([1, 2, 0.5, 0.8])
    for depth, s in ((2, weak), (4, strong)):
        write(f"runs/depth{depth}_lr0.1.csv", {"y_true": y, "y_score": s, "ms": [50 * depth] * len(y)})
    row = np.arange(len(y))
    pets, chances = classified(3, 3)
    write(
        "pets.csv", {"pet": np.array(PETS)[pets]} | {f"p_{pet}": own for pet, own in zip(PETS, chances.T, strict=True)}
    )
    write("comments.csv", {"y_threat": y, "p_threat": strong, "y_spam": y[::-1], "p_spam": weak[::-1]})
    about = {
        "amount": 1 + row % 50,
        "week": row // 50,
        "day": row,
        "w": 1 + row % 3,
        "patient": row // 4,
        "region": np.where(row % 3, "north", "south"),
    }
    write(
        "data.csv",
        {"y_true": y, "y_score": strong, "wind": wind, "temp": temp, "part": np.where(row < 200, "valid", "test")}
        | about,
    )
    write("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    night(time.strftime("%Y-%m-%d"))


@pytest.mark.parametrize("text", blocks("yaml"))
def test_each_config_runs(run, files, monkeypatch, text):
    monkeypatch.setenv("REPORT_URL", "json://127.0.0.1:9")  # nothing is sent on a first run that passes
    if "deployed/" in text:  # a first report, whose rule is then deployed
        first = {key: value for key, value in yaml.safe_load(text).items() if key in ("grid", "predictions")}
        run(first)
        deploy()
    if "mlflow" in text:
        log_sweeps("sqlite:///mlflow.db")
    ran = run(text, formats="html")
    assert ran.code == 0, ran.err


@pytest.mark.parametrize("page", ["README.md", "docs/existing-files.md"])
def test_the_commands_and_the_python_run_in_their_order(cli, files, page):
    y, features = sweep([1, 1.5])
    given = {"GridSearchCV": GridSearchCV, "model": LogisticRegression(), "grid": {"C": [0.1, 1]}, "y": y}
    given |= {"X": np.transpose(features), "params": {"depth": 2}, "scores": features[0]}
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", PAGES[ROOT / page], re.S):
        if language == "python":
            exec(block, dict(given))
        for line in re.findall(r"^reportgen (.*)", block, re.M) if language == "sh" else ():
            assert cli(*shlex.split(line)).code == 0
    assert Path("reports/report/report.pdf").exists()


def test_the_rule_ships_as_the_docs_say(cli):
    y, features = sweep([1, 1.5])
    model = LogisticRegression().fit(x := np.transpose(features), y)
    write("p.csv", {"y": y, "s": model.predict_proba(x)[:, 1]})
    write("report.yaml", config())
    names = {"model": model}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", PAGES[ROOT / "docs/ship-it.md"], re.S):
        if language == "python":
            exec(block, names)
        else:
            subprocess.run(["sh", "-ec", block], env=os.environ | {"PATH": path}, check=True)
    point = json.loads(Path("out/results.json").read_text())["recommendation"]["point"]
    assert tally(y, names["classifier"].predict(x)) == cells(point)


@pytest.mark.parametrize("text", blocks("jinja"))
def test_the_template_runs(run, files, text):
    write("mine/report.html", text)
    ran = run(config("days/*/d1.csv", output={"templates": "mine"}), formats="html")
    assert "Internal. 1 setting" in (ran.folder / "report.html").read_text()


def test_the_reference_names_every_key_metric_and_block():
    schema = Config.model_json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part.get("properties", ())}
    assert [
        key for key in (*keys, *METRIC) if not re.search(rf"[`.{{ ]{key}[`:]", PAGES[ROOT / "docs/config.md"])
    ] == []
    names = re.findall(r"{% block (\w+)", (BUILT_IN / "base.html").read_text())
    assert [name for name in names if f"`{name}`" not in PAGES[ROOT / "docs/templates.md"]] == []
    assert set(get_args(SectionName)) <= set(names)


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            page = (path.parent / target).resolve() if target else path
            assert page.exists(), (path.name, target)
            headings = re.findall(r"^#+ (.*)", PAGES[page], re.M) if anchor else []
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
            ], (path.name, anchor)
