"""Sweeps of really trained models, scored on so many rows that those serve as the truth.

The constants of the margin and the correction were tuned on the TUNING populations, and the docs report the others.
"""

import tempfile
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier

ROWS, TRAINING_ROWS = 60_000, 1500
SWEEPS = {
    "boosting": lambda: [
        HistGradientBoostingClassifier(max_depth=depth, learning_rate=rate, max_iter=rounds, random_state=0)
        for depth, rate, rounds in product([2, 3, 4, 6], [0.05, 0.1, 0.2], [40, 80])
    ],
    "forests": lambda: [
        RandomForestClassifier(trees, max_depth=depth, max_features=features, random_state=seed)
        for seed, (trees, depth, features) in enumerate(product([15, 50], [3, 5, 7, 10, None], [2, 5]))
    ],
    "k-NN": lambda: [KNeighborsClassifier(k, p=p) for k, p in product([3, 5, 7, 9, 11, 15, 21, 31, 45, 65], [1, 2])],
}


@dataclass(frozen=True)
class Population:
    models: str
    shares: tuple[float, ...]  # of the classes; of two, the second is positive
    separation: float
    seed: int

    def __str__(self):
        return f"{self.models}, {len(self.shares)} classes" if len(self.shares) > 2 else self.models


TUNING = [
    Population("boosting", (0.7, 0.3), 1.0, 1),
    Population("forests", (0.6, 0.4), 1.1, 2),
    Population("k-NN", (0.7, 0.3), 1.2, 3),
]
REPORTED = [
    Population("boosting", (0.65, 0.35), 1.1, 11),
    Population("forests", (0.75, 0.25), 1.3, 12),
    Population("k-NN", (0.6, 0.4), 1.0, 13),
]
TUNING_CLASSES = [Population("forests", (0.2,) * 5, 1.4, 4)]
REPORTED_CLASSES = [Population(models, (0.3, 0.25, 0.2, 0.15, 0.1), 1.3, 14) for models in ("forests", "k-NN")]


@cache
def scored(population):
    """The labels, and by setting the scores: of the positive class, or of each class."""
    path = Path(tempfile.gettempdir(), "reportgen-populations", "-".join(map(str, vars(population).values())) + ".npz")
    if not path.exists():
        x, y = make_classification(
            ROWS + TRAINING_ROWS,
            n_features=12,
            n_informative=7,
            n_classes=len(population.shares),
            n_clusters_per_class=3,
            weights=list(population.shares),
            flip_y=0.02,
            class_sep=population.separation,
            random_state=population.seed,
        )
        models = (model.fit(x[ROWS:], y[ROWS:]) for model in SWEEPS[population.models]())
        scores = np.array([model.predict_proba(x[:ROWS]) for model in models])
        path.parent.mkdir(exist_ok=True)
        np.savez(path, y=y[:ROWS], scores=scores if len(population.shares) > 2 else scores[..., 1])
    with np.load(path) as stored:
        return stored["y"], stored["scores"]


def draw(population, rows, rng, weighted=False):
    """Labels, scores by setting, and weights. If `weighted`, high scorers are labelled up to 21 times as often."""
    y, scores = scored(population)
    chances = labelling_chances(population) if weighted else None
    drawn = rng.choice(len(y), rows, p=chances)
    return y[drawn], dict(enumerate(scores[:, drawn])), 1 / (len(y) * chances[drawn]) if weighted else None


@cache
def labelling_chances(population):
    mean = scored(population)[1].mean(axis=0)
    chances = 1 + 20 * (mean - mean.min()) / np.ptp(mean)
    return chances / chances.sum()
