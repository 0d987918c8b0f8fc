import numpy as np
import pytest
from helpers import config, sweep, write
from sklearn.metrics import roc_curve

import reportgen


@pytest.mark.parametrize("weighted", [False, True])
def test_similarity_is_the_gap_between_curves(weighted):
    y, scores = sweep([2, 1, 1.1])
    scores[1], weights = scores[1].round(), 1 + np.arange(len(y)) % 3 if weighted else None
    found = reportgen.evaluate_scores(y, dict(zip("abc", scores, strict=True)), weight=weights).to_dict()["similarity"]
    grid = np.linspace(0, 1, 20_001)[1::2]
    heights = np.array(
        [
            np.interp(grid, *roc_curve(y, scores["abc".index(name)], sample_weight=weights)[:2])
            for name in found["names"]
        ]
    )
    gaps = heights[:, None] - heights
    np.testing.assert_allclose(found["manhattan"], abs(gaps).mean(axis=2), atol=1e-3)
    np.testing.assert_allclose(found["euclidean"], np.sqrt((gaps**2).mean(axis=2)), atol=2e-3)


@pytest.mark.parametrize(("skills", "is_at_edge"), [([0.5, 1, 2], True), ([0.5, 2, 1], False)])
def test_an_idle_parameter_and_the_edge_of_the_grid(run, skills, is_at_edge):
    y, scores = sweep(skills)
    write("p.csv", {"y": y} | {f"s_{depth}_{verbose}": s for depth, s in enumerate(scores) for verbose in (0, 1, 2)})
    ran = run(config(predictions={"score": "s_{depth}_{verbose}"}), formats="json,html")
    texts = {each["kind"]: each["text"] for each in ran.results["findings"]}
    assert texts["no_effect"].startswith("Changing verbose makes no difference")
    assert (
        ("with depth at its highest (2)." in texts.get("edge_of_grid", "")) == is_at_edge == ("edge_of_grid" in texts)
    )
    page = (ran.folder / "report.html").read_text()
    assert all(
        title in page for title in ("Curves by depth", "Corner distance by depth and verbose", "The area between")
    )
