import numpy as np
import pytest
from helpers import brute_force_best, duel_auc, tally, textbook_metrics
from scipy.stats import mannwhitneyu, rankdata
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

import reportgen
from reportgen.stats.areas import measure_areas
from reportgen.stats.chance import mann_whitney, two_sided_p
from reportgen.stats.choice import choose
from reportgen.stats.curve import Curve
from reportgen.stats.metrics import Costs, MetricParams
from reportgen.stats.objective import Condition, Objective
from reportgen.stats.thresholds import between, trace_curve

METRICS = MetricParams().metrics

SHAPES = {
    "smooth": lambda x: x,
    "ties": np.round,
    "infinite": lambda x: np.where(abs(x) > 1, np.sign(x) * np.inf, x),
    "tiny": lambda x: x * 1e-300,
    "subnormal": lambda x: np.round(x * 3) * 5e-324,
    "huge": lambda x: np.tanh(x) * 1.79e308,
    "float32": lambda x: (1 - np.exp(-x) * 1e-6).astype(np.float32),
    "neighbours": lambda x: 1 + np.round(x * 3) * 2.0**-52,
    "constant": np.zeros_like,
}


def draw(shape, seed, most=120):
    rng = np.random.default_rng(seed)
    y = np.r_[True, False, rng.random(rng.integers(most)) < rng.uniform(0.05, 0.95)]
    return y, SHAPES[shape](rng.normal(size=len(y)) + rng.uniform(-1, 2) * y + 1e-9), rng


@pytest.mark.parametrize("shape", SHAPES)
def test_areas_and_the_chance_test_match_their_oracles(shape):
    for seed in range(15):
        y, s, _ = draw(shape, seed)
        curve = Curve.of(y, s)
        areas = measure_areas(curve, MetricParams(), 0.1)
        ranks = rankdata(s)
        assert areas.auc == pytest.approx(duel_auc(y, s), abs=1e-14)
        assert areas.average_precision == pytest.approx(average_precision_score(y, ranks), abs=1e-14)
        if np.ptp(ranks):
            expected = mannwhitneyu(ranks[y], ranks[~y], use_continuity=False, method="asymptotic").pvalue
            assert two_sided_p(mann_whitney(curve, areas).z) == pytest.approx(expected)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("metric", [metric.name for metric in METRICS])
def test_the_choice_is_the_best_of_all_thresholds_and_works_as_printed(shape, metric):
    for seed in range(8):
        y, s, rng = draw(shape, [seed, len(metric)])
        conditions = [
            (rng.choice([each.name for each in METRICS]), rng.choice([">=", ">", "<=", "<"]), rng.integers(10) / 10)
            for _ in range(rng.integers(3))
        ]
        lower = bool(seed % 2)
        rule = Objective(
            metric, tuple(Condition(*each) for each in conditions), metric_params=MetricParams(2, Costs(fp=1, fn=3))
        )
        choice = choose(Curve.of(y, s, direction="<=" if lower else ">="), rule)
        point = choice.point
        counts = (point.tp, point.fp, point.fn, point.tn)
        expected = brute_force_best(y, -s if lower else s, metric, conditions, beta=2, cost_fn=3)
        assert (None if choice.shortfall else counts) == expected
        assert point.metrics == pytest.approx(textbook_metrics(*counts, beta=2, cost_fn=3))
        if point.kind == "threshold":
            for scores in (s, s.astype(float)):
                typed = float(repr(point.threshold))
                assert tally(y, scores <= typed if lower else scores >= typed) == counts


@pytest.mark.parametrize("shape", SHAPES)
def test_every_traced_point_is_exact(shape):
    y, s, _ = draw(shape, 3, most=2000)
    trace = trace_curve(Curve.of(y, s), 16)
    for threshold, tp, fp in list(zip(trace.thresholds, trace.tp, trace.fp, strict=True))[1:-1]:
        assert tally(y, s >= float(threshold))[:2] == (tp, fp)


@pytest.mark.parametrize("decimals", [1, 4, 12])
def test_a_long_curve_matches_scikit_learn(decimals):
    rng = np.random.default_rng(decimals)
    y = rng.random(90_000) < 0.5
    s = (rng.normal(size=len(y)) + y).round(decimals)
    curve = reportgen.roc(y, s)
    assert curve.auc == pytest.approx(roc_auc_score(y, s), abs=1e-13)
    expected = roc_curve(y, s, drop_intermediate=False)
    np.testing.assert_allclose((curve.fpr, curve.tpr, curve.thresholds), expected, atol=1e-15)


@pytest.mark.parametrize(
    ("low", "high", "printed"),
    [(0.6, 0.8, 0.7), (0.4, 0.44, 0.42), (2, 3, 2.5), (-1, 2, 0), (130, 390, 300), (1e-12, 9e-12, 5e-12),
     (-np.inf, 3.25, 3.25), (2, np.inf, 4), (1, np.nextafter(1, 2), np.nextafter(1, 2))],
)  # fmt: skip
def test_a_threshold_is_the_shortest_decimal_in_the_middle_of_its_gap(low, high, printed):
    assert between(float(low), float(high), np.dtype(float)) == printed
