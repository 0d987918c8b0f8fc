"""One search, in each of the ways that `bench.py` times: python searching.py HOW FOLDER"""

import sys

from scipy.stats import loguniform
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.model_selection import RandomizedSearchCV, cross_val_predict

import reportgen

how, folder = sys.argv[1:]
X, y = make_classification(10_000, n_informative=8, flip_y=0.1, random_state=0)
model = GradientBoostingClassifier(n_estimators=50, max_features=4, random_state=0)
space = {"learning_rate": loguniform(0.01, 1), "max_depth": [2, 3, 4], "min_samples_leaf": [1, 10, 100]}
search = RandomizedSearchCV(model, space, n_iter=16, scoring="roc_auc", random_state=0)

if how in ("plain", "predicted_again"):
    search.fit(X, y)
else:
    reportgen.record_search(search, X, y, folder)
if how == "predicted_again":
    for params in search.cv_results_["params"]:
        cross_val_predict(clone(model).set_params(**params), X, y, method="predict_proba")
