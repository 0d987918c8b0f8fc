import itertools

import numpy as np
import pytest
from scipy import stats

from reportgen.stats.importance import Factor, f_tail, importances, trend


def factors(columns):
    return [Factor(np.unique(column, return_inverse=True)[1], np.asarray(column, float)) for column in columns]


@pytest.mark.parametrize("shape", [lambda x: x, lambda x: 4 * (x - 0.5) ** 2, lambda x: np.minimum(3 * x, 1)])
def test_the_one_that_matters_comes_first(shape):
    for seed in range(100):
        rng = np.random.default_rng(seed)
        drawn, real = rng.random((5, 40)), seed % 5
        found = importances(factors(drawn), shape(drawn[real]) + 0.2 * rng.normal(size=40))
        assert np.argmax([own.variance for own in found]) == real


def test_noise_is_seldom_taken_for_an_effect():
    rng = np.random.default_rng(0)
    alarms = [
        any(own.is_clear for own in importances(factors(rng.random((5, 40))), rng.normal(size=40))) for _ in range(300)
    ]
    assert np.mean(alarms) < 0.08


def test_a_parameter_that_only_follows_another_is_not_credited():
    rng = np.random.default_rng(0)
    real = rng.random(60)
    found = importances(factors([real + 0.1 * rng.normal(size=60), real]), real + 0.03 * rng.normal(size=60))
    assert [own.is_clear for own in found] == [False, True]
    assert found[0].variance < found[1].variance / 100


def test_a_full_grid_gives_the_exact_main_effects():
    table = np.random.default_rng(0).normal(size=(2, 3, 4))
    columns = np.array(list(itertools.product(*map(range, table.shape)))).T
    found = np.array([own.variance for own in importances(factors(columns), table.ravel())])
    exact = np.array([table.mean(axis=others).var() for others in ((1, 2), (0, 2), (0, 1))])
    assert found / found.sum() == pytest.approx(exact / exact.sum())


def test_a_trend_rises_to_an_end_only_if_the_truth_does():
    rng = np.random.default_rng(0)
    x, noise = rng.random(60), 0.03 * rng.normal(size=60)
    shapes = [x, -x, -4 * (x - 0.6) ** 2, np.minimum(x, 0.5), 0 * x]
    assert [trend(x, y + noise).rising_end() for y in shapes] == [1, -1, 0, 0, 0]


@pytest.mark.parametrize(("degrees", "spare"), list(itertools.product([1, 2, 4], [7, 30, 1000])))
def test_the_f_test_agrees_with_scipy(degrees, spare):
    for p in (0.05, 0.01):
        assert f_tail(stats.f.isf(p, degrees, spare), degrees, spare) == pytest.approx(p, rel=0.12)
