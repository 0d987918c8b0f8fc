import re
from pathlib import Path

import pytest
from helpers import aucs
from shapes import SHAPES

PAGE = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text()
RECIPES = dict(re.findall(r"^## ([^\n]+)\n.*?```yaml\n(.*?)```", PAGE, re.M | re.S))


@pytest.mark.parametrize("tool", RECIPES | SHAPES)
def test_the_documented_config_reads_what_the_tool_wrote(run, cli, tool):
    expected = SHAPES[tool][0]()
    assert aucs(run(RECIPES[tool]).results) == pytest.approx(expected)
    assert cli("check", "report.yaml").out.startswith(f"{len(expected)} setting")


@pytest.mark.parametrize("tool", [tool for tool, (_, flags) in SHAPES.items() if flags is not None])
def test_init_drafts_a_config_that_gives_the_same(cli, tool):
    make, flags = SHAPES[tool]
    expected = make()
    drafted = cli("init", ".", *flags)
    assert drafted.code == 0, drafted.err
    assert aucs(cli("run", "report.yaml", "--out", "out", "--format", "json").results) == pytest.approx(expected)
