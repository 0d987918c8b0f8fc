"""Input past a limit is refused in a process that has little memory and time."""

import json
import subprocess
import sys

import jsonschema
import numpy as np
import pytest
import yaml
from helpers import write

BASE = "predictions: {path: p.csv, label: y, score: s}\n"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 20))
TOO_MUCH = {
    "size": (BASE + "#" * 1_000_001, "1 MB"),
    "aliases": (BASE + LAUGHS, "aliases"),
    "a loop": (BASE + "a: &a [*a]", "aliases"),
    "nesting": ("[" * 400_000, "nest"),
    "a range": (BASE + "grid: {a: {from: 0, to: 1, step: 1e-12}}", "100,000 settings"),
    "a grid": (
        BASE + "grid: {" + "".join(f"{name}: {list(range(30))}, " for name in "abcdef") + "}",
        "100,000 settings",
    ),
    "classes": (BASE, "10,000"),
}
CAPPED = (
    "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)); "
    "resource.setrlimit(resource.RLIMIT_CPU, (10, 10)); from reportgen.cli import main; main()"
)


@pytest.mark.parametrize("what", TOO_MUCH)
def test_refused_at_once(what):
    text, phrase = TOO_MUCH[what]
    write("p.csv", {"y": np.arange(10_001), "s": np.arange(10_001)})
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, "run", write("report.yaml", text)], capture_output=True, text=True
    )
    assert (done.returncode, phrase in done.stderr) == (2, True), done.stderr


def test_the_schema_accepts_what_users_write_and_no_unknown_key(cli):
    schema = json.loads(cli("schema").out)
    text = BASE + "grid: {a: auto, b: [1, x], c: {from: 0, to: 1, step: 0.5}}\nrecommend: {subject_to: [recall >= 0.9]}"
    jsonschema.validate(yaml.safe_load(text), schema)
    jsonschema.validate(yaml.safe_load(BASE + "recommend: {threshold: high}\nbaseline: {threshold: low}"), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(BASE + "recomend: {}"), schema)
