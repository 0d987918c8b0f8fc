import sys
from pathlib import Path

import pytest
from helpers import Ran, write

from reportgen.cli import main


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")


@pytest.fixture
def cli(monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["reportgen", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code or 0, *capsys.readouterr(), Path("out").absolute())

    return call


@pytest.fixture
def run(cli):
    """Runs a config, given as a dict or as text, into the folder `out`."""

    def call(config, *arguments, formats="json"):
        return cli("run", write("report.yaml", config), "--out", "out", "--format", formats, *arguments)

    return call
