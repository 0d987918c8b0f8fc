import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

from reportgen.stats.calibration import calibration_curve
from reportgen.stats.intervals import Estimate
from reportgen.stats.metrics import MetricParams
from reportgen.stats.resampling import Bootstrap
from reportgen.stats.target import Target

pytestmark = pytest.mark.filterwarnings("error")


def ours(y, scores, weights=None, groups=None, prevalence=None):
    target = Target(np.asarray(y, bool), np.asarray(scores), weights)
    found = calibration_curve(target, MetricParams(prevalence=prevalence), Bootstrap(confidence=0.9), groups)
    assert np.isfinite([*found.predicted, *found.observed]).all()
    return [found.slope, found.intercept, found.observed_to_expected]


def oracle(y, scores, weights=None, groups=None):
    w, x = np.ones(len(y)) if weights is None else weights, logit(scores.astype(float))
    model = LogisticRegression(C=1e30, solver="newton-cholesky", tol=1e-12).fit(x[:, None], y, w)
    shift = brentq(lambda a: w @ (y - expit(a + x)), -20, 20)
    design, variances, parts = np.column_stack([np.ones(len(y)), x]), [], []
    for terms, fitted in ((design, model.predict_proba(x[:, None])[:, 1]), (design[:, :1], expit(shift + x))):
        bread = np.linalg.inv(terms.T * w * fitted * (1 - fitted) @ terms)
        variances.append(bread[-1, -1])
        parts.append(terms @ bread[-1] * w * (y - fitted))
    variances.append(1 / y.sum() - 1 / len(y))
    parts.append(w * (y / (w @ y) - scores / (w @ scores)))
    if weights is not None or groups is not None:
        units = np.arange(len(y)) if groups is None else groups
        size = w.sum() ** 2 / (np.bincount(units, w) ** 2).sum()
        variances = [(np.bincount(units, part) ** 2).sum() * size / (size - 1) for part in parts]
    values = np.array([model.coef_[0, 0], shift, np.log(w @ y / (w @ scores))])
    found = values[:, None] + np.outer(np.sqrt(variances), norm.ppf([0.5, 0.05, 0.95]))
    return [*found[:2], np.exp(found[2])]


def data(rows=400):
    rng = np.random.default_rng(0)
    x = rng.normal(-1, 2, rows)
    return rng.random(rows) < expit(0.4 + 0.7 * x), expit(x), rng.lognormal(size=rows), rng.integers(40, size=rows)


@pytest.mark.parametrize(("rows", "dtype"), [(400, float), (400, np.float32), (60_000, np.float32)])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("grouped", [False, True])
def test_estimates_match_a_plain_fit(rows, dtype, weighted, grouped):
    y, scores, weights, groups = data(rows)
    given = y, scores.astype(dtype), weights if weighted else None, groups if grouped else None
    np.testing.assert_allclose(ours(*given), oracle(*given), atol=2e-5)


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_scaled_weights_and_repeated_rows_change_nothing(prevalence):
    y, scores, weights, _ = data()
    expected = ours(y, scores, weights, np.arange(400), prevalence)
    for scale in (1e-200, 1e80):
        np.testing.assert_allclose(ours(y, scores, weights * scale, None, prevalence), expected)
    for groups in (np.arange(400), data()[3]):
        columns = y, scores, weights, groups
        np.testing.assert_allclose(ours(*(own.repeat(3) for own in columns), prevalence), ours(*columns, prevalence))


def test_a_prevalence_reweights_the_classes():
    y, scores, *_ = data()
    expected = oracle(y, scores, np.where(y, 0.05 / y.mean(), 0.95 / (1 - y.mean())))
    np.testing.assert_allclose(np.array(ours(y, scores, prevalence=0.05))[:, 0], np.array(expected)[:, 0], atol=1e-6)


@pytest.mark.parametrize("rows", [400, 60_000])
def test_scores_of_0_and_1_count_only_in_the_ratio(rows):
    y, scores, *_ = data(rows)
    scores = scores.round(1)
    inner = (scores > 0) & (scores < 1)
    *fits, ratio = ours(y, scores)
    np.testing.assert_allclose(fits, oracle(y[inner], scores[inner])[:2], atol=1e-6)
    assert ratio.value == pytest.approx(y.sum() / scores.sum())


@pytest.mark.parametrize(
    "scores",
    [[0.1, 0.2, 0.7, 0.9], [0.9, 0.7, 0.2, 0.1], [0.1, 0.5, 0.5, 0.9], [0, 0.5, 0.5, 1], [0, 0.5, 1, 1],
     [0.3, 0.3 + 2e-16, 0.3 + 1e-16, 0.3 + 3e-16]],
)  # fmt: skip
@pytest.mark.parametrize("repeats", [1, 10_000])
def test_separated_or_constant_scores_have_no_slope(scores, repeats):
    slope, _, ratio = ours(np.repeat([0, 0, 1, 1], repeats), np.repeat(scores, repeats))
    assert slope == Estimate(None)
    assert ratio.value == pytest.approx(2 / sum(scores))


@pytest.mark.parametrize("seed", range(10))
def test_a_few_overwhelming_weights_give_no_interval(seed):
    y, scores, _, groups = data()
    weights = 10 ** np.random.default_rng(seed).uniform(-200, 80, 400)
    for estimate in ours(y, scores, weights, groups if seed % 2 else None):
        assert estimate.low is None
        assert estimate.value is None or abs(estimate.value) < 1e3


@pytest.mark.parametrize("prevalence", [None, 0.5])
def test_intervals_cover_with_groups_and_weights(prevalence):
    covered, groups = [], np.arange(150).repeat(4)
    for seed in range(300):
        rng = np.random.default_rng(seed)
        scores = expit(rng.normal(size=150)[groups] + rng.normal(size=600) / 2)
        found = ours(rng.random(150)[groups] < scores, scores, rng.uniform(0.2, 3, 600), groups, prevalence)
        covered.append([own.low < ideal < own.high for own, ideal in zip(found, (1, 0, 1), strict=True)])
    assert np.mean(covered, axis=0) == pytest.approx([0.9] * 3, abs=0.05)
