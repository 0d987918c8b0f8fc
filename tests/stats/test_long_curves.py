"""What only long curves do: a second cut of the boxes, and work on two threads."""

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score, roc_auc_score

import reportgen
from reportgen import arrays
from reportgen.stats.curve import Curve
from reportgen.stats.influence import micro_auc_influence
from reportgen.stats.target import Target


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("digits", [4, 15])
def test_a_flat_optimum_is_found_exactly(seed, digits, monkeypatch):
    rng = np.random.default_rng(seed)
    y, amount = rng.random(60_000) < 0.5, rng.lognormal(0, 0.3, 60_000)
    s = (rng.normal(size=len(y)) + 0.05 * y).round(digits)
    cuts, cut_at = [], Curve.cut_at
    monkeypatch.setattr(Curve, "cut_at", lambda own, marks: cuts.append(len(marks)) or cut_at(own, marks))
    order = np.argsort(-s)
    is_last = np.append(np.diff(s[order]) < 0, True)
    for costs in (np.ones(len(y)), amount):
        spent = costs[y].sum() + np.where(y, -costs, 1)[order].cumsum()[is_last]
        given = {"fn": amount} if costs is amount else {"fn": 1}
        found = reportgen.evaluate_scores(y, s, by="cost", costs=given, resamples=0, figures=False).to_dict()
        assert found["recommendation"]["point"]["metrics"]["cost"] == pytest.approx(spent.min() / len(y), rel=1e-12)
    assert max(cuts) > cuts[0]  # the boxes were cut again


@pytest.mark.parametrize("is_weighted", [False, True])
def test_two_threads_give_what_one_does(is_weighted, monkeypatch):
    rng = np.random.default_rng(0)
    y = rng.random(300_000) < 0.3
    s, weight = (rng.normal(size=len(y)) + y).round(5), rng.random(len(y)) if is_weighted else None
    alone = reportgen.evaluate_scores(y, s, weight=weight, figures=False).to_dict()
    monkeypatch.setattr(arrays, "_WORTH_THREADS", 0)
    assert reportgen.evaluate_scores(y, s, weight=weight, figures=False).to_dict() == alone
    (setting,) = alone["settings"]
    assert setting["auc"]["value"] == pytest.approx(roc_auc_score(y, s, sample_weight=weight))
    assert setting["average_precision"]["value"] == pytest.approx(average_precision_score(y, s, sample_weight=weight))


@pytest.mark.parametrize("direction", [">=", "<="])
def test_a_rows_influence_on_the_micro_auc_is_the_sum_of_its_placements(direction):
    rng = np.random.default_rng(0)
    y = rng.random((4, 200)) < [[0.3], [0.1], [0], [1]]
    s = (rng.normal(size=y.shape) + y).round(1)
    sign = 1 if direction == ">=" else -1
    auc, influence = micro_auc_influence(
        [Target(own, sign * row, None, direction) for own, row in zip(y, s, strict=True)]
    )
    ranks, cells = rankdata(s).reshape(s.shape), np.empty(s.shape)
    cells[y] = ((ranks[y] - rankdata(s[y])) / (~y).sum() - auc) / y.sum()
    cells[~y] = (1 - (ranks[~y] - rankdata(s[~y])) / y.sum() - auc) / (~y).sum()
    assert auc == pytest.approx(roc_auc_score(y.ravel(), s.ravel()))
    assert influence == pytest.approx(cells.sum(axis=0))
