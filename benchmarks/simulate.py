"""Checks the corrected figures against a known truth, and prints the table in docs/methods.md.

    python benchmarks/simulate.py [SWEEPS]

Scores are normal with unit variance, and a setting's skill is how far the positives lie above the negatives, so
the true rates of any threshold are known exactly.
"""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from scipy.stats import norm

import reportgen

RULES = {
    "corner": {"by": "corner_distance"},
    "Youden": {"by": "youden"},
    "F1": {"by": "f1"},
    "recall at specificity 0.9": {"by": "recall", "subject_to": ["specificity >= 0.9"]},
    "specificity at recall 0.9": {"by": "specificity", "subject_to": ["recall >= 0.9"]},
}
SKILLS = {
    "noise": lambda count: np.zeros(count),
    "equal": lambda count: np.full(count, 1.2),
    "spread": lambda count: np.linspace(1.5, 0.6, count),
    "one good": lambda count: np.r_[1.5, np.full(count - 1, 0.8)],
    "strong": lambda count: np.linspace(3, 2.5, count),
}


@dataclass(frozen=True)
class Scenario:
    settings: int
    rows: int
    share: float
    skills: str
    correlation: float = 0.0
    group_size: int = 1  # rows of a group share their label and half of their noise

    @property
    def is_in_scope(self):
        return self.rows >= 200 and self.rows * self.share >= 30

    def __str__(self):
        extras = ["correlated"] * bool(self.correlation) + [f"groups of {self.group_size}"] * (self.group_size > 1)
        return f"{self.settings} | {self.rows:,} | {self.share:.0%} | {', '.join([self.skills, *extras])}"


SCENARIOS = [
    Scenario(1, 200, 0.15, "equal"),
    Scenario(1, 1000, 0.5, "equal"),
    Scenario(10, 100, 0.3, "spread", 0.7),
    Scenario(10, 200, 0.5, "equal"),
    Scenario(10, 300, 0.1, "strong", 0.7),
    Scenario(10, 1500, 0.02, "spread", 0.7),
    Scenario(10, 1000, 0.3, "spread", 0.7, group_size=5),
    Scenario(10, 1000, 0.3, "noise", group_size=5),
    Scenario(40, 200, 0.3, "noise"),
    Scenario(40, 200, 0.3, "one good"),
    Scenario(40, 200, 0.15, "equal", 0.7),
    Scenario(100, 1000, 0.2, "equal"),
    Scenario(100, 2000, 0.05, "spread", 0.9),
    Scenario(5, 100_000, 0.02, "equal", 0.7),
]


def drawn(scenario, rng):
    groups = np.arange(scenario.rows) // scenario.group_size
    y = (rng.random(groups[-1] + 1) < scenario.share)[groups]

    def noise():
        own = rng.normal(size=scenario.rows)
        return own if scenario.group_size == 1 else (own + rng.normal(size=groups[-1] + 1)[groups]) / 2**0.5

    shared, skills = noise(), SKILLS[scenario.skills](scenario.settings)
    mix = scenario.correlation
    scores = {at: skill * y + mix**0.5 * shared + (1 - mix) ** 0.5 * noise() for at, skill in enumerate(skills)}
    return y, scores, skills, groups if scenario.group_size > 1 else None


def true_rates(chosen, skills):
    point, skill = chosen["point"], skills[chosen["params"]["model"]]
    if point["threshold"] is None:
        return (float(point["kind"] == "all"),) * 2
    tail = norm.sf if point["direction"] == ">=" else norm.cdf
    return tail(point["threshold"] - skill), tail(point["threshold"])


def metrics_at(tpr, fpr, share):
    return {
        "recall": tpr,
        "specificity": 1 - fpr,
        "youden": tpr - fpr,
        "corner_distance": np.hypot(1 - tpr, fpr),
        "f1": 2 * tpr * share / (tpr * share + fpr * (1 - share) + share),
    }


def plain_widths(tpr, fpr, scenario, rng):
    """Of Jeffreys intervals for a fixed rule at the true rates, with what a group's rows are really worth."""
    units = scenario.rows / scenario.group_size

    def posterior(rate, size):
        return rng.beta(rate * size + 0.5, (1 - rate) * size + 0.5, 4000)

    def worth(rate):
        # Two normal scores that correlate at 0.5 fall on the same side of a threshold this much more often.
        cut, shared = norm.isf(np.clip(rate, 1e-6, 1 - 1e-6)), norm.ppf(np.linspace(0.0005, 0.9995, 1000))
        chances = norm.sf(2**0.5 * cut - shared)
        likeness = chances.var() / (chances.mean() * (1 - chances.mean()))
        return scenario.rows / (1 + (scenario.group_size - 1) * likeness)

    tprs, fprs = posterior(tpr, worth(tpr) * scenario.share), posterior(fpr, worth(fpr) * (1 - scenario.share))
    draws = metrics_at(tprs, fprs, posterior(scenario.share, units))
    return {name: np.ptp(np.quantile(values, [0.025, 0.975])) for name, values in draws.items()}


def one_sweep(scenario, rule, seed):
    rng = np.random.default_rng([SCENARIOS.index(scenario), list(RULES).index(rule), seed])
    y, scores, skills, groups = drawn(scenario, rng)
    chosen = reportgen.evaluate_scores(
        y, scores, group=groups, seed=seed, resamples=400, figures=False, **RULES[rule]
    ).to_dict()["recommendation"]
    tpr, fpr = true_rates(chosen, skills)
    truth, widths = metrics_at(tpr, fpr, scenario.share), plain_widths(tpr, fpr, scenario, rng)
    found = {"held": np.nan}
    for role, name in {"objective": RULES[rule]["by"], "recall": "recall", "specificity": "specificity"}.items():
        estimate, flattering = chosen["expected"][name], -1 if name == "corner_distance" else 1
        found[f"{role} raw"] = flattering * (chosen["point"]["metrics"][name] - truth[name])
        found[f"{role} bias"] = flattering * (estimate["value"] - truth[name])
        found[f"{role} cover"] = estimate["low"] <= truth[name] <= estimate["high"]
        found[f"{role} width"], found[f"{role} plain"] = estimate["high"] - estimate["low"], widths[name]
    if chosen["cautious"]:
        name, _, bound = RULES[rule]["subject_to"][0].split()
        found["held"] = metrics_at(*true_rates(chosen["cautious"], skills), scenario.share)[name] >= float(bound)
    return found


def cell(job):
    scenario, rule, sweeps = job
    runs = [one_sweep(scenario, rule, seed) for seed in range(sweeps)]
    columns = {key: np.array([run[key] for run in runs], float) for key in runs[0]}
    return {key: np.nanmean(values) if np.isfinite(values).sum() >= 20 else np.nan for key, values in columns.items()}


def called_better_than_chance(job):
    """A rate of 5% takes many more sweeps to measure, but no resamples."""
    scenario, sweeps = job
    rng, alarms = np.random.default_rng(SCENARIOS.index(scenario)), 0
    for _ in range(sweeps):
        y, scores, _, groups = drawn(scenario, rng)
        results = reportgen.evaluate_scores(y, scores, group=groups, resamples=0, figures=False)
        alarms += results.to_dict()["recommendation"]["status"] == "ok"
    return f"| {scenario} | {alarms / sweeps:.1%} of {sweeps:,} |"


def row(name, cells):
    def each(measure):
        return np.array(
            [found[f"{role} {measure}"] for found in cells for role in ("objective", "recall", "specificity")]
        )

    held = [found["held"] for found in cells if np.isfinite(found["held"])]
    bias, cover, width = each("bias"), each("cover"), each("width") / each("plain")
    return (
        f"| {name} | {max(found['objective raw'] for found in cells):+.3f} | {abs(bias).mean():.3f} "
        f"| {bias.min():+.3f} to {bias.max():+.3f} | {cover.mean():.1%} | {cover.min():.1%} "
        f"| {width.mean():.2f} | {width.max():.2f} | {min(held):.1%} |"
    )


def main(sweeps):
    jobs = [(scenario, rule, sweeps) for scenario in SCENARIOS for rule in RULES]
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        cells = dict(zip(jobs, pool.map(cell, jobs), strict=True))
        alarms = list(
            pool.map(called_better_than_chance, [(each, 20 * sweeps) for each in SCENARIOS if each.skills == "noise"])
        )
    print(
        "| Settings | Rows | Positives | Skills | Worst bias uncorrected | Mean size of bias | Range of bias", end=" "
    )
    print("| Mean coverage | Least | Mean width | Most | Cautious point holds |")
    print("|---" * 12 + "|")
    for scenario in SCENARIOS:
        print(row(scenario, [found for job, found in cells.items() if job[0] == scenario]))
    print(row("**All** | ≥ 200 | ≥ 30 rows | ", [found for job, found in cells.items() if job[0].is_in_scope]))
    print("\n| Settings | Rows | Positives | Skills | Called better than chance |", "|---" * 5 + "|", *alarms, sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
